# One line that says how far a pass has come.

# `show(piece, rows)` adds some rows. A job is long once its passes together have taken two seconds.
new_progress <- function(pieces) {
  now <- function() proc.time()[["elapsed"]]
  if (now() - (session$last_pass %||% -Inf) > 1) {
    session$first_pass <- now()
    session$passes <- 0L
  }
  pass <- session$passes <- session$passes + 1L
  read <- 0
  line <- ""
  show <- function(piece, rows) {
    read <<- read + rows
    long <- interactive() && now() - session$first_pass > 2
    if (isTRUE(getOption("marginsfast.progress", long))) {
      line <<- paste0(
        "Pass ", pass, ": ", if (pieces > 1L) paste0("piece ", piece, " of ", pieces, ", "),
        counted(read, "row")
      )
      cat("\r", line, sep = "", file = stderr())
    }
  }
  clear <- function() {
    session$last_pass <- now()
    if (nzchar(line)) cat("\r", strrep(" ", nchar(line)), "\r", sep = "", file = stderr())
  }
  list(show = show, clear = clear)
}
