# What kind of thing each variable is, and the values that a categorical one takes.

# Those in the formula's order. A variable found only in offsets or held statistics gets no effect
# unasked.
model_variables <- function(scope, offsets = FALSE) {
  names <- unique(
    if (offsets) scope$parent else scope$parent[!scope$owner %in% scope$design$offsets]
  )
  if (length(scope$held) > 0L) setdiff(names, names(scope$held)) else names
}

check_variables <- function(scope, names, argument, also = NULL) {
  known <- c(model_variables(scope, offsets = TRUE), also)
  unknown <- names[!names %in% known]
  if (length(unknown) > 0L) {
    abort(
      "`", argument, "` names `", unknown[1L], "`, which is not a variable of the model.",
      suggestion(unknown[1L], known)
    )
  }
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
  columns <- scope$owner[scope$parent == name]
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
  levels <- sort(unname(values[!duplicated(values)]), na.last = TRUE)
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

# The user's values as the fit's own, so that codes and labels mean what they did.
match_levels <- function(scope, name, values, argument) {
  levels <- variable_levels(scope, name)
  values <- plain_values(values)
  if (is.factor(levels) && inherits(values, c("Date", "POSIXct"))) {
    values <- as.character(values)
  }
  positions <- look_up(
    if (is.factor(values)) values else as.vector(values),
    as.vector(levels),
    seq_along(levels)
  )
  unknown <- is.na(positions) & (argument != "data" | !is.na(values))
  if (any(unknown)) {
    abort(
      "`", argument, "` gives `", name, "` the level ", quoted(values[unknown][1L]),
      ", which is not in the estimation sample. Its levels are ", quoted(levels), "."
    )
  }
  levels[positions]
}

# The user's values for any variable, in the type that it had in the fit.
match_variable <- function(scope, name, values, argument) {
  if (is_categorical_variable(scope, name)) {
    return(match_levels(scope, name, values, argument))
  }
  fitted <- scope$values[[name]]
  values <- plain_values(values)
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
      " in the model, but `", argument, "` gives it ", describe_value(values), "."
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
