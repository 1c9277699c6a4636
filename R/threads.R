session <- new.env(parent = emptyenv())

# Counting the cores that a scheduler or container allows is slow beside a small job, so it is done
# once, and only when some job has `work` (about the number of values read) enough to share.
choose_threads <- function(threads, work) {
  threads <- threads %||% getOption("marginsfast.threads")
  if (!is.null(threads)) {
    return(check_count(threads, "threads"))
  }
  if (work < 1e5) {
    return(1L)
  }
  if (is.null(session$threads)) {
    session$threads <- min(parallelly::availableCores(), 8L)
  }
  session$threads
}
