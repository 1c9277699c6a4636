# A store is data that is not in memory: some pieces, each of which is read as chunks.

# `read(piece, columns, use)` calls `use()` on each chunk of a piece, as a data frame with at least
# those columns. `titles` name the pieces in messages, and `kinds` are those of all columns: see
# `column_kind()`. The `history` has the `checks` that earlier passes have left.
new_store <- function(pieces, titles, read, kinds = NULL, distribute = FALSE) {
  c(as.list(environment()), history = new.env(parent = emptyenv()))
}

is_store <- function(data) {
  inherits(data, c("marginsfast_chunks", "ArrowObject", "arrow_dplyr_query", "tbl_sql"))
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
