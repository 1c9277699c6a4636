# The one way from a question to estimates.

estimate <- function(fit, ask, options) estimate_run(run_job(make_job(fit, ask, options)))

estimate_run <- function(run) {
  inference <- infer(run)
  if (needs_deviations(run, inference)) {
    run <- with_deviations(run)
    inference <- infer(run)
  }
  conclude(run, inference)
}

# A job with its model verified, its screened `averages`, and the `choice` of covariance.
run_job <- function(job) {
  check_finite_index(job)
  averages <- job_averages(job, audit = TRUE)
  run <- start_run(job, averages$audit %||% audit_alone(job$model))
  if (!identical(run$job$coefficients, job$coefficients)) {
    averages <- job_averages(run$job)
  }
  run$averages <- screen_averages(run$job, averages)
  analytic <- any(job$options$vce == c("delta", "unconditional"))
  if (analytic && !is.null(job$model$absorbed)) solve_out_effects(run) else run
}

start_run <- function(job, audit = audit_alone(job$model)) {
  job <- with_model(job, verify_model(job$model, audit))
  list(job = job, choice = choose_covariance(job$model, job$options))
}

infer <- function(run) {
  switch(
    run$job$options$vce,
    delta = delta_inference(run),
    unconditional = joint_inference(list(run))[[1L]],
    bootstrap = bootstrap_inference(run),
    simulation = simulation_inference(run),
    none = new_inference(matrix(NA_real_, 1L, run$job$size), "none", Inf)
  )
}

conclude <- function(run, inference) {
  job <- run$job
  run$averages$no_error <- c(run$averages$no_error, inference$no_error)
  unknown <- c(run$averages$no_error, resting_estimates(run, inference$covariance))
  inference$root <- scale_root(inference$root, unknown, NA)
  details <- describe_job(job, run$choice, inference)
  scale <- if (job$predicts) prediction_scale(job) else "identity"
  estimates <- new_estimates(job_key(job), run$averages$estimate, inference, scale, details)
  if (job$predicts && details$probability && length(run$averages$no_error) > 0L) {
    estimates["bounds"] <- list(limit_bounds(run, estimates))
  }
  estimates <- job$finish(estimates, job)
  rows <- asked_outcomes(job, estimates$key$at)
  if (is.null(rows)) estimates else select_estimates(estimates, rows)
}

# The rows of `at` whose outcome is to be reported, or `NULL` for all.
asked_outcomes <- function(job, at) {
  if (!is.null(job$options$outcomes)) which(at$outcome %in% as_label(job$options$outcomes))
}

# Intervals for probabilities are made on the scale of the link, to keep them inside [0, 1].
prediction_scale <- function(job) {
  kind <- job$link$kind
  if (!is.null(job$response)) {
    if (job$response$kind == "index") "identity" else "logit"
  } else if (any(kind == probability_links)) {
    kind
  } else if (is_binomial(job$model$family) && job$options$type == "response") {
    "logit"
  } else {
    "identity"
  }
}
