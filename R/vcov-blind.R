# What a sandwich cannot see. If one cluster or row alone pins down a direction of the coefficients,
# its residuals along that direction are zero, and so is the variance that they show. A covariance
# has such whitened directions in the columns of `blind`.

# The blind directions of a sandwich are the null space of a meat. `meats` has that of the rows, or
# of each way of clustering. Errors that were asked for by another program's name are left as that
# program has them.
find_blind <- function(model, choice, bread, meats) {
  clusters <- bread$clusters
  named <- !is.null(choice$cluster_type) || !any(choice$kind == c("robust", "cluster"))
  if (named || !is.null(bread$jackknife) || !is.null(model$survey)) {
    return(bread$jackknife$blind)
  }
  triangle <- bread$covariance$triangle
  blind <- lapply(seq_along(meats), function(way) {
    null <- meat_null_space(model, choice, triangle, meats[[way]])
    if (ncol(null) == 0L) {
      NULL
    } else if (is.null(clusters)) {
      over_chunks(model, lone_rows, choice, triangle, merge = cbind)
    } else if (nrow(null) - ncol(null) < clusters[[way]]$count - 1L) {
      rbind(null, matrix(0, nrow(triangle) - nrow(null), ncol(null)))
    } else if (clusters[[way]]$count < 100L) {
      # So few clusters leave a null space in any case, so only deleting them can tell.
      delete_clusters(model, choice, triangle, clusters[[way]])$blind
    }
  })
  do.call(cbind, blind)
}

# With fixed effects, only the coefficients' own columns are looked at.
meat_null_space <- function(model, choice, triangle, meat) {
  own <- seq_along(model$kept)
  meat <- meat[own, own, drop = FALSE]
  counted <- has_unit_dispersion(model$family) && choice$weight_type != "sampling"
  size <- max(diag(meat), counted)
  # Separated rows have no residuals either, but they have been dealt with.
  if (is_diverging(model)) {
    diverging <- qr.Q(qr(triangle %*% kept_rows(model, model$diverging), tol = 0))
    meat <- meat + size * tcrossprod(diverging)
  }
  core_null_space(meat, 1e-7 * size)
}

# The whitened rows that have a leverage of 1.
lone_rows <- function(model, choice, triangle) {
  if (!is.null(model$response) || !is.null(model$absorbed)) {
    return(NULL)
  }
  lone <- which(unit_leverages(model, choice) > 1 - 1e-8)
  if (length(lone) > 0L) {
    rows <- core_group_sums(design_rows(model$design, lone), NULL, seq_along(lone), model$threads)
    solve_upper(triangle, kept_rows(model, rows), transpose = TRUE)
  }
}

blind_directions <- function(model, covariance) {
  if (!is.null(covariance$blind)) unwhiten(model, covariance, covariance$blind)
}

# The positions of the coefficients that have no standard error.
unknown_coefficients <- function(model, covariance) {
  directions <- cbind(model$diverging, blind_directions(model, covariance))
  involved_coefficients(directions, parameter_scales(model))
}
