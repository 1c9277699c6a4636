# The bootstrap refits the model to each resample, and then averages over that same resample.

bootstrap_inference <- function(run) {
  model <- run$job$model
  choice <- run$choice
  clusters <- bootstrap_clusters(run$job, choice)
  count <- fewest_clusters(clusters)
  attempts <- bootstrap_draws(run$job, choice, clusters[[1L]]$codes)
  draws <- usable_replicates(attempts, model)
  replicate_inference(
    draws,
    describe_bootstrap(choice, clusters, draws, nrow(attempts) - nrow(draws)),
    choice$df %||% if (is.null(count)) residual_df(model, choice) else count - 1,
    clusters = count,
    no_error = too_often_missing(draws, run),
    # The design tells what rests on one cluster more surely than the draws can.
    covariance = if (!is.null(count) && !is.null(model$scores)) {
      sandwich_covariance(model, replace(choice, "cluster_type", list(NULL)))
    }
  )
}

# The estimates of each replicate, as a row. The core refits many at once, and leaves those that do
# not simply converge to `full_replicate()`.
bootstrap_draws <- function(job, choice, clusters) {
  model <- job$model
  frequencies <- choice$weight_type == "frequency"
  scheme <- list(
    outcome = model$outcome,
    weights = model$weights,
    clusters = clusters,
    frequencies = frequencies,
    trials = choice$trials
  )
  seeds <- floor(runif(replicate_count(job$options)) * 2^32)
  # A replicate ends with one more Newton step, which squares an error that is already small.
  epsilon <- 1e-5 / count_rows(model, frequencies)
  control <- read_control(list(epsilon = epsilon), model$refit$firth, model$coefficients)
  # Other rows, and typical ones, are a fixed scenario and not part of the sample.
  resampled <- job$observed$fitted && job$options$where %in% c("observed", "outcome_mean")
  one_by_one <- function(k) full_replicate(job, c(scheme, list(seeds = seeds[k])), resampled)
  in_batches(job, function(replicates, threads) {
    if (!is.null(model$refit$weighted)) {
      return(do.call(rbind, lapply(replicates, one_by_one)))
    }
    resampling <- c(scheme, list(seeds = seeds[replicates]))
    refits <- core_bootstrap(model$design, model$link, model$kept, control, resampling, threads)
    draws <- replicate_estimates(job, refits$coefficients, if (resampled) resampling, threads)
    for (k in which(refits$status != "converged")) {
      draws[k, ] <- one_by_one(replicates[k])
    }
    draws
  })
}

describe_bootstrap <- function(choice, clusters, draws, failed) {
  units <- if (is.null(clusters)) {
    if (choice$weight_type == "frequency") "units" else "rows"
  } else {
    paste(counted(clusters[[1L]]$count, "cluster"), "of", clusters[[1L]]$name)
  }
  present <- colSums(!is.na(draws))
  fewest <- min(present[present >= 0.75 * nrow(draws)], nrow(draws))
  paste0(
    "bootstrap over ", units, ", ", counted(nrow(draws), "replicate"),
    if (fewest < nrow(draws)) paste(", of which some estimates exist in only", with_commas(fewest)),
    if (failed > 0L) paste0(" (", failed, " more had no fit)")
  )
}

# A resample that separates, or lacks a level, is judged as any fit is: it still gives every
# estimate that exists in it. It gives `-Inf` for all if it has no fit.
full_replicate <- function(job, resampling, resampled) {
  model <- job$model
  draw <- core_resample(resampling, model$design$rows)
  model$outcome <- draw$outcome
  model$weights <- draw$times * (model$weights %||% 1)
  model <- (model$refit$weighted %||% refit_link)(model)
  if (is.null(model)) {
    return(rep(-Inf, job$size))
  }
  job <- with_model(job, model)
  if (resampled) {
    job$sample$weights <- draw$times * (job$sample$weights %||% 1)
  }
  if (corrects_effects(job)) {
    job$sample <- with_effect_errors(job$sample, model)
  }
  estimate <- apply_verdicts(job_averages(job)$estimate, job_verdicts(job))
  replace(estimate, !is.finite(estimate), NA)
}

refit_link <- function(model) {
  control <- read_control(firth = model$refit$firth)
  core <- core_fit(model$design, model$link, model$outcome, model$weights, control, model$threads)
  fields <- c("coefficients", "kept", "aliased", "diverging")
  if (any(core$status == c("converged", "separated"))) replace(model, fields, core[fields])
}

# Replicates without a fit are the most extreme ones, so leaving out many would narrow the errors.
usable_replicates <- function(draws, model) {
  failed <- draws[, 1L] %in% -Inf
  if (mean(failed) > 0.025) {
    abort(
      with_commas(sum(failed)), " of ", with_commas(length(failed)), " bootstrap replicates have ",
      "no fit, because they separate completely or do not converge. Use `vce = \"delta\"`. ",
      separation_advice(model)
    )
  }
  draws <- draws[!failed, , drop = FALSE]
  replace(draws, !is.finite(draws), NA)
}

# A resample lacks any one row or cluster 37% of the time, and any two 14% of the time.
too_often_missing <- function(draws, run) {
  rows <- setdiff(which(colMeans(is.na(draws)) > 0.25), run$averages$no_error)
  reason <- "so few rows or clusters that over a quarter of the bootstrap replicates lack them."
  warn_of_rows(run$job, rows, "There is no standard error for ", ", which rests on ", reason)
  rows
}

# The clusters to draw, or `NULL` for rows. Refuses what cannot be resampled.
bootstrap_clusters <- function(job, choice) {
  model <- job$model
  if (!is.null(model$survey)) {
    abort(
      "Resampling rows ignores a survey's design. ",
      "Fit `svyglm()` to a replicate design, from `survey::as.svrepdesign()`."
    )
  }
  if (is.null(model$refit)) {
    abort(
      "`vce = \"bootstrap\"` cannot refit this model. Use ",
      if (!is.null(model$scores)) "\"unconditional\" or ", "\"simulation\"."
    )
  }
  check_finite_fit(model, "bootstrap")
  if (choice$kind == "supplied") {
    abort("`vce = \"bootstrap\"` cannot use a matrix or function in `vcov`, only clusters.")
  }
  clusters <- read_clusters(model, choice)
  if (length(clusters) > 1L) {
    abort(
      "`vce = \"bootstrap\"` resamples the clusters of one variable. ",
      "For several, use `vce = \"delta\"`."
    )
  }
  if (!is.null(model$absorbed)) {
    check_absorbed_bootstrap(job, clusters)
  }
  clusters
}
