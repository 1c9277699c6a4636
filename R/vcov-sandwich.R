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
  variance_slope <- Im(model$family$variance(complex(real = curve[[1L]], imaginary = 1e-100))) *
    1e100
  residual <- as.vector(model$outcome) - curve[[1L]]
  (model$weights %||% 1) *
    (curve[[2L]]^2 * (1 + residual * variance_slope / variance) - residual * curve[[3L]]) /
    variance
}

whitened_gram <- function(model, triangle, weights) {
  core_whitened_gram(model$design, model$kept, triangle, weights, model$threads)
}

information_triangle <- function(model, choice) {
  if (choice$information == "expected" || model$least_squares) {
    return(model$triangle)
  }
  relative <- attempt(chol(whitened_gram(model, model$triangle, observed_row_information(model))))
  if (inherits(relative, "error")) {
    abort(
      "The observed information is not positive definite at this fit. ",
      "Use `information = \"expected\"`."
    )
  }
  relative %*% model$triangle
}

leverages <- function(model) {
  identity <- diag(length(model$kept))
  model$row_information(model) *
    core_quadratics(model$design, model$kept, model$triangle, identity, model$threads)
}

# Stata's factors for "robust" and clusters, and sandwich's for the HC family.
small_sample_factor <- function(model, choice) {
  units <- choice$units
  residual <- units - length(model$kept)
  switch(
    choice$kind,
    robust = units / if (model$least_squares) residual else units - 1,
    HC1 = units / residual,
    cluster = if (model$least_squares) (units - 1) / residual else 1,
    1
  )
}

sandwich_covariance <- function(model, choice) {
  df <- residual_df(model, choice)
  triangle <- information_triangle(model, choice)
  clusters <- read_clusters(model, choice)
  scores <- model$scores(model)
  meat <- if (is.null(clusters)) {
    whitened_gram(model, triangle, squared_scores(model, choice, scores))
  } else {
    sum_over_clusterings(clusters, function(clustering) {
      cluster_meat(model, triangle, scores, clustering)
    })
  }
  new_covariance(
    describe_errors(choice, clusters),
    if (is.null(clusters)) df else fewest_clusters(clusters) - 1,
    triangle,
    meat * small_sample_factor(model, choice),
    clusters = fewest_clusters(clusters)
  )
}

squared_scores <- function(model, choice, scores) {
  squares <- scores * scores
  if (choice$frequencies) {
    squares <- per_unit(squares, model) + squares_within_rows(model, choice)
  }
  if (choice$kind != "HC2" && choice$kind != "HC3") {
    return(squares)
  }
  leverage <- if (choice$frequencies) per_unit(leverages(model), model) else leverages(model)
  if (max(leverage) > 1 - 1e-10) {
    abort(
      "Row ", attr(model$frame, "row.names")[which.max(leverage)],
      " has a leverage of 1, so `vcov = \"", choice$kind,
      "\"` is not defined. Use \"HC1\" or \"robust\"."
    )
  }
  squares / (1 - leverage)^(if (choice$kind == "HC2") 1 else 2)
}

per_unit <- function(values, model) values / pmax(model$weights, 1)

# The successes and failures of one row of trials have scores that differ from the row's mean.
squares_within_rows <- function(model, choice) {
  if (choice$binary || !is_binomial(model$family)) {
    return(0)
  }
  mean <- core_curve(model$link, model$index, 0L)
  outcome <- as.vector(model$outcome)
  ifelse(
    outcome > 0 & outcome < 1,
    model$row_information(model) * outcome * (1 - outcome) / (mean * (1 - mean)),
    0
  )
}
