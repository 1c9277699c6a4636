fit <- probit(lfp ~ age + school)

test_that("a matrix is matched by name, and may come from a function", {
  expected <- margins_fast(fit)
  larger <- rbind(cbind(vcov(fit), theta = 0), theta = c(0, 0, 0, 0, 1))
  for (covariance in list(
    vcov(fit)[4:1, c(2, 1, 4, 3)],
    unname(vcov(fit)),
    larger[5:1, 5:1],
    vcov
  )) {
    expect_same_numbers(margins_fast(fit, vcov = covariance), expected)
  }
})

test_that("a matrix may have or lack the aliased coefficients", {
  fit <- probit(lfp ~ age + I(2 * age) + educ)
  for (complete in c(TRUE, FALSE)) {
    table <- margins_fast(fit, variables = "educ", vcov = vcov(fit, complete = complete))
    expect_same_numbers(table, margins_fast(fit, variables = "educ"))
  }
})

test_that("what is not the coefficients' covariance is refused", {
  refuse <- function(covariance, message) {
    expect_refusal(margins_fast(fit, vcov = covariance), message)
  }
  refuse(vcov(fit)[-2, -2], "no row for `age`")
  refuse(diag(3), "no names")
  refuse(vcov(fit)[, 1:3], "square")
  refuse(-vcov(fit), "negative")
  refuse(replace(vcov(fit), 2, 1), "symmetric")
  refuse(replace(vcov(fit), 6, NA), "missing.*`age`")
  refuse(function(model) stop("no"), "failed: no")
  refuse(function(model) "HC1", "square")
  refuse(function(model) NULL, "square")
})
