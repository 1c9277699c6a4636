# The points of `at`: for each variable, the `values` to set, and the `labels` for the table.
read_at <- function(at, scope, sample, rows_per_point) {
  if (length(at) == 0L) {
    return(list(count = 1L))
  }
  if (!is.list(at) || !has_distinct_names(at)) {
    abort(
      "`at` must be a data frame, or a list that names each variable once, as in `list(age = ",
      "c(30, 50))`."
    )
  }
  check_variables(scope, names(at), "at")
  crossed <- !is.data.frame(at)
  labels <- Map(at_values, as.list(at), names(at), MoreArgs = list(scope = scope, sample = sample))
  count <- if (crossed) prod(lengths(labels)) else nrow(at)
  if (!crossed && any(lengths(labels) != count)) {
    abort("`", names(at)[lengths(labels) != count][1L], "` is not a simple column of `at`.")
  }
  check_table_size(count * rows_per_point)
  values <- Map(match_variable, list(scope), names(at), labels, "at")
  names(values) <- names(at)
  for (name in names(at)) {
    if (!is.null(scope$recoded[[name]]) && !is_categorical(labels[[name]])) {
      labels[[name]] <- values[[name]]
    }
    if (
      is_categorical_variable(scope, name) || !is.null(step_values(scope, name, labels[[name]]))
    ) {
      next
    }
    labels[[name]] <- values[[name]]
    note_extrapolation(name, values[[name]], scope$values[[name]])
  }
  if (crossed) {
    grid <- arrayInd(seq_len(count), lengths(labels))
    for (k in seq_along(labels)) {
      labels[[k]] <- labels[[k]][grid[, k]]
      values[[k]] <- values[[k]][grid[, k]]
    }
  }
  list(count = count, values = values, labels = labels)
}

at_values <- function(entry, name, scope, sample, argument = "at") {
  check_unblocked(scope, columns_fed(scope, name))
  if (is.function(entry)) {
    on <- function(observed) if (!is.null(observed)) entry(observed[has_weight(sample)])
    # A function such as `levels` gives `NULL` for the numbers, and is then tried on the factor.
    entry <- explain_failure(
      on(sample$unconverted[[name]]) %||% on(sample$values[[name]]),
      "The function that `", argument, "` gives for `", name, "` failed"
    )
  }
  if (!is.atomic(entry) || is.complex(entry) || is.raw(entry) || length(entry) == 0L) {
    abort(
      "`", argument, "` must give `", name, "` some values or a function, not ",
      describe_value(entry), "."
    )
  }
  entry <- unname(if (is.array(entry)) c(entry) else entry)
  entry <- if (is_categorical_variable(scope, name)) plain_codes(entry) else plain_values(entry)
  if (!is_categorical_variable(scope, name) && !core_is_finite(list(entry))) {
    abort("`", argument, "` gives `", name, "` a missing or infinite value.")
  }
  entry
}

note_extrapolation <- function(name, values, observed, argument = "at") {
  ends <- c(min(observed, na.rm = TRUE), max(observed, na.rm = TRUE))
  outside <- unique(values[values < ends[1L] | values > ends[2L]])
  if (length(outside) > 0L) {
    inform(
      "`", argument, "` sets `", name, "` to ", quoted(outside), ", outside its observed range of ",
      paste(as_label(ends), collapse = " to "), "."
    )
  }
}

check_table_size <- function(rows, width = 1) {
  if (rows > limits$table_rows) {
    abort(
      "The table would have ", with_commas(rows), " rows, and the limit is ",
      with_commas(limits$table_rows), ". Ask for fewer `variables`, `at` points or `by` groups."
    )
  }
  if (rows * width > limits$table_cells) {
    abort(
      "The table's ", with_commas(rows), " rows would each need ", with_commas(width),
      " numbers for their covariance, and the limit is ", with_commas(limits$table_cells),
      " in all. Ask for fewer `variables`, `at` points, `by` groups or `iterations`."
    )
  }
}
