# What kind of thing each variable is, and the values that a categorical one takes.

# The variables in the formula's order. A variable found only in offsets or held statistics gets no
# effect unasked.
model_variables <- function(scope, offsets = FALSE) {
  # Offsets are the last columns.
  last <- length(scope$codes) - if (offsets) 0L else length(scope$design$offsets)
  names <- unique.default(scope$parent[scope$owner <= last])
  fixed <- c(names(scope$held), scope$absorbed)
  if (length(fixed) > 0L) setdiff(names, fixed) else names
}

check_variables <- function(scope, names, argument, also = NULL) {
  known <- c(model_variables(scope, offsets = TRUE), also)
  unknown <- names[!names %in% known]
  if (any(unknown %in% scope$absorbed)) {
    abort(
      "`", argument, "` names `", intersect(unknown, scope$absorbed)[1L], "`, whose fixed effects ",
      "are absorbed, so it stays as it is in each row. For a result at each of its levels, ",
      "use `by`."
    )
  }
  check_known(unknown, known, argument, "a variable of the model")
}

is_categorical_variable <- function(scope, name) {
  values <- scope$values[[name]]
  !is.null(values) && (is_categorical(values) || any(scope$categorical == name))
}

is_binary_variable <- function(scope, name, counted = NULL) {
  values <- scope$values[name]
  core_is_binary(values) ||
    (!is.null(counted) && !is.null(values[[1L]]) && core_is_binary(list(values[[1L]][counted])))
}

# The values of a categorical variable in the estimation sample, with the base level first.
variable_levels <- function(scope, name) {
  values <- scope$values[[name]]
  columns <- columns_fed(scope, name)
  if (is.logical(values) && !anyNA(values)) {
    return(c(FALSE, TRUE))
  }
  if (
    is.factor(values) &&
      identical(levels(values), scope$design$levels[[columns[1L]]]) &&
      is.symbol(scope$codes[[columns[1L]]])
  ) {
    return(structure(seq_len(nlevels(values)), levels = levels(values), class = class(values)))
  }
  levels <- sort(distinct_values(values), na.last = TRUE)
  # `relevel(g, "c")` and the like choose the base.
  for (k in columns[scope$design$level_counts[columns] == length(levels)]) {
    if (identical(all.vars(scope$codes[[k]]), name) && is.null(scope$blocked[[k]])) {
      return(levels[order(column_values(
        scope,
        k,
        scope$codes[[k]],
        `names<-`(list(levels), name)
      ))])
    }
  }
  levels
}

# The user's values as the fit's own levels.
match_levels <- function(scope, name, values, argument) {
  levels <- variable_levels(scope, name)
  missing <- argument == "data" & is.na(without_declared(values))
  as_text <- is.factor(levels) && inherits(values, c("Date", "POSIXct", "integer64"))
  values <- if (as_text) as.character(values) else plain_codes(values)
  positions <- level_positions(values, levels)
  recoded <- scope$recoded[[name]]
  if (!is.null(recoded)) {
    by_code <- match(recoded$labels, levels)[level_positions(values, recoded$codes)]
    positions <- choose_reading(name, values, positions, by_code, argument)
  }
  unknown <- is.na(positions) & !missing
  if (any(unknown)) {
    abort(
      "`", argument, "` gives `", name, "` the level ", quoted(values[unknown][1L]),
      ", which is not in the estimation sample. Its levels are ", quoted(levels), ".",
      class = "marginsfast_new_level"
    )
  }
  levels[positions]
}

level_positions <- function(values, levels) {
  positions <- match_values(if (is.factor(values)) values else as.vector(values), as.vector(levels))
  if (is.numeric(values) && is.factor(levels) && anyNA(positions)) {
    # R writes 100000 as "1e+05", unless it is an integer.
    numbers <- suppressWarnings(as.numeric(as.vector(levels)))
    positions[is.na(positions)] <- match(values[is.na(positions)], numbers, incomparables = NA)
  }
  positions
}

# Where the formula relabels a variable, rows of data hold its codes, and arguments give its labels.
# The other reading is taken only if the usual one fits no value, or the values are numbers.
choose_reading <- function(name, values, by_label, by_code, argument) {
  if (argument == "data") {
    return(if (all(is.na(by_code)) && !is.numeric(values)) by_label else by_code)
  }
  if (!(is.numeric(values) || is.logical(values)) || anyNA(by_code)) {
    return(if (all(is.na(by_label))) by_code else by_label)
  }
  if (!anyNA(by_label) && any(by_label != by_code)) {
    abort(
      "`", argument, "` gives `", name, "` ", quoted(values[by_label != by_code][1L]),
      ", which is the code of one level and the label of another. Give the label as text."
    )
  }
  by_code
}

# For each label of a step such as `cut(x, 3)`, a value of the variable that has it. `NULL` unless
# the step is the variable's only column, so that any such value will do.
step_values <- function(scope, name, labels) {
  k <- columns_fed(scope, name)
  if (length(k) == 1L && sum(scope$owner == k) == 1L && is_categorical(labels)) {
    levels <- scope$design$levels[[k]]
    if (!is.logical(labels) && all(labels %in% levels)) {
      scope$values[[name]][match(as.character(labels), scope$design$values[[k]])]
    }
  }
}

# The user's values for any variable, in the type that it had in the fit.
match_variable <- function(scope, name, values, argument) {
  if (is_categorical_variable(scope, name)) {
    return(match_levels(scope, name, values, argument))
  }
  fitted <- scope$values[[name]]
  values <- (if (argument == "at") step_values(scope, name, values)) %||% plain_values(values)
  if (inherits(fitted, "Date") && is.character(values)) {
    values <- explain_failure(as.Date(values), "`", name, "` in `", argument, "` must be a date")
  }
  if (
    is.character(values) ||
      is.factor(values) ||
      !is.atomic(values) ||
      (is.object(values) && !identical(class(values), class(fitted)))
  ) {
    abort(
      "`", name, "` is ", if (is.object(fitted)) paste("a", class(fitted)[1L]) else "numeric",
      " in the model, but `", argument, "` gives it ", describe_value(values), ".",
      if (is_categorical(values)) describe_strays(unique(values))
    )
  }
  if (inherits(values, "difftime")) {
    units(values) <- units(fitted)
  }
  if (!is.object(values)) {
    values <- like(values, fitted)
  }
  if (is.logical(values)) values + 0 else values
}

is_discrete_variable <- function(scope, name, options) {
  is_categorical_variable(scope, name) ||
    (options$dummies == "difference" && is_binary_variable(scope, name, scope$counted))
}

# A level whose rows all have no weight is outside the sample. If that leaves no contrast, the
# levels stay, and their effects are reported as not estimable.
counted_levels <- function(levels, values, counted) {
  if (length(values) != length(counted)) {
    return(levels)
  }
  present <- levels %in% distinct_values(values[counted])
  if (sum(present) > 1L) levels[present] else levels
}
