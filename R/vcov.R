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

model_dispersion <- function(model, choice) {
  if (!choice$stated) {
    model$dispersion
  } else if (!has_unit_dispersion(model$family)) {
    model$dispersion *
      (count_rows(model) - parameter_count(model)) /
      (choice$units - parameter_count(model))
  } else if (choice$weight_type == "sampling") {
    count_rows(model, TRUE) / count_rows(model)
  } else {
    1
  }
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

# A covariance that the fit brought, or that the user gave, is one of the coefficients alone. If the
# fit's is of a kind that is known, ours of that kind fills in the rest, on the same scale.
widen_covariance <- function(model, choice) {
  own <- if (choice$own) own_covariance(model, choice)
  if (choice$kind == "supplied" || isTRUE(model$absorbed$foreign_errors)) {
    abort(
      "These estimates depend on the fixed effects, and ",
      if (choice$own) paste0("the fit's errors (", own$description, ")") else "a matrix in `vcov`",
      " cannot say how precise those are. Use `vcov = \"model\"`, \"robust\" or clusters."
    )
  }
  choice$own <- FALSE
  if (!is.null(own$triangle)) {
    return(coefficient_covariance(model, choice))
  }
  choice$cluster_type <- "conventional"
  choice$kind <- if (is.null(choice$vcov)) "model" else choice$kind
  covariance <- coefficient_covariance(model, choice)
  inner <- seq_along(model$kept)
  theirs <- covariances(t(model$triangle[inner, inner, drop = FALSE]), own$meat)
  meat <- covariance$meat %||% diag(nrow(model$triangle))
  meat <- meat * sum(diag(theirs)) / sum(diag(meat)[inner])
  meat[inner, inner] <- theirs
  new_covariance(own$description, own$df, model$triangle, meat, clusters = own$clusters)
}
