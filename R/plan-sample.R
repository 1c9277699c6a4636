# The rows that are averaged over: their `design`, the variables' `values`, `weights` and `groups`.
# `fitted` says that they are the estimation sample, as it was.
make_sample <- function(model, scope, options) {
  sample <- if (is.null(options$data)) {
    list(
      design = model$design,
      values = scope$values,
      fitted = TRUE,
      dropped = length(model$fit[["na.action"]])
    )
  } else {
    read_new_rows(model, scope, options$data)
  }
  if (isTRUE(options$weighted) && !sample$fitted && !is.null(model$weights)) {
    # A row whose weight is missing is left out, as it would be from the fit.
    weights <- new_weights(model, options$data, sample$rows)
    sample$dropped <- sample$dropped + sum(is.na(weights))
    sample$weights <- check_weights(replace(weights, is.na(weights), 0), "weights")
  } else {
    sample$weights <- averaging_weights(model, sample, options)
  }
  sample$sampling <- model$origin == "survey" ||
    identical(options$weight_type %||% model$fit[["errors"]]$weight_type, "sampling")
  if (!is.null(options$by)) {
    sample$by <- `names<-`(lapply(options$by, by_column, model, sample, options$data), options$by)
    sample$groups <- find_groups(sample$by, sample$weights)
  }
  sample
}

# The weights for spreads and quantiles. Those that are not counts must give the same at any scale.
unit_weights <- function(sample) {
  weights <- sample$weights
  if (is.null(weights) || (!sample$sampling && core_is_whole(weights))) {
    weights
  } else {
    weights / mean(weights[weights > 0])
  }
}

# Rows of `data` that miss a value the model needs are left out; `rows` are those that stay.
read_new_rows <- function(model, scope, data, argument = "data") {
  for (k in seq_along(scope$blocked)) {
    check_unblocked(scope, k)
  }
  names <- setdiff(names(scope$values), names(scope$held))
  values <- lapply(`names<-`(names, names), function(name) {
    match_variable(scope, name, new_variable(name, scope$origins[[name]], data, argument), "data")
  })
  for (name in names(scope$held)) {
    values[[name]] <- eval(scope$held[[name]], values, environment(freeze))
  }
  design <- model$design
  design$rows <- nrow(data)
  design$values[] <- lapply(scope$codes, function(code) {
    explain_failure(
      suppressWarnings(eval(code, values, environment(freeze))),
      "The terms cannot be evaluated in `", argument, "`"
    )
  })
  incomplete <- which(!core_is_finite(design$values))
  rows <- if (length(incomplete) > 0L) {
    which(complete.cases(lapply(design$values[incomplete], unclass)))
  }
  check_new_columns(design, incomplete, scope, values, argument)
  if (!is.null(rows)) {
    if (length(rows) == 0L) {
      abort(
        "No row of `", argument, "` is complete: values are missing in ",
        ticked(names(design$values)[incomplete]), "."
      )
    }
    design <- design_rows(design, rows)
    values <- lapply(values, take_rows, rows)
    check_finite(design$values[incomplete], attr(data, "row.names")[rows])
  }
  for (k in seq_along(design$values)) {
    design$values[[k]] <- new_column(model$design, k, design$values[[k]], argument)
  }
  list(
    design = design,
    values = values,
    fitted = FALSE,
    rows = rows,
    dropped = nrow(data) - design$rows
  )
}

new_variable <- function(name, origin, data, argument) {
  expression <- origin$expression
  field <- if (is.symbol(expression)) {
    as.character(expression)
  } else if (is_accessor(expression)) {
    as.character(expression[[length(expression)]])
  }
  values <- .subset2(data, name)
  if (is.null(values) && is.call(expression) && all.vars(expression)[1L] %in% names(data)) {
    values <- attempt(eval(expression, data, baseenv()))
    if (!is.atomic(values) || NROW(values) != nrow(data)) values <- NULL
  }
  if (is.null(values) && length(field) == 1L) {
    values <- .subset2(data, field)
  }
  if (is.null(values)) {
    abort("`", argument, "` has no column `", field %||% name, "`, which the model needs.")
  }
  if (length(dim(values)) < 2L) values else values[, if (ncol(values) == 1L) 1L else origin$column]
}

