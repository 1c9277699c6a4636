# As `summary()` of the fit has them, unless the coefficients have used them all up.
survey_df <- function(model) {
  check_installed("survey", "for survey fits")
  if (model$fit$df.residual >= 1) model$fit$df.residual else survey::degf(model$fit$survey.design)
}

# The survey package gives the design's variance of the estimated total of each column of
# `influence`.
survey_covariance <- function(model, influence) {
  design <- model$fit$survey.design
  weights <- as.vector(as.matrix(weights(design, type = "sampling")))
  # A calibrated design keeps the rows that the fit dropped, and gives them no weight.
  rows <- seq_along(weights)
  if (length(rows) > nrow(influence)) {
    rows <- rows[-unclass(model$fit$na.action)]
  }
  if (length(rows) != nrow(influence)) {
    abort("The survey design of this fit does not match its rows.")
  }
  values <- matrix(0, length(weights), ncol(influence))
  values[rows, ] <- influence / ifelse(weights[rows] == 0, 1, weights[rows])
  unname(as.matrix(vcov(survey::svytotal(values, design))))
}
