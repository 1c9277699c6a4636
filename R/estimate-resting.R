# Which estimates rest on a single cluster or row, and so have no standard error.

# Blends the blind directions into one `direction`. `moments` are the mean and mean square of how
# far it moves the index in each group. It is `common` if it moves over a tenth of the rows, as it
# does if every cluster has a dummy.
blind_blend <- function(job, covariance) {
  directions <- column_directions(job$model, blind_directions(job$model, covariance))
  direction <- blend_directions(standardise_directions(directions, coefficient_scales(job$model)))
  if (!is.null(job$model$absorbed)) {
    direction <- within_directions(job$model, direction)
  }
  sums <- sum_chunks(job$observed, sum_moves, direction, job$model$threads)
  list(
    direction = drop(direction),
    moments = sums[2:3, , drop = FALSE] / rep(sums[1L, ], each = 2L),
    common = sum(sums[5L, ]) > 0.1 * sum(sums[4L, ])
  )
}

sum_moves <- function(sample, direction, threads) {
  moves <- design_product(sample$design, direction, threads)[, 1L]
  sums <- function(columns, weights) {
    core_group_sums(columns_design(columns, length(moves)), weights, sample$groups$codes, threads)
  }
  rbind(sums(list(1, moves, moves^2), sample$weights), sums(list(1, abs(moves) > 1e-8), NULL))
}

# The noise of a prediction that averages over the clusters' dummies shows only in how the clusters
# differ from each other, which unconditional errors count.
needs_deviations <- function(run, inference) {
  job <- run$job
  wanted <- job$predicts && job$options$vce == "delta" && job$sample$fitted
  clustered <- !is.null(inference$clusters) && !identical(run$choice$cluster_type, "conventional")
  if (!wanted || !clustered || !allows_influence(run)) {
    return(FALSE)
  }
  if (!is.null(job$model$absorbed)) {
    ways <- holding_ways(run)
    return(length(ways) > 0L && !any(in_one_cluster(job$sample, ways)))
  }
  !is.null(inference$covariance$blind) && blind_blend(job, inference$covariance)$common
}

# The ways of clustering that hold whole levels of the fixed effects, or without those, all.
holding_ways <- function(run) {
  model <- run$job$model
  holds <- function(way) is.null(model$absorbed) || nested_absorbed(model, list(way)) > 0L
  Filter(holds, single_ways(read_clusters(model, run$choice)))
}

# Whether each group lies within one cluster of some way, and so shows no differences between them.
in_one_cluster <- function(sample, ways) {
  Reduce(`|`, lapply(ways, function(way) count_in_groups(way$codes, sample) == 1L), FALSE)
}

with_deviations <- function(run) {
  run$job$options$vce <- "unconditional"
  run
}

# An estimate rests on a cluster if its index moves along a blind direction. A prediction that
# averages over several clusters is excused the movement of the rows' own dummies, provided that few
# rows have one, or that its errors count how the clusters differ.
resting_estimates <- function(run, covariance) {
  job <- run$job
  if (is.null(covariance$blind) && is.null(job$model$absorbed)) {
    return(NULL)
  }
  by_deviations <- job$predicts &&
    job$options$vce == "unconditional" &&
    !is.null(covariance$clusters)
  lone <- if (by_deviations) in_one_cluster(job$sample, holding_ways(run)) else FALSE
  moved <- if (!is.null(covariance$blind)) moves_blindly(job, covariance, lone) else FALSE
  if (!is.null(job$model$absorbed)) {
    # The groups run fastest, so `lone` repeats itself in step with them.
    moved <- moved | rep_len(lone, job$size)
  }
  resting <- setdiff(which(moved), run$averages$no_error)
  unit <- if (is.null(covariance$clusters)) "row" else "cluster"
  reason <- paste0(
    ", which rests on a single ", unit, ". The model fits that ", unit, " exactly, so its ",
    "residuals show no noise.",
    if (unit == "row") " If the row counts many trials, use `vcov = \"model\"`."
  )
  warn_of_rows(job, resting, "There is no standard error for ", reason)
  resting
}

# Groups that are `lone` lie within one cluster.
moves_blindly <- function(job, covariance, lone) {
  blend <- blind_blend(job, covariance)
  linear <- on_index_scale(job)
  jacobian <- job_averages(linear)$jacobian
  movement <- colSums(jacobian * blend$direction)
  if (job$predicts && (!blend$common || any(job$options$vce == c("unconditional", "bootstrap")))) {
    moments <- blend$moments
    several <- moments[2L, ] - moments[1L, ]^2 > 1e-10 * moments[2L, ] & !lone
    movement <- movement - (moments[1L, ] * several)[job_layout(linear)$group]
  }
  scales <- coefficient_scales(job$model)
  largest <- apply(abs(jacobian[seq_along(scales), , drop = FALSE]) / scales, 2L, max)
  # Each outcome of an effect shares the verdict on its index.
  unsplit(list(abs(movement) > 1e-7 * largest), job_layout(job)$outcome)
}
