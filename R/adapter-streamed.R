# Fits to data that is not in memory, which have stand-ins for rows.

#' @export
as_margins_model.glm_fast_streamed <- function(fit, data = NULL, ...) {
  stream <- fit$stream
  outline <- fit
  class(outline) <- class(fit)[-1L]
  outcome <- if (is_choice_family(fit$family)) {
    weights <- .subset2(stream$frame, "(weights)")
    list(
      values = read_choices(stream$frame, fit$family, NULL),
      weights = if (!is.null(weights)) check_weights(weights, "weights")
    )
  } else {
    read_outcome(stream$frame, is_binomial(fit$family))
  }
  outline[c("model", "y", "prior.weights", "linear.predictors", "data", "call")] <- list(
    stream$frame,
    outcome$values,
    outcome$weights,
    numeric(nrow(stream$frame)),
    stream$data,
    as.call(c(quote(glm_fast), stream$extras))
  )
  model <- as_margins_model(outline)
  model$index <- first_index(model)
  model$original <- fit
  model$refit <- NULL
  model$cells <- cell_methods()
  # The model travels with every piece, so its functions must not hold the frames of their callers.
  environment(model$scores) <- environment(model$row_information) <- topenv()
  likelihood <- list(
    log_likelihood = fit$log_likelihood,
    deviance = fit$deviance,
    null_deviance = fit$null.deviance,
    saturated = stream$saturated
  )
  model[c("likelihood", "check")] <- list(giving(likelihood), auditing(stream$audit))
  model["covariance"] <- list(if (!is.null(fit[["covariance"]])) giving(fit[["covariance"]]))
  model[c("counts", "separation", "separated")] <- list(
    stream$counts,
    stream$separation,
    stream$separated
  )
  model$stream <- stream[!names(stream) %in% c("data", "frame", "separated")]
  model
}

giving <- function(value) {
  force(value)
  function(...) value
}

# The audit of the stand-ins knows nothing of the true outcomes.
auditing <- function(known) {
  force(known)
  function(model) {
    model$audit[names(known)] <- known
    model
  }
}
