# The covariance of the kept coefficients: `scale` * inverse(triangle) %*% meat %*%
# t(inverse(triangle)). A missing `triangle` or `meat` is the identity.
coefficient_covariance <- function(model, errors) {
  if (errors$as_fitted) {
    return(model$fit$covariance)
  }
  if (errors$type == "supplied") {
    supplied <- if (is.function(errors$vcov)) {
      explain_failure(errors$vcov(model$fit), "The function in `vcov` failed")
    } else {
      errors$vcov
    }
    return(list(
      meat = match_covariance(supplied, model),
      scale = 1,
      description = "supplied by the user"
    ))
  }
  if (model$origin == "survey" || model$origin == "foreign") {
    if (errors$information == "observed") {
      abort(
        "`information = \"observed\"` is not available for a model of class \"",
        class(model$fit)[1L], "\"."
      )
    }
    description <- if (model$origin == "survey") "design-based" else "model-based"
    return(list(
      meat = match_covariance(vcov(model$fit), model),
      scale = 1,
      description = description
    ))
  }
  covariance <- list(triangle = information_triangle(model, errors), scale = 1)
  if (errors$type == "model") {
    covariance$scale <- model_dispersion(model, errors)
    covariance$description <- describe_errors(model, errors)
    return(covariance)
  }
  clusters <- read_clusters(model, errors)
  covariance$meat <- sandwich_meat(model, errors, covariance$triangle, clusters)
  covariance$description <- describe_errors(model, errors, clusters)
  covariance$clusters <- fewest_clusters(clusters)
  covariance
}

model_dispersion <- function(model, errors) {
  if (!errors$stated) {
    model$dispersion
  } else if (!has_unit_dispersion(model)) {
    model$dispersion *
      (count_rows(model) - length(model$kept)) /
      (errors$units - length(model$kept))
  } else if (errors$weight_type == "sampling") {
    sum(model$weights) / count_rows(model)
  } else {
    1
  }
}

describe_errors <- function(model, errors, clusters = NULL) {
  text <- switch(
    errors$type,
    model = "model-based",
    robust = "robust",
    cluster = describe_clusters(clusters),
    paste0("robust (", errors$type, ")")
  )
  if (errors$information == "observed") paste0(text, ", observed information") else text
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

kept_rows <- function(model, jacobian) {
  if (length(model$kept) == nrow(jacobian)) jacobian else jacobian[model$kept, , drop = FALSE]
}

delta_inference <- function(job, result, errors) {
  covariance <- coefficient_covariance(job$model, errors)
  root <- whiten(covariance, kept_rows(job$model, result$jacobian), job$model$threads)
  if (is.null(covariance$triangle)) {
    check_cancellation(
      root[, setdiff(seq_len(ncol(root)), result$no_error), drop = FALSE],
      covariance$meat
    )
  }
  list(
    root = root,
    meat = covariance$meat,
    description = covariance$description,
    clusters = covariance$clusters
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
