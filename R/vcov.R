# The covariance of the coefficients, and the delta method that carries it to the estimates.

coefficient_covariance <- function(model, choice) {
  if (!is.null(model$absorbed) && !choice$own) {
    model <- with_information(model, choice)
  }
  covariance <- if (has_extra_columns(model) && (choice$own || choice$kind == "supplied")) {
    widen_covariance(model, choice)
  } else if (choice$own) {
    own_covariance(model, choice)
  } else {
    switch(
      choice$kind,
      supplied = supplied_covariance(model, choice),
      model = model_covariance(model, choice),
      sandwich_covariance(model, choice)
    )
  }
  covariance$df <- choice$df %||% covariance$df
  covariance
}

model_covariance <- function(model, choice) {
  # A stated `weight_type` changes the number of units, which the dispersion rests on.
  scale <- if (!choice$stated) {
    model$dispersion
  } else if (!has_unit_dispersion(model$family) || model$dispersion != 1) {
    if (choice$frequencies && choice$trials) {
      abort(
        "The dispersion of this fit is that of its rows, and not of their trials. Leave out ",
        "`weight_type`, or for independent trials use `vcov = \"robust\"`."
      )
    }
    used <- parameter_count(model)
    model$dispersion * (count_rows(model) - used) / (choice$units - used)
  } else if (choice$weight_type == "sampling") {
    count_rows(model, TRUE) / count_rows(model)
  } else {
    1
  }
  triangle <- information_triangle(model, choice)
  new_covariance(describe_errors(choice), residual_df(model, choice), triangle, scale = scale)
}

# A fit from `glm_fast()` has its covariance in our own form already.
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
  unsaid <- choice$weight_type %in% c("prior", "sampling") && is.null(choice$vcov)
  if (has_choices(model) && unsaid && any(model$weights != 1)) {
    abort(
      "Under this link, the fit's errors take its weights for counts. If they are, use ",
      "`weight_type = \"frequency\"`. For sampling weights, use the logit or probit link."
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
      choice$kind <- default_kind(model, choice$weight_type, choice$binary)
      fit$covariance <- coefficient_covariance(model, choice)
      fit$df <- fit$covariance$df
    }
    supplied <- explain_failure(supplied(fit), "The function in `vcov` failed")
  }
  df <- if (is.null(model$survey)) residual_df(model, choice) else model$covariance()$df
  new_covariance("supplied by the user", df, meat = match_covariance(supplied, model))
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
  inner <- seq_along(model$kept)
  theirs <- covariances(t(model$triangle[inner, inner, drop = FALSE]), own$meat)
  meat <- coefficient_covariance(model, choice)$meat %||% diag(nrow(model$triangle))
  meat <- meat * sum(diag(theirs)) / sum(diag(meat)[inner])
  meat[inner, inner] <- theirs
  new_covariance(own$description, own$df, model$triangle, meat, clusters = own$clusters)
}

delta_inference <- function(run) {
  model <- run$job$model
  covariance <- coefficient_covariance(model, run$choice)
  if (!is.null(model$absorbed) && !is.null(covariance$meat)) {
    covariance$meat <- covariance$meat + (missed_meat(run, covariance) %||% 0)
  }
  root <- whiten(covariance, kept_rows(model, run$averages$jacobian), model$threads)
  if (is.null(covariance$triangle)) {
    check_cancellation(root[, run$averages$verdict == "estimable", drop = FALSE], covariance$meat)
  }
  new_inference(root, covariance = covariance)
}
