# The sample that a question asks for: the fit's rows or other data, with its weights and groups.

make_sample <- function(model, scope, options) {
  note_data(model, scope, options)
  sample <- narrow_sample(read_sample(model, scope, options), model, scope, options)
  sample$sampling <- has_sampling_weights(model, options)
  if (has_functions(options)) {
    names <- intersect(
      c(names(options$at), options$exposure),
      names(Filter(is.factor, sample$values))
    )
    names <- setdiff(names, c(names(model$frame), names(scope$recoded)))
    sample$unconverted <- sapply(
      names,
      sample_column,
      "at",
      model,
      scope,
      sample,
      options$data,
      simplify = FALSE
    )
  }
  sample
}

# Weights of unstated type are refused later, if standard errors are needed.
has_sampling_weights <- function(model, options) {
  choice <- if (!is.null(model$weights)) choose_covariance(model, replace(options, "vce", "none"))
  any(c(options$weight_type, choice$weight_type) %in% c("sampling", "survey"))
}

read_sample <- function(model, scope, options) {
  sample <- if (is.null(options$data)) {
    new_sample(model$design, scope$values, fitted = TRUE, dropped = length(model$omitted))
  } else {
    read_new_rows(model, scope, options$data)
  }
  if (!is.null(model$absorbed)) {
    sample <- absorbed_sample(sample, model, options)
  }
  if (isTRUE(options$weighted) && !sample$fitted && !is.null(model$weights)) {
    # A row whose weight is missing is left out, as it would be from the fit.
    weights <- new_weights(model, options$data, sample$rows)
    sample$dropped <- sample$dropped + sum(is.na(weights))
    sample$weights <- weight_values(replace(weights, is.na(weights), 0), "weights")
  } else {
    sample$weights <- averaging_weights(model, sample, options)
  }
  if (sample$fitted && any(sample$weights[model$absorbed$strays] > 0)) {
    abort("`weighted` gives weight to a level that had none in the fit, and so has no fixed effect.")
  }
  sample
}

# The sample with `among` and `by` applied.
narrow_sample <- function(sample, model, scope, options) {
  if (!sample$fitted) {
    check_some_weight(sample$weights, "weights")
  }
  if (!is.null(options$among)) {
    sample$weights <- among_weights(options$among, model, scope, sample, options$data)
  }
  if (!is.null(options$by)) {
    sample$by <- sapply(options$by, by_column, model, scope, sample, options$data, simplify = FALSE)
    sample$groups <- find_groups(sample$by, sample$weights)
  }
  sample
}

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

# The weights for spreads and quantiles. Those that are not counts must give the same at any scale.
unit_weights <- function(sample) {
  weights <- sample$weights
  if (is.null(weights) || (!sample$sampling && core_is_whole(weights))) {
    weights
  } else {
    weights * (core_count_positive(weights) / sum(weights))
  }
}

averaging_weights <- function(model, sample, options) {
  weighted <- options$weighted
  if (isFALSE(weighted) || (isTRUE(weighted) && is.null(model$weights))) {
    # Rows that the fit gave no weight are outside its sample.
    return(
      if (sample$fitted && has_zeros(model$weights)) {
        as.double(model$weights > 0)
      }
    )
  }
  if (isTRUE(weighted)) {
    return(model$weights)
  }
  if (length(weighted) != sample$design$rows) {
    rows <- if (sample$fitted) {
      with_fit_data(model, NULL, function(lineup) if (lineup$size == length(weighted)) lineup$rows)
    } else if (length(weighted) == nrow(options$data)) {
      sample$rows
    }
    if (is.null(rows)) {
      abort(
        "`weighted` must be `TRUE`, `FALSE` or a weight for each of the ",
        counted(sample$design$rows, "row"), ", not ", describe_value(weighted), "."
      )
    }
    weighted <- weighted[rows]
  }
  check_weights(weighted, "weighted")
}

sample_rows <- function(sample, rows) {
  sample$design <- design_rows(sample$design, rows)
  sample$values <- lapply(sample$values, function(x) {
    if (is.list(x)) new_mix(x$levels, x$shares[rows, , drop = FALSE]) else x[rows]
  })
  sample$weights <- sample$weights[rows]
  sample$effect_errors <- sample$effect_errors[rows, , drop = FALSE]
  sample$groups$codes <- sample$groups$codes[rows]
  sample
}

# The sample with some variables set to other values.
set_variables <- function(sample, scope, values) {
  sample$values[names(values)] <- values
  changed <- changed_columns(scope, sample$values, names(values), sample$weights)
  sample$design$values[changed$positions] <- changed$values
  sample$fitted <- FALSE
  sample
}
