# The design's columns, and their derivatives, at other values of the variables.
#
# A variable's value has the sample's rows, or one row that stands for all. At means, a categorical
# variable is a mix: its `levels`, and a matrix of their `shares` in each row.

new_mix <- function(levels, shares) {
  structure(list(levels = levels, shares = shares), class = "marginsfast_mix")
}

# The code's value as the core takes it for column `k`. With `apart`, a matrix may come as a list of
# its columns, which spares a copy of those that have not changed. Rows whose `weights` are 0
# need not have a value.
column_values <- function(scope, k, code, values, apart = FALSE, weights = NULL) {
  if (is.call(code)) {
    inputs <- values[all.vars(code)]
    if (any(vapply(inputs, is.list, NA))) {
      return(mixed_column_values(scope, k, code, inputs))
    }
    if (apart && is_matrix_code(code)) {
      return(values[vapply(code[-1L], as.character, "")])
    }
    rows <- max(lengths(inputs), 1L)
    short <- lengths(inputs) < rows
    if (any(short)) {
      inputs[short] <- lapply(inputs[short], rep, rows)
    }
    value <- explain_failure(
      suppressWarnings(run_code(code, inputs)), "`", names(scope$design$values)[k],
      "` cannot be evaluated at the values asked for"
    )
  } else {
    value <- if (is.symbol(code)) values[[as.character(code)]] else code
    if (is.list(value)) {
      return(mixed_column_values(scope, k, code, values[as.character(code)]))
    }
  }
  as_column(scope$design, k, value, weights)
}

as_column <- function(design, k, value, weights = NULL) {
  levels <- design$levels[[k]]
  if (is.null(levels)) {
    if (!is.double(value) && anyNA(value)) {
      value <- value + 0
    }
    value <- finite_where_unweighted(value, weights)
    width <- NCOL(design$values[[k]])
    return(if (width > 1L && NCOL(value) == 1L) matrix(value, length(value), width) else value)
  }
  if (is.logical(value) && identical(levels, c("FALSE", "TRUE"))) {
    value <- as.vector(value)
  } else if (!identical(attr(value, "levels"), levels)) {
    value <- as_levels(value, levels)
  }
  # A level that the fit never saw has no coefficient, so whatever gives it weight is undefined.
  if (length(value) == length(weights) && anyNA(value)) {
    value[weights == 0] <- if (is.logical(value)) FALSE else levels[1L]
  }
  if (anyNA(value)) matrix(NaN, 1L, length(levels)) else value
}

# The average of the column over the levels of its first mixed variable.
mixed_column_values <- function(scope, k, code, inputs) {
  mixes <- Filter(is.list, inputs)
  if (prod(lengths(lapply(mixes, `[[`, "levels"))) > limits$coefficients) {
    abort(
      "`", names(scope$design$values)[k],
      "` crosses too many levels to be averaged over at the means. ",
      "Compute it as a column of the data before fitting."
    )
  }
  name <- names(mixes)[1L]
  mix <- mixes[[1L]]
  count <- scope$design$level_counts[k]
  if (is.symbol(code) && identical(as.character(mix$levels), scope$design$levels[[k]])) {
    return(mix$shares)
  }
  rows <- nrow(mix$shares)
  total <- if (count > 0L) matrix(0, rows, count) else 0
  for (level in seq_along(mix$levels)) {
    inputs[[name]] <- rep(mix$levels[level], rows)
    value <- column_values(scope, k, code, inputs)
    if (count > 0L && !is.double(value)) {
      cells <- cbind(seq_len(rows), as.integer(value) + is.logical(value))
      total[cells] <- total[cells] + mix$shares[, level]
    } else {
      value <- take_rows(unclass(value), rep_len(seq_len(NROW(value)), rows))
      total <- total + mix$shares[, level] * value
    }
  }
  total
}

# The columns that change when the named variables do, and those in `also`, as the core takes them.
changed_columns <- function(scope, values, names, weights, also = NULL) {
  positions <- unique.default(c(columns_fed(scope, names), also))
  check_unblocked(scope, positions)
  columns <- lapply(positions, function(k) {
    column_values(scope, k, scope$codes[[k]], values, apart = TRUE, weights = weights)
  })
  list(positions = positions, values = columns)
}

# The columns' derivatives in one variable, or cross-derivatives in two. An elastic derivative is
# taken in the variable's logarithm.
column_slopes <- function(scope, values, names, elastic, weights) {
  positions <- columns_fed(scope, names[1L])
  positions <- positions[scope$design$level_counts[positions] == 0L]
  check_unblocked(scope, positions)
  moving <- list(positions = integer(), values = list())
  for (k in positions) {
    slope <- column_slope(k, scope, values, names, elastic, weights)
    if (!is.null(slope)) {
      moving <- list(positions = c(moving$positions, k), values = c(moving$values, list(slope)))
    }
  }
  moving
}

# `NULL` if the derivative is zero.
column_slope <- function(k, scope, values, names, elastic, weights) {
  code <- scope$codes[[k]]
  if (elastic && length(names) == 1L && is_matrix_code(code)) {
    return(lapply(as.list(code)[-1L], function(x) if (x == as.name(names)) values[[names]] else 0))
  }
  for (name in names) {
    code <- slope_code(code, name, elastic)
  }
  if (is_zero(code)) {
    return(NULL)
  }
  slope <- column_values(scope, k, code, values)
  if (is.call(code) && length(names) == 1L && !core_is_finite(list(slope)) && anyNA(slope)) {
    slope <- settle_slope(slope, scope$codes[[k]], names, values, elastic)
  }
  finite_where_unweighted(slope, weights)
}

# A row without weight must not spoil the average with a value that is infinite or not defined.
finite_where_unweighted <- function(column, weights) {
  if (is.double(column) && NROW(column) == length(weights) && !core_is_finite(list(column))) {
    column[weights == 0] <- 0
  }
  column
}

# The chain rule can give zero times infinity where there is a slope: `sqrt(x * z)` has one in `x`
# when `z` is 0. Those rows are differentiated numerically, and stay `NaN` if that fails.
settle_slope <- function(slope, code, name, values, elastic) {
  inputs <- values[all.vars(code)]
  if (any(vapply(inputs, is.list, NA))) {
    return(slope)
  }
  rows <- which(!complete.cases(slope))
  inputs <- lapply(inputs, function(x) if (length(x) == 1L) rep(x, length(rows)) else x[rows])
  limits <- checked_slope(code, name, inputs)
  if (elastic) {
    limits <- replace(limits, inputs[[name]] == 0, 0) * as.numeric(inputs[[name]])
  }
  replace(slope, is.na(slope), limits[is.na(take_rows(slope, rows))])
}

slope_code <- function(code, name, elastic) {
  if (!varies(code)) {
    return(0)
  }
  slope <- derivative_code(code, name)
  if (!elastic) {
    slope
  } else if (is.matrix(slope)) {
    call("%*%", call("as.numeric", as.name(name)), slope)
  } else {
    times(slope, if (is_one(slope)) as.name(name) else call("as.numeric", as.name(name)))
  }
}
