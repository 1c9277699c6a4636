#' Methods for `glm_fast()` fits
#'
#' A [glm_fast()] fit answers the usual questions about a model. `coef()`, `update()`, `deviance()`,
#' `df.residual()`, `AIC()`, `BIC()` and `step()` work too.
#'
#' Standard errors and intervals use the covariance chosen at the fit. Intervals are Wald intervals,
#' where `confint()` of a `glm` profiles the likelihood. A coefficient that is aliased, that
#' diverges under separation, or that under the jackknife rests on one cluster has a variance of
#' `NA`.
#'
#' @param object,x,formula,fit A `glm_fast` fit.
#' @param parm Names or positions of coefficients. The default is all of them.
#' @param level A number between 0 and 1: the confidence level.
#' @param type A string: the kind of residual or weight, as for a `glm`.
#' @param complete `TRUE` or `FALSE`: keep rows and columns of `NA` for aliased coefficients?
#' @param nsim A whole number: how many sets of outcomes to draw.
#' @param seed `NULL`, or a seed that is used for these draws and leaves the random state as it was.
#' @param k A number: the penalty for each coefficient.
#' @param scale,... Not used.
#' @returns What the method of the same name returns for a `glm`.
#' @section Other packages:
#' broom, emmeans, ggeffects (2.0 or later), gtsummary, marginaleffects, parameters and performance
#' take a fit as they take a `glm`, and use its own standard errors and degrees of freedom. For
#' sandwich, lmtest and car, see [glm_fast-sandwich].
#'
#' marginaleffects must be given the degrees of freedom, as `df = fit$df`. Its `predictions()` get
#' symmetric intervals, as those of a `glm` do with `type = "response"`.
#'
#' A fit does not inherit from `glm`, so that no method for one can ignore its errors. Functions
#' that insist on that class refuse it, among them `performance::compare_performance()` and
#' `ggeffects::ggaverage()`.
#' @seealso [predict.glm_fast()], [anova.glm_fast()] and [glm_fast-influence].
#' @examples
#' fit <- glm_fast(lfp ~ educ + age + kids5, binomial("probit"), mroz87)
#' summary(fit)
#' confint(fit)
#' logLik(fit)
#' head(residuals(fit, type = "response"))
#' head(simulate(fit, nsim = 2, seed = 1))
#' @name glm_fast-methods
NULL

#' @rdname glm_fast-methods
#' @export
vcov.glm_fast <- function(object, complete = TRUE, ...) {
  names <- names(object$coefficients)
  covariance <- matrix(NA_real_, length(names), length(names), dimnames = list(names, names))
  covariance[object$kept, object$kept] <- covariances(
    whiten(object$covariance, diag(object$rank)),
    object$covariance$meat
  )
  lost <- without_errors(object)
  covariance[lost, ] <- covariance[, lost] <- NA
  if (complete) covariance else covariance[object$kept, object$kept, drop = FALSE]
}

# The positions of the coefficients that diverge, or that rest on one cluster.
without_errors <- function(fit) {
  if (is_diverging(fit) || !is.null(fit$covariance$blind)) {
    model <- as_model(fit)
    # An ordered model has an intercept in front that its fit does not show.
    hidden <- length(model$coefficients) - length(fit$coefficients)
    unknown_coefficients(model, fit$covariance) - hidden
  }
}

#' @rdname glm_fast-methods
#' @export
confint.glm_fast <- function(object, parm, level = 0.95, ...) {
  margin <- qt((1 + check_level(level)) / 2, object$df) * sqrt(diag(vcov(object)))
  ends <- `colnames<-`(object$coefficients + outer(margin, c(-1, 1)), interval_headings(level))
  if (missing(parm)) ends else select_rows(ends, parm)
}

#' @rdname glm_fast-methods
#' @export
nobs.glm_fast <- function(object, ...) {
  rows <- object$df.residual + count_estimated(object)
  if (rows <= .Machine$integer.max) as.integer(rows) else rows
}

# Coefficients, fixed effects and the variance of a random intercept.
count_estimated <- function(fit) fit$rank + sum(fit$absorbed$ranks) + !is.null(fit$random)

#' @rdname glm_fast-methods
#' @export
logLik.glm_fast <- function(object, ...) {
  structure(
    object$log_likelihood,
    df = count_estimated(object) + is_least_squares(object$family),
    nobs = nobs(object),
    class = "logLik"
  )
}

#' @rdname glm_fast-methods
#' @export
extractAIC.glm_fast <- function(fit, scale = 0, k = 2, ...) c(count_estimated(fit), AIC(fit, k = k))

#' @rdname glm_fast-methods
#' @export
sigma.glm_fast <- function(object, ...) sqrt(object$dispersion)

#' @rdname glm_fast-methods
#' @export
family.glm_fast <- function(object, ...) object$family

#' @rdname glm_fast-methods
#' @export
formula.glm_fast <- function(x, ...) formula(x$terms)

