# Groups of rows, for `by` and for clusters: `codes` from 1 to `count`, and `labels` in sorted
# order.

# Missing values form a group of their own, after the others. Integers in a narrow range are
# counted, which is faster than matching them.
encode_column <- function(values) {
  whole <- typeof(values) == "integer" && core_is_finite(list(values))
  ends <- if (whole) c(min(unclass(values)), max(unclass(values)))
  if (!whole || diff(as.double(ends)) >= 4 * length(values)) {
    labels <- sort(unname(values[!duplicated(values)]), na.last = TRUE)
    return(list(codes = look_up(values, labels, seq_along(labels)), labels = labels))
  }
  codes <- if (ends[1L] == 1L) values else unclass(values) - ends[1L] + 1L
  present <- tabulate(codes, ends[2L] - ends[1L] + 1L) > 0L
  labels <- like(which(present) + (ends[1L] - 1L), values)
  list(codes = if (all(present)) unclass(codes) else cumsum(present)[codes], labels = labels)
}

# Groups whose rows have no weight are left out: those rows join another group, and add nothing to
# it.
find_groups <- function(columns, weights = NULL) {
  groups <- encode_column(columns[[1L]])
  groups$labels <- list(groups$labels)
  for (column in columns[-1L]) {
    inner <- encode_column(column)
    size <- length(inner$labels)
    pairs <- (groups$codes - 1) * size + inner$codes
    crossed <- encode_column(if (max(pairs) < .Machine$integer.max) as.integer(pairs) else pairs)
    labels <- c(
      lapply(groups$labels, `[`, (crossed$labels - 1) %/% size + 1),
      list(inner$labels[(crossed$labels - 1) %% size + 1])
    )
    groups <- list(codes = crossed$codes, labels = labels)
  }
  if (!is.null(weights) && min(weights) == 0) {
    weighty <- tabulate(groups$codes[weights > 0], length(groups$labels[[1L]])) > 0L
    groups <- list(
      codes = pmax(cumsum(weighty), 1L)[groups$codes],
      labels = lapply(groups$labels, `[`, weighty)
    )
  }
  names(groups$labels) <- names(columns)
  groups$count <- length(groups$labels[[1L]])
  groups
}

# The weighted mean of each column in each group, as a matrix with a column for each group. A factor
# gives the shares of all its levels.
group_means <- function(columns, sample, threads) {
  count <- length(columns)
  design <- list(
    values = columns,
    level_counts = vapply(columns, nlevels, 0L),
    contrasts = vector("list", count),
    coding = diag(2L, count),
    intercept = TRUE,
    offsets = integer(),
    rows = sample$design$rows
  )
  sums <- core_group_sums(design, sample$weights, sample$groups$codes, threads)
  sums[-1L, , drop = FALSE] / rep(sums[1L, ], each = nrow(sums) - 1L)
}
