# The survey package gives the design's variance of the estimated total of each column of
# `influence`.
survey_covariance <- function(model, influence) {
  design <- model$survey
  weights <- as.vector(as.matrix(weights(design, type = "sampling")))
  # A calibrated design keeps the rows that the fit dropped, and gives them no weight.
  rows <- seq_along(weights)
  if (length(rows) > nrow(influence)) {
    rows <- rows[-unclass(model$omitted)]
  }
  if (length(rows) != nrow(influence)) {
    abort("The survey design of this fit does not match its rows.")
  }
  values <- matrix(0, length(weights), ncol(influence))
  values[rows, ] <- influence / ifelse(weights[rows] == 0, 1, weights[rows])
  unname(as.matrix(vcov(survey::svytotal(values, design))))
}
