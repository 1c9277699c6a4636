# Fits to data that is not in memory, which have stand-ins for rows.

#' @export
as_margins_model.glm_fast_streamed <- function(fit, data = NULL, ...) {
  stream <- fit$stream
  outline <- fit
  class(outline) <- class(fit)[-1L]
  outcome <- if (is_choice_family(fit$family)) {
    weights <- choice_weights(stream$frame)
    list(values = read_choices(stream$frame, fit$family, NULL), weights = weights)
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
  likelihood <- list(
    log_likelihood = fit$log_likelihood,
    deviance = fit$deviance,
    null_deviance = fit$null.deviance,
    saturated = stream$saturated
  )
  parts <- c(
    recorded_parts(likelihood, stream$audit, fit[["covariance"]]),
    list(counts = stream$counts, separation = stream$separation, separated = stream$separated)
  )
  model[names(parts)] <- parts
  # The scores of several outcomes would hold the frame that made their model.
  environment(model$scores) <- topenv()
  model$stream <- stream[!names(stream) %in% c("data", "frame", "separated")]
  model
}

# What the stand-ins cannot tell, as the fit found it. The model goes to daemons with every piece,
# so its functions must hold these values and not the frames of their callers.
recorded_parts <- function(likelihood, audit, covariance) {
  force(likelihood)
  force(audit)
  list(
    likelihood = function(model) likelihood,
    check = function(model) {
      model$audit[names(audit)] <- audit
      model
    },
    covariance = if (!is.null(covariance)) function() covariance
  )
}
