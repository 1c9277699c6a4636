# Finding the data that a model was fitted to, for what the model frame does not hold.

attempt <- function(code) tryCatch(suppressWarnings(code), error = identity)

abort_changed_data <- function(..., also = NULL) {
  abort(
    ..., ", and the data it was fitted to cannot be found or has changed since. ",
    "Pass the original data as `data`, or refit the model.", also
  )
}

# Functions that each fetch a possible source, the most trustworthy first.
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

# For a fit that kept no model frame, from its `terms`, `call` and any `data`. The audit then shows
# whether these are the rows that were fitted.
rebuild_frame <- function(fit, data, rows) {
  call <- fit$call[c(1L, match(c("subset", "weights", "na.action", "offset"), names(fit$call), 0L))]
  call[[1L]] <- quote(stats::model.frame)
  call$formula <- fit$terms
  call$drop.unused.levels <- TRUE
  for (candidate in data_candidates(fit, data)) {
    frame <- attempt(eval(`$<-`(call, "data", candidate()), environment(fit$terms)))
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

function_name <- function(head) {
  if (
    is.call(head) && (identical(head[[1L]], quote(`::`)) || identical(head[[1L]], quote(`:::`)))
  ) {
    head <- head[[3L]]
  }
  if (is.symbol(head)) as.character(head) else ""
}

# Calls `use` on each source whose rows line up with the model frame, until one gives a result.
# A source has its `data`, the `env` behind that, its `size`, and the `rows` that were fitted.
with_fit_data <- function(model, data, use) {
  env <- term_environment(model)
  for (candidate in data_candidates(model, data)) {
    source <- attempt(align_source(model, candidate(), env))
    result <- if (!is.null(source) && !inherits(source, "error")) use(source)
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

align_source <- function(model, data, env) {
  if (is.environment(data) && identical(data, environment(model$terms))) {
    data <- env
  }
  size <- NROW(eval(attr(model$terms, "variables")[[2L]], data, env))
  source <- list(data = data, env = env, size = size)
  for (find_rows in list(rows_by_position, rows_by_name)) {
    rows <- attempt(find_rows(model, source))
    if (!is.numeric(rows) || length(rows) != model$design$rows || anyNA(rows)) {
      next
    }
    in_place <- length(rows) == size && !is.unsorted(rows, strictly = TRUE)
    source["rows"] <- list(if (!in_place) rows)
    if (lines_up(model, source)) {
      return(source)
    }
  }
  NULL
}

rows_by_position <- function(model, source) {
  rows <- seq_len(source$size)
  subset <- model$call$subset
  if (!is.null(subset)) {
    rows <- rows[with_same_seed(eval(subset, source$data, source$env))]
  }
  omitted <- model$omitted
  if (length(omitted) > 0L) rows[-unclass(omitted)] else rows
}

rows_by_name <- function(model, source) {
  names <- if (is.data.frame(source$data)) attr(source$data, "row.names") else seq_len(source$size)
  fitted <- attr(model$frame, "row.names")
  rows <- match(fitted, names)
  # A row drawn twice is named "7" and then "7.1".
  repeats <- is.na(rows)
  replace(rows, repeats, match(sub("[.][0-9]+$", "", fitted[repeats]), names))
}

# A spot check of the variables that the frame holds as they are. Whatever is then computed from
# the source is checked in every row.
lines_up <- function(model, source) {
  spots <- spread_rows(model$design$rows, 500L)
  rows <- if (is.null(source$rows)) spots else source$rows[spots]
  variables <- attr(model$terms, "variables")
  for (k in seq_len(length(variables) - 1L)) {
    if (!is.symbol(variables[[k + 1L]])) {
      next
    }
    found <- eval(variables[[k + 1L]], source$data, source$env)
    if (
      NROW(found) != source$size ||
        !same_values(take_rows(found, rows), take_rows(.subset2(model$frame, k), spots))
    ) {
      return(FALSE)
    }
  }
  TRUE
}

same_values <- function(found, expected) {
  if (is.factor(expected) && (is.factor(found) || is.character(found))) {
    identical(as.integer(as_levels(found, levels(expected))), as.integer(expected))
  } else if (
    is.character(found) || is.character(expected) || is.factor(found) || is.factor(expected)
  ) {
    identical(as.character(found), as.character(expected))
  } else {
    core_agree(found, expected)
  }
}

with_same_seed <- function(code) {
  seed <- globalenv()[[".Random.seed"]]
  on.exit(
    if (!identical(seed, globalenv()[[".Random.seed"]])) {
      if (is.null(seed)) {
        rm(".Random.seed", envir = globalenv())
      } else {
        assign(".Random.seed", seed, envir = globalenv())
      }
    }
  )
  code
}

# The value of `expression` in each row of the estimation sample, for `by` and clusters.
fit_column <- function(model, expression, argument, data = NULL) {
  name <- leaf_name(expression)
  known <- NULL
  column <- .subset2(model$frame, name) %||%
    with_fit_data(model, data, function(source) {
      known <<- c(known, "", if (is.list(source$data)) names(source$data))
      found <- attempt(eval(expression, source$data, source$env))
      if (is.atomic(found) && NROW(found) == source$size) take_rows(found, source$rows)
    })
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
  column
}
