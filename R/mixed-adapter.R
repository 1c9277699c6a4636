# Fits from `glm_fast()` with a random intercept.

# Without `random`, this is the model of the coefficients alone, which is what the methods that the
# fit inherits ask for.
#' @export
as_margins_model.glm_fast_mixed <- function(fit, data = NULL, random = NULL, ...) {
  check_saved_format(fit$format)
  own <- fit$random
  fixed <- list(
    terms = fit$terms,
    frame = fit$model,
    coefficients = fit$coefficients,
    index = fit$linear.predictors,
    family = fit$family,
    weights = fit$prior.weights,
    call = if (!is.null(fit$call)) `$<-`(fit$call, "data", NULL),
    data = fit[["data"]],
    levels = fit$xlevels,
    contrasts = fit$contrasts,
    omitted = fit$na.action,
    outcome = fit$y,
    kept = fit$kept,
    aliased = fit$aliased,
    dispersion = 1,
    covariance_defaults = fit$errors,
    likelihood = mixed_likelihood(fit$log_likelihood, fit$rank + 1L),
    constants = fit[["constants"]]
  )
  variance <- if (identical(random, "integrate") && own$variance > 0) {
    list(coefficients = c(`(Variance)` = own$variance))
  }
  name <- mixed_name(fit$family, "intercepts", own$name, random, own$variance == 0)
  covariance <- function() fit$covariance$whole %||% mixed_covariance(fit)
  mixed_model(fit, fixed, variance, covariance, name)
}
