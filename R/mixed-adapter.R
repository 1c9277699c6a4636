# Fits from `glm_fast()` with a random intercept.

# Without `random`, this is the model of the coefficients alone, which is what the methods that the
# fit inherits ask for.
#' @export
as_margins_model.glm_fast_mixed <- function(fit, data = NULL, random = NULL, ...) {
  model <- NextMethod()
  own <- fit$random
  variance <- if (identical(random, "integrate") && own$variance > 0) {
    list(coefficients = c(`(Variance)` = own$variance))
  }
  covariance <- function() fit$covariance$whole %||% mixed_covariance(fit)
  name <- mixed_name(fit$family, "intercepts", own$name, random, own$variance == 0)
  mixed_model(model, variance, covariance, name, logLik(fit))
}
