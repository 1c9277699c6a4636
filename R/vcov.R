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
  } else if (!has_unit_dispersion(model$family)) {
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

delta_inference <- function(run) {
  model <- run$job$model
  covariance <- coefficient_covariance(model, run$choice)
  root <- whiten(covariance, kept_rows(model, run$averages$jacobian), model$threads)
  if (is.null(covariance$triangle)) {
    check_cancellation(root[, run$averages$verdict == "estimable", drop = FALSE], covariance$meat)
  }
  new_inference(root, covariance = covariance)
}
