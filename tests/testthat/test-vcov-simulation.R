simulate <- function(...) withr::with_seed(1, margins_fast(..., vce = "simulation"))

test_that("coefficients are drawn with their covariance", {
  fit <- probit(lfp ~ age + educ + kids5)
  for (vcov in list("model", ~id, vcov(fit) * 9)) {
    table <- simulate(fit, type = "link", vcov = vcov, iterations = 2e4)
    expected <- vcov(margins_fast(fit, type = "link", vcov = vcov))
    spreads <- sqrt(diag(expected))
    # Four standard errors of a variance from this many draws.
    expect_lt(max(abs(vcov(table) - expected) / outer(spreads, spreads)), 4 * sqrt(2 / 2e4))
  }
})

test_that("each draw goes through the link, for any number of threads", {
  fit <- probit(lfp ~ age)
  draws <- function(...) {
    table <- withr::with_seed(1, predictions_fast(fit, women[1, ], vce = "simulation", ...))
    table_estimates(table)$draws
  }
  expect_close(draws(threads = 1), pnorm(draws(type = "link")))
  expect_identical(draws(threads = 2), draws(threads = 1))
})

test_that("draws at which an estimate is not defined are not dropped", {
  fit <- lm(lfp ~ kids5, women)
  expect_caution(table <- simulate(fit, change = c(0, 3), slope = "eydx"), "not defined")
  expect_identical(c(table$SE, table$lower), c(NA_real_, NA_real_))
  table <- withr::with_seed(1, predictions_fast(fit, at = list(kids5 = 3), vce = "simulation"))
  expect_true(is.na(test_effects(table, "sqrt(b1)")$lower))
})

test_that("a matrix that is no covariance cannot be drawn from", {
  expect_refusal(simulate(probit(lfp ~ age), vcov = matrix(c(1, 2, 2, 1), 2)), "semi-definite")
})

test_that("draws that share a read of the rows are each averaged over all of them", {
  data <- mixed_rows(1500)
  fit <- glm_fast(y ~ x + z, binomial("probit"), data, weight, weight_type = "sampling")
  draws <- function(...) table_estimates(simulate(fit, iterations = 70, ...))$draws
  slopes <- draws(type = "link")
  start <- withr::with_seed(1, {
    predictions_fast(
      fit,
      at = list(x = 0, z = 0),
      type = "link",
      vce = "simulation",
      iterations = 70
    )
  })
  index <- cbind(table_estimates(start)$draws, slopes) %*% rbind(1, data$x, data$z)
  means <- sapply(c(FALSE, TRUE), function(side) {
    apply(dnorm(index), 1, weighted.mean, data$weight * (data$side == side))
  })
  found <- draws(variables = "x", by = "side", threads = 1)
  expect_close(found, slopes[, 1] * means)
  expect_identical(draws(variables = "x", by = "side", threads = 5), found)
})

test_that("simulated intervals are as wide as t makes them", {
  fit <- lm(mpg ~ wt, mtcars[1:8, ])
  set.seed(1)
  simulated <- margins_fast(fit, vce = "simulation", iterations = 20000)
  expect_equal(simulated$upper - simulated$lower, diff(confint(fit)[2, ])[[1]], tolerance = 0.03)
})
