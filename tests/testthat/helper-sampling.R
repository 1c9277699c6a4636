# More of the plain-R reference: resampling, influence values and typical rows.

expand_rows <- function(data, counts = data$count) data[rep(seq_len(nrow(data)), counts), ]

sampled_women <- transform(
  women,
  weight = 0.37 + age %% 7 / 3,
  stratum = id %% 4,
  wave = seq_along(lfp) %% 7
)

# A weighted probit with a spline, an interaction with a factor, `factor()` and an offset.
hard_fit <- tight_glm(
  lfp ~ splines::ns(age, 3) +
    log(educ) * place +
    exper +
    I(exper^2) +
    factor(city):exper +
    young +
    offset(sqrt(age) / 9),
  stats::binomial("probit"),
  transform(women, place = factor(ifelse(unem > 8, "north", "south"))),
  weights = count
)

# Each row's influence on the coefficients, from the whole model matrix.
coefficient_influence <- function(fit) {
  design <- stats::model.matrix(fit)
  working <- fit$weights %||% 1
  (design * working * fit$residuals) %*% solve(crossprod(design * sqrt(working)))
}

# Each row's influence on the weighted average of a quantity.
reference_influence <- function(fit, quantity, data, weights = rep(1, nrow(data))) {
  average <- reference_average(fit, quantity, data, weights)
  deviations <- quantity(data)(stats::coef(fit)) - average$estimate
  weights / sum(weights) * deviations + drop(coefficient_influence(fit) %*% average$jacobian)
}

# Checks the rows of `table` that `keep` selects, where only `rows` of the data count.
expect_rows <- function(table, keep, fit, quantities, data, rows = TRUE, ...) {
  weights <- (stats::weights(fit) %||% 1) * rep_len(rows, nrow(data))
  expect_reference(table[keep, ], fit, quantities, data, weights, ...)
}

expect_errors_from <- function(table, fit, covariance, ...) {
  expect_close(table$SE, margins_fast(fit, vcov = covariance, ...)$SE)
}
