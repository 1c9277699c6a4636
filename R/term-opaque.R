# Functions that can only be called. They must treat each row on its own, or else just standardise.

opaque_code <- function(expression, code, value, place) {
  variables <- place$findings$variables[all.vars(code)]
  on_rows <- function(rows) lapply(variables, function(x) plain_codes(take_rows(x, rows)))
  trials <- trial_rows(value)
  for (rows in trials) {
    found <- attempt(run_code(code, on_rows(rows)))
    if (!isTRUE(attempt(same_with_missing(unlist(found), unlist(take_rows(value, rows)))))) {
      return(hold_standardised(code, value, place) %||% abort_not_rowwise(expression))
    }
  }
  if (is.factor(value)) {
    levels <- distinct_values(value)
    return(call("look_up", code, levels, levels))
  }
  flat <- is.logical(value) ||
    is.character(value) ||
    (is_flat(code, on_rows(trials[[1L]])) && is_flat(code, on_rows(NULL)))
  if (flat) call(if (is.logical(value)) "condition" else "stepwise", code) else code
}

# Sets of rows on which a function that looks at other rows would give other results: a spread in
# reverse order, and single rows. Trimming shows only in the extremes, when they are paired.
trial_rows <- function(value) {
  usable <- if (is.atomic(value)) which(complete.cases(unclass(value))) else seq_len(NROW(value))
  spread <- rev(usable[spread_rows(length(usable), 40L)])
  extremes <- if (is.numeric(value) && is.null(dim(value))) c(which.min(value), which.max(value))
  # A rare value may be in none of those rows.
  kinds <- if (is.atomic(value) && is_categorical(value)) {
    intersect(number_values(value)$first, usable)
  }
  singles <- c(spread[c(1L, length(spread))], utils::head(kinds, 20L))
  c(list(spread), singles, if (!is.null(extremes)) list(extremes))
}

# A function such as `scales::rescale()` shifts and scales its argument by statistics. It must be a
# straight line on other values too, which `rank()` of evenly spaced values is not.
hold_standardised <- function(code, value, place) {
  position <- which(vapply(as.list(code)[-1L], varies, NA)) + 1L
  if (length(position) != 1L || !is.numeric(value) || NCOL(value) != 1L) {
    return(NULL)
  }
  input <- code[[position]]
  x <- fit_time_value(input, place)
  line <- if (is.numeric(x)) attempt(line_through(x, value))
  code[[position]] <- probe <- c(2, 0.1, 7, 3.3, 1, 29)
  if (!is.numeric(line) || !is.numeric(attempt(line_through(probe, fit_time_value(code, place))))) {
    return(NULL)
  }
  count_statistic(place)
  call("+", call("*", call("-", input, line[["x"]]), line[["slope"]]), line[["y"]])
}

# A point and the slope of the line that `y` follows, or `NULL`.
line_through <- function(x, y) {
  x <- as.vector(unclass(x))
  y <- as.vector(unclass(y))
  ends <- c(which.min(x), which.max(x))
  line <- c(x = x[ends[1L]], y = y[ends[1L]], slope = diff(y[ends]) / diff(x[ends]))
  if (same_with_missing((x - line[["x"]]) * line[["slope"]] + line[["y"]], y)) line
}

# Whether no numeric variable has a slope, just off the values that the data take.
is_flat <- function(code, variables) {
  at <- function(name, share) {
    variables[[name]] <- variables[[name]] + share * typical_spread(variables[[name]])
    attempt(run_code(code, variables))
  }
  numeric <- names(variables)[!vapply(variables, is_categorical, NA)]
  all(vapply(numeric, function(name) identical(at(name, 1.37e-5), at(name, 1.71e-5)), NA))
}

# These mark code whose derivative is zero wherever it has one.
stepwise <- function(x) x
condition <- function(x) x
