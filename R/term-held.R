# Standard functions with rules of their own. Most give a result in one row that depends on the
# others, and are rewritten with what they took from the data held at its fit-time value. The rest
# only wrap another expression. A rule that gives `NULL` leaves the call to the general rules.

with_frozen_arguments <- function(expression, place, callee = standard_callee(expression)) {
  as.call(c(callee, lapply(as.list(match.call(callee, expression))[-1L], freeze_part, place)))
}

hold_poly <- function(expression, place, fitted) {
  matched <- match.call(standard_callee(expression), expression)
  raw <- isTRUE(as.logical(freeze_part(matched$raw, place)))
  recurrences <- if (!raw) freeze_part(matched$coefs, place)
  # The frame's column tells the degree, even if the name that gave it has changed since.
  if (is.null(colnames(fitted)) || (!raw && is.null(recurrences))) {
    matched$simple <- NULL
    fitted <- fit_time_value(with_frozen_arguments(matched, place), place)
    recurrences <- attr(fitted, "coefs")
    if (!raw) count_statistic(place)
  }
  powers <- do.call(rbind, lapply(strsplit(colnames(fitted), ".", fixed = TRUE), as.integer))
  matched[intersect(names(matched), c("degree", "coefs", "raw", "simple"))] <- NULL
  inputs <- lapply(utils::head(as.list(matched)[-1L], ncol(powers)), freeze_part, place)
  if (is_call_to(inputs[[1L]], "cbind")) {
    inputs <- as.list(inputs[[1L]])[-1L]
  }
  factors <- lapply(seq_along(inputs), function(k) {
    recurrence <- if (is.null(recurrences$alpha)) recurrences[[k]] else recurrences
    call("polynomial", inputs[[k]], recurrence, powers[, k], 0L)
  })
  if (any(vapply(inputs, varies, NA))) Reduce(times, factors)
}

# A derivative of the polynomials of these degrees: powers, or those of `poly()`'s recurrence. Each
# order comes from differentiating the recurrence, which brings in the `lower` order.
polynomial <- function(x, recurrence, degrees, order) {
  x <- as.numeric(x)
  lower <- NULL
  for (derivative in 0:order) {
    columns <- list(rep(if (derivative == 0L) 1 else 0, length(x)))
    for (k in seq_len(max(degrees))) {
      column <- (if (is.null(recurrence)) x else x - recurrence$alpha[k]) * columns[[k]]
      if (derivative > 0L) {
        column <- column + derivative * lower[[k]]
      }
      if (k > 1L && !is.null(recurrence)) {
        column <- column - recurrence$norm2[k + 1L] / recurrence$norm2[k] * columns[[k - 1L]]
      }
      columns[[k + 1L]] <- column
    }
    lower <- columns
  }
  norms <- c(1, sqrt(recurrence$norm2[-(1:2)] %||% rep(1, max(degrees))))
  do.call(cbind, lapply(degrees + 1L, function(k) columns[[k]] / norms[k]))
}

hold_spline <- function(expression, place, fitted) {
  code <- with_frozen_arguments(expression, place)
  input <- code$x
  if (!varies(input)) {
    return(NULL)
  }
  if (is.null(code$Boundary.knots) || !is.null(code$df)) {
    count_statistic(place)
  } else {
    # The knots are given, so any two values make the same basis.
    code$x <- code$Boundary.knots
  }
  call("piecewise", input, spline_pieces(fit_time_value(code, place)), 0L)
}

hold_scale <- function(expression, place, fitted) {
  # R adds the statistics to a whole term by name, and leaves those that were given by position.
  named <- intersect(c("center", "scale"), names(expression))
  if (!is.null(fitted) && length(named) > 0L && length(expression) > 2L + length(named)) {
    settings <- replace(list(center = FALSE, scale = FALSE), named, as.list(expression)[named])
    expression <- as.call(c(as.list(expression)[1:2], settings))
  }
  code <- with_frozen_arguments(expression, place)
  if (!varies(code$x)) {
    return(NULL)
  }
  value <- fit_time_value(code, place)
  if (!is.numeric(code$center) || !is.numeric(code$scale)) {
    count_statistic(place)
  }
  centres <- rep_len(attr(value, "scaled:center") %||% 0, ncol(value))
  scales <- rep_len(attr(value, "scaled:scale") %||% 1, ncol(value))
  columns <- lapply(seq_len(ncol(value)), function(k) {
    input <- call("as.numeric", if (ncol(value) == 1L) code$x else call("columns_of", code$x, k))
    call("/", call("-", input, centres[[k]]), scales[[k]])
  })
  as.call(c(quote(cbind), columns))
}

