# Fits from `glm_fast()`.

#' @export
as_margins_model.glm_fast <- function(fit, data = NULL, ...) {
  original <- upgrade_fit(fit)
  # Each `$` on the fit itself would call a method.
  fit <- unclass(original)
  call <- fit$call
  # The fit keeps its data, so the workspace has nothing to add.
  call$data <- NULL
  new_margins_model(
    original,
    fit$terms,
    original[["model"]],
    fit$coefficients,
    fit$linear.predictors,
    fit$family,
    covariance = if (!is.null(fit[["covariance"]])) function() fit$covariance,
    weights = fit$prior.weights,
    call = call,
    data = fit[["data"]],
    levels = fit$xlevels,
    contrasts = fit$contrasts,
    omitted = fit$na.action,
    outcome = fit$y,
    kept = fit$kept,
    aliased = fit$aliased,
    diverging = fit$diverging,
    triangle = fit$triangle,
    dispersion = fit$dispersion,
    scores = exact_scores,
    row_information = expected_information,
    covariance_defaults = fit$errors,
    refit = list(firth = fit$firth),
    likelihood = function(model) {
      list(
        log_likelihood = fit$log_likelihood,
        deviance = fit$deviance,
        null_deviance = fit$null.deviance
      )
    },
    estimator = if (fit$penalty == "firth") "Firth",
    constants = fit[["constants"]]
  )
}

exact_scores <- function(model) row_contributions(model, "score")

expected_information <- function(model) row_contributions(model, "expected")
