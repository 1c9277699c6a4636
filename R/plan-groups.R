# Groups of rows, for `by` and for clusters: `codes` from 1 to `count`, and `labels` in sorted
# order. Missing values form a group of their own, after the others.
find_groups <- function(columns, weights = NULL) {
  groups <- number_groups(columns, weights)
  labels <- groups$labels
  order <- do.call(order, unname(lapply(labels, sort_key)))
  list(
    codes = if (is.unsorted(order)) order(order)[groups$codes] else groups$codes,
    labels = lapply(labels, `[`, order),
    count = length(order)
  )
}

# The same in the order that they come in, since sorting text is slow.
number_groups <- function(columns, weights = NULL) {
  groups <- cross_codes(lapply(columns, number_values), weights)
  labels <- lapply(columns, function(column) unname(column[groups$first]))
  list(codes = groups$codes, labels = labels, count = length(groups$first))
}

# The crossing of several results of `number_values()`, in the same form. Groups whose rows have no
# weight are left out: those rows join another group, and add nothing to it.
cross_codes <- function(numbered, weights = NULL) {
  groups <- Reduce(function(outer, inner) core_number_pairs(outer$codes, inner$codes), numbered)
  if (!has_zeros(weights)) {
    return(groups)
  }
  weighty <- tabulate(groups$codes[weights > 0], length(groups$first)) > 0L
  list(codes = pmax(cumsum(weighty), 1L)[groups$codes], first = groups$first[weighty])
}

sort_key <- function(values) {
  if (is.character(values)) match(values, sort_text(unique(values))) else values
}

# The weighted mean of each column in each group, as a matrix with a column for each group. A factor
# gives the shares of all its levels.
group_means <- function(columns, sample, threads) {
  design <- with_terms(columns_design(1, sample$design$rows), columns)
  sums <- core_group_sums(design, sample$weights, sample$groups$codes, threads)
  sums[-1L, , drop = FALSE] / rep(sums[1L, ], each = nrow(sums) - 1L)
}

# How many of these `codes` have rows with weight in each group.
count_in_groups <- function(codes, sample) {
  if (is.null(sample$groups) && is.null(sample$weights)) {
    return(max(codes))
  }
  groups <- sample$groups$codes %||% rep(1L, length(codes))
  tabulate(groups[cross_codes(list(core_number_pairs(groups, codes)), sample$weights)$first])
}

count_groups <- function(sample) {
  groups <- sample$groups
  if (!is.null(groups$sizes)) {
    c(groups$labels, list(n = groups$sizes))
  } else if (!is.null(groups)) {
    codes <- if (is.null(sample$weights)) groups$codes else groups$codes[sample$weights > 0]
    c(groups$labels, list(n = tabulate(codes, groups$count)))
  }
}
