# Krinsky and Robb's method.
simulation_inference <- function(run) {
  job <- run$job
  model <- job$model
  check_finite_fit(model, "simulation")
  check_no_levels(model, "`vce = \"simulation\"`", "\"delta\" or \"bootstrap\"")
  covariance <- coefficient_covariance(model, run$choice)
  count <- replicate_count(job$options)
  noise <- matrix(rnorm(length(model$kept) * count), ncol = count)
  if (!is.null(covariance$triangle)) {
    # The signs of a triangle's rows are arbitrary, and must not change the draws from a seed.
    noise <- noise * sign(diag(covariance$triangle))
  }
  if (!is.null(covariance$meat)) {
    noise <- matrix_root(covariance$meat) %*% noise
  }
  coefficients <- model$coefficients + unwhiten(model, covariance, noise)
  draws <- in_batches(job, function(replicates, threads) {
    replicate_estimates(job, coefficients[, replicates, drop = FALSE], NULL, threads)
  })
  undefined <- setdiff(which(!is.finite(colSums(draws))), run$averages$no_error)
  reason <- " is not defined, and so has no standard error. Use `vce = \"delta\"`."
  warn_of_rows(job, undefined, "At some draws of the coefficients, ", reason)
  description <- paste0("simulated from ", counted(count, "draw"), ", ", covariance$description)
  replicate_inference(draws, description, covariance = covariance, no_error = undefined)
}

matrix_root <- function(covariance) {
  parts <- scaled_eigen(covariance)
  if (min(parts$values) < -1e-8) {
    abort(
      "The coefficients' covariance is not positive semi-definite, so they cannot be drawn from it."
    )
  }
  parts$sizes * parts$vectors %*% (sqrt(pmax(parts$values, 0)) * t(parts$vectors))
}
