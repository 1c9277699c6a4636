# Where a fit with a random intercept differs from the `glm_fast()` fit that it inherits from.

#' @export
fit_notes.glm_fast_mixed <- function(fit, digits) {
  random <- fit$random
  show <- function(value) format(value, digits = min(digits, 4L))
  notes <- if (random$variance == 0) {
    describe_zero_variance(random$name)
  } else {
    # At a boundary, the statistic is zero half of the time.
    p <- pchisq(random$likelihood_ratio, 1, lower.tail = FALSE) / 2
    c(
      paste0(
        "Variance of the intercepts: ", show(random$variance), " (standard error ",
        show(variance_error(fit)), "). Standard deviation: ", show(sqrt(random$variance)), "."
      ),
      paste0(
        "Likelihood ratio against the pooled model: ", show(random$likelihood_ratio), ", p ",
        if (p < 1e-16) "< 1e-16" else paste("=", show(p)), "."
      )
    )
  }
  c(NextMethod(), paste0("Groups: ", with_commas(random$count), "."), notes)
}

variance_error <- function(fit) {
  if (fit$random$variance > 0) sqrt(whole_covariance(fit)[fit$rank + 1L, fit$rank + 1L]) else NA
}

whole_covariance <- function(fit) {
  model <- as_model(fit, random = "integrate")
  covariance <- model$covariance()
  names <- names(model$coefficients)[model$kept]
  matrix <- covariances(whiten(covariance, diag(length(names))), covariance$meat)
  `dimnames<-`(matrix, list(names, names))
}

#' @rdname marginsfast-mixed
#' @export
vcov.glm_fast_mixed <- function(object, complete = TRUE, full = FALSE, ...) {
  if (check_flag(full, "full")) whole_covariance(object) else vcov.glm_fast(object, complete)
}

#' @export
glance.glm_fast_mixed <- function(x, ...) {
  row <- NextMethod()
  row[c("logLik", "AIC", "BIC", "n.groups", "variance", "variance.std.error")] <- list(
    x$log_likelihood,
    AIC(x),
    BIC(x),
    x$random$count,
    x$random$variance,
    variance_error(x)
  )
  row
}

#' @export
formula.glm_fast_mixed <- function(x, ...) {
  formula <- NextMethod()
  formula[[3L]] <- call("+", formula[[3L]], call("(", x$random$term))
  formula
}

# `step()` writes the terms over the call's formula, and they lack the bar.
#' @export
getCall.glm_fast_mixed <- function(x, ...) `$<-`(x$call, "formula", formula(x))

#' @rdname marginsfast-mixed
#' @export
predict.glm_fast_mixed <- function(
  object,
  newdata = NULL,
  type = "link",
  se.fit = FALSE,
  random = "integrate",
  ...
) {
  integrated <- check_choice(random, "random") == "integrate" && object$random$variance > 0
  if (check_choice(type, "type") == "link" || !integrated) {
    return(predict.glm_fast(object, newdata, type, se.fit, ...))
  }
  if ("re.form" %in% ...names()) {
    abort("`re.form` is for lme4. Choose `random = \"integrate\"` or `random = \"zero\"`.")
  }
  check_dots(...length(), ...names(), predict.glm_fast_mixed, ignored_in_predict)
  model <- verify_model(as_model(object, random = "integrate"))
  rows <- prediction_rows(model, newdata)
  results <- predict_choices(model, rows$design, model$response, check_flag(se.fit, "se.fit"))
  results <- lapply(results, function(values) rows$place(values[, 1L]))
  if (se.fit) c(results, residual.scale = 1) else results$fit
}

#' @export
residuals.glm_fast_mixed <- function(object, type = "response", ...) {
  if (check_choice(type, "type", c("response", "deviance", "pearson", "working")) != "response") {
    refuse_mixed(paste0("`type = \"", type, "\"`"), "Use `type = \"response\"`.")
  }
  residuals.glm_fast(object, type)
}

#' @export
weights.glm_fast_mixed <- function(object, type = "prior", ...) {
  if (identical(type, "working")) {
    refuse_mixed("`type = \"working\"`", "Use `type = \"prior\"`.")
  }
  NextMethod()
}

#' @export
draw_outcome.glm_fast_mixed <- function(fit) {
  intercepts <- rnorm(fit$random$count, sd = sqrt(fit$random$variance))[fit$random$codes]
  fit$fitted.values <- fit$family$linkinv(fit$linear.predictors + intercepts)
  draw_outcome.glm_fast(fit)
}

# R takes the bar in the formula for a term that could be added.
#' @export
add1.glm_fast_mixed <- function(object, scope, test = NULL, ...) {
  if (!is.character(scope)) {
    scope <- add.scope(object, update.formula(object, scope))
  }
  scope <- setdiff(scope, deparse1(object$random$term))
  if (length(scope) == 0L) {
    return(data.frame(Df = NA, AIC = extractAIC(object, ...)[2L], row.names = "<none>"))
  }
  add1.glm_fast(object, scope, test, ...)
}

#' @exportS3Method sandwich::estfun
estfun.glm_fast_mixed <- function(x, ...) {
  names <- colnames(bread.glm_fast_mixed(x))
  scores <- part_totals(mixed_part(x, diag(length(names))), x$random$codes, x$random$count)
  `dimnames<-`(t(scores), list(x$random$intercepts$group, names))
}

#' @exportS3Method sandwich::bread
bread.glm_fast_mixed <- function(x, ...) {
  x$covariance <- list(whole = model_based_covariance(x))
  whole_covariance(x) * x$random$count
}
