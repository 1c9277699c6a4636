# The root of a covariance has a column for each estimate. There can be far more comparisons than
# rows to compare, so their root is kept as a recipe: column j is the sum of `slopes[, j]` times the
# columns `from[, j]` of a `base` matrix.

# The root of `count` estimates that have this `gradient` in those of `root`.
combine_root <- function(root, gradient, count) {
  root <- root_matrix(root)
  terms <- tabulate(gradient$to, count)
  depth <- max(terms)
  if (count <= ncol(root) || 2L * depth > nrow(root) || min(terms) < depth) {
    check_table_size(count, nrow(root))
    return(core_combine(root, gradient$from, gradient$to, gradient$slope, count))
  }
  sorted <- order(gradient$to)
  list(
    base = root,
    from = matrix(gradient$from[sorted], depth),
    slopes = matrix(gradient$slope[sorted], depth)
  )
}

root_matrix <- function(root) {
  if (is.matrix(root)) {
    return(root)
  }
  check_table_size(root_size(root), nrow(root$base))
  core_combine(root$base, root$from, col(root$from), root$slopes, root_size(root))
}

root_size <- function(root) ncol(if (is.matrix(root)) root else root$from)

select_root <- function(root, columns) {
  if (is.matrix(root)) {
    return(root[, columns, drop = FALSE])
  }
  root$from <- root$from[, columns, drop = FALSE]
  root$slopes <- root$slopes[, columns, drop = FALSE]
  root
}

# `change` must scale or fill each of these columns as a whole.
change_root <- function(root, columns, change) {
  if (!is.matrix(root)) {
    root$slopes <- change_root(root$slopes, columns, change)
  } else if (length(columns) > 0L) {
    root[, columns] <- change(root[, columns, drop = FALSE])
  }
  root
}

root_variances <- function(root, meat) {
  if (is.matrix(root)) {
    core_variances(root, meat)
  } else {
    weighted <- if (is.null(meat)) root$base else core_product(meat, root$base)
    core_combined_products(root$base, weighted, root$from, root$slopes)
  }
}
