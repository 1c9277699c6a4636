data <- transform(sampled_women, team = pmin(id %/% 2, 11))

# The covariance of the coefficients, from the `step` that deleting each cluster causes.
jackknife_by_hand <- function(clusters, step) {
  steps <- t(sapply(unique(clusters), function(cluster) step(clusters != cluster)))
  crossprod(steps) * (nrow(steps) - 1) / nrow(steps)
}

test_that("for least squares, the default with few clusters is the exact jackknife", {
  formula <- lfp ~ age + I(age^2) + school * nwifeinc + factor(wave)
  for (weights in list(1, data$weight, data$weight * (data$id != 3 & data$team != 0))) {
    data$w <- weights
    fit <- lm(formula, data, weights = w)
    counted <- data[data$w > 0, ]
    covariance <- jackknife_by_hand(counted$team, function(rest) {
      coef(fit) - coef(lm(formula, counted[rest, ], weights = w))
    })
    expect_errors_from(margins_fast(fit, vcov = ~team), fit, covariance)
    fast <- glm_fast(formula, gaussian(), data, w, vcov = ~team)
    expect_close(vcov(fast), covariance, 1e-7)
  }
})

test_that("for a likelihood, it is one Newton step on the other clusters", {
  fit <- tight_glm(lfp ~ age + school + exper, binomial("probit"), data)
  design <- model.matrix(fit)
  covariance <- jackknife_by_hand(data$team, function(rest) {
    coef(lm.wfit(design[rest, ], fit$residuals[rest], fit$weights[rest]))
  })
  table <- margins_fast(fit, vcov = ~team)
  expect_errors_from(table, fit, covariance)
  exact <- jackknife_by_hand(data$team, function(rest) {
    coef(fit) - coef(update(fit, data = data[rest, ], start = NULL))
  })
  expect_close(table$SE, margins_fast(fit, vcov = exact)$SE, 0.05)
})

test_that("100 clusters, or several ways, are conventional unless the jackknife is asked for", {
  data$many <- seq_len(753) %% 100
  fit <- lm(lfp ~ age + educ, data)
  errors <- function(...) margins_fast(fit, ...)$SE
  expect_identical(errors(vcov = ~many), errors(vcov = ~many, cluster_type = "conventional"))
  expect_identical(
    errors(vcov = ~ I(many %% 99)),
    errors(vcov = ~ I(many %% 99), cluster_type = "jackknife")
  )
  # With a cluster for each row, the jackknife is HC3 but for its factor.
  expect_close(
    errors(vcov = ~ seq_along(id), cluster_type = "jackknife"),
    errors(vcov = "HC3") * sqrt(752 / 753)
  )
  expect_refusal(errors(vcov = ~ id + wave, cluster_type = "jackknife"), "one variable")
  expect_refusal(errors(cluster_type = "jackknife"), "needs clusters")
  expect_refusal(errors(vcov = ~id, cluster_type = "CR3"), "`cluster_type` must be")
})

test_that("a dummy that leaves with its cluster harms no other effect", {
  fit <- lm(lfp ~ educ + city + factor(team), data)
  covariance <- jackknife_by_hand(data$team, function(rest) {
    (coef(fit) - coef(update(fit, data = data[rest, ]))[names(coef(fit))])[2:3]
  })
  expect_caution(table <- margins_fast(fit, vcov = ~team), "`team1`.*single cluster")
  expect_close(table$SE, c(sqrt(diag(covariance)), rep(NA, 11)))
  expect_silent(risks <- risk_table(fit, "city", vcov = ~team))
  expect_close(risks$SE[3], table$SE[2])
  expect_same_numbers(risks, risk_table(fit, "city", vcov = ~team, vce = "unconditional"))
  expect_close(
    predictions_fast(fit, vcov = ~team)$SE,
    predictions_fast(lm(lfp ~ 1, data), vcov = ~team)$SE,
    0.05
  )
  expect_caution(typical <- predictions_fast(fit, vcov = ~team, where = "means"), "single cluster")
  expect_identical(typical$SE, NA_real_)

  codings <- c(lfp ~ educ + city + factor(team), lfp ~ 0 + ordered(-team) + city + educ)
  tables <- lapply(codings, function(formula) {
    table <- margins_fast(
      formula,
      data,
      c("educ", "city"),
      family = binomial("probit"),
      vcov = ~team
    )
    table[order(table$factor, decreasing = TRUE), ]
  })
  expect_same_numbers(tables[[1]], tables[[2]], 1e-6)
  expect_close(tables[[1]]$SE, table$SE[1:2], 0.1)
})

