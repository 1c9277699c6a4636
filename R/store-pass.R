# A pass over a store, which checks that the data has stayed the same.

one_piece <- function(store, k) {
  replace(store, c("pieces", "titles"), list(store$pieces[k], store$titles[k]))
}

# One pass, which folds `visit(chunk, ...)` with `merge()`, in order wherever the chunks were read.
# The visit and its arguments may be sent to daemons, so neither should hold more than it needs.
#
# Gives the merged `value`, the columns' `kinds`, and their fingerprints, with a column of `prints`
# for each piece. A check is a set of `columns` with such `prints`. The pass must agree with the
# `checks` that are given, and with those of earlier passes.
fold_store <- function(store, columns, visit, ..., merge, threads = 1L, checks = NULL, width = 0) {
  fold <- function(visit, ...) fold_chunks(store, columns, visit, list(...), merge, threads, checks)
  if (store$distribute || length(store$pieces) <= 16L) {
    return(fold(visit, ...))
  }
  # Each visit has a fixed cost, which grows with the square of the model's `width`. So many small
  # pieces are visited in batches, of enough rows to outweigh that.
  least <- min(max(2e4, width^2 / 8), chunk_rows(columns))
  batch <- list()
  rows <- 0
  refused <- FALSE
  flush <- function() {
    chunk <- if (length(batch) == 1L) batch[[1L]] else bind_rows(batch)
    batch <<- list()
    rows <<- 0
    withCallingHandlers(visit(chunk, ...), marginsfast_error = function(error) refused <<- TRUE)
  }
  gather <- function(chunk) {
    batch[[length(batch) + 1L]] <<- chunk
    rows <<- rows + row_count(chunk)
    if (rows >= least) flush()
  }
  # A batch's refusal cannot name the piece and its row, but a pass without batches can.
  withCallingHandlers(error = function(error) if (refused) fold(visit, ...), {
    pass <- fold(gather)
    replace(pass, "value", list(merge_present(pass$value, if (rows > 0) flush(), merge)))
  })
}

fold_chunks <- function(store, columns, visit, arguments, merge, threads, checks) {
  checks <- unique(c(checks, earlier_checks(store, columns)))
  checked <- lapply(checks, `[[`, "columns")
  sets <- unique(c(list(columns), checked))
  places <- match(checked, sets)
  expected <- do.call(rbind, lapply(checks, `[[`, "prints"))
  reading <- list(sets = sets, visit = visit, arguments = arguments, threads = threads)
  reading$kinds <- kinds <- store$kinds
  prints <- vector("list", length(store$pieces))
  value <- NULL
  progress <- new_progress(length(store$pieces))
  on.exit(progress$clear())
  check_piece <- function(k, part) {
    title <- store$titles[k]
    if (!is.null(part$failure)) {
      abort(if (part$ours) "In " else "Cannot read ", title, ": ", part$failure)
    }
    kinds <<- agree_kinds(kinds, part$kinds, paste0("In ", title, ": "))
    if (any(part$prints[, places] != expected[, k])) {
      abort(
        "The values in ", title, " have changed since they were first read. ",
        "The data must stay the same from the fit to the last result. If it is a query that ",
        "averages or draws at random, save its result first."
      )
    }
  }
  over_pieces(store, reading, merge, progress, function(k, part) {
    # A visit may have failed because the piece has changed, which is the error to give.
    if (!is.null(part$failure) && length(checks) > 0L) {
      bare <- replace(reading, "visit", list(NULL))
      over_pieces(one_piece(store, k), bare, merge, progress, function(...) check_piece(k, ..2))
    }
    check_piece(k, part)
    prints[[k]] <<- part$prints[, 1L]
    value <<- merge_present(value, part$value, merge)
  })
  prints <- do.call(cbind, prints)
  if (!is.null(columns)) {
    found <- list(columns = columns, prints = prints)
    store$history$checks <- unique(c(store$history$checks, list(found)))
  }
  list(value = value, kinds = kinds, prints = prints)
}

# A pass must agree with the last that read the same columns, or else with all that read some of
# them and no others.
earlier_checks <- function(store, columns) {
  within <- Filter(function(check) all(check$columns %in% columns), store$history$checks)
  same <- Filter(function(check) identical(check$columns, columns), within)
  if (length(same) > 0L) same else within
}

# Calls `take(k, part)` for each piece in order.
over_pieces <- function(store, reading, merge, progress, take) {
  if (store$distribute) {
    return(on_daemons(store, reading, progress, take))
  }
  for (k in seq_along(store$pieces)) {
    show <- function(rows) progress$show(k, rows)
    take(k, sum_piece(store$pieces[[k]], store$read, reading, merge, show))
  }
}

# A piece's part of a pass, or the text of its `failure`. The first of the reading's `sets` has the
# columns to read, or is `NULL` to find the kinds of all. A daemon's piece is one chunk, so it needs
# no `merge`.
sum_piece <- function(piece, read, reading, merge = NULL, show = identity) {
  columns <- reading$sets[[1L]]
  part <- list(kinds = reading$kinds, prints = matrix(0, 4L, length(reading$sets)))
  use <- function(chunk) {
    if (!is.null(chunk) && !is.data.frame(chunk)) {
      abort("`read` must give a data frame, not ", describe_value(chunk), ".")
    }
    if (row_count(chunk) == 0L) {
      return()
    }
    chunk <- if (is.null(columns)) chunk else tidy_chunk(chunk, columns)
    part$kinds <<- agree_kinds(part$kinds, vapply(unclass(chunk), column_kind, ""))
    part$prints <<- part$prints + vapply(reading$sets, fingerprint, numeric(4L), chunk, reading)
    if (!is.null(reading$visit)) {
      value <- do.call(reading$visit, c(list(chunk), reading$arguments), quote = TRUE)
      part$value <<- merge_present(part$value, value, merge)
    }
    show(row_count(chunk))
  }
  tryCatch(
    {
      read(piece, columns, use)
      part
    },
    error = function(error) {
      list(failure = conditionMessage(error), ours = inherits(error, "marginsfast_error"))
    }
  )
}

# The count of rows, and three sums that depend on every value in the columns.
fingerprint <- function(columns, chunk, reading) {
  rows <- row_count(chunk)
  c(rows, core_fingerprint(.subset(chunk, columns), rows, reading$threads))
}
