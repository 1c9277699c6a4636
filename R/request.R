# From the arguments of an estimating function to its table.

# `request` has the `fit` and the `options`. `report` gives the estimates that are to be shown, from
# those of a fit or of its pooled imputations.
answer <- function(request, ask, report = identity) {
  fit <- request$fit
  options <- request$options
  if (is_model_list(fit)) {
    return(models_table(lapply(estimate_models(fit, ask, options), report), options$level))
  }
  new_table(report(estimate_or_pool(fit, ask, options)), options$level)
}

fit_arguments <- c(
  "family", "weights", "subset", "na.action", "offset", "penalty", "start", "control", "maxit",
  "epsilon", "contrasts", "correction", "lags"
)

# Checks an estimating function's `...`, and fits the model if it is a formula.
read_request <- function(.model, .frame, .caller, ...) {
  if (missing(.model)) {
    abort("`model` is missing. Give a fitted model or a formula.")
  }
  options <- read_options(.frame)
  formulas <- if (is_model_list(.model)) vapply(check_model_list(.model), inherits, NA, "formula")
  if (!inherits(.model, "formula") && !any(formulas)) {
    if (...length() > 0L && any(...names() %in% fit_arguments)) {
      given <- intersect(...names(), fit_arguments)[1L]
      abort(
        "`", given, "` is for fitting, so it needs a formula as `model`.",
        if (given == "weights") " To weight the average, use `weighted`."
      )
    }
    check_dots(...length(), ...names(), .caller)
    return(list(fit = .model, options = options))
  }
  if (!all(formulas)) {
    abort("A list of models must be all fits or all formulas.")
  }
  check_dots(...length(), ...names(), .caller, fit_arguments)
  fit <- if (is.null(formulas)) {
    fit_formula(.model, options, ...)
  } else {
    once_each(lapply(.model, fit_formula, options, ...))
  }
  list(fit = fit, options = after_fitting(options))
}

fit_formula <- function(.formula, .options, ...) {
  withCallingHandlers(
    glm_fast(
      .formula,
      data = .options$data,
      ...,
      # Without standard errors, it does not matter what the weights stand for.
      vcov = .options$vcov %||% if (.options$vce == "none") "model",
      information = .options$information,
      weight_type = .options$weight_type,
      cluster_type = .options$cluster_type,
      df = .options$df,
      threads = .options$threads
    ),
    # The table's own warnings say the same, and name the effects.
    marginsfast_fit_warning = function(warning) invokeRestart("muffleWarning")
  )
}

# The fit has taken over these options.
after_fitting <- function(options) replace(options, c("data", covariance_arguments), list(NULL))
