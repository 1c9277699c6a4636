# The data's columns in a sample's rows, from which `by` makes groups and `among` chooses rows.

# A column of the data in the sample's rows.
sample_column <- function(name, argument, model, scope, sample, data, env = NULL) {
  if (!sample$fitted) {
    column <- .subset2(data, check_known(name, names(data), argument, "a column of `data`"))
    return(take_rows(
      if (is.atomic(column)) plain_codes(without_declared(column)) else column,
      sample$rows
    ))
  }
  fitted <- .subset2(model$frame, name) %||%
    if (!name %in% names(scope$recoded)) sample$values[[name]]
  if (is.null(fitted)) {
    return(fit_column(model, as.name(name), argument, env = env))
  }
  in_frame <- name %in% names(model$frame)
  if (in_frame && (argument == "by" || !is.factor(fitted))) {
    return(plain_codes(without_declared(fitted)))
  }
  # A fit makes factors of text and of `factor(x)`, and drops unused levels. So the frame's column
  # is hidden, in the hope that the data's own is at hand.
  names(model$frame)[names(model$frame) == name] <- ""
  found <- attempt(fit_column(model, as.name(name), argument))
  if (is.atomic(found) && same_values(found, fitted)) found else fitted
}

by_column <- function(name, model, scope, sample, data) {
  labels <- scope$recoded[[name]]$labels
  if (!is.null(labels) && !anyDuplicated(labels)) {
    return(sample$values[[name]])
  }
  column <- sample_column(name, "by", model, scope, sample, data)
  if (!is.atomic(column) || NCOL(column) != 1L) {
    abort("`by` names `", name, "`, which is not a simple column.")
  }
  if (is.matrix(column)) column[, 1L] else column
}

# The sample's weights, with zero outside the rows that `among` chooses.
among_weights <- function(among, model, scope, sample, data) {
  if (!inherits(among, "formula") || length(among) != 2L) {
    abort(
      "`among` must be a one-sided formula, such as `~ treated == 1`, not ", describe_value(among),
      "."
    )
  }
  env <- environment(among)
  columns <- lapply(all.vars(among), function(name) {
    attempt(sample_column(name, "among", model, scope, sample, data, env))
  })
  names(columns) <- all.vars(among)
  # A name that is no column is a constant. If it is not that either, the column is what is missing.
  for (name in names(Filter(function(column) inherits(column, "error"), columns))) {
    if (!exists(name, env) && !any(all.names(among) == "$")) {
      stop(columns[[name]])
    }
    columns[[name]] <- NULL
  }
  condition <- if (sample$fitted) with_lined_up(among[[2L]], model, env) else among[[2L]]
  chosen <- explain_failure(eval(condition, columns, env), "`among` cannot be evaluated")
  if (!is.logical(chosen) || length(chosen) != sample$design$rows) {
    abort(
      "`among` must give `TRUE` or `FALSE` for each of the ", counted(sample$design$rows, "row"),
      ", as `~ treated == 1` does, not ", describe_value(chosen), "."
    )
  }
  weights <- as.vector(chosen) * (sample$weights %||% 1)
  weights[sample$weights == 0] <- 0
  if (anyNA(weights)) {
    abort(
      "`among` is `NA` in ", counted(sum(is.na(weights)), "row"), ". To leave them out, write `~ (",
      deparse1(among[[2L]]), ") %in% TRUE`."
    )
  }
  if (max(weights) == 0) {
    abort_none_among(among)
  }
  weights
}

# The code with the sample's own rows in place of each column such as `d$age`. One in a statistic,
# or used as a set, stays whole.
with_lined_up <- function(code, model, env) {
  if (!is.null(holder_of(code, model, env))) {
    return(fit_column(model, code, "among", env = env))
  }
  if (is.call(code) && !is_accessor(code) && !is_call_to(code, column_summaries)) {
    for (k in if (is_call_to(code, "%in%")) 2L else seq_along(code)[-1L]) {
      code[k] <- list(with_lined_up(code[[k]], model, env))
    }
  }
  code
}

column_summaries <- c(
  "[", "mean", "median", "quantile", "sd", "var", "IQR", "min", "max", "range", "sum", "length",
  "unique", "weighted.mean", "function"
)

abort_none_among <- function(among) {
  abort(
    "No row of the sample has `", deparse1(among[[2L]]), "`, so `among` leaves none.",
    class = "marginsfast_no_rows"
  )
}
