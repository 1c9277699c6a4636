# What chunks give, and how it merges.

add_sums <- function(left, right) if (is.list(left)) Map(add_sums, left, right) else left + right

# A tally has sums for groups that no chunk knows all of. It is a list of parts, each with the
# `labels` of its groups and a column of `sums` for each.
new_tally <- function(labels, sums) list(list(labels = labels, sums = sums))

# Joining parts only when they have doubled keeps the time in step with the rows.
add_tallies <- function(left, right) {
  parts <- c(left, right)
  sizes <- vapply(parts, function(part) ncol(part$sums), 0L)
  if (sum(sizes) < 2 * sizes[1L]) parts else list(join_tally(parts, number_groups))
}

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
      "There are ", with_commas(groups), " groups or clusters so far, and each needs ",
      counted(width, "number"), ". For data that is not in memory, the limit is ",
      with_commas(limits$tally_cells), " in all. Use fewer or coarser ones."
    )
  }
}

# The count of the values that have weight, their `weight`, `mean`, sum of `squares` about that, and
# ends. `missing` counts the others, and `fractions` is positive if some weight is not whole.
new_moments <- function(values, weights = NULL) {
  values <- as.double(unclass(values))
  used <- !is.na(values) & (weights %||% 1) > 0
  missing <- sum(is.na(values))
  values <- values[used]
  weights <- weights[used]
  weight <- sum(weights %||% length(values))
  mean <- if (weight > 0) weighted_total(values, weights) / weight else 0
  list(
    count = as.double(length(values)),
    missing = as.double(missing),
    weight = as.double(weight),
    fractions = as.double(!is.null(weights) && !core_is_whole(weights)),
    mean = mean,
    squares = weighted_total((values - mean)^2, weights),
    low = min(values, Inf),
    high = max(values, -Inf)
  )
}

# Squares are merged about each part's own mean, which loses no digits to a large one.
add_moments <- function(left, right) {
  moments <- add_sums(left, right)
  gap <- right$mean - left$mean
  share <- if (right$weight > 0) right$weight / moments$weight else 0
  moments$mean <- left$mean + gap * share
  moments$squares <- moments$squares + gap^2 * left$weight * share
  replace(moments, c("low", "high"), c(min(left$low, right$low), max(left$high, right$high)))
}

add_each_moments <- function(left, right) Map(add_moments, left, right)
