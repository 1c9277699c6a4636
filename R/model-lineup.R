# Finding the data that a model was fitted to, for what the model frame does not hold. A lineup has
# that `data`, the `env` behind it, its `size`, and the `rows` that were fitted (`NULL` for all).

abort_changed_data <- function(..., also = NULL) {
  abort(
    ..., ", and the data it was fitted to cannot be found or has changed since. ",
    "Pass the original data as `data`, or refit the model.", also
  )
}

# Functions that each fetch a possible copy of the data, the most trustworthy first.
data_candidates <- function(model, data) {
  env <- environment(model$terms)
  expression <- model$call$data
  c(
    if (!is.null(model[["data"]])) function() model[["data"]],
    if (!is.null(data)) function() data,
    # Evaluating anything but a name could read a file, draw random numbers or change the workspace.
    if (is_harmless(expression) && (!is.null(expression) || is.null(model[["data"]]))) {
      function() eval(expression, env) %||% env
    },
    if (selects_rows(expression)) function() eval(expression[[2L]], env)
  )
}

# The data that the fit keeps, or that its call names. Nothing says that the latter is unchanged.
data_at_hand <- function(model) {
  name <- model$call$data
  model[["data"]] %||%
    if (is.symbol(name)) attempt(get0(as.character(name), environment(model$terms), mode = "list"))
}

# For a fit that kept no model frame, from its `terms`, `call` and any `data`. The audit then shows
# whether these are the rows that were fitted.
rebuild_frame <- function(fit, data, rows) {
  env <- environment(fit$terms)
  call <- fit$call[c(1L, match(c("subset", "weights", "offset"), names(fit$call), 0L))]
  call[[1L]] <- quote(stats::model.frame)
  call$formula <- fit$terms
  call$drop.unused.levels <- TRUE
  # `na.omit()` copies every row, even if none is missing.
  call$na.action <- function(frame) {
    action <- fit$call$na.action %||% getOption("na.action", na.fail)
    if (anyNA(frame, recursive = TRUE)) match.fun(eval(action, env))(frame) else frame
  }
  for (candidate in data_candidates(fit, data)) {
    frame <- attempt(eval(`$<-`(call, "data", candidate()), env))
    if (is.data.frame(frame) && nrow(frame) == rows) {
      return(frame)
    }
  }
  abort_changed_data("The fit kept no model frame")
}

# The rows of `d[i, ]` can be found in `d` by their names, whatever has become of `i`.
selects_rows <- function(expression) {
  is.call(expression) &&
    function_name(expression[[1L]]) %in% c("[", "subset") &&
    is.symbol(expression[[2L]])
}

# Whether evaluating this only selects from, or adds columns to, data in the workspace.
is_harmless <- function(expression) {
  if (!is.call(expression)) {
    return(TRUE)
  }
  selectors <- c(
    "$", "[", "[[", "(", "::", "subset", "filter", "select", "na.omit", "drop_na", "droplevels",
    "transform", "mutate", "within", "head", "tail", "as.data.frame", "data.frame", "as_tibble",
    "get"
  )
  function_name(expression[[1L]]) %in%
    selectors &&
    !any(
      all.names(expression) %in% c("sample", "sample.int", "runif", "rnorm", "rbinom", "<<-", ":=")
    ) &&
    (length(expression) < 2L || is_harmless(expression[[2L]]))
}

# Calls `use` on each lineup whose rows line up with the model frame, until one gives a result.
with_fit_data <- function(model, data, use) {
  env <- term_environment(model)
  for (candidate in data_candidates(model, data)) {
    lineup <- attempt(line_up(model, candidate(), env))
    result <- if (!is.null(lineup) && !inherits(lineup, "error")) use(lineup)
    if (!is.null(result)) {
      return(result)
    }
  }
  NULL
}

# `glm_fast()` keeps the constants and functions that its terms named.
term_environment <- function(model) {
  env <- environment(model$terms)
  if (length(model$constants) > 0L) list2env(model$constants, parent = env) else env
}

line_up <- function(model, data, env) {
  if (identical(data, environment(model$terms))) {
    data <- env
  }
  outcome <- eval(attr(model$terms, "variables")[[2L]], data, env)
  lineup <- list(data = data, env = env, size = NROW(outcome))
  names <- if (is.data.frame(data)) attr(data, "row.names") else rownames(as.array(outcome))
  # Row names record which rows were fitted, whatever has become of `subset` or of their order.
  for (find_rows in list(rows_by_name, rows_by_position)) {
    rows <- find_rows(model, names %||% seq_len(lineup$size))
    if (length(rows) != model$design$rows || anyNA(rows)) {
      next
    }
    in_place <- length(rows) == lineup$size && !is.unsorted(rows, strictly = TRUE)
    lineup["rows"] <- list(if (!in_place) rows)
    if (lines_up(model, lineup)) {
      return(lineup)
    }
  }
  NULL
}

