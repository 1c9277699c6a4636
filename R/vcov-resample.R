# Errors from replicates: refits to resampled rows, or draws of the coefficients.

check_finite_fit <- function(model, vce) {
  if (is_diverging(model)) {
    abort(
      "`vce = \"", vce, "\"` needs finite coefficients, but ", describe_separation(model), " ",
      separation_advice(model)
    )
  }
}

# The estimates at each column of `coefficients`, with a row for each.
replicate_estimates <- function(job, coefficients, resampling, threads) {
  if (is_streamed(job$sample)) {
    threads <- job$model$threads
    run <- replicate_estimates
    draws <- list(average_chunks(job$sample, on_chunk, job, run, coefficients, NULL, threads))
  } else {
    draws <- over_points(job, function(sample, plan) {
      weights <- sample$weights
      groups <- sample$groups$codes
      t(core_replicates(sample$design, plan, coefficients, weights, groups, resampling, threads))
    })
  }
  join_averages(job, draws)
}

# A replicate may lack the rows behind some of the estimates, which costs the others nothing.
replicate_inference <- function(draws, ...) {
  centred <- draws - rep(colMeans(draws, na.rm = TRUE), each = nrow(draws))
  counts <- colSums(!is.na(draws))
  root <- replace(centred, is.na(centred), 0) / rep(sqrt(pmax(counts - 1, 1)), each = nrow(draws))
  new_inference(root, ..., meat = NULL, draws = draws)
}

# The rows that `run(replicates, threads)` gives for all replicates. A long job goes in batches,
# behind a progress bar.
in_batches <- function(job, run) {
  count <- replicate_count(job$options)
  rows <- as.double(count) * job$model$design$rows
  threads <- choose_threads(job$options$threads, rows)
  work <- rows * (length(job$model$coefficients) + job$count * job$points$count)
  if (!isTRUE(getOption("marginsfast.progress", interactive() && work > 2e9))) {
    return(run(seq_len(count), threads))
  }
  bar <- utils::txtProgressBar(max = count, style = 3L, file = stderr())
  on.exit(close(bar))
  batches <- split(seq_len(count), ceiling(seq_len(count) / max(16, count / 50)))
  draws <- lapply(batches, function(replicates) {
    on.exit(utils::setTxtProgressBar(bar, max(replicates)))
    run(replicates, threads)
  })
  do.call(rbind, draws)
}
