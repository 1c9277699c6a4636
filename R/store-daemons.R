# A pass on the user's mirai daemons.

# Calls `take(k, part)` for each piece in order. Only a few pieces are out at a time, since each
# carries its own copy of the `reading`.
on_daemons <- function(store, reading, progress, take) {
  check_installed("mirai", "to distribute the pieces")
  count <- length(store$pieces)
  ahead <- 4L * check_daemons("Start some with `mirai::daemons()`, or leave out `distribute`.")
  tasks <- vector("list", count)
  on.exit(lapply(Filter(Negate(is.null), tasks), mirai::stop_mirai))
  send <- function(k) send_piece(store$pieces[[k]], store$read, reading)
  first <- seq_len(min(ahead, count))
  tasks[first] <- lapply(first, send)
  for (k in seq_len(count)) {
    title <- store$titles[k]
    part <- await_piece(tasks[[k]], title)
    if (mirai::is_error_value(part) && !mirai::is_mirai_error(part)) {
      tasks[[k]] <- send(k)
      part <- await_piece(tasks[[k]], title)
    }
    if (mirai::is_mirai_error(part)) {
      abort("A daemon cannot work on ", title, ": ", conditionMessage(part))
    }
    if (mirai::is_error_value(part)) {
      abort("Two daemons have died while reading ", title, ". It may not fit in their memory.")
    }
    tasks[k] <- list(NULL)
    if (k + ahead <= count) {
      tasks[[k + ahead]] <- send(k + ahead)
    }
    take(k, part)
    progress$show(k, part$prints[1L])
  }
}

send_piece <- function(...) {
  task <- quote({
    if (getNamespaceVersion("marginsfast") != version) {
      stop("it needs version ", version, " of marginsfast")
    }
    do.call(asNamespace("marginsfast")$sum_piece, arguments, quote = TRUE)
  })
  version <- getNamespaceVersion("marginsfast")[[1L]]
  mirai::mirai(task, .args = list(version = version, arguments = list(...)))
}

# A task would wait for ever if its daemons had all gone.
await_piece <- function(task, title) {
  naps <- 0L
  while (mirai::unresolved(task)) {
    Sys.sleep(0.002)
    naps <- naps + 1L
    if (naps %% 200L == 0L) {
      check_daemons("They have died or left before ", title, " was read.")
    }
  }
  task$data
}

check_daemons <- function(...) {
  count <- mirai::status()$connections
  if (!isTRUE(count > 0L)) {
    abort("No daemons are connected. ", ...)
  }
  count
}
