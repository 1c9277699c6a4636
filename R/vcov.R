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
  as.list(environment())
}

coefficient_covariance <- function(model, choice) {
  if (!is.null(model$absorbed) && !choice$own) {
    model <- with_information(model, choice)
  }
  covariance <- if (has_extra_columns(model) && (choice$own || choice$kind == "supplied")) {
    widen_covariance(model, choice)
  } else if (choice$own) {
    own_covariance(model, choice)
  } else if (choice$kind == "supplied") {
    supplied_covariance(model, choice)
  } else if (choice$kind == "model") {
    new_covariance(
      describe_errors(choice),
      residual_df(model, choice),
      information_triangle(model, choice),
      scale = model_dispersion(model, choice)
    )
  } else {
    sandwich_covariance(model, choice)
  }
  covariance$df <- choice$df %||% covariance$df
  covariance
}

own_covariance <- function(model, choice) {
  own <- model$covariance()
  if (is.null(own[["matrix"]])) {
    return(own)
  }
  if (choice$information != model$information) {
    abort(
      "`information = \"", choice$information, "\"` is not available for a model of class \"",
      class(model$original)[1L], "\"."
    )
  }
  df <- own$df %||% if (is.null(own$clusters)) Inf else own$clusters - 1
  meat <- match_covariance(own$matrix, model)
  new_covariance(own$description, df, meat = meat, clusters = own$clusters)
}

supplied_covariance <- function(model, choice) {
  supplied <- choice$vcov
  if (is.function(supplied)) {
    # While `glm_fast()` is still at work, the function must find the default errors in the fit.
    fit <- model$original
    if (!is.null(model$covariance_defaults) && is.null(model$covariance)) {
      default <- default_kind(model, choice$weight_type, choice$binary)
      fit$covariance <- coefficient_covariance(model, replace(choice, "kind", default))
      fit$df <- fit$covariance$df
    }
    supplied <- explain_failure(supplied(fit), "The function in `vcov` failed")
  }
  df <- if (is.null(model$survey)) residual_df(model, choice) else model$covariance()$df
  new_covariance("supplied by the user", df, meat = match_covariance(supplied, model))
}

residual_df <- function(model, choice) {
  df <- choice$units - parameter_count(model)
  if (df < 1 && !has_unit_dispersion(model$family)) {
    abort("The model has as many coefficients as rows, so it has no standard errors.")
  }
  if (model$least_squares) df else Inf
}

model_dispersion <- function(model, choice) {
  if (!choice$stated) {
    model$dispersion
  } else if (!has_unit_dispersion(model$family)) {
    model$dispersion *
      (count_rows(model) - parameter_count(model)) /
      (choice$units - parameter_count(model))
  } else if (choice$weight_type == "sampling") {
    sum(model$weights) / count_rows(model)
  } else {
    1
  }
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
  as.list(environment())
}

delta_inference <- function(run) {
  model <- run$job$model
  covariance <- coefficient_covariance(model, run$choice)
  root <- whiten(covariance, kept_rows(model, run$averages$jacobian), model$threads)
  if (is.null(covariance$triangle)) {
    check_cancellation(root[, run$averages$verdict == "estimable", drop = FALSE], covariance$meat)
  }
  new_inference(
    root,
    covariance$description,
    covariance$df,
    covariance$meat,
    clusters = covariance$clusters,
    covariance = covariance
  )
}

# The same covariance as a sum of sign * direction %*% t(direction), with a column for each
# direction.
covariance_spread <- function(model, covariance) {
  directions <- diag(length(model$kept))
  signs <- rep(1, ncol(directions))
  if (!is.null(covariance$meat)) {
    parts <- scaled_eigen(covariance$meat)
    directions <- parts$sizes * parts$vectors * rep(sqrt(abs(parts$values)), each = length(signs))
    signs <- sign(parts$values)
  }
  if (!is.null(covariance$triangle)) {
    directions <- solve_upper(covariance$triangle, directions)
  }
  list(directions = with_aliased(model, directions) * sqrt(covariance$scale), signs = signs)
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
  if (is.null(meat)) {
    return(crossprod(root))
  }
  product <- crossprod(root, meat %*% root)
  (product + t(product)) / 2
}