#' @rdname glm_fast-methods
#' @export
model.frame.glm_fast <- function(formula, ...) {
  frame <- formula$model
  attr(frame, "terms") <- structure(formula$terms, dataClasses = vapply(frame, .MFclass, ""))
  frame
}

# Named by row, and padded under `na.exclude`.
by_row <- function(fit, values) {
  # A fit that holds no rows refuses here, before `values` are worked out.
  frame <- model.frame(fit)
  naresid(fit$na.action, name_rows(values, frame))
}

name_rows <- function(values, frame) {
  (if (is.matrix(values)) `rownames<-` else `names<-`)(values, attr(frame, "row.names"))
}

#' @rdname glm_fast-methods
#' @export
fitted.glm_fast <- function(object, ...) by_row(object, object$fitted.values)

#' @rdname glm_fast-methods
#' @export
weights.glm_fast <- function(object, type = "prior", ...) {
  if (check_choice(type, "type", c("prior", "working")) == "prior") {
    return(by_row(object, object$prior.weights %||% rep(1, length(object$y))))
  }
  check_one_index(object, "working weights", "`type = \"prior\"`")
  by_row(object, row_contributions(as_model(object), "expected"))
}

#' @rdname glm_fast-methods
#' @export
residuals.glm_fast <- function(object, type = "deviance", ...) {
  check_choice(type, "type", c("deviance", "pearson", "working", "response"))
  values <- if (type == "response" || is_least_squares(object$family)) {
    object$y - object$fitted.values
  } else {
    binomial_residuals(as_model(object), type, object$fitted.values)
  }
  weights <- if (type %in% c("deviance", "pearson")) object$prior.weights
  by_row(object, sqrt(weights %||% 1) * values)
}

# Those of a single trial. Log-probabilities keep them accurate where `mean` rounds to 0 or 1.
binomial_residuals <- function(model, type, mean) {
  outcome <- model$outcome
  had <- function(value, what = "log_likelihood") {
    value <- rep_len(value, length(outcome))
    core_contributions(what, model$link, model$index, value, NULL, model$threads)
  }
  # Adds a value for a success and one for a failure, in the shares that each row has of them.
  by_outcome <- function(success, failure) {
    ifelse(outcome > 0, outcome * success, 0) + ifelse(outcome < 1, (1 - outcome) * failure, 0)
  }
  switch(
    type,
    working = by_outcome(-1 / had(0, "score"), -1 / had(1, "score")),
    pearson = {
      root_odds <- exp((had(1) - had(0)) / 2)
      by_outcome(1 / root_odds, -root_odds)
    },
    deviance = {
      shortfall <- x_log_x(outcome) + x_log_x(1 - outcome) - had(outcome)
      ifelse(outcome == 1, 1, sign(outcome - mean)) * sqrt(pmax(2 * shortfall, 0))
    }
  )
}

#' @rdname glm_fast-methods
#' @export
simulate.glm_fast <- function(object, nsim = 1, seed = NULL, ...) {
  names <- paste0("sim_", seq_len(check_count(nsim, "nsim")))
  draw <- function() sapply(names, function(name) draw_outcome(object), simplify = FALSE)
  draws <- if (is.null(seed)) {
    draw()
  } else {
    with_same_seed({
      set.seed(seed)
      draw()
    })
  }
  structure(new_frame(draws, .row_names_info(object$model, 0L)), seed = seed)
}

# One outcome for each row, in the form that the fit was given them.
draw_outcome <- function(fit) UseMethod("draw_outcome")

#' @export
draw_outcome.glm_fast <- function(fit) {
  mean <- fit$fitted.values
  if (is_least_squares(fit$family)) {
    return(rnorm(length(mean), mean, sqrt(fit$dispersion / (fit$prior.weights %||% 1))))
  }
  observed <- .subset2(fit$model, 1L)
  trials <- fit$trials %||% if (core_is_binary(list(fit$y))) 1 else fit$prior.weights %||% 1
  if (!core_is_whole(trials)) {
    abort("Proportions can be simulated only if their weights are whole numbers of trials.")
  }
  successes <- rbinom(length(mean), round(trials), mean)
  if (is.factor(observed)) {
    as_levels(levels(observed)[successes + 1L], levels(observed))
  } else if (NCOL(observed) == 2L) {
    `colnames<-`(cbind(successes, trials - successes), colnames(observed))
  } else {
    successes / pmax(trials, 1)
  }
}

# Ordered and multinomial fits inherit every method. Those that need a single index call this.
check_one_index <- function(
  fit,
  what = "method for this package",
  remedy = "`tidy()`, `glance()`, `predictions_fast()` or `margins_fast()`"
) {
  if (inherits(fit, "glm_fast_choice")) {
    abort("An ordered or multinomial fit has no ", what, ". Use ", remedy, ".")
  }
  fit
}
