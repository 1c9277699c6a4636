skip_if_not_installed("fixest")
panel <- make_panel(120, varying = FALSE)
panel$x[1:3] <- NA

test_that("a feglm fit averages over all rows, with the errors of the fit with dummies", {
  fit <- fixest::feglm(y ~ x + treated | id + year, panel, "probit", vcov = "iid", notes = FALSE)
  expect_lt(nobs(fit), 0.8 * nrow(panel))
  ours <- margins_fast(
    y ~ x + treated | id + year,
    panel,
    family = binomial("probit"),
    vcov = "model"
  )
  expect_equal(margins_fast(fit)$AME, ours$AME)
  expect_equal(margins_fast(fit, vcov = "model")$SE, ours$SE)
  expect_equal(predictions_fast(fit)$Prediction, mean(panel$y[-(1:3)]), tolerance = 0.01)
})

test_that("a fit keeps its own errors", {
  for (errors in list("iid", "hetero", ~id, ~ id + g, ~ state^year)) {
    for (formula in list(y ~ x + treated | id + year, y ~ x + treated)) {
      linear <- fixest::feols(formula, panel, vcov = errors, weights = ~w, notes = FALSE)
      expected <- fixest::coeftable(linear)[c("x", "treated"), ]
      table <- margins_fast(linear)
      expect_equal(
        cbind(table$AME, table$SE, table$p),
        unname(as.matrix(expected)[, -3]),
        ignore_attr = TRUE
      )
      logit <- fixest::feglm(formula, panel, "logit", vcov = errors, notes = FALSE)
      expect_equal(
        margins_fast(logit, type = "link")$SE,
        unname(fixest::se(logit)[c("x", "treated")])
      )
    }
  }
  # Where the fixed effects matter, ours of the same kind differ by a small-sample factor alone.
  fit <- fixest::feglm(y ~ x | id + year, panel, "logit", vcov = ~id, notes = FALSE)
  ratio <- function(...) margins_fast(fit, ...)$SE / margins_fast(fit, ..., vcov = ~id)$SE
  expect_equal(ratio(), ratio(type = "link"), tolerance = 1e-4)
  fit <- fixest::feglm(y ~ x | id + year, panel, "logit", vcov = DK ~ year, notes = FALSE)
  expect_refusal(margins_fast(fit), "depend on the fixed effects")
})

test_that("terms in i() are those of the factor", {
  effects <- function(formula) {
    table_numbers(margins_fast(fixest::feglm(formula, panel, "logit", vcov = "iid", notes = FALSE)))
  }
  expect_equal(effects(y ~ x + i(g) | id), effects(y ~ x + g | id), tolerance = 1e-5)
  expect_equal(effects(y ~ i(g, ref = "a") + i(g, x)), effects(y ~ g + g:x), tolerance = 1e-5)
  events <- fixest::feols(y ~ i(year, treated, ref = 1) | id + year, panel, notes = FALSE)
  expect_equal(margins_fast(events, by = "year")$AME, c(0, unname(coef(events))))
})

test_that("subsets and offsets are kept, and changed data and other models are refused", {
  data <- panel
  fit <- fixest::feols(y ~ x | id, data, subset = ~ year > 2, offset = ~w, notes = FALSE)
  expect_equal(margins_fast(fit)$AME, coef(fit)[["x"]])
  data$x <- rev(data$x)
  expect_refusal(margins_fast(fit), "has changed")
  expect_refusal(margins_fast(fixest::fepois(y ~ x, panel, notes = FALSE)), "binomial family")
  expect_refusal(margins_fast(fixest::feols(y ~ x | id[w], panel, notes = FALSE)), "varying slopes")
  expect_refusal(margins_fast(fixest::feols(y ~ 1 | x ~ w, panel, notes = FALSE)), "instrumental")
})

test_that("fixest's own readings of terms are followed", {
  data <- transform(panel, on = treated == 1, pay = pmax(w - 0.6, 0), size = id / 10)
  formulas <- list(
    y ~ x + I(w > 1),
    y ~ x + treated * (year > 4) | id,
    y ~ x + i(year, on, ref = 1) | id + year,
    y ~ x + i(year, 2) | id,
    y ~ x + i(shift, "b") | id,
    y ~ x + i(treated, g, ref = 0) | id,
    log(pay) ~ x | year,
    y ~ x + offset(w) | year,
    y ~ x + offset(size) | id
  )
  for (formula in formulas) {
    fit <- fixest::feols(formula, data, notes = FALSE)
    rows <- transform(data[fixest::obs(fit), ], x = 1, size = 0)
    table <- suppressMessages(predictions_fast(fit, data = rows, vce = "none"))
    expect_equal(table$Prediction, mean(predict(fit, rows)), label = deparse1(formula))
  }
})

test_that("crossed clusters, and those given as a vector, are the fit's own", {
  data <- transform(na.omit(panel), cluster = year %% 4, cell = paste(state, year))
  errors <- function(...) predictions_fast(fixest::feols(y ~ x | g, data, ...))$SE
  expect_equal(errors(cluster = ~ state^year), errors(cluster = ~cell))
  fit <- fixest::feols(y ~ x | g, data, cluster = data$state)
  expect_equal(predictions_fast(fit)$SE, errors(cluster = ~state))
  fit <- fixest::feols(y ~ x | g, data, cluster = data["state"])
  expect_equal(predictions_fast(fit)$SE, errors(cluster = ~state))
  fit <- fixest::feols(y ~ x | g, data, cluster = list(id = data$state))
  expect_refusal(predictions_fast(fit), "cannot say how precise")
  conventional <- fixest::ssc(t.df = "conventional")
  fit <- fixest::feols(y ~ x | g, data, cluster = ~state, ssc = conventional)
  expect_match(glance(margins_fast(fit))$vcov.type, "12 clusters")
})

test_that("an outcome that was shifted since the fit is noticed", {
  data <- panel
  fit <- fixest::feols(w ~ x | id, data, notes = FALSE)
  data$w <- data$w + 5
  expect_refusal(predictions_fast(fit), "changed since")
})
