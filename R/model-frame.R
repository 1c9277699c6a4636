# The model frame of `glm_fast()`. It is that of `stats::model.frame()`, but shares the columns of
# `data` unless rows have to go, and holds character columns as factors.
build_frame <- function(formula, data, extras, subset, na_action, threads) {
  terms <- explain_failure(
    terms(formula, data = if (is.list(data)) data), "The formula cannot be read"
  )
  if (attr(terms, "response") == 0L) {
    abort("The formula needs an outcome on its left, as in `y ~ x`.")
  }
  env <- environment(terms)
  expressions <- as.list(attr(terms, "variables"))[-1L]
  names(expressions) <- column_names(terms)
  if (any(all.names(attr(terms, "variables")) %in% c("|", "||"))) {
    check_no_bars(expressions)
  }
  extras <- extras[lengths(extras) > 0L]
  columns <- evaluate_columns(c(expressions, extras), data, env)
  attr(terms, "predvars") <- prediction_calls(attr(terms, "variables"), columns)

  rows <- NROW(columns[[1L]])
  named <- is.data.frame(data) && .row_names_info(data, 2L) == rows
  frame <- new_frame(columns, if (named) .row_names_info(data, 0L) else .set_row_names(rows))
  if (!is.null(subset)) {
    frame <- frame_rows(
      frame,
      subset_rows(explain_failure(eval(subset, data, env), "`subset` cannot be evaluated"), frame)
    )
  }
  frame <- drop_missing(frame, na_action, choose_threads(threads, rows * length(columns)))
  if (.row_names_info(frame, 2L) == 0L) {
    abort(
      "There are no rows to fit", if (rows > 0L) " once `subset` and missing values are taken out",
      "."
    )
  }
  attr(frame, "terms") <- terms
  settle_levels(frame)
}

# `glm()` would fit the syntax of lme4 or fixest as a logical "or".
check_no_bars <- function(expressions) {
  for (expression in expressions[-1L]) {
    if (is.call(expression) && function_name(expression[[1L]]) %in% c("|", "||")) {
      abort(
        "`", deparse1(expression), "` looks like a random or absorbed effect, which cannot be ",
        "fitted. Add the groups with `factor()`, or for a logical \"or\" write `I(",
        deparse1(expression), ")`."
      )
    }
  }
}

column_names <- function(terms) {
  variables <- attr(terms, "variables")
  names <- character(length(variables) - 1L)
  for (k in seq_along(names)) {
    variable <- variables[[k + 1L]]
    names[k] <- if (is.symbol(variable)) {
      as.character(variable)
    } else {
      rownames(attr(terms, "factors"))[k] %||% deparse1(variable)
    }
  }
  names
}

evaluate_columns <- function(expressions, data, env) {
  columns <- expressions
  name <- NULL
  if (!is.environment(data)) {
    data <- list2env(as.list(data)[nzchar(names(data)) & !duplicated(names(data))], parent = env)
  }
  explain_failure(
    for (k in seq_along(expressions)) {
      name <- names(expressions)[k]
      expression <- expressions[[k]]
      columns[k] <- list(
        if (is.call(expression)) evaluate_call(expression, data) else eval(expression, data)
      )
    },
    "`",
    name,
    "` cannot be evaluated"
  )
  columns <- columns[!(names(columns) %in% c("(weights)", "(offset)") & lengths(columns) == 0L)]
  for (k in seq_along(columns)) {
    columns[[k]] <- check_column(
      columns[[k]],
      names(columns)[k],
      NROW(columns[[1L]]),
      names(columns)[1L]
    )
  }
  columns
}

check_column <- function(column, name, rows, first_name) {
  if (
    !any(typeof(column) == c("double", "integer", "logical", "character")) ||
      length(dim(column)) > 2L
  ) {
    abort(
      "`", name, "` is of type ", typeof(column),
      ". A model takes numbers, logicals, characters and factors."
    )
  }
  if (NROW(column) != rows) {
    abort(
      "`", name, "` has ", counted(NROW(column), "row"), ", but `", first_name, "` has ",
      with_commas(rows), "."
    )
  }
  # These keep whole numbers in the bits of a double.
  if (inherits(column, "integer64")) as.double(column) else column
}

