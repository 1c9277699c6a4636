# A store is data that is not in memory: some pieces, each of which is read as chunks.

# `read(piece, context, columns, use)` calls `use()` on each chunk of a piece, as a data frame with
# at least those columns. `titles` name the pieces in messages, and `kinds` are those of all
# columns: see `column_kind()`. The `history` has the fingerprints of each set of columns read.
new_store <- function(pieces, titles, read, context, kinds = NULL, distribute = FALSE) {
  c(as.list(environment()), history = new.env(parent = emptyenv()))
}

is_store <- function(data) {
  inherits(data, c("marginsfast_chunks", "ArrowObject", "arrow_dplyr_query", "tbl_sql"))
}

# What a pass does. It merges `visit(chunk, ...)` over the chunks, with `arguments` for the dots,
# and passes over a visit that gives `NULL`.
new_reading <- function(columns, visit = NULL, arguments = list(), merge = NULL, threads = 1L) {
  as.list(environment())
}

# A check is a set of `columns`, with a column of `prints` for each piece. A pass must agree with
# the last that read the same columns, or else with all that read some of them and no others.
earlier_checks <- function(store, columns) {
  within <- Filter(function(check) all(check$columns %in% columns), store$history$checks)
  same <- Filter(function(check) identical(check$columns, columns), within)
  if (length(same) > 0L) same else within
}

# One pass. Gives the merged `value`, the columns' `kinds`, and their `prints`. It must agree with
# earlier passes, and with any `check`. Pieces merge in order, wherever they were read.
fold_store <- function(store, reading, check = NULL) {
  checks <- unique(c(if (!is.null(check)) list(check), earlier_checks(store, reading$columns)))
  sets <- lapply(checks, `[[`, "columns")
  reading$sets <- unique(c(list(reading$columns), sets))
  places <- vapply(sets, function(set) Position(function(x) identical(x, set), reading$sets), 0L)
  reading$kinds <- store$kinds
  whole <- list(kinds = store$kinds, prints = matrix(0, 4L, length(store$pieces)))
  progress <- new_progress(length(store$pieces))
  on.exit(progress$clear())
  check_piece <- function(k, part) {
    title <- store$titles[k]
    if (!is.null(part$failure)) {
      abort(if (part$ours) "In " else "Cannot read ", title, ": ", part$failure)
    }
    whole$kinds <<- agree_kinds(whole$kinds, part$kinds, paste0("In ", title, ": "))
    expected <- vapply(checks, function(check) check$prints[, k], numeric(4L))
    if (any(part$prints[, places] != expected)) {
      abort(
        "The values in ", title, " have changed since they were first read. ",
        "The data must stay the same from the fit to the last result. If it is a query that ",
        "averages or draws at random, save its result first."
      )
    }
  }
  take <- function(k, part) {
    # A visit may have failed because the piece has changed, which is the error to give.
    if (!is.null(part$failure) && length(checks) > 0L) {
      bare <- replace(reading, "visit", list(NULL))
      over_pieces(one_piece(store, k), bare, function(one, part) check_piece(k, part), progress)
    }
    check_piece(k, part)
    whole$prints[, k] <<- part$prints[, 1L]
    whole$value <<- merge_present(whole$value, part$value, reading$merge)
  }
  over_pieces(store, reading, take, progress)
  if (!is.null(reading$columns)) {
    found <- list(columns = reading$columns, prints = whole$prints)
    store$history$checks <- unique(c(store$history$checks, list(found)))
  }
  whole
}

# Calls `take(k, part)` for each piece in order.
over_pieces <- function(store, reading, take, progress) {
  if (store$distribute) {
    on_daemons(store, reading, function(k, part) {
      take(k, part)
      progress$show(k, part$prints[1L])
    })
  } else {
    for (k in seq_along(store$pieces)) {
      show <- function(rows) progress$show(k, rows)
      take(k, sum_piece(store$pieces[[k]], store$read, store$context, reading, show))
    }
  }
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
  part <- list(kinds = reading$kinds, prints = matrix(0, 4L, length(reading$sets)))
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
    part$prints <<- part$prints + fingerprints(chunk, reading$sets, reading$threads)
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

# For each set of columns, the count of rows and three sums that depend on every value.
fingerprints <- function(chunk, sets, threads) {
  numbers <- lapply(chunk, function(column) {
    if (is.factor(column)) {
      core_text_codes(levels(column))[column]
    } else if (is.character(column)) {
      core_text_codes(column)
    } else {
      column
    }
  })
  rows <- nrow(chunk)
  vapply(sets, function(set) c(rows, core_fingerprint(numbers[set], rows, threads)), numeric(4L))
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
