# Expected values for terms that the numerical reference cannot follow, and both routes to a fit.

probit_routes <- function(formula, data = women) {
  list(
    glm = stats::glm(formula, stats::binomial("probit"), data),
    glm_fast = glm_fast(formula, stats::binomial("probit"), data)
  )
}

# The average slope of a probit and its error, given the derivative of its last columns.
hand_slope <- function(fit, slopes) {
  matrix <- stats::model.matrix(fit)
  slopes <- matrix(slopes, nrow(matrix), NCOL(slopes))
  slopes <- cbind(matrix(0, nrow(matrix), ncol(matrix) - ncol(slopes)), slopes)
  index <- drop(matrix %*% stats::coef(fit))
  rise <- drop(slopes %*% stats::coef(fit))
  jacobian <- colMeans(stats::dnorm(index) * (slopes - index * rise * matrix))
  c(mean(stats::dnorm(index) * rise), sqrt(drop(jacobian %*% stats::vcov(fit) %*% jacobian)))
}

expect_hand_slope <- function(term, slopes, variable = "age", data = women) {
  formula <- stats::as.formula(bquote(lfp ~ nwifeinc + .(substitute(term))), parent.frame())
  slopes <- eval(substitute(slopes), data, parent.frame())
  for (fit in probit_routes(formula, data)) {
    effect <- margins_fast(fit, variables = variable)
    expect_close(c(effect$AME, effect$SE), hand_slope(fit, slopes))
  }
}

# Every effect of `fit`, against the reference.
expect_all_effects <- function(fit, data, variables, ...) {
  expect_reference(
    margins_counted(fit),
    fit,
    reference_quantities(reference_prediction(fit), data, variables),
    data,
    ...
  )
}

expect_both_routes <- function(formula, variables, data = women) {
  for (fit in probit_routes(formula, data)) {
    expect_all_effects(fit, data, variables)
  }
}

# Two ways to write one model agree in the sample, in other rows, at set values and at means.
expect_same_model <- function(formula, plain, data = women, at = list(age = c(35, 50))) {
  rows <- data[seq(2, nrow(data), by = 7), ]
  tables <- function(fit) {
    list(
      margins_fast(fit),
      margins_fast(fit, data = rows),
      margins_fast(fit, at = at),
      margins_fast(fit, where = "means")
    )
  }
  expected <- lapply(probit_routes(plain, data), tables)
  actual <- lapply(probit_routes(formula, data), tables)
  Map(expect_same_numbers, unlist(actual, recursive = FALSE), unlist(expected, recursive = FALSE))
}

# For fits whose whole weights count observations.
margins_counted <- function(...) margins_fast(..., weight_type = "frequency")
predictions_counted <- function(...) predictions_fast(..., weight_type = "frequency")