rows_by_name <- function(model, names) {
  fitted <- attr(model$frame, "row.names")
  numbered <- is.integer(names) && !is.unsorted(names) && names[length(names)] == length(names)
  if (numbered && is.integer(fitted) && max(fitted) <= length(names)) {
    return(fitted)
  }
  rows <- match(fitted, names)
  # A row drawn twice is named "7" and then "7.1".
  repeats <- is.na(rows)
  replace(rows, repeats, match(sub("[.][0-9]+$", "", fitted[repeats]), names))
}

rows_by_position <- function(model, names) {
  if (length(model$omitted) > 0L) seq_along(names)[-unclass(model$omitted)] else seq_along(names)
}

# Whether the lineup gives the frame. A spot check of the bare variables is enough for terms, whose
# results are checked in every row. `thorough` checks every variable in every row.
lines_up <- function(model, lineup, thorough = FALSE) {
  spots <- if (!thorough) spread_rows(model$design$rows, 500L)
  rows <- if (is.null(lineup$rows)) spots else take_rows(lineup$rows, spots)
  variables <- fitted_variables(model$terms)
  for (k in which(thorough | vapply(variables, is.symbol, NA))) {
    found <- with_same_seed(eval(variables[[k]], lineup$data, lineup$env))
    fitted <- plain_values(take_rows(.subset2(model$frame, k), spots))
    if (NROW(found) != lineup$size || !same_values(plain_values(take_rows(found, rows)), fitted)) {
      return(FALSE)
    }
  }
  TRUE
}

# Whether a column from outside the model can be trusted to be in the lineup's order. It can if the
# fit keeps it. Otherwise every variable of the model must still match the frame in every row.
is_in_order <- function(model, lineup, expression) {
  names <- all.vars(expression)
  if (is.environment(lineup$data)) {
    # A vector that the fit did not keep is in the workspace, so the variables are checked there.
    kept <- names[1L] %in% names(model$constants)
    lineup$data <- if (identical(lineup$data, lineup$env)) environment(model$terms) else lineup$data
  } else if (!any(names %in% names(lineup$data)) && is.unsorted(lineup$rows)) {
    # The data has been sorted, and a vector outside it may or may not have been.
    return(FALSE)
  } else {
    kept <- !inherits(lineup$data, "data.table") && identical(lineup$data, model[["data"]])
  }
  kept || isTRUE(attempt(lines_up(model, lineup, thorough = TRUE)))
}

# The `d` of `d$id`, if that has the model's variables.
holder_of <- function(expression, model, env = NULL) {
  env <- env %||% term_environment(model)
  holder <- if (is_accessor(expression)) attempt(eval(expression[[2L]], env))
  if (is.data.frame(holder) && all(all.vars(model$terms) %in% names(holder))) holder
}

# The value of `expression` in each row of the estimation sample, for `by`, `among` and clusters.
# Names that the data lacks are looked up in `env`, by default that of the model's formula.
fit_column <- function(model, expression, argument, data = NULL, env = NULL) {
  name <- leaf_name(expression)
  holder <- holder_of(expression, model, env)
  if (!is.null(holder)) {
    # `d$id` is in the order of `d` as it now is, whatever order the fit's own data has.
    model$data <- model$call$data <- NULL
    data <- holder
  }
  known <- NULL
  from_lineup <- function(lineup) {
    found <- attempt(eval(expression, lineup$data, env %||% lineup$env))
    if (!is.atomic(found) || NROW(found) != lineup$size) {
      known <<- c(known, "", if (is.list(lineup$data)) names(lineup$data))
      return(NULL)
    }
    if (is_in_order(model, lineup, expression)) {
      take_rows(plain_codes(without_declared(found)), lineup$rows)
    }
  }
  # A column that was added since the fit goes before a vector of its name in the workspace.
  from_columns <- function(lineup) {
    if (is.list(lineup$data) && any(all.vars(expression) %in% names(lineup$data))) {
      from_lineup(lineup)
    }
  }
  column <- .subset2(model$frame, name) %||%
    with_fit_data(model, data, from_columns) %||%
    with_fit_data(model, data, from_lineup)
  if (is.null(column) && is.null(known)) {
    abort_changed_data("`", argument, "` needs `", name, "`, which is not in the model")
  }
  if (is.null(column)) {
    abort(
      "`", argument, "` names `", name,
      "`, which is not a column of the data that the model was fitted to.",
      suggestion(name, known[nzchar(known)])
    )
  }
  plain_codes(without_declared(column))
}
