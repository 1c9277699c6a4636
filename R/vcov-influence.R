# Sums of influence values: the one reducer behind robust, clustered, unconditional and cross-model
# errors.

# A part of each row's influence: some columns of a design, times a multiplier. `read(rows)` gives
# the `design` and `multiplier` of some of the part's own rows, or of all for `NULL`.
#
# The `kept` of its `size` columns count, whitened by `triangle`. `rows` are the places of its
# `count` rows among those of all parts, or `NULL` if they are the same. `width` is the number of
# columns that `read()` has to make. `within` is a multiplier for the variation inside rows of
# trials, and `extra` is added to the part's own block of the sums. `sums(codes)`, if there is one,
# gives the totals of groups without making the columns.
new_part <- function(
  read,
  count,
  size,
  threads,
  kept = seq_len(size),
  triangle = diag(length(kept)),
  rows = NULL,
  width = 0,
  within = NULL,
  extra = NULL,
  sums = NULL
) {
  as.list.environment(environment())
}

# A part whose design is at hand.
design_part <- function(design, multiplier, ...) {
  read <- function(rows) {
    if (is.null(rows)) {
      return(list(design = design, multiplier = multiplier))
    }
    list(design = design_rows(design, rows), multiplier = take_rows(multiplier, rows))
  }
  new_part(read, design$rows, ...)
}

# The sums of squares and products of the influence values of `count` rows. They are independent,
# unless there are `clusters`. With `copies`, a row stands for that many units.
#
# Gives the `meat`, and the sums of the rows or of each of the `ways` of clustering alone.
sum_influence <- function(parts, count, clusters = NULL, copies = NULL) {
  if (!is.null(clusters)) {
    sums <- lapply(clusters, cluster_sums, parts = parts, count = count)
    weighted <- Map(`*`, sums, lapply(clusters, `[[`, "weight"))
    meat <- Reduce(`+`, weighted)
    if (any(lengths(lapply(parts, `[[`, "extra")) > 0L)) {
      meat <- meat +
        block_diagonal(lapply(parts, function(part) part$extra %||% (0 * part$triangle)))
    }
    return(list(
      meat = meat,
      ways = sums[lengths(lapply(clusters, `[[`, "name")) == 1L]
    ))
  }
  meat <- independent_sums(parts, count, if (!is.null(copies)) 1 / pmax(copies, 1))
  if (any(lengths(lapply(parts, `[[`, "within")) > 0L)) {
    meat <- meat + independent_sums(lapply(parts, within_part), count, NULL)
  }
  list(meat = meat, ways = list(meat))
}

within_part <- function(part) {
  read <- part$read
  part$read <- function(rows) {
    within <- take_rows(part$within %||% numeric(part$count), rows)
    list(design = read(rows)$design, multiplier = within)
  }
  part
}

independent_sums <- function(parts, count, weights) {
  kept <- stacked_kept(parts)
  triangle <- block_diagonal(lapply(parts, `[[`, "triangle"))
  threads <- parts[[1L]]$threads
  meat <- 0
  for (rows in row_chunks(parts, count)) {
    stack <- stack_parts(parts, rows, count)
    squares <- if (!is.null(stack$multiplier)) stack$multiplier^2
    if (!is.null(weights)) {
      squares <- (squares %||% 1) * take_rows(weights, rows)
    }
    meat <- meat + core_whitened_gram(stack$design, kept, triangle, squares, threads)
  }
  meat
}

cluster_sums <- function(parts, count, clustering) {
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
  check_table_size(length(stacked_kept(parts)), groups)
  totals <- Reduce(rbind, lapply(parts, part_totals, codes, groups))
  threads <- parts[[1L]]$threads
  meat + core_product(totals, totals, transpose_right = TRUE, symmetric = TRUE, threads = threads)
}

part_totals <- function(part, codes, groups) {
  codes <- take_rows(codes, part$rows)
  totals <- matrix(0, length(part$kept), groups)
  # Each run costs a total for every group, so runs grow with the groups.
  runs <- if (is.null(part$sums)) row_chunks(list(part), part$count, 12 * groups) else list(NULL)
  for (rows in runs) {
    sums <- if (is.null(part$sums)) {
      read <- part$read(rows)
      core_group_sums(read$design, read$multiplier, take_rows(codes, rows), part$threads)
    } else {
      part$sums(codes)
    }
    present <- seq_len(min(ncol(sums), groups))
    totals[, present] <- totals[, present] + sums[part$kept, present]
  }
  solve_upper(part$triangle, totals, transpose = TRUE, part$threads)
}

# Each row's influence on each estimate, for the survey package to sum.
influence_values <- function(parts, count, root) {
  check_table_size(ncol(root), count)
  triangle <- block_diagonal(lapply(parts, `[[`, "triangle"))
  coefficients <- matrix(0, sum(vapply(parts, `[[`, 0, "size")), ncol(root))
  coefficients[stacked_kept(parts), ] <- solve_upper(triangle, root)
  values <- lapply(row_chunks(parts, count), function(rows) {
    stack <- stack_parts(parts, rows, count)
    design_product(stack$design, coefficients, parts[[1L]]$threads) *
      (stack$multiplier %||% 1)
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

stacked_kept <- function(parts) {
  sizes <- vapply(parts, `[[`, 0, "size")
  as.integer(unlist(Map(`+`, lapply(parts, `[[`, "kept"), cumsum(sizes) - sizes)))
}

stack_parts <- function(parts, rows, count) {
  reads <- lapply(parts, read_aligned, rows, count)
  if (length(reads) == 1L) reads[[1L]] else list(design = stack_designs(reads))
}

# Where a part has no row, it repeats its first with a multiplier of zero.
read_aligned <- function(part, rows, count) {
  if (is.null(part$rows)) {
    return(part$read(rows))
  }
  own <- take_rows(replace(integer(count), part$rows, seq_len(part$count)), rows)
  read <- part$read(pmax(own, 1L))
  read$multiplier <- (read$multiplier %||% 1) * (own > 0L)
  read
}
