#' marginsfast: fast, exact marginal effects
#'
#' `margins_fast(glm(y ~ x, binomial, data))` gives a model's average marginal effects, with their
#' standard errors. `vignette("marginsfast")` starts from there.
#'
#' | For | See |
#' |---|---|
#' | Effects | [margins_fast()], [unit_effects()], [interaction_effects()], [compare_links()] |
#' | Probabilities and risks | [predictions_fast()], [risk_table()] |
#' | Tests, tables and plots | [test_effects()], [report_table()], [marginsfast-plots] |
#' | Fitting | [glm_fast()], [ordered_logit()], [data_chunks()] |
#' | Panels | [marginsfast-fixed-effects], [marginsfast-mixed] |
#' | Supported models, and limits | [marginsfast-models] |
#' | How formulas and data are read | [marginsfast-formulas] |
#' | Standard errors and weights | [marginsfast-errors] |
#'
#' @section Options:
#' * `marginsfast.threads` is the default for the argument `threads`.
#' * `marginsfast.progress`, `TRUE` or `FALSE`, says whether to show the progress of bootstraps and
#'   of passes over data that is not in memory. By default, long runs in an interactive session do.
#'
#' @section Conditions:
#' Errors have the class `marginsfast_error`, warnings `marginsfast_warning`, and messages
#' `marginsfast_message`. Ctrl-C and `setTimeLimit()` stop long work.
#' @examples
#' margins_fast(glm(deny ~ pirat + afam, binomial("probit"), hmda))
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
