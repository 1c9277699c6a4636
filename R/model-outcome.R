# The outcome's `values` as numbers, whether they are `binary`, the rows' prior `weights` (`NULL` if
# all are 1) and any `trials` from `cbind()`.
read_outcome <- function(frame, binomial) {
  values <- .subset2(frame, 1L)
  name <- attr(frame, "names")[1L]
  weights <- .subset2(frame, "(weights)")
  if (is.character(values) || is.factor(values)) {
    values <- as.factor(values)
    check_two_levels(values, name)
  } else if (NCOL(values) > 1L) {
    check_counts(values, name, binomial)
  }
  outcome <- outcome_numbers(values, if (!is.null(weights)) check_weights(weights, "weights"))
  values <- outcome$values
  outcome$binary <- core_is_binary(list(values))
  if (binomial && !outcome$binary && (min(values) < 0 || max(values) > 1)) {
    abort(
      "The outcome `", name, "` must lie between 0 and 1, but takes the value ",
      quoted(values[values < 0 | values > 1][1L]),
      ". Recode it as 0 and 1, or give counts as `cbind(successes, failures)`. For several ",
      "categories, use `ordered_logit()` or `multinomial_logit()` as the `family`."
    )
  }
  check_varies(values, outcome$weights, name, binomial)
  outcome
}

# Whether the outcome is successes and failures. What `scale()` gives is a matrix too.
has_count_columns <- function(frame) NCOL(.subset2(frame, 1L)) > 1L

outcome_numbers <- function(values, weights) {
  trials <- NULL
  if (is.factor(values)) {
    values <- as.integer(values) - 1L
  } else if (NCOL(values) > 1L) {
    trials <- as.vector(values[, 1L] + values[, 2L])
    values <- ifelse(trials > 0, values[, 1L] / trials, 0)
    weights <- trials * (weights %||% 1)
  }
  values <- as.vector(unclass(values))
  # Unlike the column itself, a copy cannot be edited in place.
  values <- if (is.logical(values)) {
    as.integer(values)
  } else {
    core_copy_columns(list(values), 1L)[[1L]]
  }
  list(values = values, weights = weights, trials = trials)
}

# Refuses an outcome that is the same in all rows with weight, unless it is a `binomial` share.
check_varies <- function(values, weights, name, binomial = FALSE) {
  counted <- function(rows) {
    values <- unclass(take_rows(values, rows))
    if (is.null(weights)) values else values[take_rows(weights, rows) > 0]
  }
  # A few rows nearly always settle it.
  few <- counted(spread_rows(length(values), 100L))
  ends <- if (all(few == few[1L])) range(counted(NULL))
  if (!is.null(ends) && ends[1L] == ends[2L] && (!binomial || ends[1L] %in% 0:1)) {
    abort_constant(name, ends[1L])
  }
}

abort_constant <- function(name, value) {
  abort("The outcome `", name, "` is ", quoted(value), " in every row, so no fit exists.")
}

check_two_levels <- function(values, name) {
  if (nlevels(values) == 1L) {
    abort_constant(name, levels(values))
  }
  if (nlevels(values) > 2L) {
    abort(
      "The outcome `", name, "` has ", nlevels(values), " levels (", quoted(levels(values)),
      "), but a binary model needs two. Say which is the event, as in `I(", name, " == ",
      quoted(levels(values)[2L]), ")`, or fit all levels with `ordered_logit()` or ",
      "`multinomial_logit()` as the `family`.", describe_strays(levels(values))
    )
  }
}

check_counts <- function(counts, name, binomial) {
  if (!binomial || ncol(counts) != 2L) {
    abort(
      "The outcome `", name, "` has ", ncol(counts),
      " columns. Only `binomial()` takes two: successes and failures."
    )
  }
  if (min(counts) < 0) {
    abort("The outcome `", name, "` holds the negative count ", quoted(min(counts)), ".")
  }
  if (max(counts) == 0) {
    abort("The outcome `", name, "` counts no trials.")
  }
}

check_weights <- function(weights, name) check_some_weight(weight_values(weights, name), name)

weight_values <- function(weights, name) {
  numbers <- is.numeric(unclass(weights)) || is.logical(weights)
  if (!numbers || is.factor(weights) || NCOL(weights) != 1L) {
    abort(
      "`", name, "` must be a numeric vector, not ", describe_value(weights), ".",
      if (is.character(weights)) describe_strays(unique(weights))
    )
  }
  weights <- as.vector(unclass(plain_values(weights))) + 0
  if (!core_is_finite(list(weights)) || min(weights) < 0) {
    abort(
      "`", name, "` must be finite and not negative, but one is ",
      weights[!is.finite(weights) | weights < 0][1L], "."
    )
  }
  weights
}

check_some_weight <- function(weights, name) {
  if (!is.null(weights) && max(weights) == 0) {
    abort("`", name, "` is zero in every row.", class = "marginsfast_no_rows")
  }
  weights
}
