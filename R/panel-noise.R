# The noise in estimated fixed effects, from which their bias follows.

# For each row: the `push` to its score that undoes the bias, the `spread` of its estimated effects,
# and their `echo`, which is the part of their error that earlier outcomes have caused.
effect_noise <- function(model) {
  absorbed <- model$absorbed
  noise <- core_effect_noise(
    absorbed$ways[absorbed$ranks > 0L],
    model$link,
    model$index,
    model$weights,
    absorbed$counts,
    model$threads
  )
  if (model$least_squares) {
    noise$push[] <- 0
  }
  if (absorbed$lags > 0L) {
    information <- row_contributions(model, "expected")
    noise$echo <- past_scores(model, information)
    noise$push <- noise$push + information * noise$echo
  }
  noise
}

# The scores of each row's last `lags` rows, over the information of its unit.
past_scores <- function(model, information) {
  absorbed <- model$absorbed
  unit <- absorbed$ways[absorbed$order[1L]]
  rows <- time_order(model, absorbed$order)
  if (is.null(rows)) {
    abort(
      "`lags` takes `", absorbed$order[1L], "` for the unit and `", absorbed$order[2L], "` for ",
      "the time, but a unit has two rows at one time. Put the unit and the time first after `|`."
    )
  }
  codes <- unclass(unit[[1L]])[rows]
  crossed <- length(absorbed$labels[[absorbed$order[2L]]]) > 1L
  unknown <- crossed || is.null(time_positions(model, absorbed$order[2L]))
  if (unknown && any(diff(rows) < 0L & diff(codes) == 0L)) {
    abort(
      "`lags` takes `", absorbed$order[2L], "` for the time, but that is ",
      if (crossed) "a crossing" else "text", ", whose order the rows do not confirm. ",
      "Make it a number, a date, or a factor with its levels in order."
    )
  }
  sizes <- tabulate(codes, nlevels(unit[[1L]]))
  if (absorbed$lags >= max(sizes)) {
    abort("`lags` must be below the ", counted(max(sizes), "row"), " of the longest unit.")
  }
  scores <- row_contributions(model, "score")[rows]
  periods <- sizes[codes]
  place <- sequence(sizes)
  past <- numeric(length(information))
  for (lag in seq_len(absorbed$lags)) {
    later <- which(place > lag)
    added <- scores[later - lag] * periods[later] / (periods[later] - lag)
    past[rows[later]] <- past[rows[later]] + added
  }
  totals <- core_level_sums(unit, information, model$threads)[unit[[1L]]]
  ifelse(totals > 1e-12 * max(totals), past / totals, 0)
}

# The rows with weight, by unit and then by time, which without a way of its own is their order.
# `NULL` if that is not an order.
time_order <- function(model, order, rows = seq_len(model$design$rows)) {
  if (!is.null(model$weights)) {
    rows <- rows[model$weights[rows] > 0]
  }
  keys <- lapply(unname(model$absorbed$ways[order[!is.na(order)]]), .subset, rows)
  positions <- if (length(keys) == 2L) time_positions(model, order[2L])
  if (!is.null(positions)) {
    keys[[2L]] <- positions[keys[[2L]]]
  }
  sorted <- do.call(base::order, keys)
  repeated <- Reduce(`&`, lapply(keys, function(key) diff(key[sorted]) == 0L))
  if (length(keys) == 1L || !any(repeated)) rows[sorted]
}

# The place in time of each level of a way, or `NULL` if all that is known is the order of the
# alphabet, which puts "w10" before "w2".
time_positions <- function(model, way) {
  text <- as.character(model$absorbed$labels[[way]][[1L]])
  class <- attr(attr(model$frame, "terms"), "dataClasses")[way_column(way)]
  even <- length(unique(nchar(text, "bytes"))) == 1L
  alphabetical <- class %in% "character" || (class %in% "factor" && !even && !is.unsorted(text))
  # The alphabet is right for "2020Q1" and "2020-01-31 12:00 UTC", but not for "2020-Jan".
  stamp <- "^[0-9]{4}([^A-Za-z]|[A-Za-z][0-9])*(Z|UTC)?$"
  year_first <- even && all(grepl(stamp, text, useBytes = TRUE))
  positions <- if (alphabetical && !year_first) code_positions(text) else seq_along(text)
  if (!anyDuplicated(positions)) positions
}
