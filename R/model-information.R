# The information in a model's rows.

row_contributions <- function(model, what) {
  core_contributions(what, model$link, model$index, model$outcome, model$weights, model$threads)
}

observed_row_information <- function(model) {
  if (is_fittable(model$family)) {
    return(row_contributions(model, "observed"))
  }
  curve <- lapply(0:2, function(order) core_curve(model$link, model$index, order))
  variance <- model$family$variance(curve[[1L]])
  # A complex step gives the derivative of the variance function without rounding error.
  variance_slope <- Im(model$family$variance(curve[[1L]] + 1e-100i)) * 1e100
  residual <- as.vector(model$outcome) - curve[[1L]]
  (model$weights %||% 1) *
    (curve[[2L]]^2 * (1 + residual * variance_slope / variance) - residual * curve[[3L]]) /
    variance
}

# The `design` and `multiplier` whose product is each row's score.
score_rows <- function(model) {
  scores <- model$scores(model)
  if (is.list(scores)) scores else list(design = model$design, multiplier = scores)
}

# Some sets of a `design` and each row's `information`, whose weighted squares add up to the whole.
# A model with several indices has them for the expected information alone.
information_rows <- function(model, kind) {
  if (!is.null(model$response)) {
    return(model$row_information(model))
  }
  observed <- kind == "observed"
  information <- if (observed) observed_row_information(model) else model$row_information(model)
  list(list(design = model$design, information = information))
}

information_triangle <- function(model, choice) {
  if (choice$information == model$information || model$least_squares) {
    return(model$triangle)
  }
  if (!is.null(model$absorbed)) {
    return(with_information(model, choice)$triangle)
  }
  information <- over_chunks(model, whitened_information, choice$information)
  relative <- attempt(chol(information))
  if (inherits(relative, "error")) {
    abort(
      "The observed information is not positive definite at this fit. ",
      "Use `information = \"expected\"`."
    )
  }
  relative %*% model$triangle
}

whitened_information <- function(model, kind) {
  grams <- lapply(information_rows(model, kind), function(rows) {
    core_whitened_gram(rows$design, model$kept, model$triangle, rows$information, model$threads)
  })
  Reduce(`+`, grams)
}

leverages <- function(model) {
  identity <- diag(length(model$kept))
  model$row_information(model) *
    core_quadratics(model$design, model$kept, model$triangle, identity, model$threads)
}

# A row of frequencies shares its leverage among its units.
unit_leverages <- function(model, choice) {
  leverages(model) / if (choice$frequencies) pmax(model$weights, 1) else 1
}

# The model with the information that was asked for.
with_information <- function(model, choice) {
  if (choice$information == model$information || model$least_squares) {
    return(model)
  }
  information <- observed_row_information(model)
  if (min(information) < -1e-15) {
    abort(
      "With fixed effects, the observed information must be positive in every row. ",
      "Use `information = \"expected\"`."
    )
  }
  model$row_information <- function(model) information
  model$information <- "observed"
  with_system(model, absorbed_step(model, information * 0, information))
}
