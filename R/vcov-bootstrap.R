# The core refits the model to each resample, and then averages over that same resample.
bootstrap_inference <- function(job, result, choice) {
  model <- job$model
  clusters <- bootstrap_clusters(model, choice)
  frequencies <- choice$weight_type == "frequency"
  scheme <- list(
    outcome = model$outcome,
    weights = model$weights,
    clusters = clusters[[1L]]$codes,
    frequencies = frequencies,
    trials = !choice$binary && is_binomial(model$family)
  )
  seeds <- floor(runif(replicate_count(job$options)) * 2^32)
  # A replicate ends with one more Newton step, which squares an error that is already small.
  control <- read_control(
    list(epsilon = 1e-5 / count_rows(model, frequencies)),
    model$refit$firth,
    model$coefficients
  )
  threads <- replicate_threads(job)
  # Other rows, and typical ones, are a fixed scenario and not part of the sample.
  resampled <- job$observed$fitted && job$options$where %in% c("observed", "outcome_mean")
  batches <- in_batches(job, function(replicates) {
    resampling <- c(scheme, list(seeds = seeds[replicates]))
    refits <- core_bootstrap(model$design, model$link, model$kept, control, resampling, threads)
    list(
      status = refits$status,
      draws = replicate_estimates(job, refits$coefficients, if (resampled) resampling, threads)
    )
  })
  units <- if (is.null(clusters)) {
    if (frequencies) "units" else "rows"
  } else {
    paste0(counted(clusters[[1L]]$count, "cluster"), " of ", clusters[[1L]]$name)
  }
  inference <- summarise_bootstrap(
    join_draws(lapply(batches, `[[`, "draws"), result),
    unlist(lapply(batches, `[[`, "status")),
    units
  )
  count <- fewest_clusters(clusters)
  df <- choice$df %||% if (is.null(count)) residual_df(model, choice) else count - 1
  c(inference, list(clusters = count, df = df))
}

bootstrap_clusters <- function(model, choice) {
  if (!is.null(model$survey)) {
    abort(
      "Resampling rows ignores a survey's design. ",
      "Fit `svyglm()` to a replicate design, from `survey::as.svrepdesign()`."
    )
  }
  if (is.null(model$refit)) {
    abort(
      "`vce = \"bootstrap\"` refits the models that `glm_fast()` fits. ",
      "For this one, use \"unconditional\" or \"simulation\"."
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
  clusters
}

failure_reasons <- c(
  separated = "separated", `completely separated` = "separated",
  `lost rank` = "lost a level or column", `not converged` = "did not converge",
  converged = "lost a group"
)

summarise_bootstrap <- function(draws, status, units) {
  usable <- status == "converged" & is.finite(rowSums(draws))
  description <- paste0("bootstrap over ", units, ", ", counted(sum(usable), "replicate"))
  if (!all(usable)) {
    reasons <- table(failure_reasons[status[!usable]])
    failures <- paste0(
      with_commas(sum(!usable)), " of ", with_commas(length(usable)), " left out: ",
      enumerate(paste(reasons, names(reasons)))
    )
    if (sum(usable) < 2L) {
      abort(
        "Too few bootstrap replicates could be used (", failures, "). ",
        if ("separated" %in% names(reasons)) firth_advice else "Merge rare levels or groups."
      )
    }
    warn(
      "Some bootstrap replicates failed (", failures,
      "), so the errors and intervals may be too narrow."
    )
    description <- paste0(description, " (", failures, ")")
  }
  replicate_inference(draws[usable, , drop = FALSE], description)
}
