# Sums of influence values: the one reducer behind robust, clustered, unconditional and cross-model
# errors.

# A part of each row's influence: some columns, times a `multiplier`. `design(rows)` gives the
# columns in some of the part's `count` rows, or in all for `NULL`.
new_part <- function(
  design,
  multiplier,
  count,
  # Of the `size` columns, those that are `kept` count, whitened by `triangle`.
  size,
  threads,
  kept = seq_len(size),
  triangle = diag(length(kept)),
  # The places of the part's rows among those of all parts, or `NULL` if they are the same.
  rows = NULL,
  # The number of columns that `design()` has to make.
  width = 0,
  # A second multiplier, for the variation inside rows of trials.
  within = NULL,
  # A function that gives the totals of the groups with these codes, without making the columns.
  sums = NULL
) {
  as.list.environment(environment())
}

# A part whose design is at hand.
design_part <- function(design, multiplier, ...) {
  new_part(function(rows) design_rows(design, rows), multiplier, design$rows, ...)
}

# The sums of squares and products of the influence values of `count` rows. They are independent,
# unless there are `clusters`. With `copies`, a row stands for that many units.
#
# Gives the `meat`, and the sums of the rows or of each of the `ways` of clustering alone.
sum_influence <- function(parts, count, clusters = NULL, copies = NULL) {
  if (!is.null(clusters)) {
    sums <- lapply(clusters, cluster_sums, parts, count)
    meat <- Reduce(`+`, Map(function(one, clustering) one * clustering$weight, sums, clusters))
    return(list(meat = meat, ways = sums[seq_along(single_ways(clusters))]))
  }
  meat <- independent_sums(parts, count, if (!is.null(copies)) 1 / pmax(copies, 1))
  if (any(lengths(lapply(parts, `[[`, "within")) > 0L)) {
    inside <- function(part) replace(part, "multiplier", list(part$within %||% numeric(part$count)))
    meat <- meat + independent_sums(lapply(parts, inside), count, NULL)
  }
  list(meat = meat, ways = list(meat))
}

independent_sums <- function(parts, count, weights) {
  whole <- stacked_columns(parts)
  meat <- 0
  for (rows in row_chunks(parts, count)) {
    stack <- stack_parts(parts, rows, count)
    squares <- if (!is.null(stack$multiplier)) stack$multiplier^2
    if (!is.null(weights)) {
      squares <- (squares %||% 1) * take_rows(weights, rows)
    }
    gram <- core_whitened_gram(stack$design, whole$kept, whole$triangle, squares, whole$threads)
    meat <- meat + gram
  }
  meat
}

cluster_sums <- function(clustering, parts, count) {
  whole <- stacked_columns(parts)
  codes <- clustering$codes
  groups <- clustering$count
  meat <- 0
  # A crossing has nearly as many clusters as rows, and a total for each would be a model matrix.
  if (groups > count / 4) {
    shared <- tabulate(codes, groups) > 1L
    meat <- independent_sums(parts, count, as.double(!shared[codes]))
    # The single rows go to one last cluster, which is left out.
    groups <- sum(shared)
    codes <- replace(cumsum(shared), !shared, groups + 1L)[codes]
  }
  check_table_size(length(whole$kept), groups)
  totals <- Reduce(rbind, lapply(parts, part_totals, codes, groups))
  meat +
    core_product(totals, totals, transpose_right = TRUE, symmetric = TRUE, threads = whole$threads)
}

# The whitened totals of the first `groups` groups, with a column for each.
part_totals <- function(part, codes, groups) {
  codes <- take_rows(codes, part$rows)
  # The core's sums have every column of the design, and end at the last group that their rows have.
  trim <- function(sums) {
    if (ncol(sums) < groups) {
      sums <- cbind(sums, matrix(0, nrow(sums), groups - ncol(sums)))
    }
    whole <- ncol(sums) == groups && nrow(sums) == length(part$kept)
    if (whole) sums else sums[part$kept, seq_len(groups), drop = FALSE]
  }
  totals <- if (is.null(part$sums)) 0 else trim(part$sums(codes))
  # Each run costs a total for every group, so runs grow with the groups.
  for (rows in if (is.null(part$sums)) row_chunks(list(part), part$count, 12 * groups)) {
    multiplier <- take_rows(part$multiplier, rows)
    totals <- totals +
      trim(core_group_sums(part$design(rows), multiplier, take_rows(codes, rows), part$threads))
  }
  solve_upper(part$triangle, totals, transpose = TRUE, part$threads)
}

# Each row's influence on each estimate, for the survey package to sum.
influence_values <- function(parts, count, root) {
  check_table_size(ncol(root), count)
  whole <- stacked_columns(parts)
  coefficients <- matrix(0, whole$size, ncol(root))
  coefficients[whole$kept, ] <- solve_upper(whole$triangle, root)
  values <- lapply(row_chunks(parts, count), function(rows) {
    stack <- stack_parts(parts, rows, count)
    design_product(stack$design, coefficients, whole$threads) * (stack$multiplier %||% 1)
  })
  do.call(rbind, values)
}

# Runs of rows in which the columns that have to be made stay small. `NULL` stands for all rows.
row_chunks <- function(parts, count, least = 0) {
  size <- max(1024, least, 4e6 %/% sum(vapply(parts, `[[`, 0, "width"), 1e-3))
  if (count <= size) {
    return(list(NULL))
  }
  lapply(seq.int(1, count, by = size), function(first) first:min(count, first + size - 1))
}

# The `size`, `kept`, `triangle` and `threads` of the parts side by side.
stacked_columns <- function(parts) {
  whole <- parts[[1L]]
  for (part in parts[-1L]) {
    whole$kept <- c(whole$kept, as.integer(whole$size) + part$kept)
    whole$size <- whole$size + part$size
    whole$triangle <- block_diagonal(list(whole$triangle, part$triangle))
  }
  whole
}

# The `design` and `multiplier` of the parts side by side, in some `rows` out of `count`.
stack_parts <- function(parts, rows, count) {
  reads <- lapply(parts, function(part) {
    if (is.null(part$rows)) {
      return(list(design = part$design(rows), multiplier = take_rows(part$multiplier, rows)))
    }
    # Where the part has no row, it repeats its first with a multiplier of zero.
    own <- take_rows(replace(integer(count), part$rows, seq_len(part$count)), rows)
    read <- pmax(own, 1L)
    list(design = part$design(read), multiplier = (part$multiplier[read] %||% 1) * (own > 0L))
  })
  if (length(reads) == 1L) reads[[1L]] else list(design = stack_designs(reads))
}
