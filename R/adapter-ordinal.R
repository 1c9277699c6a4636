# Fits from `ordinal::clm()`.

#' @export
as_margins_model.clm <- function(fit, data = NULL, ...) {
  check_plain_class(fit, "clm")
  check_clm(fit)
  family <- choice_family("ordered", fit$link)
  reported <- list(
    # `clm()` leaves out a level whose rows have no weight, and those rows stay in its frame.
    levels = if (is.null(fit[["model"]])) fit$y.levels else levels(droplevels(fit$model[[1L]])),
    coefficients = c(fit$beta, fit$alpha),
    fitted = fit$fitted.values,
    rows = nrow(fit[["model"]]) %||% fit$n,
    # Positive codes are about the scale of the variables.
    converged = all(fit$convergence$code >= 0L)
  )
  covariance <- function() {
    check_installed("ordinal", "for its fits")
    list(
      matrix = explain_failure(vcov(fit), "`vcov()` of the \"clm\" fit failed"),
      description = "as reported by clm"
    )
  }
  exact <- has_choice_likelihood(family)
  outside_choice_model(fit, data, family, reported, covariance = if (!exact) covariance)
}

check_clm <- function(fit) {
  if (!is.null(fit$S.terms)) {
    abort_feature(fit, "`scale` terms")
  }
  if (!is.null(fit$nom.terms)) {
    abort_feature(fit, "`nominal` terms", "Refit it without, or use `multinomial_logit()`.")
  }
  if (fit$threshold != "flexible") {
    abort_feature(fit, paste(fit$threshold, "thresholds"), "Use `threshold = \"flexible\"`.")
  }
  if (!fit$link %in% c("logit", "probit", "cloglog", "loglog", "cauchit")) {
    abort_feature(fit, paste("the", fit$link, "link"), "Use a link with no parameter of its own.")
  }
  if (identical(fit$control$sign.location, "positive")) {
    abort_feature(fit, "`sign.location = \"positive\"`", "The default gives the same effects.")
  }
}

#' @export
as_margins_model.clmm <- function(fit, data = NULL, ...) {
  abort_feature(fit, "random effects", "Use `clm()`, and cluster the errors with `vcov = ~ id`.")
}
