# A job is everything the core needs to answer a question about one fit.

# What an estimating function asks. `labels` are the columns that name its `count` effects, and
# `plan` is a function that makes the core's plan for a sample. With `predicts`, the effects are
# predictions themselves. `targets` and `values` record what was moved, and to where. `finish` turns
# the estimates into those that are reported.
new_question <- function(
  kind,
  labels,
  plan,
  count = length(labels$factor),
  predicts = FALSE,
  targets = NULL,
  values = NULL,
  finish = function(estimates, job) estimates
) {
  as.list.environment(environment())
}

# `ask(scope, sample, options)` gives the question, whose fields the job takes over. `observed` is
# the sample as it is, and `sample` the rows that are averaged, which `where` may have replaced.
make_job <- function(fit, ask, options) {
  if (is_store(options$data)) {
    options[c("store", "data")] <- list(hold_store(as_store(options$data)), NULL)
  } else if (!is.null(options$data)) {
    check_data(options$data)
  }
  model <- as_model(fit, options$data, options$threads, random = options$random)
  if (!is.null(options$store)) {
    model <- with_store(model, options)
  }
  scope <- read_scope(model, options$data)
  streamed <- is.null(options$data) && (is_streamed(model) || !is.null(options$store))
  observed <- if (streamed) {
    streamed_sample(model, scope, options)
  } else {
    make_sample(model, scope, options)
  }
  link <- if (options$type == "link") identity_link else model$link
  logarithm <- startsWith(options$slope, "ey")
  response <- job_response(model, options)
  options$linear <- link$kind == "identity" && !logarithm
  # An argument that the question never used would tie it to this frame, and travel to daemons.
  question <- forceAndCall(3L, ask, scope, observed, options)
  if (!is.null(model$absorbed)) {
    options <- absorbed_options(model, options, observed, question$predicts)
  }
  groups <- observed$groups$count %||% 1L
  results <- question$count * count_outcomes(response)
  points <- read_at(options$at, scope, observed, groups * results)
  size <- as.double(groups) * points$count * results
  parameters <- all_parameters(model)
  check_table_size(size, max(length(parameters), replicate_count(options)))
  job <- list(
    model = model,
    coefficients = parameters,
    scope = scope,
    options = options,
    observed = observed,
    sample = observed,
    points = points,
    groups = groups,
    size = size,
    link = link,
    response = response,
    logarithm = logarithm,
    typical = NULL,
    multipliers = NULL
  )
  job <- c(question, job)
  if (options$where == "observed") job else relocate_job(job)
}

job_response <- function(model, options) {
  response <- model$response
  if (!is.null(response) && options$where == "outcome_mean") {
    abort("`where = \"outcome_mean\"` needs a model with one index. Use \"observed\" or \"means\".")
  }
  if (!is.null(response) && options$type == "link") {
    response <- index_response(response)
  }
  if (!is.null(options$outcomes)) {
    check_outcomes(options$outcomes, response$outcomes)
  }
  response
}

check_outcomes <- function(outcomes, levels) {
  if (is.null(levels)) {
    abort("`outcomes` picks levels of an ordered or multinomial outcome, but this has only one.")
  }
  if (!is.atomic(outcomes) || length(outcomes) == 0L || !all(as_label(outcomes) %in% levels)) {
    abort("`outcomes` must be among ", quoted(levels), ".")
  }
}

replicate_count <- function(options) {
  if (any(options$vce == c("bootstrap", "simulation"))) options$iterations %||% 999L else 0L
}

relocate_job <- function(job) {
  if (job$options$where != "outcome_mean") {
    job$sample <- typical_sample(job$sample, job$scope, job$options$where, job$model$threads)
    job$typical <- job$sample$point[!names(job$sample$point) %in% names(job$points$values)]
    return(job)
  }
  if (job$kind != "effects") {
    abort(
      "`where = \"outcome_mean\"` scales slopes of the index, so it applies to `margins_fast()` ",
      "and `compare_links()` only."
    )
  }
  shortcut <- outcome_mean_slopes(job$model, job$sample, job$options, job$link, job$logarithm)
  job <- on_index_scale(job)
  job[c("typical", "multipliers")] <- shortcut[c("point", "slopes")]
  job
}

# The job for the first index alone.
on_index_scale <- function(job) {
  job$size <- job$size / count_outcomes(job$response)
  job$coefficients <- first_index_parameters(job$model, job$coefficients)
  job[c("link", "response", "logarithm", "multipliers")] <- list(identity_link, NULL, FALSE, NULL)
  job
}

# The effect, outcome, point and group of each estimate. Each runs within those before it.
job_layout <- function(job) {
  outcomes <- count_outcomes(job$response)
  settings <- job$groups * job$points$count
  list(
    effect = rep(seq_len(job$count), each = settings * outcomes),
    outcome = rep(seq_len(outcomes), each = settings, length.out = job$size),
    point = rep(seq_len(job$points$count), each = job$groups, length.out = job$size),
    group = rep_len(seq_len(job$groups), job$size)
  )
}

# What each estimate is: see `new_estimates()`.
job_key <- function(job) {
  if (is.null(c(job$points$labels, job$response$outcomes, job$sample$groups))) {
    return(list(effect = job$labels, at = list(), by = list()))
  }
  layout <- job_layout(job)
  at <- lapply(job$points$labels, `[`, layout$point)
  if (!is.null(job$response$outcomes)) {
    at <- c(list(outcome = job$response$outcomes[layout$outcome]), unclash(at, "_at", "outcome"))
  }
  list(
    effect = lapply(job$labels, `[`, layout$effect),
    at = at,
    by = lapply(job$sample$groups$labels, `[`, layout$group)
  )
}

warn_of_rows <- function(job, rows, before, ...) {
  if (length(rows) > 0L) warn(before, describe_rows(job_key(job), rows), ...)
}
