#' Tests of terms in `glm_fast()` fits
#'
#' `anova()` tests the terms of one fit, or compares each of several nested fits to the same rows
#' with the one before. `drop1()` and `add1()` try single terms, as `step()` does.
#'
#' With model-based errors, the tests are those of a `glm`: terms are added in turn, binary models
#' get a likelihood-ratio test, and least squares gets an F test.
#'
#' Deviances have no such distribution under clusters, robust or supplied errors, sampling weights,
#' Firth's penalty or a binary model's fixed effects. These fits get Wald tests with their own
#' covariance, or that of the larger of two fits: F tests if it has finite degrees of freedom, and
#' otherwise chi-squared. `anova()` of one fit then tests each term after all others but those that
#' contain it (type II). A test that the covariance cannot support, as with too few clusters, is
#' `NA` with a warning.
#'
#' @param object A `glm_fast` fit.
#' @param ... For `anova()`, more `glm_fast` fits. Otherwise `k` and `trace`, as in [drop1()].
#' @param scope The terms to try, as in [drop1()].
#' @param test `"LRT"` or `"Chisq"` for the chi-squared test, or `"F"`. `drop1()` and `add1()` also
#'   take `"none"`, which is their default for model-based errors. The default of `anova()` suits
#'   the family. A fit that needs Wald tests gets them whichever test is named.
#' @returns An `anova` table.
#' @examples
#' small <- glm_fast(lfp ~ educ + age, data = mroz87)
#' anova(small, update(small, . ~ . + kids5 + kids618))
#' anova(small)
#' drop1(update(small, vcov = "robust"))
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
  alone <- length(fits) == 1L
  # Deviances share the bias that fixed effects give the coefficients, and the refits of
  # `term_by_term()` would lack fixed or random effects.
  is_biased <- function(fit) {
    !is.null(fit$absorbed) && (!is_least_squares(fit$family) || fit$absorbed$correction != "none")
  }
  grouped <- any(vapply(fits, is_biased, NA)) ||
    (alone && !is.null(c(object$absorbed, object$random)))
  if (grouped || any(vapply(fits, needs_wald, NA))) {
    return(if (alone) wald_by_term(object) else wald_by_fit(fits))
  }
  steps <- if (alone) term_by_term(object) else fit_by_fit(fits)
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

#' @rdname anova.glm_fast
#' @export
drop1.glm_fast <- function(object, scope, test = NULL, ...) {
  object <- with_own_rows(object)
  terms <- kept_terms(object)
  single_terms("drop1", object, scope, test, ..., wald = function(term, count) {
    tested <- terms == match(term, labels(object$terms))
    # A term that others can stand in for has no test of its own coefficients.
    wald_row(object, chosen_axes(tested & sum(tested) == count))
  })
}

#' @rdname anova.glm_fast
#' @export
add1.glm_fast <- function(object, scope, test = NULL, ...) {
  added <- if (is.character(scope)) reformulate(scope) else scope
  lacking <- setdiff(all.vars(added), c(".", names(object$data)))
  # A column that the data has gained since the fit is only in the workspace's copy.
  if (!any(lacking %in% names(data_at_hand(object[c("call", "terms")])))) {
    object <- with_own_rows(object)
  }
  single_terms("add1", object, scope, test, ..., wald = function(term, count) {
    call <- update(object, paste("~ . +", term), evaluate = FALSE)
    wald_between(object, eval(call, environment(object$terms)))
  })
}

# The fit with a call that has its own data and rows, whatever has become of the workspace. So a
# variable's missing values do not come back as rows when it is dropped.
with_own_rows <- function(fit) {
  fit$call$data <- fit$data
  if (length(fit$na.action) > 0L || !is.null(fit$call$subset)) {
    names <- attr(fit$data, "row.names")
    fit$call$subset <- if (is.null(names)) {
      row.names(fit$model)
    } else {
      rows_by_name(list(frame = fit$model), names)
    }
  }
  fit
}

# R's default method refits and gives the AIC, which is all that `step()` reads.
single_terms <- function(generic, fit, scope, test, ..., wald) {
  test <- test %||% if (needs_wald(fit)) "F" else "none"
  check_choice(test, "test", c("none", "LRT", "Chisq", "F"))
  by_wald <- test == "F" || (test != "none" && needs_wald(fit))
  # The refits need no errors, which could be slow or be a matrix for other terms.
  fit$call$vcov <- "model"
  fit$call[c("family", "penalty")] <- fit[c("family", "penalty")]
  # A start, or contrasts, would name terms that a refit lacks. Full contrasts change no likelihood.
  full <- vapply(fit$contrasts, function(x) is.character(x) || ncol(x) == nrow(x) - 1L, NA)
  fit$call <- fit$call[!names(fit$call) %in% c("cluster_type", "start", if (all(full)) "contrasts")]
  if (fit$weight_type == "sampling") {
    fit$call$weight_type <- "sampling"
  }
  method <- utils::getS3method(generic, "default")
  table <- method(fit, scope, test = if (by_wald || test == "none") "none" else "Chisq", ...)
  if (!by_wald) {
    return(table)
  }
  tests <- c(list(no_test), Map(wald, row.names(table)[-1L], table$Df[-1L]))
  wald_table(table, tests, fit, attr(table, "heading"))
}

check_comparable <- function(fit, first) {
  if (!inherits(fit, "glm_fast")) {
    abort("`anova()` compares `glm_fast` fits, not ", describe_value(fit), ".")
  }
  if (!identical(fit$family[c("family", "link")], first$family[c("family", "link")])) {
    abort("The fits have different links, so they are not nested. Compare them with `AIC()`.")
  }
  same_rows <- identical(attr(fit$model, "row.names"), attr(first$model, "row.names"))
  if (
    !same_rows ||
      any(as.vector(fit$y) != as.vector(first$y)) ||
      !identical(fit$prior.weights, first$prior.weights)
  ) {
    abort(
      "The fits differ in their rows, outcome or weights. ",
      "Missing values in an added variable are the usual cause."
    )
  }
  if (length(unique(Filter(length, list(fit$random$codes, first$random$codes)))) > 1L) {
    abort("The fits have different groups, so they are not nested. Compare them with `AIC()`.")
  }
}

fit_by_fit <- function(fits) {
  list(
    df = vapply(fits, function(fit) as.double(fit$df.residual), 0),
    deviance = vapply(fits, deviance, 0),
    names = seq_along(fits),
    heading = list_formulas(fits)
  )
}

term_by_term <- function(fit) {
  model <- verify_model(as_model(fit))
  terms <- attr(fit$terms, "term.labels")
  fits <- lapply(c(0L, seq_along(terms)), function(count) {
    refit <- if (has_choices(model)) choice_submodel else submodel_fit
    refit(model, count)[c("kept", "log_likelihood")]
  })
  saturated <- if (has_choices(model)) 0 else saturated_objective(model)
  list(
    df = nobs(fit) - lengths(lapply(fits, `[[`, "kept")),
    deviance = 2 * (saturated - vapply(fits, `[[`, 0, "log_likelihood")),
    names = c("NULL", terms),
    heading = "Terms added in turn, first to last\n"
  )
}
