# The two forms of a covariance: that of the coefficients, and that of a job's estimates.

# The covariance of the kept coefficients: `scale` * inverse(triangle) %*% meat %*%
# t(inverse(triangle)). A missing `triangle` or `meat` is the identity. `clusters` is their number,
# and a `jackknife` deleted them in turn. For `blind`, see `find_blind()`.
new_covariance <- function(
  description,
  df,
  triangle = NULL,
  meat = NULL,
  scale = 1,
  clusters = NULL,
  jackknife = FALSE,
  blind = NULL
) {
  as.list.environment(environment())
}

# The covariance of a job's estimates, as in `new_estimates()`, given the `covariance` of the
# coefficients that is behind it. `no_error` are the positions of the estimates that this method can
# give no standard error. Several models have `rows` in all.
new_inference <- function(
  root,
  description = covariance$description,
  df = covariance$df,
  meat = covariance$meat,
  clusters = covariance$clusters,
  covariance = NULL,
  draws = NULL,
  no_error = NULL,
  rows = NULL
) {
  as.list.environment(environment())
}

# The Jacobian in the coordinates that the covariance's meat is in.
whiten <- function(covariance, jacobian, threads = 1L) {
  if (!is.null(covariance$triangle)) {
    jacobian <- solve_upper(covariance$triangle, jacobian, transpose = TRUE, threads)
  }
  if (covariance$scale == 1) jacobian else jacobian * sqrt(covariance$scale)
}

covariances <- function(root, meat) {
  weighted <- if (is.null(meat)) root else core_product(meat, root)
  core_product(root, weighted, transpose_left = TRUE, symmetric = TRUE)
}

# The eigensystem of a covariance's correlations, which no choice of units can spoil, and its
# `sizes`.
scaled_eigen <- function(covariance) {
  sizes <- sqrt(pmax(abs(diag(covariance)), .Machine$double.xmin))
  correlations <- covariance / sizes / rep(sizes, each = length(sizes))
  c(eigen(correlations, symmetric = TRUE), list(sizes = sizes))
}

# The covariance of all coefficients as a sum of sign * direction %*% t(direction), with a column
# for each direction.
covariance_spread <- function(model, covariance) {
  directions <- diag(length(model$kept))
  signs <- rep(1, ncol(directions))
  if (!is.null(covariance$meat)) {
    parts <- scaled_eigen(covariance$meat)
    directions <- parts$sizes * parts$vectors * rep(sqrt(abs(parts$values)), each = length(signs))
    signs <- sign(parts$values)
  }
  list(directions = unwhiten(model, covariance, directions), signs = signs)
}

# Directions in the meat's coordinates, as changes in all the coefficients.
unwhiten <- function(model, covariance, directions) {
  if (!is.null(covariance$triangle)) {
    directions <- solve_upper(covariance$triangle, directions)
  }
  # With fixed effects, further columns may follow those of the coefficients.
  with_aliased(model, directions[seq_along(model$kept), , drop = FALSE]) * sqrt(covariance$scale)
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

describe_clusters <- function(clusters) {
  describe <- function(way) paste0(way$name, " (", counted(way$count, "cluster"), ")")
  paste("clustered by", enumerate(vapply(single_ways(clusters), describe, "")))
}

# The clusterings that the user named, without their crossings.
single_ways <- function(clusters) Filter(function(way) length(way$name) == 1L, clusters)
