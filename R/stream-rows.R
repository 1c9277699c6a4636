# A streamed model, one chunk at a time. Each chunk is a model in memory like any other.

# Merges `visit(model, ...)` over the chunks of a model. Data in memory is one chunk. The frames
# also get a column for each expression in `extra`, a named list.
over_chunks <- function(model, visit, ..., extra = NULL, merge = add_sums) {
  if (!is_streamed(model)) {
    return(visit(model, ...))
  }
  arguments <- list(with_codes(model), extra, visit, ...)
  columns <- all.vars(as.expression(extra))
  fold_stream(model$stream, visit_chunk, arguments, merge, model$threads, columns)$value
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

first_index <- function(model) {
  first <- first_index_parameters(model, model$coefficients)
  design_product(model$design, first, model$threads, offset = TRUE)[, 1L]
}

# The model as chunks need it. Frozen code names this package's functions, so it is made afresh and
# never saved.
with_codes <- function(model) {
  stream <- model$stream
  model["original"] <- list(NULL)
  model$stream$codes <- stream$codes %||%
    lapply(stream_expressions(stream), freeze_streamed, model$data, environment(stream$terms))
  model
}

# The model with the chunk's rows in place of its stand-ins, or `NULL` if it has none to fit. Its
# `data` has the chunk's own columns in those rows.
chunk_model <- function(model, chunk, extra = NULL) {
  chunk <- conform_columns(chunk, model$data)
  values <- lapply(model$stream$codes, run_chunk_code, chunk)
  rows <- if (!model$stream$complete) choose_rows(values, model$threads)$rows
  if (!is.null(rows) && length(rows) == 0L) {
    return(NULL)
  }
  chunk <- pick_rows(chunk, rows)
  frame <- model$frame
  design <- model$design
  columns <- lapply(seq_along(frame), function(k) {
    code <- model$stream$codes[[k]]
    column <- if (is.symbol(code)) chunk[[as.character(code)]] else take_rows(values[[k]], rows)
    if (k == 1L || k %in% design$positions) as_frame_column(column, .subset2(frame, k)) else column
  })
  names(columns) <- names(frame)
  extra <- extra[setdiff(names(extra), names(frame))]
  columns[names(extra)] <- lapply(extra, eval, chunk, baseenv())
  model$frame <- `attr<-`(
    new_frame(columns, rows %||% .set_row_names(nrow(chunk))),
    "terms",
    attr(frame, "terms")
  )
  model$design$values[] <- columns[design$positions]
  model$design$rows <- nrow(chunk)
  outcome <- chunk_outcome(model, .subset2(frame, 1L))
  model[c("outcome", "weights", "trials", "data")] <- list(
    outcome$values,
    outcome$weights,
    outcome$trials,
    chunk
  )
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
