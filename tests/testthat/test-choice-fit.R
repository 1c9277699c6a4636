formula <- work ~ age + educ * place + school

test_that("the fit has a score of zero, and the curvature of the likelihood as its information", {
  for (family in choice_families) {
    fit <- glm_fast(formula, family, workers, count, weight_type = "frequency")
    scores <- reference_scores(fit, workers)
    score <- colSums(scores(coef(fit)))
    expect_lt(drop(score %*% vcov(fit) %*% score), 1e-12)
    steps <- 0.01 / sqrt(diag(solve(vcov(fit))))
    hessian <- sapply(seq_along(score), function(k) {
      at <- function(sign) colSums(scores(replace(coef(fit), k, coef(fit)[k] + sign * steps[k])))
      (at(1) - at(-1)) / (2 * steps[k])
    })
    expect_close(diag(vcov(fit)), diag(solve(-hessian)), 1e-3)
    shares <- reference_shares(fit)(workers)(coef(fit))[cbind(1:753, workers$work)]
    expect_close(logLik(fit), sum(workers$count * log(shares)))
    expect_close(vcov(fit), vcov(glm_fast(formula, family, expand_rows(workers))), 1e-7)
    expect_refusal(glm_fast(formula, family, workers, count), "weight_type")
  }
})

test_that("coefficients have the values and names of polr() and multinom()", {
  skip_if_not_installed("MASS")
  skip_if_not_installed("nnet")
  tight <- list(reltol = 1e-14, maxit = 1000)
  shifted <- update(formula, . ~ . + offset(exper / 20))
  polr <- MASS::polr(shifted, workers, method = "probit", control = tight)
  expect_equal(
    coef(glm_fast(shifted, ordered_probit(), workers)),
    c(coef(polr), polr$zeta),
    tolerance = 1e-4
  )
  multinom <- nnet::multinom(
    formula,
    workers,
    reltol = 1e-14,
    maxit = 1000,
    trace = FALSE,
    Hess = TRUE
  )
  fit <- glm_fast(formula, multinomial_logit(), workers)
  expect_equal(unname(coef(fit)), c(t(coef(multinom))), tolerance = 1e-4)
  expect_equal(vcov(fit), vcov(multinom), tolerance = 1e-4)
})

test_that("raw powers, far tails, poor starts and many rows do no harm", {
  data <- transform(workers, born = 1975 - age)
  for (family in choice_families) {
    effects <- function(formula, ...) margins_fast(formula, data, family = family, ...)
    expect_same_numbers(
      effects(work ~ born + I(born^2) + I(born^3)),
      effects(work ~ poly(born, 3)),
      1e-6
    )
    fit <- glm_fast(work ~ age, family, data)
    expect_close(coef(update(fit, start = seq_along(coef(fit)) / 20)), coef(fit), 1e-7)
    many <- glm_fast(work ~ age, family, expand_rows(data, rep(60, 753)), threads = 2)
    expect_close(coef(many), coef(fit), 1e-7)
    expect_identical(coef(update(many, threads = 1)), coef(many))
  }
  # The first row's probability is below the least double, at the fit as well as on the way there.
  withr::local_seed(8)
  x <- c(60, rnorm(30000))
  data <- data.frame(x, y = replace(findInterval(x + rnorm(30001), c(-1, 1)), 1, 1))
  fit <- glm_fast(y ~ x, ordered_probit(), data)
  log_likelihood <- function(p) {
    ends <- outer(-p[1] * x[-1], c(-Inf, p[2:3], Inf), `+`)
    rows <- seq_len(30000)
    sum(log(pnorm(ends[cbind(rows, data$y[-1] + 2)]) - pnorm(ends[cbind(rows, data$y[-1] + 1)]))) +
      pnorm(p[3] - 60 * p[1], log.p = TRUE)
  }
  expect_lt(pnorm(coef(fit)[3] - 60 * coef(fit)[1], log.p = TRUE), -750)
  expect_close(logLik(fit), log_likelihood(coef(fit)))
  expect_gt(
    log_likelihood(coef(fit)),
    max(sapply(c(0.999, 1.001), function(by) log_likelihood(coef(fit) * c(by, 1, 1))))
  )
})

