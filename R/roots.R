# The root of a covariance has a column for each estimate. There can be far more comparisons than
# rows to compare, so their root is kept as a recipe: column j is the sum of `slopes[, j]` times the
# columns `from[, j]` of a `base` matrix.

# The derivatives of `count` new estimates in old ones: new estimate `to[i]` has `slope[i]` in old
# estimate `from[i]`. Pairs that are not listed have none.
new_gradient <- function(from, to, slope, count) {
  list(from = from, to = to, slope = rep_len(slope, length(to)), count = count)
}

combine_columns <- function(columns, gradient, slope = gradient$slope) {
  core_combine(columns, gradient$from, gradient$to, slope, gradient$count)
}

combine_root <- function(root, gradient) {
  root <- root_matrix(root)
  terms <- tabulate(gradient$to, gradient$count)
  depth <- max(terms)
  if (gradient$count <= ncol(root) || 2L * depth > nrow(root) || min(terms) < depth) {
    check_table_size(gradient$count, nrow(root))
    return(combine_columns(root, gradient))
  }
  by_column <- function(values) matrix(values[order(gradient$to)], depth)
  list(base = root, from = by_column(gradient$from), slopes = by_column(gradient$slope))
}

root_matrix <- function(root) {
  if (is.matrix(root)) {
    return(root)
  }
  check_table_size(ncol(root$from), nrow(root$base))
  core_combine(root$base, root$from, col(root$from), root$slopes, ncol(root$from))
}

select_root <- function(root, columns) {
  if (is.matrix(root)) {
    return(root[, columns, drop = FALSE])
  }
  replace(root, c("from", "slopes"), lapply(root[c("from", "slopes")], select_root, columns))
}

# A factor of `NA` takes away the standard error.
scale_root <- function(root, columns, factors) {
  if (!is.matrix(root)) {
    root$slopes <- scale_root(root$slopes, columns, factors)
  } else if (length(columns) > 0L) {
    root[, columns] <- root[, columns] * rep(factors, each = nrow(root))
    root[, columns[is.na(factors)]] <- NA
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
