#' @keywords internal
#' @useDynLib marginsfast, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @import stats
"_PACKAGE"

`%||%` <- function(x, y) if (is.null(x)) y else x

# The limits that the manual states.
limits <- list(
  coefficients = 1e4,
  outcomes = 100,
  table_rows = 1e6,
  table_cells = 5e8,
  tally_cells = 1e8,
  joint_estimates = 5000,
  level_groups = 2e7,
  jackknife_cubes = 2e12,
  jackknife_rows = 1e9,
  steps = 100
)

new_frame <- function(columns, row_names = .set_row_names(length(columns[[1L]])), class = NULL) {
  attr(columns, "row.names") <- row_names
  class(columns) <- c(class, "data.frame")
  columns
}

take_rows <- function(x, rows) {
  if (is.null(rows)) {
    x
  } else if (length(dim(x)) < 2L) {
    x[rows]
  } else {
    x[rows, , drop = FALSE]
  }
}

# Up to `count` rows, spread evenly from the first to the last.
spread_rows <- function(rows, count) {
  as.integer(seq.int(1, rows, length.out = min(rows, count)))
}
