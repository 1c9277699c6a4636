# The delete-one-cluster jackknife, which keeps its coverage with few or unequal clusters.

uses_jackknife <- function(choice, clusters) {
  if (is.null(choice$cluster_type)) {
    return(length(clusters) == 1L && clusters[[1L]]$count < 100L)
  }
  if (choice$cluster_type == "jackknife" && length(clusters) > 1L) {
    abort(
      "`cluster_type = \"jackknife\"` deletes the clusters of one variable. Cluster one way, or ",
      "use \"conventional\"."
    )
  }
  choice$cluster_type == "jackknife" && length(clusters) == 1L
}

# A `part` in which the first row of each cluster of one `way` carries the step from deleting it.
# The columns of `blind` are the whitened directions that one cluster alone pins down, as its own
# dummy does. Deleting clusters cannot show the noise in those, but their rows can, as `extra` meat.
delete_clusters <- function(model, choice, triangle, way) {
  deleted <- (model$cells$deletions %||% delete_rows)(model, choice, triangle, way)
  blind <- if (ncol(deleted$blind) > 0L) deleted$blind
  extra <- deleted$extra %||% 0
  if (!is.null(blind)) {
    basis <- qr.Q(qr(blind))
    meat <- over_chunks(model, sum_scores, choice, triangle)$meat
    extra <- extra + covariances(t(basis), covariances(basis, meat))
  }
  steps <- columns_design(t(deleted$steps), way$count)
  shrinkage <- rep(sqrt(1 - 1 / way$count), way$count)
  part <- design_part(steps, shrinkage, nrow(triangle), model$threads, rows = way$first)
  list(part = part, blind = blind, extra = extra)
}

# The whitened `steps`, with a column for each cluster, and the `blind` directions.
delete_rows <- function(model, choice, triangle, way) {
  if (!is.null(model$absorbed)) {
    return(delete_absorbed(model, choice, way))
  }
  check_jackknife_size(way, length(model$kept))
  core_jackknife(jackknife_rows(model, choice), model$kept, triangle, way$codes, model$threads)
}

# The sets of rows whose scores and information the core adds up within clusters.
jackknife_rows <- function(model, choice) {
  scores <- score_rows(model)
  sets <- information_rows(model, choice$information)
  if (is.null(model$response)) {
    return(list(c(sets[[1L]], list(scores = scores$multiplier))))
  }
  none <- numeric(model$design$rows)
  c(
    list(list(design = scores$design, scores = scores$multiplier, information = none)),
    lapply(sets, c, list(scores = none))
  )
}
