#' Likelihood-ratio tests for `glm_fast()` fits
#'
#' With one fit, adds its terms one at a time. With several nested fits to the same rows, compares
#' each with the one before. Binary models get a chi-squared test, and least squares an F test.
#'
#' The tests assume independent rows and the model's own variance, whatever `vcov` the fit used. For
#' robust or clustered tests, use `lmtest::waldtest()` or [test_effects()]. Fits with sampling
#' weights or Firth's penalty are refused, because their deviances have no such distribution.
#'
#' @param object A `glm_fast` fit.
#' @param ... More `glm_fast` fits.
#' @param test `"LRT"` or `"Chisq"` for the chi-squared test, or `"F"`. The default suits the
#'   family.
#' @returns An `anova` table.
#' @examples
#' small <- glm_fast(lfp ~ educ + age, data = mroz87)
#' anova(small, update(small, . ~ . + kids5 + kids618))
#' anova(small)
#' @export
anova.glm_fast <- function(object, ..., test = NULL) {
  fits <- list(object, ...)
  for (fit in fits) {
    check_comparable(fit, object)
  }
  test <- if (is.null(test)) {
    if (is_least_squares(object$family)) "F" else "LRT"
  } else {
    check_choice(test, "test", c("LRT", "Chisq", "F"))
  }
  steps <- if (length(fits) == 1L) term_by_term(object) else fit_by_fit(fits)
  table <- data.frame(
    steps$df,
    steps$deviance,
    c(NA, -diff(steps$df)),
    c(NA, -diff(steps$deviance)),
    row.names = steps$names
  )
  names(table) <- c("Resid. Df", "Resid. Dev", "Df", "Deviance")
  largest <- which.min(steps$df)
  scale <- if (is_least_squares(object$family)) steps$deviance[largest] / steps$df[largest] else 1
  table <- stat.anova(table, test, scale, steps$df[largest], nobs(object))
  structure(
    table,
    heading = c("Analysis of deviance\n", steps$heading),
    class = c("anova", "data.frame")
  )
}

check_comparable <- function(fit, first) {
  if (!inherits(fit, "glm_fast")) {
    abort("`anova()` compares `glm_fast` fits, not ", describe_value(fit), ".")
  }
  if (fit$penalty == "firth" || fit$weight_type == "sampling") {
    abort(
      "A likelihood-ratio test is not valid with sampling weights or Firth's penalty. ",
      "Use `lmtest::waldtest()`."
    )
  }
  if (!identical(fit$family[c("family", "link")], first$family[c("family", "link")])) {
    abort("The fits have different links, so they are not nested. Compare them with `AIC()`.")
  }
  same_rows <- identical(attr(fit$model, "row.names"), attr(first$model, "row.names"))
  if (!same_rows || any(fit$y != first$y) || !identical(fit$prior.weights, first$prior.weights)) {
    abort(
      "The fits differ in their rows, outcome or weights. ",
      "Missing values in an added variable are the usual cause."
    )
  }
}

fit_by_fit <- function(fits) {
  formulas <- vapply(fits, function(fit) deparse1(formula(fit)), "")
  list(
    df = vapply(fits, function(fit) as.double(fit$df.residual), 0),
    deviance = vapply(fits, deviance, 0),
    names = seq_along(fits),
    heading = paste0("Model ", seq_along(fits), ": ", formulas, collapse = "\n")
  )
}

term_by_term <- function(fit) {
  model <- verify_model(as_model(fit))
  terms <- attr(fit$terms, "term.labels")
  fits <- lapply(c(0L, seq_along(terms)), function(count) {
    submodel_fit(model, count)[c("kept", "log_likelihood")]
  })
  list(
    df = nobs(fit) - lengths(lapply(fits, `[[`, "kept")),
    deviance = 2 * (saturated_objective(model) - vapply(fits, `[[`, 0, "log_likelihood")),
    names = c("NULL", terms),
    heading = "Terms added in turn, first to last\n"
  )
}