# A column that is missing although its variables are not has left the values that the fit knew.
check_new_columns <- function(design, incomplete, scope, values, argument) {
  for (k in incomplete) {
    inputs <- unique(unlist(lapply(scope$parent[scope$owner == k], function(name) {
      all.vars(scope$held[[name]] %||% as.name(name))
    })))
    stray <- which(
      !complete.cases(unclass(design$values[[k]])) & complete.cases(lapply(values[inputs], unclass))
    )
    if (length(stray) > 0L) {
      abort(
        "`", names(design$values)[k], "` is not defined in row ", stray[1L], " of `", argument,
        "`, for the model as it was fitted."
      )
    }
  }
}

new_column <- function(design, k, values, argument) {
  column <- as_column(design, k, values)
  if (design$level_counts[k] > 0L && is.double(column)) {
    abort(
      "In `", argument, "`, `", names(design$values)[k], "` has the level ",
      quoted(setdiff(values, design$levels[[k]])[1L]), ", which is not in the estimation sample."
    )
  }
  column
}

averaging_weights <- function(model, sample, options) {
  weighted <- options$weighted
  if (isFALSE(weighted) || (isTRUE(weighted) && is.null(model$weights))) {
    # Rows that the fit gave no weight are outside its sample.
    return(
      if (sample$fitted && !is.null(model$weights) && min(model$weights) == 0) {
        as.double(model$weights > 0)
      }
    )
  }
  if (isTRUE(weighted)) {
    return(model$weights)
  }
  if (length(weighted) != sample$design$rows) {
    rows <- if (sample$fitted) {
      with_fit_data(model, NULL, function(source) if (source$size == length(weighted)) source$rows)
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

# The fit's weights, trials included, worked out for other rows.
new_weights <- function(model, data, rows) {
  trials <- if (is.matrix(.subset2(model$frame, 1L))) {
    call("rowSums", attr(model$fit$terms, "variables")[[2L]])
  }
  parts <- c(if (!is.null(.subset2(model$frame, "(weights)"))) list(model$fit$call$weights), trials)
  weights <- 1
  for (part in parts) {
    values <- if (model$origin != "survey") evaluate_in_data(part, data, model)
    if (is.null(values)) {
      abort(
        "The fit is weighted, but its weights cannot be found in `data`. ",
        "Give them in `weighted`, or set `weighted = FALSE`."
      )
    }
    weights <- weights * take_rows(plain_values(values), rows)
  }
  weights
}

# `NULL` unless the expression draws on columns of `data`, and on nothing else.
evaluate_in_data <- function(expression, data, model) {
  names <- all.vars(expression)
  if (length(names) > 0L && all(names %in% names(data))) {
    explain_failure(
      eval(expression, data, environment(model$fit$terms)), "`", deparse1(expression),
      "` cannot be evaluated in `data`"
    )
  }
}

sample_rows <- function(sample, rows) {
  sample$design <- design_rows(sample$design, rows)
  sample$values <- lapply(sample$values, function(x) {
    if (is.list(x)) new_mix(x$levels, x$shares[rows, , drop = FALSE]) else x[rows]
  })
  sample$weights <- sample$weights[rows]
  sample$groups$codes <- sample$groups$codes[rows]
  sample
}

# The sample with some variables set to other values.
set_variables <- function(sample, scope, values) {
  if (length(values) == 0L) {
    return(sample)
  }
  sample$values[names(values)] <- values
  changed <- changed_columns(scope, sample$values, names(values))
  sample$design$values[changed[[1L]]] <- changed[[2L]]
  sample$fitted <- FALSE
  sample
}
