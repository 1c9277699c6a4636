# Fits from `nnet::multinom()`.

#' @export
as_margins_model.multinom <- function(fit, data = NULL, ...) {
  check_plain_class(fit, "multinom")
  check_multinom(fit)
  check_installed("nnet", "for its fits")
  columns <- fit$vcoefnames
  names <- paste(rep(fit$lev[-1L], each = length(columns)), columns, sep = ":")
  fitted <- fit$fitted.values
  reported <- list(
    levels = fit$lev,
    coefficients = `names<-`(c(t(coef(fit))), names),
    # With two levels, the fit has the second's probability alone.
    fitted = if (NCOL(fitted) == 1L) cbind(1 - fitted, fitted) else fitted,
    log_likelihood = -fit$deviance / 2,
    converged = fit$convergence == 0L
  )
  outside_choice_model(fit, data, multinomial_logit(), reported)
}

check_multinom <- function(fit) {
  if (is.null(fit$lev)) {
    abort_feature(
      fit,
      "a matrix of counts as its outcome",
      "Give it a row for each level, with the counts as `weights`."
    )
  }
  if (any(fit$decay != 0)) {
    abort_feature(fit, "`decay`", "That penalty leaves no valid standard errors, so refit without.")
  }
  if (!is.null(fit$call$summ) && !isTRUE(all.equal(fit$call$summ, 0))) {
    abort_feature(fit, "`summ`", "That merges its rows, so refit without.")
  }
  if (!is.null(attr(fit$terms, "offset"))) {
    abort_feature(fit, "an offset")
  }
}
