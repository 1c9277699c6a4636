# Other rows than those that were fitted, read as the fit read its own.

# Rows of `data` that miss a value the model needs are left out; `rows` are those that stay.
read_new_rows <- function(model, scope, data, argument = "data") {
  check_unblocked(scope, seq_along(scope$blocked))
  values <- new_values(scope, data, argument)
  design <- model$design
  design$rows <- nrow(data)
  design$values[] <- lapply(scope$codes, function(code) {
    explain_failure(
      suppressWarnings(run_code(code, values)),
      "The terms cannot be evaluated in `", argument, "`"
    )
  })
  incomplete <- which(!core_is_finite(design$values))
  ways <- Filter(anyNA, .subset(data, intersect(scope$absorbed, names(data))))
  gappy <- c(design$values[incomplete], ways)
  rows <- if (length(gappy) > 0L) which(complete.cases(lapply(gappy, unclass)))
  check_new_columns(design, incomplete, scope, values, argument)
  if (!is.null(rows)) {
    if (length(rows) == 0L) {
      abort(
        "No row of `", argument, "` is complete: values are missing in ",
        ticked(names(gappy)), ".", class = "marginsfast_no_rows"
      )
    }
    design <- design_rows(design, rows)
    values <- lapply(values, take_rows, rows)
    check_finite(design$values[incomplete], attr(data, "row.names")[rows])
  }
  for (k in seq_along(design$values)) {
    design$values[[k]] <- new_column(model$design, k, design$values[[k]], argument)
  }
  new_sample(design, values, rows = rows, dropped = nrow(data) - design$rows)
}

new_values <- function(scope, data, argument) {
  names <- setdiff(names(scope$values), names(scope$held))
  columns <- sapply(names, simplify = FALSE, function(name) {
    new_variable(name, scope$origins[[name]], data, argument)
  })
  values <- Map(columns, names, f = function(given, name) {
    if (NCOL(given) > 1L) {
      abort("`", name, "` is not a simple column of `", argument, "`.")
    }
    # The fit never saw a level that only incomplete rows have.
    tryCatch(match_variable(scope, name, given, "data"), marginsfast_new_level = function(error) {
      needed <- !vapply(scope$values[names], anyNA, NA)
      incomplete <- Reduce(`|`, lapply(columns[needed], is.na), FALSE)
      match_variable(scope, name, replace(given, incomplete, NA), "data")
    })
  })
  for (name in names(scope$held)) {
    values[[name]] <- run_code(scope$held[[name]], values)
  }
  values[union(names(scope$values), names(values))]
}

new_variable <- function(name, origin, data, argument) {
  expression <- origin$expression
  field <- if (!is.null(expression)) field_name(expression)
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
  column <- if (NCOL(values) == 1L) 1L else origin$column
  if (length(dim(values)) < 2L || is.null(column)) values else values[, column]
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

# The fit's weights, trials included, worked out for other rows.
new_weights <- function(model, data, rows) {
  weights <- 1
  fitted <- .subset2(model$frame, "(weights)")
  if (!is.null(fitted)) {
    weights <- if (is.null(model$survey)) evaluate_in_data(model$call$weights, fitted, data, model)
  }
  if (has_count_columns(model$frame)) {
    counts <- outcome_in_data(model, data)
    weights <- weights * if (!is.null(counts)) rowSums(counts)
  }
  if (length(weights) != nrow(data)) {
    abort(
      "The fit is weighted, but its weights cannot be found in `data`. ",
      "Give them in `weighted`, or set `weighted = FALSE`."
    )
  }
  take_rows(weights, rows)
}

outcome_in_data <- function(model, data) {
  evaluate_in_data(fitted_variables(model$terms)[[1L]], .subset2(model$frame, 1L), data, model)
}

# The `expression` that gave the frame's column `fitted`, in the rows of `data`, with its statistics
# held at their values from the fit. `NULL` if it cannot be worked out.
evaluate_in_data <- function(expression, fitted, data, model) {
  if (!is.language(expression)) {
    return(NULL)
  }
  rowwise <- c(arithmetic_operators, comparisons, "(", "I", "cbind")
  arithmetic <- all(called_functions(expression) %in% rowwise)
  frozen <- if (arithmetic && all(all.vars(expression) %in% names(data))) {
    list(codes = list(expression))
  } else if (is.call(expression)) {
    freeze_terms(model, list(expression), list(fitted), data)
  }
  code <- frozen$codes[[1L]]
  held <- frozen$findings$held
  result <- attempt({
    names <- setdiff(unlist(lapply(c(code, held), all.vars)), names(held))
    values <- sapply(names, simplify = FALSE, function(name) {
      plain_values(new_variable(name, frozen$findings$origins[[name]], data, "data"))
    })
    run_code(code, c(values, lapply(held, run_code, values)))
  })
  if (varies(code) && is.atomic(result)) plain_values(result)
}
