# Fits from `estimatr::lm_robust()`.

#' @export
as_margins_model.lm_robust <- function(fit, data = NULL, ...) {
  if (isTRUE(fit$fes)) {
    abort(
      "`lm_robust()` keeps no covariance for absorbed `fixed_effects`, so predictions have no ",
      "errors. Put them in the formula with `factor()`."
    )
  }
  if (is.matrix(fit$coefficients)) {
    abort("This `lm_robust()` fit has several outcomes. Fit one at a time.")
  }
  if (!is.null(fit[["scaled_center"]])) {
    abort("`lm_lin()` centres its covariates unseen. Use `lm_robust(y ~ treated * (x1 + x2))`.")
  }
  if (fit$se_type == "none" || is.null(fit[["vcov"]])) {
    abort("This `lm_robust()` fit kept no covariance. Refit it with one, or use `lm()`.")
  }
  parts <- fit
  parts$model <- lm_robust_frame(fit, data)
  parts$residuals <- as.vector(unclass(lm_response(fit, parts$model))) - fit$fitted.values
  # estimatr has its own rule for which of some collinear columns to drop.
  full_rank <- !anyNA(fit$coefficients)
  clusters <- if (fit$clustered) eval(call("~", fit$call$clusters), baseenv())
  lm_model(
    parts,
    data,
    covariance = function() lm_robust_covariance(fit),
    covariance_defaults = if (full_rank) {
      list(vcov = clusters %||% if (fit$se_type == "classical") "model" else "robust")
    },
    scores = if (full_rank) working_scores,
    row_information = working_weights,
    refit = if (full_rank) list(firth = 0),
    check = function(model) check_same_outcome(model, fit),
    factorised = full_rank
  )
}

#' @export
as_margins_model.iv_robust <- function(fit, data = NULL, ...) {
  abort(
    "Instrumental-variable fits from `iv_robust()` are not supported. Their coefficients are in ",
    "`tidy()`, and the marginaleffects package gives other effects."
  )
}

# The fit keeps no model frame. It also drops the rows without a cluster, as a missing weight would.
lm_robust_frame <- function(fit, data) {
  if (fit$clustered) {
    fit$call$weights <- bquote(ifelse(is.na(.(fit$call$clusters)), NA, .(fit$call$weights %||% 1)))
  }
  fit$call$na.action <- na.omit
  frame <- rebuild_frame(fit, data, length(fit$fitted.values))
  frame[["(weights)"]] <- fit[["weights"]]
  frame
}

# The outcome was read from the data as it is now, so it must still give the fit's R-squared.
check_same_outcome <- function(model, fit) {
  unexplained <- weighted_total(model$working$residuals^2, model$weights)
  outcome <- core_dispersion(model$outcome, model$weights)
  squares <- outcome$squares + if (model$design$intercept) 0 else outcome$total^2 / outcome$weight
  check_outcome_varies(model)
  if (abs(1 - unexplained / squares - fit$r.squared) > 1e-8) {
    abort_changed_data("The fit kept no outcome")
  }
  model
}

lm_robust_covariance <- function(fit) {
  kind <- if (fit$clustered) {
    describe_fit_clusters(deparse1(fit$call$clusters), fit$nclusters)
  } else {
    "robust"
  }
  # CR2 gives each coefficient its own degrees of freedom, and an effect can draw on any of them.
  df <- fit$df[!is.na(fit$df) & names(fit$coefficients) != "(Intercept)"]
  list(
    matrix = fit$vcov,
    description = if (fit$se_type == "classical") {
      "model-based"
    } else {
      paste0(kind, ", ", fit$se_type)
    },
    df = if (length(df) > 0L) {
      min(df)
    } else if (!fit$clustered) {
      fit$df.residual
    },
    clusters = fit[["nclusters"]]
  )
}
