# Errors from replicates: refits to resampled rows, or draws of the coefficients.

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
      separation_advice(model)
    )
  }
}

# The estimates at each column of `coefficients`, with a row for each.
replicate_estimates <- function(job, coefficients, resampling, threads) {
  if (is_streamed(job$sample)) {
    draws <- average_chunks(
      job$sample,
      on_chunk,
      job,
      replicate_estimates,
      coefficients,
      NULL,
      job$model$threads
    )
    return(join_averages(job, list(draws)))
  }
  join_averages(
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

# A replicate may lack the rows behind some of the estimates, which costs the others nothing.
replicate_inference <- function(draws, description, df, ...) {
  centred <- draws - rep(colMeans(draws, na.rm = TRUE), each = nrow(draws))
  counts <- colSums(!is.na(draws))
  root <- replace(centred, is.na(centred), 0) / rep(sqrt(pmax(counts - 1, 1)), each = nrow(draws))
  new_inference(root, description, df, draws = draws, ...)
}

# Runs `run(replicates)` over all replicates. A long job goes in batches, behind a progress bar.
in_batches <- function(job, run) {
  count <- replicate_count(job$options)
  work <- as.double(count) *
    job$model$design$rows *
    (length(job$model$coefficients) + job$count * job$points$count)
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
