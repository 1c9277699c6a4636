# Running a job in the core: its averages, its values in each row, and whether they exist.

# Calls `run(sample, plan)` at each point of `at` in turn, so that only one point's columns are
# held.
over_points <- function(job, run, sample = job$sample) {
  lapply(seq_len(job$points$count), function(point) {
    values <- job$points$values
    if (!is.null(values)) {
      sample <- set_variables(sample, job$scope, lapply(values, `[`, point))
    }
    curve <- c("link", "response", "logarithm")
    run(sample, replace(job$plan(sample), curve, job[curve]))
  })
}

# Joins the points' vectors, or the columns of their matrices, in the order of the layout.
join_points <- function(job, parts) {
  if (length(parts) == 1L) {
    return(parts[[1L]])
  }
  positions <- order(order(job_layout(job)$point))
  if (is.matrix(parts[[1L]])) {
    do.call(cbind, parts)[, positions, drop = FALSE]
  } else {
    unlist(parts)[positions]
  }
}

# The same for values that `where = "outcome_mean"` scales.
join_averages <- function(job, parts) {
  joined <- join_points(job, parts)
  if (is.null(job$multipliers)) {
    joined
  } else {
    joined * rep(job$multipliers, each = length(joined) / job$size)
  }
}

# The `estimate` and its `jacobian`, which has a column for each. With `audit`, a pass over the
# fit's own rows also gathers the sums that check the fit.
job_averages <- function(job, audit = FALSE) {
  if (is_streamed(job$sample)) {
    both <- join_averages(job, list(average_chunks(job$sample, on_chunk, job, stacked_averages)))
    return(list(estimate = both[1L, ], jacobian = both[-1L, , drop = FALSE]))
  }
  parts <- over_points(job, function(sample, plan) {
    averages <- core_averages(
      sample$design,
      plan,
      job$coefficients,
      sample$weights,
      sample$groups$codes,
      if (audit && sample$fitted) stored_rows(job$model),
      job$model$threads
    )
    averages$estimate <- less_bias(averages$estimate, job, sample, function(design, parameters) {
      groups <- sample$groups$codes
      core_replicates(
        design,
        plan,
        cbind(parameters),
        sample$weights,
        groups,
        NULL,
        job$model$threads
      )[, 1L]
    })
    averages
  })
  list(
    estimate = join_averages(job, lapply(parts, `[[`, "estimate")),
    jacobian = join_averages(job, lapply(parts, `[[`, "jacobian")),
    audit = parts[[1L]]$audit
  )
}

stacked_averages <- function(job) do.call(rbind, job_averages(job)[c("estimate", "jacobian")])

# `run(job, ...)` for one chunk of a streamed job's rows, which has groups of its own.
on_chunk <- function(sample, job, run, ...) {
  groups <- sample$groups$count %||% 1L
  job$size <- job$size / job$groups * groups
  job[c("sample", "observed", "groups", "multipliers")] <- list(sample, sample, groups, NULL)
  run(job, ...)
}

# The effects of a plan in each row.
job_units <- function(job, sample, plan) {
  evaluate <- function(design, parameters) core_units(design, plan, parameters, job$model$threads)
  less_bias(evaluate(sample$design, job$coefficients), job, sample, evaluate)
}

# Puts a verified model into the job. Under separation, the job then runs at the limit.
with_model <- function(job, model) {
  job["model"] <- list(model)
  at_limit <- is_diverging(model) &&
    is.null(model$response) &&
    !link_tails(job$link, job$logarithm)$linear
  job$coefficients <- if (at_limit) limit_coefficients(model) else all_parameters(model, job$link)
  job
}

# Whether each estimate exists: one of `verdict_names`.
job_verdicts <- function(job) {
  if (!has_open_directions(job$model)) {
    return(rep("estimable", job$size))
  }
  join_verdicts(sum_chunks(job$sample, on_chunk, job, count_verdicts))
}

count_verdicts <- function(job) {
  parts <- over_points(job, function(sample, plan) {
    judge_rows(job$model, plan, sample, job$sample$design)
  })
  outer(verdict_names, join_points(job, parts), `==`) + 0
}
