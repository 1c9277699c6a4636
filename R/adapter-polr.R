# Fits from `MASS::polr()`.

#' @export
as_margins_model.polr <- function(fit, data = NULL, ...) {
  check_plain_class(fit, "polr")
  family <- polr_family(fit$method)
  reported <- polr_report(fit)
  exact <- has_choice_likelihood(family)
  # The cauchit's deviance is of a curve whose tails were cut off.
  reported$log_likelihood <- if (family$link != "cauchit") -fit$deviance / 2
  covariance <- function() {
    if (is.null(fit$Hessian)) {
      abort("Standard errors under the ", family$link, " link need a fit with `Hess = TRUE`.")
    }
    check_installed("MASS", "for its fits")
    list(matrix = vcov(fit), description = "as reported by polr")
  }
  outside_choice_model(fit, data, family, reported, covariance = if (!exact) covariance)
}

polr_family <- function(method) choice_family("ordered", sub("logistic", "logit", method))

polr_report <- function(fit) {
  list(
    levels = fit$lev,
    coefficients = c(fit$coefficients, fit$zeta),
    fitted = fit$fitted.values,
    converged = fit$convergence == 0L
  )
}
