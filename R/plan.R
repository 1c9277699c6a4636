# A job is everything the core needs to answer a question about one fit.
#
# `question(scope, sample, options)` gives the `labels` of its effects, says which are `discrete`,
# and has a function that makes the `plan` for a sample. The estimates of a job run through the
# groups, within the points of `at`, within the effects.
make_job <- function(fit, question, options) {
  if (!is.null(options$data)) {
    check_data(options$data)
  }
  model <- as_model(fit, options$data, options$threads)
  scope <- read_scope(model, options$data)
  observed <- make_sample(model, scope, options)
  link <- if (options$type == "link") identity_link else model$link
  logarithm <- startsWith(options$slope, "ey")
  options$linear <- link$kind == "identity" && !logarithm
  job <- question(scope, observed, options)
  groups <- observed$groups$count %||% 1L
  points <- read_at(options$at, scope, observed, groups * length(job$discrete))
  size <- as.double(groups) * points$count * length(job$discrete)
  check_table_size(size, max(length(model$coefficients), replicate_count(options)))
  job <- c(
    job,
    list(
      model = model,
      scope = scope,
      observed = observed,
      sample = observed,
      points = points,
      groups = groups,
      size = size,
      options = options,
      link = link,
      logarithm = logarithm
    )
  )
  if (options$where == "observed") job else relocate_job(job)
}

relocate_job <- function(job) {
  if (job$options$where != "outcome_mean") {
    job$sample <- typical_sample(job$sample, job$scope, job$options$where, job$model$threads)
    job$typical <- job$sample$point[!names(job$sample$point) %in% names(job$points$values)]
    return(job)
  }
  if (!isTRUE(job$first_order)) {
    abort(
      "`where = \"outcome_mean\"` scales slopes of the index, so it applies to `margins_fast()` ",
      "and `compare_links()` only."
    )
  }
  shortcut <- outcome_mean_slopes(job$model, job$sample, job$options, job$link, job$logarithm)
  job[c("typical", "multipliers", "link", "logarithm")] <- list(
    shortcut$point,
    shortcut$slopes,
    identity_link,
    FALSE
  )
  job
}

# Calls `run(sample, plan)` at each point of `at` in turn, so that only one point's columns are
# held.
over_points <- function(job, run, sample = job$sample) {
  lapply(seq_len(job$points$count), function(point) {
    sample <- set_variables(sample, job$scope, lapply(job$points$values, `[`, point))
    run(sample, c(job$plan(sample), list(link = job$link, logarithm = job$logarithm)))
  })
}

# Joins the points' vectors or matrices, whose last dimension runs through groups within effects.
join_points <- function(job, parts) {
  joined <- parts[[1L]]
  if (length(parts) > 1L) {
    order <- aperm(
      array(seq_len(job$size), c(job$groups, length(job$discrete), length(parts))),
      c(1L, 3L, 2L)
    )
    joined <- if (is.matrix(joined)) {
      do.call(cbind, parts)[, order, drop = FALSE]
    } else {
      unlist(parts)[order]
    }
  }
  if (is.null(job$multipliers)) {
    joined
  } else {
    joined * rep(job$multipliers, each = length(joined) / job$size)
  }
}

# The estimates and their Jacobian, which has a column for each. The model comes back verified.
run_job <- function(job) {
  model <- job$model
  results <- over_points(job, function(sample, plan) {
    stored <- if (sample$fitted && is.null(model$audit)) stored_rows(model)
    core_averages(
      sample$design,
      plan,
      model$coefficients,
      sample$weights,
      sample$groups$codes,
      stored,
      model$threads
    )
  })
  list(
    model = if (is.null(model$audit)) {
      verify_model(model, results[[1L]]$audit %||% audit_alone(model))
    } else {
      model
    },
    estimate = join_points(job, lapply(results, `[[`, "estimate")),
    jacobian = join_points(job, lapply(results, `[[`, "jacobian"))
  )
}

# What each estimate is: see `new_estimates()`.
job_key <- function(job) {
  each <- job$groups * job$points$count
  list(
    effect = if (each == 1L) job$labels else lapply(job$labels, rep, each = each),
    at = lapply(job$points$labels, function(values) {
      rep(rep(values, each = job$groups), length.out = job$size)
    }),
    by = lapply(job$sample$groups$labels, rep, length.out = job$size)
  )
}
