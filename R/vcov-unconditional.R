# What treating the covariates as sampled adds to a row's influence: its own deviation from the
# average of its group.

# The part has a column for each distinct effect, and one of ones for the average, within each
# group. `deleted` are the clusters of a jackknife.
deviation_influence <- function(run, deleted = NULL) {
  job <- run$job
  check_unconditional(job)
  sample <- job$sample
  layout <- job_layout(job)
  multiples <- job_multiples(job)
  distinct <- unique(multiples$first)
  distinct <- distinct[order(layout$point[distinct])]
  effects <- lapply(split(layout$effect[distinct], layout$point[distinct]), unique)
  design <- function(rows) {
    chunk <- if (is.null(rows)) sample else sample_rows(sample, rows)
    columns_design(c(unit_values(job, chunk, effects), 1), chunk$design$rows, chunk$groups)
  }
  total <- group_totals(sample$weights, sample$groups$codes, sample$design$rows)[layout$group]
  root <- matrix(0, length(distinct) + job$groups, job$size)
  root[cbind(match(multiples$first, distinct), seq_len(job$size))] <- multiples$multiple / total
  root[cbind(length(distinct) + layout$group, seq_len(job$size))] <- -run$averages$estimate / total
  weights <- if (is.null(deleted)) sample$weights else deletion_weights(sample, deleted)
  size <- nrow(root)
  rows <- sample$design$rows
  part <- new_part(design, weights, rows, size, job$model$threads, width = size / job$groups)
  list(part = part, root = root)
}

# The slopes of variables that enter linearly are multiples of each other in every row. For each
# estimate, gives the `first` that it is a multiple of, and that `multiple`.
job_multiples <- function(job) {
  # Fixed effects have no part in this, and their many levels take long to lay out.
  terms <- seq_len(ncol(job$model$design$coding))
  coefficients <- utils::head(job$coefficients, length(job$model$coefficients))
  points <- over_points(job, function(sample, plan) {
    sample$design$coding <- sample$design$coding[, terms, drop = FALSE]
    found <- core_multiples(sample$design, plan, coefficients)
    back <- (seq_along(found$first) - found$first) * job$points$count * job$groups
    rbind(rep(back, each = job$groups), rep(found$multiple, each = job$groups))
  })
  joined <- join_points(job, points)
  list(first = seq_len(job$size) - joined[1L, ], multiple = joined[2L, ])
}

# A column for each outcome of the `effects` of each point, with its value in each row.
unit_values <- function(job, sample, effects) {
  point <- 0L
  columns <- over_points(job, sample = sample, function(sample, plan) {
    point <<- point + 1L
    plan$effects <- matrix(plan$effects, 4L)[, effects[[point]]]
    job_units(job, sample, plan)
  })
  # A row whose effect is not defined has no weight, or has been reported with its average.
  replace_undefined(unlist(columns, recursive = FALSE), 0)
}

# Without a cluster, an average is over less weight, so a large cluster's deviation counts for more.
deletion_weights <- function(sample, clusters) {
  groups <- sample$groups$codes %||% rep(1L, sample$design$rows)
  cells <- core_number_pairs(groups, clusters$codes)$codes
  total_of <- function(codes) group_totals(sample$weights, codes)[codes]
  rest <- 1 - total_of(cells) / total_of(groups)
  (sample$weights %||% 1) * sqrt(1 - 1 / clusters$count) * ifelse(rest > 1e-10, 1 / rest, 0)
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
