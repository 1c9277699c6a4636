# What chunks give, and how it merges.

add_sums <- function(left, right) if (is.list(left)) Map(add_sums, left, right) else left + right

# `NULL` is what a chunk gives if it has nothing to add.
merge_present <- function(left, right, merge) {
  if (is.null(left) || is.null(right)) left %||% right else merge(left, right)
}

# Merges lists whose elements each merge in their own way. One function serves for all of them.
merging <- function(...) {
  merges <- list(...)
  function(left, right) Map(merge_present, left, right, merges)
}

# Merges results of `core_dispersion()`. Squares about each part's own mean lose no digits to a
# large one.
add_dispersions <- function(left, right) {
  both <- add_sums(left, right)
  if (left$count > 0 && right$count > 0) {
    gap <- right$total / right$weight - left$total / left$weight
    both$squares <- both$squares + gap^2 * left$weight * (right$weight / both$weight)
  }
  both$range <- c(min(left$range[1L], right$range[1L]), max(left$range[2L], right$range[2L]))
  both
}

# A pile holds `parts` that are slow to join, such as sets of rows, with their `sizes`.
new_pile <- function(part, size = nrow(part)) list(parts = list(part), sizes = size)

# Merges piles. Their parts go to `join()`, which gives a pile of one, only when they have doubled.
# That keeps the time in step with the rows.
piling <- function(join) {
  function(left, right) {
    pile <- list(parts = c(left$parts, right$parts), sizes = c(left$sizes, right$sizes))
    due <- sum(pile$sizes) > 2 * pile$sizes[1L] + 2000 || length(pile$sizes) > 1000L
    if (due) join(pile$parts) else pile
  }
}

# A tally is a pile of sums for groups that no chunk knows all of. Each part has the `labels` of its
# groups, and a column of `sums` for each.
new_tally <- function(labels, sums) new_pile(list(labels = labels, sums = sums), length(sums))

add_tallies <- piling(function(parts) do.call(new_tally, join_tally(parts, number_groups)))

# One part, with its groups in the order that `group()` gives them.
join_tally <- function(parts, group = find_groups) {
  labels <- bind_rows(lapply(parts, `[[`, "labels"))
  groups <- group(labels)
  sums <- do.call(cbind, lapply(parts, `[[`, "sums"))
  check_tally_size(groups$count, nrow(sums))
  list(
    labels = pick_rows(labels, match(seq_len(groups$count), groups$codes)),
    sums = core_combine(sums, seq_len(ncol(sums)), groups$codes, rep(1, ncol(sums)), groups$count)
  )
}

check_tally_size <- function(groups, width) {
  if (as.double(groups) * width > limits$tally_cells) {
    abort(
      "The groups or clusters so far need ", counted(as.double(groups) * width, "number"),
      " for their sums. For data that is not in memory, the limit is ",
      with_commas(limits$tally_cells), ". Use fewer or coarser ones."
    )
  }
}
