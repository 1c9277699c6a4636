# What treating the covariates as sampled adds to a row's influence: its own deviation from the
# average of its group.

# The part has each distinct effect in each row, and a column of ones for the average, within each
# group. Slopes that are multiples of each other share one column. `deleted` are the clusters
# of a jackknife.
deviation_influence <- function(run, deleted = NULL) {
  job <- run$job
  check_unconditional(job)
  sample <- job$sample
  multiples <- over_points(job, function(sample, plan) {
    core_multiples(sample$design, plan, job$coefficients)
  })
  distinct <- lapply(multiples, function(point) unique(point$first))
  width <- sum(lengths(distinct)) + 1L
  multiplier <- if (is.null(deleted)) sample$weights else deletion_weights(sample, deleted)
  read <- function(rows) {
    chunk <- if (is.null(rows)) sample else sample_rows(sample, rows)
    columns <- c(distinct_effects(job, chunk, distinct), 1)
    list(
      design = columns_design(columns, chunk$design$rows, chunk$groups),
      multiplier = take_rows(multiplier, rows)
    )
  }

  layout <- job_layout(job)
  by_estimate <- function(values) join_points(job, lapply(values, rep, each = job$groups))
  before <- cumsum(lengths(distinct)) - lengths(distinct)
  column <- by_estimate(Map(match, lapply(multiples, `[[`, "first"), distinct)) +
    before[layout$point]
  ones <- columns_design(1, sample$design$rows)
  total <- core_group_sums(ones, sample$weights, sample$groups$codes, job$model$threads)[
    layout$group
  ]
  root <- matrix(0, width * job$groups, job$size)
  cell <- function(column) cbind((column - 1L) * job$groups + layout$group, seq_len(job$size))
  root[cell(column)] <- by_estimate(lapply(multiples, `[[`, "multiple")) / total
  root[cell(width)] <- -run$averages$estimate / total
  list(
    part = new_part(read, sample$design$rows, nrow(root), job$model$threads, width = width),
    root = root
  )
}

# Without a cluster, an average is over less weight, so a large cluster's deviation counts for more.
deletion_weights <- function(sample, clusters) {
  rows <- sample$design$rows
  groups <- sample$groups$codes %||% rep(1L, rows)
  totals <- function(codes) {
    core_group_sums(columns_design(1, rows), sample$weights, codes, 1L)[codes]
  }
  rest <- 1 - totals(core_number_pairs(groups, clusters$codes)$codes) / totals(groups)
  (sample$weights %||% 1) * (1 - 1 / clusters$count) * ifelse(rest > 1e-10, 1 / rest, 0)
}

distinct_effects <- function(job, sample, distinct) {
  point <- 0L
  columns <- over_points(job, sample = sample, function(sample, plan) {
    point <<- point + 1L
    # An effect comes with all its outcomes.
    effects <- unique(ceiling(distinct[[point]] / count_outcomes(job$response)))
    plan$effects <- matrix(plan$effects, 4L)[, effects]
    job_units(job, sample, plan)
  })
  columns <- unlist(columns, recursive = FALSE)
  # A row whose effect is not defined has no weight, or has been reported with its average.
  broken <- !core_is_finite(columns)
  replace(columns, broken, lapply(columns[broken], function(x) replace(x, !is.finite(x), 0)))
}

check_unconditional <- function(job) {
  if (!job$sample$fitted || job$options$where != "observed") {
    abort(
      "`vce = \"unconditional\"` is for averages over the estimation sample, so it takes neither ",
      "`data` nor `where`. Those fix the covariates, so `vcov = \"robust\"` is the counterpart."
    )
  }
  if (job$size > limits$joint_estimates) {
    abort(
      "`vce = \"unconditional\"` handles up to ", with_commas(limits$joint_estimates),
      " estimates at once, not ", with_commas(job$size), "."
    )
  }
}
