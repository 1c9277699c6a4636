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

# Krinsky and Robb's method.
simulation_inference <- function(job, errors) {
  model <- job$model
  check_finite_fit(model, "simulation")
  covariance <- coefficient_covariance(model, errors)
  count <- replicate_count(job$options)
  noise <- matrix(rnorm(length(model$kept) * count), ncol = count) * sqrt(covariance$scale)
  if (!is.null(covariance$meat)) {
    noise <- matrix_root(covariance$meat) %*% noise
  }
  if (!is.null(covariance$triangle)) {
    noise <- solve_upper(covariance$triangle, noise)
  }
  coefficients <- model$coefficients + with_aliased(model, noise)
  draws <- in_batches(job, function(replicates) {
    replicate_estimates(job, coefficients[, replicates, drop = FALSE], NULL, replicate_threads(job))
  })
  replicate_inference(
    do.call(rbind, draws),
    paste0("simulated from ", counted(count, "draw"), ", ", covariance$description)
  )
}

matrix_root <- function(covariance) {
  spread <- sqrt(pmax(diag(covariance), .Machine$double.xmin))
  parts <- eigen(covariance / spread / rep(spread, each = length(spread)), symmetric = TRUE)
  if (min(parts$values) < -1e-8) {
    abort(
      "The coefficients' covariance is not positive semi-definite, so they cannot be drawn from it."
    )
  }
  spread * parts$vectors %*% (sqrt(pmax(parts$values, 0)) * t(parts$vectors))
}

bootstrap_inference <- function(job, errors) {
  model <- job$model
  clusters <- bootstrap_clusters(model, errors)
  frequencies <- errors$weight_type == "frequency"
  scheme <- list(
    outcome = model$outcome,
    weights = model$weights,
    clusters = clusters[[1L]]$codes,
    frequencies = frequencies,
    trials = !errors$binary && is_binomial(model$family)
  )
  seeds <- floor(runif(replicate_count(job$options)) * 2^32)
  # A replicate ends with one more Newton step, which squares an error that is already small.
  control <- read_control(
    list(epsilon = 1e-5 / count_rows(model, frequencies)),
    model$fit[["firth"]] %||% 0,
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
  summarise_bootstrap(
    job,
    do.call(rbind, lapply(batches, `[[`, "draws")),
    unlist(lapply(batches, `[[`, "status")),
    units
  )
}

bootstrap_clusters <- function(model, errors) {
  if (model$origin == "survey") {
    abort(
      "Resampling rows ignores a survey's design. ",
      "Fit `svyglm()` to a replicate design, from `survey::as.svrepdesign()`."
    )
  }
  if (model$origin == "foreign" || !is_fittable(model$family)) {
    abort(
      "`vce = \"bootstrap\"` refits the models that `glm_fast()` fits. ",
      "For this one, use \"unconditional\" or \"simulation\"."
    )
  }
  check_finite_fit(model, "bootstrap")
  if (errors$type == "supplied") {
    abort("`vce = \"bootstrap\"` cannot use a matrix or function in `vcov`, only clusters.")
  }
  clusters <- read_clusters(model, errors)
  if (length(clusters) > 1L) {
    abort(
      "`vce = \"bootstrap\"` resamples the clusters of one variable. ",
      "For several, use `vce = \"delta\"`."
    )
  }
  clusters
}

failure_reasons <- c(
  separated = "separated",
  `completely separated` = "separated",
  `lost rank` = "lost a level or column",
  `not converged` = "did not converge",
  converged = "lost a group"
)

summarise_bootstrap <- function(job, draws, status, units) {
  usable <- status == "converged"
  # An estimate that is never defined has been reported already, and must not sink the others.
  defined <- colSums(is.finite(draws[usable, , drop = FALSE])) > 0L
  usable <- usable & is.finite(rowSums(draws[, defined, drop = FALSE]))
  description <- paste0("bootstrap over ", units, ", ", counted(sum(usable), "replicate"))
  if (!all(usable)) {
    reasons <- table(failure_reasons[status[!usable]])
    failures <- paste0(
      with_commas(sum(!usable)), " of ", with_commas(length(usable)), " left out: ",
      enumerate(paste(reasons, names(reasons)))
    )
    if (sum(usable) < 2L) {
      abort("Too few bootstrap replicates could be fitted (", failures, "). ", firth_advice)
    }
    warn(
      "Some bootstrap replicates failed (", failures,
      "), so the errors and intervals may be too narrow."
    )
    description <- paste0(description, " (", failures, ")")
  }
  replicate_inference(draws[usable, , drop = FALSE], description)
}
