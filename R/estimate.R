# The one way from a question to a table.
#
# Estimates have `labels`, an `estimate` for each row, `df`, and the `scale` of each interval. Their
# covariance is t(root) %*% meat %*% root, where a missing `meat` is the identity and a column of
# `NA` in `root` means that no standard error exists. Resampling also leaves `draws`, a row for each
# replicate.
answer <- function(fit, question, options) {
  estimates <- if (inherits(fit, "mira")) {
    pool_imputations(fit, question, options)
  } else {
    estimate(fit, question, options)
  }
  new_table(estimates, options$level)
}

estimate <- function(fit, question, options) {
  job <- make_job(fit, question, options)
  result <- run_job(job)
  job$model <- result$model
  labels <- job_labels(job)
  result <- screen_estimates(job, result, labels)
  errors <- job_errors(job)
  inference <- switch(
    options$vce,
    delta = delta_inference(job, result, errors),
    unconditional = unconditional_inference(job, result, errors),
    bootstrap = bootstrap_inference(job, result, errors),
    simulation = simulation_inference(job, result, errors),
    none = list(root = matrix(NA_real_, 1L, job$size), description = "none")
  )
  if (length(result$no_error) > 0L) {
    inference$root[, result$no_error] <- NA
  }
  estimates <- list(
    labels = labels,
    estimate = result$estimate,
    root = inference$root,
    meat = inference$meat,
    draws = inference$draws,
    df = errors$df,
    residual_df = if (is.finite(errors$df)) errors$df else errors$units - length(job$model$kept),
    scale = if (isTRUE(job$levels)) prediction_scale(job) else "identity",
    details = c(describe_job(job, errors, inference$description), clusters = inference$clusters)
  )
  if (is.null(job$finish)) estimates else job$finish(estimates)
}

# Intervals for probabilities are made on the scale of the link, to keep them inside [0, 1].
prediction_scale <- function(job) {
  kind <- job$link$kind
  if (any(kind == probability_links)) {
    kind
  } else if (is_binomial(job$model$family) && job$options$type == "response") {
    "logit"
  } else {
    "identity"
  }
}

fit_arguments <- c(
  "family", "weights", "subset", "na.action", "offset", "penalty", "start", "control", "maxit",
  "epsilon", "contrasts"
)

# Checks an estimating function's `...`, and fits the model if it is a formula. Gives `fit` and
# `options`.
read_request <- function(.model, .frame, .caller, ...) {
  if (missing(.model)) {
    abort("`model` is missing. Give a fitted model or a formula.")
  }
  options <- read_options(.frame)
  if (!inherits(.model, "formula")) {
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
  check_dots(...length(), ...names(), .caller, fit_arguments)
  fit <- withCallingHandlers(
    glm_fast(
      .model,
      data = options$data,
      ...,
      vcov = options$vcov,
      information = options$information,
      weight_type = options$weight_type,
      threads = options$threads
    ),
    # The table's own warnings say the same, and name the effects.
    marginsfast_fit_warning = function(warning) invokeRestart("muffleWarning")
  )
  options[c("data", "vcov", "information", "weight_type")] <- list(NULL)
  list(fit = fit, options = options)
}
