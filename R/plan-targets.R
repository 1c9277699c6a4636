# The targets of a question about effects, in the order of the formula.

effect_targets <- function(scope, sample, options) {
  names <- options$variables %||% model_variables(scope)
  steps <- step_columns(scope, options)
  step_names <- names(scope$design$values)[steps]
  if (!is.null(options$variables)) {
    check_variables(scope, names, "variables", step_names)
    names <- intersect(c(model_variables(scope, offsets = TRUE), step_names), names)
  }
  changes <- read_changes(options$change, scope, sample)
  targets <- list()
  listed <- NULL
  own_columns <- if (is.null(changes) && !is_elastic(options)) {
    own_numeric_columns(scope, names)
  } else {
    rep(NA, length(names))
  }
  plain <- !is.na(own_columns)
  # Neighbouring variables that are one column each share a target.
  starts <- !plain | c(TRUE, !plain)[seq_along(plain)]
  run <- cumsum(starts)
  for (position in seq_along(names)[starts]) {
    name <- names[position]
    if (plain[position]) {
      same <- run == run[position]
      targets[[length(targets) + 1L]] <- slope_target(names[same], options, own_columns[same])
      next
    }
    own_steps <- steps[steps %in% columns_fed(scope, name) | step_names == name]
    target <- variable_target(scope, sample, name, own_steps, changes, options)
    targets[[length(targets) + 1L]] <- target
    # A discrete change moves the variable through its steps. A slope holds them, so they get rows.
    if (is.null(target$levels)) {
      for (k in own_steps[!own_steps %in% listed]) {
        targets[[length(targets) + 1L]] <- step_target(scope, k, options)
      }
      inner <- inner_steps(scope, name, steps)
      for (code in inner[!inner %in% listed]) {
        label <- condition_label(scope, code)
        step <- level_target(label, c(FALSE, TRUE), options, variable = name, code = code)
        targets[[length(targets) + 1L]] <- step
      }
      listed <- c(listed, own_steps, inner)
    }
  }
  if (length(targets) == 0L) {
    abort("The model has no variables whose effect could be taken.")
  }
  targets
}

# Most variables are one continuous column and nothing else, so there is nothing to work out. Gives
# the column of each of those, and `NA` for the others.
own_numeric_columns <- function(scope, names) {
  columns <- scope$owner[match(names, scope$parent)]
  own <- tabulate(match(scope$parent, names), length(names)) == 1L &
    lengths(scope$codes[columns]) == 1L &
    scope$design$level_counts[columns] == 0L &
    !core_is_binary(scope$values[names])
  replace(columns, !own | !is.null(scope$counted), NA)
}

# `NULL` for a variable that enters through steps alone.
variable_target <- function(scope, sample, name, steps, changes, options) {
  change <- changes$each[[name]]
  if (is_categorical_variable(scope, name)) {
    levels <- change %||%
      counted_levels(variable_levels(scope, name), scope$values[[name]], scope$counted)
    return(level_target(name, levels, options))
  }
  if (is.factor(change)) {
    return(level_target(name, change, options, column = steps))
  }
  if (is.null(change) && is_discrete_variable(scope, name, options)) {
    return(level_target(name, 0:1, options, suffix = FALSE))
  }
  change <- change %||% changes$all
  columns <- columns_fed(scope, name)
  if (!is.null(change) && !identical(change, "dydx") && length(columns) > 0L) {
    check_unblocked(scope, columns)
    return(change_target(name, change, sample$values[[name]], changes$ends, options))
  }
  for (k in columns) {
    if (!any(steps == k) && length(comparisons_behind(scope$codes[[k]], name)) == 0L) {
      return(slope_target(name, options))
    }
  }
  NULL
}

slope_target <- function(name, options, own_column = NULL) {
  new_target(name, name, rep(slope_labels[[options$slope]], length(name)), own_column = own_column)
}

# The rows go by `name`, and with a `suffix` by their levels too.
level_target <- function(
  name,
  levels,
  options,
  suffix = !is.logical(levels) || length(levels) > 2L,
  variable = name,
  ...
) {
  labels <- level_labels(levels)
  if (length(levels) < 2L) {
    abort("`", name, "` has only the level ", quoted(levels), " in the estimation sample.")
  }
  factor <- if (suffix) paste0(name, labels[-1L]) else name
  new_target(variable, factor, difference_label(labels[-1L], labels[1L], options), levels, ...)
}

step_target <- function(scope, k, options) {
  name <- names(scope$design$values)[k]
  column <- scope$design$values[[k]]
  levels <- if (is.logical(column)) {
    c(FALSE, TRUE)
  } else if (is.factor(column)) {
    as_levels(levels(column), levels(column))
  } else {
    sort(distinct_values(as.vector(column)))
  }
  if (NCOL(column) > 1L || (is.numeric(levels) && length(levels) > limits$steps)) {
    abort(
      "`", name, "` has no slope, and too many steps to list (the limit is ", limits$steps, "). ",
      "Compute it as a column of the data before fitting, or ask for a discrete `change`."
    )
  }
  levels <- counted_levels(levels, column, scope$counted)
  parents <- scope$parent[scope$owner == k]
  suffix <- is.factor(levels) || length(levels) > 2L
  variable <- if (length(parents) == 1L) parents else name
  level_target(name, levels, options, suffix, variable, column = k)
}

is_elastic <- function(options) endsWith(options$slope, "ex")
