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
  deleted <- if (is.null(model$absorbed)) {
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
  counted <- if (is.null(model$weights)) seq_along(codes) else which(model$weights > 0)
  carriers[if (is.null(model$weights)) codes else codes[counted]] <- counted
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
  copies <- if (choice$frequencies) model$weights
  rows <- sum_influence(list(score_part(model, choice, triangle)), model$design$rows, NULL, copies)
  basis <- qr.Q(qr(blind))
  basis %*% covariances(basis, rows$meat) %*% t(basis)
}