# Columns taken from a matrix, such as the one that `scale()` returns.
hold_columns <- function(expression, place, fitted) {
  if (length(expression) == 4L && is_empty_argument(expression[[3L]])) {
    matrix <- freeze_part(expression[[2L]], place)
    columns <- freeze_part(expression[[4L]], place)
    if (varies(matrix) && is.numeric(columns)) call("columns_of", matrix, columns)
  }
}

columns_of <- function(matrix, columns) {
  chosen <- matrix[, columns, drop = FALSE]
  if (ncol(chosen) == 1L) as.vector(chosen) else chosen
}

# Given a number of intervals, `cut()` spreads them over the range, and widens that by a thousandth.
hold_cut <- function(expression, place, fitted) {
  code <- with_frozen_arguments(expression, place, cut.default)
  counted <- varies(code$x) && is.numeric(code$breaks) && length(code$breaks) == 1L
  ends <- if (counted) range(fit_time_value(code$x, place), na.rm = TRUE)
  if (is.numeric(ends)) {
    count_statistic(place)
    code$breaks <- even_breaks(ends, code$breaks)
    call("stepwise", code)
  }
}

even_breaks <- function(ends, count) {
  breaks <- seq.int(ends[1L], ends[2L], length.out = count + 1L)
  replace(breaks, c(1L, length(breaks)), ends + c(-1, 1) * diff(ends) / 1000)
}

# A statistic within groups becomes a column that no effect moves. Other rows get their group's
# value.
hold_ave <- function(expression, place, fitted) {
  code <- with_frozen_arguments(expression, place)
  value <- fit_time_value(code, place)
  count_statistic(place)
  groups <- as.list(code)[-1L]
  groups <- groups[!names(groups) %in% c("x", "FUN")]
  if (length(groups) == 0L) {
    return(if (all(value == value[1L])) value[1L] else abort_not_rowwise(expression))
  }
  key <- if (length(groups) == 1L) groups[[1L]] else as.call(c(quote(paste), groups, sep = "\r"))
  recipe <- lookup_code(key, plain_values(fit_time_value(key, place)), value)
  name <- deparse1(expression)
  if (is.null(place$data)) {
    # Each call of a user's function has the same text, for other variables.
    name <- paste(name, length(place$findings$held))
  }
  place$findings$held[[name]] <- recipe %||% abort_not_rowwise(expression)
  place$findings$variables[[name]] <- value
  as.name(name)
}

# On whole numbers, `as.integer()` is a change of type and not a step.
hold_integer <- function(expression, place, fitted) {
  code <- freeze_part(expression[[2L]], place)
  value <- if (varies(code)) fit_time_value(code, place)
  timed <- inherits(value, c("Date", "difftime"))
  if ((timed || is.numeric(value)) && all(unclass(value) %% 1 == 0, na.rm = TRUE)) {
    if (timed) call("as.numeric", code) else code
  }
}

# `as.numeric(as.character(x))` of a number is that number, and does not make it categorical.
hold_number <- function(expression, place, fitted) {
  if (is_call_to(expression[[2L]], "as.character")) {
    code <- freeze_part(expression[[2L]][[2L]], place)
    if (is.numeric(fit_time_value(code, place))) code
  }
}

# `C()` chooses contrasts, which the design has already.
hold_contrasts <- function(expression, place, fitted) {
  freeze_part(match.call(stats::C, expression)$object, place)
}

# The name after `$` is no variable.
hold_field <- function(expression, place, fitted) {
  freeze_part(call("[[", expression[[2L]], as.character(expression[[3L]])), place)
}

hold_with <- function(expression, place, fitted) {
  matched <- match.call(function(data, expr) NULL, expression)
  columns <- intersect(all.vars(matched$expr), names(freeze_part(matched$data, place)))
  accessors <- lapply(columns, function(name) call("$", matched$data, as.name(name)))
  freeze_part(do.call(substitute, list(matched$expr, `names<-`(accessors, columns))), place)
}

hold_eval <- function(expression, place, fitted) {
  if (length(expression) != 2L || is.null(place$data)) {
    abort_not_rowwise(expression)
  }
  code <- eval(expression[[2L]], place$data, place$env)
  freeze_part(if (is.expression(code)) code[[1L]] else code, place)
}

hold_wrapper <- function(expression, place, fitted) {
  if (length(expression) == 2L) freeze_part(expression[[2L]], place)
}

holding_rules <- list(
  I = hold_wrapper,
  `(` = hold_wrapper,
  offset = hold_wrapper,
  poly = hold_poly,
  polym = hold_poly,
  ns = hold_spline,
  bs = hold_spline,
  scale = hold_scale,
  `[` = hold_columns,
  cut = hold_cut,
  ave = hold_ave,
  as.integer = hold_integer,
  as.numeric = hold_number,
  C = hold_contrasts,
  `$` = hold_field,
  with = hold_with,
  eval = hold_eval
)