prediction_calls <- function(variables, columns) {
  for (k in seq_len(length(variables) - 1L)) {
    if (is.call(variables[[k + 1L]]) && is.matrix(columns[[k]])) {
      variables[[k + 1L]] <- makepredictcall(columns[[k]], variables[[k + 1L]])
    }
  }
  variables
}

subset_rows <- function(subset, frame) {
  rows <- .row_names_info(frame, 2L)
  if (is.logical(subset) && length(subset) != rows && length(subset) != 1L) {
    abort(
      "`subset` has ", counted(length(subset), "value"), ", but there are ", counted(rows, "row"),
      "."
    )
  }
  if (is.factor(subset)) {
    abort("`subset` must be a condition, or the numbers or names of rows, not a factor.")
  }
  if (is.character(subset)) {
    subset <- match(subset, row.names(frame))
  }
  chosen <- explain_failure(seq_len(rows)[subset], "`subset` does not select rows")
  chosen[!is.na(chosen)]
}

frame_rows <- function(frame, rows) {
  names <- attr(frame, "row.names")[rows]
  if (is.unsorted(rows, strictly = TRUE) && anyDuplicated(rows)) {
    names <- make.unique(as.character(names))
  }
  new_frame(lapply(frame, take_rows, rows), names)
}

drop_missing <- function(frame, na_action, threads) {
  suspects <- which(!core_is_finite(frame, threads))
  if (length(suspects) == 0L) {
    return(frame)
  }
  na_action <- explain_failure(match.fun(na_action %||% na.pass), "`na.action` must be a function")
  kind <- if (identical(na_action, na.omit)) {
    "omit"
  } else if (identical(na_action, na.exclude)) {
    "exclude"
  }
  if (is.null(kind)) {
    frame <- explain_failure(
      na_action(frame), "`na.action` refuses the missing values in ",
      ticked(names(frame)[suspects])
    )
  } else {
    complete <- complete.cases(.subset(frame, suspects))
    omitted <- which(!complete)
    if (length(omitted) == length(complete)) {
      abort("No row is complete: values are missing in ", ticked(names(frame)[suspects]), ".")
    }
    if (length(omitted) > 0L) {
      omitted <- structure(omitted, names = attr(frame, "row.names")[omitted], class = kind)
      frame <- structure(frame_rows(frame, which(complete)), na.action = omitted)
    }
  }
  check_finite(.subset(frame, suspects), attr(frame, "row.names"))
  frame
}

check_finite <- function(columns, row_names) {
  for (k in which(!core_is_finite(columns))) {
    values <- unclass(columns[[k]])
    bad <- which(if (is.character(values)) is.na(values) else !is.finite(values))[1L]
    abort(
      "`", names(columns)[k], "` is ", values[bad], " in row ",
      row_names[(bad - 1L) %% length(row_names) + 1L], ". Recode or drop such rows."
    )
  }
}

# Makes factors of characters, and drops the levels that no row has.
settle_levels <- function(frame) {
  class(frame) <- NULL
  for (k in seq_along(frame)) {
    column <- frame[[k]]
    if (is.character(column) && is.null(dim(column))) {
      seen <- unique(as.vector(column))
      # Sorting an id column is slow, and its model will be refused for its size.
      frame[[k]] <- as_levels(
        column,
        if (length(seen) > limits$coefficients + 1L) seen else sort(seen)
      )
    } else if (is.factor(column)) {
      used <- tabulate(column, nlevels(column)) > 0L
      if (all(used)) {
        next
      }
      if (is.matrix(attr(column, "contrasts"))) {
        warn(
          "The contrasts of `", names(frame)[k],
          "` are dropped, because some of its levels have no rows."
        )
      }
      frame[[k]] <- structure(
        cumsum(used)[column],
        levels = levels(column)[used],
        class = class(column)
      )
    }
  }
  class(frame) <- "data.frame"
  frame
}

# A factor with these levels, matched by label. Other values become missing.
as_levels <- function(values, levels) {
  codes <- if (is.factor(values)) {
    match(levels(values), levels)[values]
  } else {
    match(as.vector(values), levels)
  }
  attr(codes, "levels") <- levels
  class(codes) <- "factor"
  codes
}
