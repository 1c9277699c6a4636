# A store is data that is not in memory: some pieces, each of which is read as chunks.

# `read(piece, context, columns, use)` calls `use()` on each chunk of a piece, as a data frame with
# at least those columns. `titles` name the pieces in messages, and `kinds` are those of all
# columns: see `column_kind()`.
new_store <- function(pieces, titles, read, context, kinds = NULL, distribute = FALSE) {
  as.list(environment())
}

is_store <- function(data) {
  inherits(data, c("marginsfast_chunks", "ArrowObject", "arrow_dplyr_query", "tbl_sql"))
}

# What a pass does. It merges `visit(chunk, ...)` over the chunks, with `arguments` for the dots,
# and passes over a visit that gives `NULL`. The first `checked` of the `columns` are fingerprinted.
new_reading <- function(
  columns,
  visit = NULL,
  arguments = list(),
  merge = NULL,
  checked = length(columns),
  threads = 1L
) {
  as.list(environment())
}

# One pass. Gives the merged `value`, the columns' `kinds`, and a column of `prints` for each piece,
# which must equal any that are given. Pieces merge in order, wherever they were read.
fold_store <- function(store, reading, prints = NULL) {
  reading$kinds <- store$kinds
  whole <- list(kinds = store$kinds, prints = matrix(0, 4L, length(store$pieces)))
  progress <- new_progress(length(store$pieces))
  on.exit(progress$clear())
  take <- function(k, part) {
    title <- store$titles[k]
    if (!is.null(part$failure)) {
      # A visit may have failed because the piece has changed, which is the error to give.
      if (!is.null(prints) && !is.null(reading$visit)) {
        fold_store(
          one_piece(store, k),
          replace(reading, "visit", list(NULL)),
          prints[, k, drop = FALSE]
        )
      }
      abort(if (part$ours) "In " else "Cannot read ", title, ": ", part$failure)
    }
    whole$kinds <<- agree_kinds(whole$kinds, part$kinds, paste0("In ", title, ": "))
    if (!is.null(prints) && !identical(prints[, k], part$print)) {
      abort(
        "The values in ", title, " have changed since they were first read. ",
        "The data must stay the same from the fit to the last result."
      )
    }
    whole$prints[, k] <<- part$print
    whole$value <<- merge_present(whole$value, part$value, reading$merge)
  }
  if (store$distribute) {
    on_daemons(store, reading, function(k, part) {
      take(k, part)
      progress$show(k, part$print[1L])
    })
  } else {
    for (k in seq_along(store$pieces)) {
      show <- function(rows) progress$show(k, rows)
      take(k, sum_piece(store$pieces[[k]], store$read, store$context, reading, show))
    }
  }
  whole
}

one_piece <- function(store, k) {
  replace(store, c("pieces", "titles"), list(store$pieces[k], store$titles[k]))
}

merge_present <- function(so_far, more, merge) {
  if (is.null(so_far)) {
    more
  } else if (is.null(more)) {
    so_far
  } else {
    merge(so_far, more)
  }
}

# A piece's part of a pass, or the text of its `failure`. This may run on a daemon.
sum_piece <- function(piece, read, context, reading, show = identity) {
  part <- list(kinds = reading$kinds, print = numeric(4L))
  use <- function(chunk) {
    if (!is.null(chunk) && !is.data.frame(chunk)) {
      abort("`read` must give a data frame, not ", describe_value(chunk), ".")
    }
    if (NROW(chunk) == 0L) {
      return(invisible())
    }
    if (is.null(reading$columns)) {
      part$kinds <<- vapply(chunk, column_kind, "")
      return(invisible())
    }
    chunk <- tidy_chunk(chunk, reading$columns)
    part$kinds <<- agree_kinds(part$kinds, vapply(chunk, column_kind, ""))
    part$print <<- part$print + fingerprint(chunk, reading$checked, reading$threads)
    if (!is.null(reading$visit)) {
      value <- do.call(reading$visit, c(list(chunk), reading$arguments), quote = TRUE)
      part$value <<- merge_present(part$value, value, reading$merge)
    }
    show(nrow(chunk))
  }
  tryCatch(
    {
      read(piece, context, reading$columns, use)
      part
    },
    error = function(error) {
      list(failure = conditionMessage(error), ours = inherits(error, "marginsfast_error"))
    }
  )
}

# The count of rows, and three sums that depend on every value in the first `count` columns.
fingerprint <- function(chunk, count, threads) {
  numbers <- lapply(.subset(chunk, seq_len(count)), function(column) {
    if (is.factor(column)) {
      core_text_codes(levels(column))[column]
    } else if (is.character(column)) {
      core_text_codes(column)
    } else {
      column
    }
  })
  c(nrow(chunk), core_fingerprint(numbers, nrow(chunk), threads))
}

# Saved objects must not hold a store, which may have pointers or whole data frames. So they hold a
# handle, and the session keeps the store for as long as that lives.
hold_store <- function(store) {
  handle <- list2env(list(name = basename(tempfile("store"))), parent = emptyenv())
  session[[handle$name]] <- store
  reg.finalizer(handle, release_store)
  handle
}

release_store <- function(handle) rm(list = handle$name, envir = session)

held_store <- function(handle) session[[handle$name]]

# How many rows to ask for at once: enough that R's own work on a chunk hardly counts.
chunk_rows <- function(columns) ceiling(3e6 / max(length(columns), 10L))
