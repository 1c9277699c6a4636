# Fits from `logistf::logistf()`.

#' @export
as_margins_model.logistf <- function(fit, data = NULL, ...) {
  parts <- logistf_as_glm(fit, data)
  covariance <- function() list(matrix = unname(fit$var), description = "model-based")
  converged <- fit$iter[[1L]] < fit$control$maxit
  estimator <- if (fit$firth) "Firth"
  # With a corrected intercept, fixed coefficients or another penalty, it is not a fit of ours.
  plain <- !fit$flic && is.null(fit$modcontrol$terms.fit) && fit$modcontrol$tau == 0.5
  model <- if (plain) {
    lm_model(
      parts,
      data,
      # Weights are read by the same rules as those of a `glm`.
      covariance = if (is.null(model.weights(parts$model))) covariance,
      scores = working_scores,
      row_information = working_weights,
      refit = list(firth = as.double(fit$firth)),
      check = function(model) check_other_estimator(model, converged, fit$iter[[1L]]),
      estimator = estimator
    )
  } else {
    subclass_model(parts, data, covariance, converged, estimator = estimator)
  }
  model$original <- fit
  model
}

logistf_as_glm <- function(fit, data) {
  frame <- fit[["model"]] %||%
    rebuild_frame(list(call = fit$call, terms = terms(fit$formula)), data, length(fit$y))
  index <- fit$linear.predictors
  prior <- as.vector(model.weights(frame)) %||% rep(1, length(index))
  slope <- binomial()$mu.eta(index)
  parts <- list(
    call = fit$call,
    terms = attr(frame, "terms"),
    model = frame,
    family = binomial(),
    coefficients = fit$coefficients,
    y = fit$y,
    linear.predictors = index,
    residuals = (fit$y - binomial()$linkinv(index)) / slope,
    prior.weights = prior,
    weights = prior * slope
  )
  structure(parts, class = c("logistf", "glm"))
}
