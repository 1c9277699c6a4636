# A stream is the way that a model reads its rows from a store.
#
# It has the `handle` of the store, the `columns` that it reads, and their `kinds` and `prints` as
# they were first read. A model or sample with a `stream` has stand-ins where its rows would be, and
# the true `counts` of its rows and units.

is_streamed <- function(x) !is.null(x[["stream"]])

as_store <- function(data) {
  if (inherits(data, "marginsfast_chunks")) {
    pieces_store(data)
  } else if (inherits(data, "tbl_sql")) {
    database_store(data)
  } else {
    arrow_store(data)
  }
}

# Daemons share out the work already, so each has one thread unless it is given more.
stream_work <- function(store) if (store$distribute) 0 else Inf

abort_streamed <- function(what, remedy) {
  abort(what, " is not available for data that is not in memory. ", remedy)
}

# A fit from another session finds its data by `name`. Its prints then show whether that is the
# same.
stream_store <- function(stream) {
  store <- held_store(stream$handle)
  if (is.null(store)) {
    data <- if (!is.null(stream$name)) get0(stream$name, globalenv())
    if (!is_store(data)) {
      abort("The data that this model was fitted to is not in this session. Give it as `data`.")
    }
    store <- as_store(data)
  }
  if (!is.null(stream$prints) && ncol(stream$prints) != length(store$pieces)) {
    abort(
      "The model was fitted to ", counted(ncol(stream$prints), "piece"), " of data, but there ",
      "are now ", with_commas(length(store$pieces)), ". Refit it."
    )
  }
  store
}

# One pass, which also reads the `extra` columns. See `fold_store()`.
fold_stream <- function(stream, visit, ..., extra = NULL) {
  store <- stream_store(stream)
  store$kinds[names(stream$kinds)] <- stream$kinds
  checks <- if (!is.null(stream$prints)) list(stream[c("columns", "prints")])
  fold_store(store, union(stream$columns, extra), visit, ..., checks = checks)
}

# The stream with what its first pass has found, which must have read no `extra` columns.
remember_pass <- function(stream, pass) {
  replace(stream, c("kinds", "prints"), list(pass$kinds[stream$columns], pass$prints))
}

check_stream_columns <- function(names, stream, argument) {
  check_known(names, names(stream_store(stream)$kinds), argument, "a column of `data`")
}
