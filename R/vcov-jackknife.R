# The delete-one-cluster jackknife, which keeps its coverage with few or unequal clusters.

uses_jackknife <- function(choice, clusters) {
  if (length(clusters) > 1L && identical(choice$cluster_type, "jackknife")) {
    abort(
      "`cluster_type = \"jackknife\"` deletes the clusters of one variable. Cluster one way, or ",
      "use \"conventional\"."
    )
  }
  length(clusters) == 1L &&
    if (is.null(choice$cluster_type)) {
      clusters[[1L]]$count < 100L
    } else {
      choice$cluster_type == "jackknife"
    }
}

# A `part` with one row for each cluster, whose influence is the step from deleting it. The columns
# of `blind` are the whitened directions that one cluster alone pins down, as its own dummy does.
jackknife_part <- function(model, choice, triangle, clusters) {
  codes <- clusters[[1L]]$codes
  count <- clusters[[1L]]$count
  deleted <- if (is_streamed(model)) {
    sums <- over_clusters(model, choice, cluster_information, choice, triangle, clusters[[1L]]$name)
    core_delete_clusters(jackknife_rows(model, choice), model$kept, triangle, sums$sums)
  } else if (is.null(model$absorbed)) {
    core_jackknife(jackknife_rows(model, choice), model$kept, triangle, codes, model$threads)
  } else {
    delete_absorbed(model, choice, codes)
  }
  blind <- if (ncol(deleted$blind) > 0L) deleted$blind
  extra <- deleted$extra
  if (!is.null(blind)) {
    extra <- blind_meat(model, choice, triangle, blind) + (extra %||% 0)
  }
  # Any one row of a cluster can carry its step.
  carriers <- integer(count)
  counted <- if (!is.null(model$weights) && !is_streamed(model)) which(model$weights > 0)
  carriers[take_rows(codes, counted)] <- counted %||% seq_along(codes)
  part <- design_part(
    columns_design(t(deleted$steps), count),
    rep((count - 1) / count, count),
    nrow(triangle),
    model$threads,
    rows = carriers,
    extra = if (!is.null(extra)) extra * (count - 1) / count
  )
  list(part = part, blind = blind)
}

# A chunk's tally of the score and information in each cluster of one `way`.
cluster_information <- function(model, columns, choice, triangle, way) {
  groups <- find_groups(columns[attr(cluster_terms(choice), "factors")[, way] > 0L])
  check_tally_size(groups$count, length(model$kept)^2)
  sets <- jackknife_rows(model, choice)
  new_tally(
    groups$labels,
    core_cluster_sums(sets, model$kept, triangle, groups$codes, model$threads)
  )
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

# Deleting clusters cannot show the noise in their own dummies, but their rows can.
blind_meat <- function(model, choice, triangle, blind) {
  rows <- over_chunks(model, sum_scores, choice, triangle)
  basis <- qr.Q(qr(blind))
  basis %*% covariances(basis, rows$meat) %*% t(basis)
}
