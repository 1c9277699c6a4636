# Errors from replicates: refits to resampled rows, or draws of the coefficients.

replicate_count <- function(options) {
  if (options$vce == "bootstrap" || options$vce == "simulation") {
    options$iterations %||% 999L
  } else {
    0L
  }
}

replicate_threads <- function(job) {
  choose_threads(
    job$options$threads,
    as.double(job$model$design$rows) * replicate_count(job$options)
  )
}

check_finite_fit <- function(model, vce) {
  if (is_diverging(model)) {
    abort(
      "`vce = \"", vce, "\"` needs finite coefficients, but ", describe_separation(model), " ",
      firth_advice
    )
  }
}

# The estimates at each column of `coefficients`, with a row for each.
replicate_estimates <- function(job, coefficients, resampling, threads) {
  join_points(
    job,
    over_points(job, function(sample, plan) {
      t(core_replicates(
        sample$design,
        plan,
        coefficients,
        sample$weights,
        sample$groups$codes,
        resampling,
        threads
      ))
    })
  )
}

# An estimate without a standard error has been reported already, and its draws must not sink the
# replicates of the others.
join_draws <- function(batches, result) {
  draws <- do.call(rbind, batches)
  draws[, result$no_error] <- 0
  draws
}

replicate_inference <- function(draws, description) {
  centred <- draws - rep(colMeans(draws), each = nrow(draws))
  list(root = centred / sqrt(nrow(draws) - 1), draws = draws, description = description)
}

# Runs `run(replicates)` over all replicates. A long job goes in batches, behind a progress bar.
in_batches <- function(job, run) {
  count <- replicate_count(job$options)
  work <- as.double(count) *
    job$model$design$rows *
    (length(job$model$coefficients) + length(job$discrete) * job$points$count)
  if (!isTRUE(getOption("marginsfast.progress", interactive() && work > 2e9))) {
    return(list(run(seq_len(count))))
  }
  bar <- utils::txtProgressBar(max = count, style = 3L, file = stderr())
  on.exit(close(bar))
  lapply(
    split(seq_len(count), ceiling(seq_len(count) / max(16, count / 50))),
    function(replicates) {
      on.exit(utils::setTxtProgressBar(bar, max(replicates)))
      run(replicates)
    }
  )
}
