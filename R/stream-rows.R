# A streamed model, one chunk at a time. Each chunk is a model in memory like any other.

# Merges `visit(model, ...)` over the chunks of a model. Data in memory is one chunk. The frames
# also get a column for each expression in `extra`, a named list.
over_chunks <- function(model, visit, ..., extra = NULL, merge = add_sums) {
  if (!is_streamed(model)) {
    return(visit(model, ...))
  }
  fold_stream(
    model$stream,
    visit_chunk,
    with_codes(model),
    extra,
    visit,
    ...,
    merge = merge,
    threads = model$threads,
    width = count_parameters(model$design, model$response),
    extra = all.vars(as.expression(extra))
  )$value
}

visit_chunk <- function(chunk, whole, extra, visit, ...) {
  model <- chunk_model(whole, chunk, extra)
  if (is.null(model)) {
    return(NULL)
  }
  if (!is.null(model$coefficients)) {
    model$index <- first_index(model)
  }
  visit(model, ...)
}

# The model as chunks need it. Frozen code names this package's functions, so it is made afresh and
# never saved.
with_codes <- function(model) {
  stream <- model$stream
  model[c("original", "cells")] <- list(NULL)
  model$stream$codes <- stream$codes %||%
    lapply(stream_expressions(stream), freeze_streamed, model$data, environment(stream$terms))
  model
}

# The model with the chunk's rows in place of its stand-ins, or `NULL` if it has none to fit. Its
# `data` has the chunk's own columns in those rows.
chunk_model <- function(model, chunk, extra = NULL) {
  chunk <- conform_columns(chunk, model$data)
  codes <- model$stream$codes
  columns <- lapply(codes, run_chunk_code, chunk)
  rows <- if (!isTRUE(model$stream$complete)) choose_rows(columns, model$threads)$rows
  if (!is.null(rows)) {
    if (length(rows) == 0L) {
      return(NULL)
    }
    chunk <- pick_rows(chunk, rows)
    bare <- vapply(codes, is.symbol, NA)
    columns[bare] <- lapply(codes[bare], run_chunk_code, chunk)
    columns[!bare] <- lapply(columns[!bare], take_rows, rows)
  }
  stand_ins <- unclass(model$frame)
  columns <- `names<-`(columns[seq_along(stand_ins)], names(stand_ins))
  used <- c(1L, model$design$positions)
  columns[used] <- Map(as_frame_column, columns[used], stand_ins[used])
  for (name in names(extra)[!names(extra) %in% names(columns)]) {
    columns[[name]] <- eval(extra[[name]], chunk, baseenv())
  }
  model$design$values[] <- columns[used[-1L]]
  model$design$rows <- row_count(chunk)
  attr(columns, "terms") <- attr(stand_ins, "terms")
  model$frame <- new_frame(columns, rows %||% .set_row_names(row_count(chunk)))
  outcome <- chunk_outcome(model, stand_ins[[1L]])
  model[c("outcome", "weights", "trials")] <- outcome[c("values", "weights", "trials")]
  model$data <- chunk
  model[c("stream", "counts", "index")] <- NULL
  model
}

as_frame_column <- function(values, model) {
  if (is.factor(model)) {
    conform_factor(values, model)
  } else if (is.matrix(model)) {
    structure(values, dim = c(NROW(values), ncol(model)), dimnames = list(NULL, colnames(model)))
  } else {
    values
  }
}

# `model` has the chunk's frame, but still the outcome of the `stand_ins`.
chunk_outcome <- function(model, stand_ins) {
  values <- .subset2(model$frame, 1L)
  weights <- .subset2(model$frame, "(weights)")
  if (has_choices(model) && !is.factor(values)) {
    values <- look_up(unclass(values), as.vector(unclass(stand_ins)), model$outcome + 0L)
  }
  outcome <- outcome_numbers(values, if (!is.null(weights)) as.double(unclass(weights)))
  if (has_choices(model)) replace(outcome, "values", list(as.integer(values))) else outcome
}