test_that("an effect that rests on one cluster gets no error", {
  data$treated <- data$team == 11
  for (family in list(gaussian(), binomial("probit"))) {
    fit <- glm_fast(lfp ~ educ + treated, family, data, vcov = ~team)
    for (vce in c("delta", "unconditional", "simulation")) {
      expect_caution(table <- margins_fast(fit, vce = vce), "for `treated`, which rests")
      expect_identical(is.na(table$lower), c(FALSE, TRUE))
    }
    expect_caution(table <- predictions_fast(fit, by = "treated"), "single cluster")
    expect_identical(is.na(table$SE), c(FALSE, TRUE))
    expect_caution(table <- risk_table(fit, "treated"), "single cluster")
    expect_identical(is.na(table$SE[2:5]), rep(TRUE, 4))
    expect_caution(units <- unit_effects(fit, se = TRUE), "single cluster")
    expect_identical(unname(is.na(unlist(units[1, 4:6]))), c(FALSE, FALSE, TRUE))
    expect_identical(which(is.na(units$SE_fitted)), which(data$treated))
    expect_silent(predictions_fast(fit))
    expect_identical(unknown_coefficients(as_model(fit), fit$covariance), 3L)
  }
})

test_that("unconditional errors add each cluster's deviation to its step", {
  fit <- lm(lfp ~ age * educ, data)
  steps <- sapply(0:11, function(team) {
    coef(fit) - coef(update(fit, data = data[data$team != team, ]))
  })
  slopes <- coef(fit)[2] + coef(fit)[4] * data$educ
  deviations <- mean(slopes) - sapply(0:11, function(team) mean(slopes[data$team != team]))
  influence <- c(0, 1, 0, mean(data$educ)) %*% steps + deviations
  table <- margins_fast(fit, variables = "age", vcov = ~team, vce = "unconditional")
  expect_close(table$SE, sqrt(sum(influence^2) * 11 / 12))
})

test_that("the jackknife does not depend on threads, the order of rows, or raw powers", {
  rows <- transform(mixed_rows(40000), year = 2000 + count + z)
  formula <- update(mixed_formula, . ~ . - count + year + I(year^2) + I(year^3))
  effects <- function(formula, rows, ...) margins_fast(formula, rows, vcov = ~cluster, ...)
  table <- effects(formula, rows, threads = 1)
  expect_identical(table$SE, effects(formula, rows, threads = 2)$SE)
  stable <- update(mixed_formula, . ~ . - count + poly(year, 3))
  expect_same_numbers(effects(stable, rows[order(rows$cluster), ]), table, 1e-6)
})

test_that("what rests on one cluster or row gets no error from the other sandwiches either", {
  data <- transform(data, many = seq_len(753) %% 120, first = seq_len(753) == 1)
  for (family in list(gaussian(), binomial("probit"))) {
    for (vcov in list(~many, ~ wave + many, ~ team + wave)) {
      data$treated <- data[[all.vars(vcov)[1]]] == 3
      fit <- glm(lfp ~ treated + educ, family, data)
      for (vce in c("delta", "unconditional")) {
        expect_caution(table <- margins_fast(fit, vcov = vcov, vce = vce), "`treated`, which rests")
        expect_identical(is.na(table$SE), c(TRUE, FALSE))
      }
      expect_silent(margins_fast(fit, vcov = vcov, cluster_type = "conventional"))
    }
  }
  expect_caution(table <- margins_fast(lm(lfp ~ first + educ, data)), "single row")
  expect_identical(is.na(table$SE), c(TRUE, FALSE))
  cells <- glm(cbind(s, 100 - s) ~ arm, binomial, data.frame(arm = c("A", "B"), s = c(30, 45)))
  expect_caution(table <- margins_fast(cells, vcov = "robust"), "single row")
  expect_identical(table$SE, NA_real_)
  expect_close(margins_fast(cells)$SE, sqrt((0.3 * 0.7 + 0.45 * 0.55) / 100), 1e-5)
  expect_refusal(margins_fast(update(cells, family = quasibinomial)), "as many coefficients")
})

test_that("many clusters of several outcomes each get one step with the expected information", {
  set.seed(1)
  rows <- data.frame(x = rnorm(1800), f = gl(3, 1, 1800), id = sample(rep(1:600, 3)))
  rows$y <- cut(rows$x + rlogis(1800), c(-Inf, -1, 1, Inf))
  jackknife <- function(family, data) {
    vcov(glm_fast(y ~ x + f, family, data, vcov = ~id, cluster_type = "jackknife"))
  }
  # Chunks are summed by other code, which holds every cluster's information at once.
  chunks <- data_chunks(split(rows, rows$x > 0), identity)
  for (family in list(multinomial_logit(), ordered_probit())) {
    expect_close(jackknife(family, rows), jackknife(family, chunks), 1e-7)
  }
})

test_that("the jackknife's limit spares the default", {
  way <- function(count) list(name = "id", count = count)
  expect_silent(check_jackknife_size(way(99L), columns = 1e4))
  expect_refusal(check_jackknife_size(way(2000L), columns = 2000), "up to 250 clusters")
})
