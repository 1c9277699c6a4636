# The two forms of a covariance: that of the coefficients, and that of a job's estimates.

# The covariance of the kept coefficients: `scale` * inverse(triangle) %*% meat %*%
# t(inverse(triangle)). A missing `triangle` or `meat` is the identity. `clusters` is their number.
# For `blind`, see `find_blind()`.
new_covariance <- function(
  description,
  df,
  triangle = NULL,
  meat = NULL,
  scale = 1,
  clusters = NULL,
  blind = NULL
) {
  as.list.environment(environment())
}

residual_df <- function(model, choice) {
  df <- choice$units - parameter_count(model)
  if (df < 1 && !has_unit_dispersion(model$family)) {
    abort("The model has as many coefficients as rows, so it has no standard errors.")
  }
  if (model$least_squares) df else Inf
}

describe_errors <- function(choice, clusters = NULL, jackknife = FALSE) {
  text <- switch(
    choice$kind,
    model = "model-based",
    robust = "robust",
    cluster = paste0(describe_clusters(clusters), if (jackknife) ", jackknife"),
    paste0("robust (", choice$kind, ")")
  )
  if (choice$information == "observed") paste0(text, ", observed information") else text
}

# The Jacobian in the coordinates that the covariance's meat is in.
whiten <- function(covariance, jacobian, threads = 1L) {
  root <- if (is.null(covariance$triangle)) {
    jacobian
  } else {
    solve_upper(covariance$triangle, jacobian, transpose = TRUE, threads)
  }
  if (covariance$scale == 1) root else root * sqrt(covariance$scale)
}

# The covariance of a job's estimates, as in `new_estimates()`. `no_error` are the positions of
# those that this method can give no standard error. `covariance` is that of the coefficients, if
# one is behind it. Several models have `rows` in all.
new_inference <- function(
  root,
  description,
  df,
  meat = NULL,
  draws = NULL,
  clusters = NULL,
  no_error = NULL,
  covariance = NULL,
  rows = NULL
) {
  as.list.environment(environment())
}

# The eigensystem of a covariance's correlations, which no choice of units can spoil, and its
# `sizes`.
scaled_eigen <- function(covariance) {
  sizes <- sqrt(pmax(abs(diag(covariance)), .Machine$double.xmin))
  c(
    eigen(covariance / sizes / rep(sizes, each = length(sizes)), symmetric = TRUE),
    list(sizes = sizes)
  )
}

covariances <- function(root, meat) {
  weighted <- if (is.null(meat)) root else core_product(meat, root)
  core_product(root, weighted, transpose_left = TRUE, symmetric = TRUE)
}

describe_clusters <- function(clusters) {
  single <- single_ways(clusters)
  paste(
    "clustered by",
    enumerate(vapply(
      single,
      function(one) paste0(one$name, " (", counted(one$count, "cluster"), ")"),
      ""
    ))
  )
}

single_ways <- function(clusters) Filter(function(one) length(one$name) == 1L, clusters)
