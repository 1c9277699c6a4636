# The one way from a question to a table.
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
  key <- job_key(job)
  result <- screen_estimates(job, result, key)
  choice <- choose_covariance(job$model, options)
  inference <- switch(
    options$vce,
    delta = delta_inference(job, result, choice),
    unconditional = unconditional_inference(job, result, choice),
    bootstrap = bootstrap_inference(job, result, choice),
    simulation = simulation_inference(job, result, choice),
    none = list(root = matrix(NA_real_, 1L, job$size), description = "none", df = Inf)
  )
  if (length(result$no_error) > 0L) {
    inference$root[, result$no_error] <- NA
  }
  estimates <- new_estimates(
    key,
    result$estimate,
    inference$root,
    inference$meat,
    inference$draws,
    inference$df,
    if (isTRUE(job$levels)) prediction_scale(job) else "identity",
    details = describe_job(job, choice, inference)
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
      # Without standard errors, it does not matter what the weights stand for.
      vcov = options$vcov %||% if (options$vce == "none") "model",
      information = options$information,
      weight_type = options$weight_type,
      cluster_type = options$cluster_type,
      df = options$df,
      threads = options$threads
    ),
    # The table's own warnings say the same, and name the effects.
    marginsfast_fit_warning = function(warning) invokeRestart("muffleWarning")
  )
  options[c("data", covariance_arguments)] <- list(NULL)
  list(fit = fit, options = options)
}