test_that("collinear terms take out only their own effects", {
  data <- transform(workers, twice = 2 * age, one = 1.5)
  for (family in choice_families) {
    expect_caution(
      table <- margins_fast(work ~ age + twice + one + educ, data, family = family),
      "identify `twice` and `one`"
    )
    expect_identical(is.na(table$AME), table$factor != "educ")
    expect_same_numbers(
      table[table$factor == "educ", ],
      margins_fast(work ~ age + educ, data, "educ", family = family)
    )
  }
})

test_that("separation is named, and spares the effects that exist", {
  formula <- work ~ age + factor(kids5)
  workers$kids5[workers$kids5 == 2] <- 1
  for (family in choice_families) {
    expect_caution(
      fit <- glm_fast(formula, family, workers),
      "3 rows, where `factor\\(kids5\\)` is \"3\""
    )
    expect_identical(unname(is.na(diag(vcov(fit)))), grepl(")3", names(coef(fit)), fixed = TRUE))
    rest <- margins_fast(formula, workers[workers$kids5 < 3, ], "age", family = family)
    for (formula_used in c(formula, work ~ age + relevel(factor(kids5), "3"))) {
      expect_caution(
        table <- margins_fast(formula_used, workers, "age", family = family),
        "never takes"
      )
      expect_close(table[c("AME", "SE")], rest[c("AME", "SE")] * 750 / 753, 1e-5)
    }
    expect_caution(table <- margins_fast(fit), "no estimate for `kids53`")
    expect_identical(is.na(table$AME), table$factor == "kids53")
    expect_caution(table <- predictions_fast(fit, at = list(kids5 = c(1, 3))), "no estimate")
    expect_identical(is.na(table$Prediction), table$kids5 == 3)
    expect_refusal(glm_fast(work ~ hours, family, workers), "complete separation")
  }
  expect_refusal(
    glm_fast(work ~ age + lfp, ordered_logit(), workers),
    "`lfp` separates some levels"
  )
  expect_refusal(
    glm_fast(formula, ordered_logit(), workers[workers$kids5 < 3, ], maxit = 1),
    "did not converge"
  )
})

test_that("outcomes are read as users hold them, or refused by name", {
  fit <- function(outcome, family = ordered_logit(), ...) {
    glm_fast(y ~ age, family, transform(workers, y = outcome), ...)
  }
  expected <- unname(coef(fit(workers$work)))
  expect_close(coef(fit(as.integer(workers$work) * 10)), expected)
  expect_close(coef(fit(ordered(workers$work))), expected)
  expect_message(
    gappy <- fit(factor(workers$work, c("none", "few", "odd", "part", "full"))),
    "\"odd\" in none"
  )
  expect_close(coef(gappy), expected)
  expect_close(coef(glm_fast(work ~ 0 + age, "ordered_logit", workers)), expected)
  expect_refusal(fit(as.character(workers$work)), "no order")
  expect_identical(
    levels(fit(as.character(workers$work), multinomial_logit())$y),
    sort(levels(workers$work))
  )
  expect_refusal(fit(workers$nwifeinc), "whole numbers")
  expect_refusal(fit(workers$hours), "limit is 100")
  expect_refusal(fit(1), "in every row")
  expect_refusal(
    glm_fast(work ~ age, ordered_logit(), workers, as.numeric(work != "few")),
    "\"few\" in no row with"
  )
  expect_refusal(glm_fast(work ~ age + offset(educ), multinomial_logit(), workers), "offset")
  expect_refusal(glm_fast(work ~ age | id, ordered_logit(), workers), "no fixed or random")
  expect_refusal(fit(workers$work, binomial()), "ordered_logit")
  expect_refusal(margins_fast(glm(work ~ age, binomial, workers)), "multinomial_logit")
})

test_that("an ordered model's null deviance has its offset", {
  skip_if_not_installed("MASS")
  fit <- glm_fast(school ~ age + offset(nwifeinc / 20), ordered_logit(), women)
  null <- MASS::polr(school ~ 1 + offset(nwifeinc / 20), women, start = c(0, 2))
  expect_equal(fit$null.deviance, deviance(null), tolerance = 1e-6)
  expect_equal(glance(fit)$pseudo.r.squared, 1 - fit$deviance / fit$null.deviance)
})
