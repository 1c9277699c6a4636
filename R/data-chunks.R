#' Data that is not in memory
#'
#' With a formula, `data` may be an Arrow dataset, a database table, or pieces that a function of
#' yours reads. The rows are then read a chunk at a time, a few times over, and only their sums are
#' kept. Results equal those for the same rows in memory.
#'
#' | `data` | Is read |
#' |---|---|
#' | An Arrow dataset or table, or a dplyr query on one | In batches, only the columns used |
#' | A lazy table from dbplyr | The same |
#' | `data_chunks(pieces, read)` | A piece, or some small ones, at a time |
#'
#' [glm_fast()], [margins_fast()], [predictions_fast()], [risk_table()] and [interaction_effects()]
#' take all of these. Given with a fit, they are other rows to average over.
#' `vignette("large-data")` has examples, and says how to start daemons on a cluster.
#'
#' @section Terms:
#' Levels, 0/1 variables and statistics are those of the whole data, however it is sorted or split.
#' A term may use `poly()`, `ns()`, `bs()`, `scale()`, `cut()`, `mean()`, `sd()`, `var()`, `sum()`,
#' `min()`, `max()`, `range()`, `median()`, `quantile()` and `IQR()` of columns, or of arithmetic on
#' them. Any other term must treat each row on its own, or it is refused. A factor's levels keep the
#' order that they have in the pieces. Rows with a weight of zero are left out, with their levels.
#'
#' @section What is refused:
#' Fixed and random effects, Firth's penalty, the cauchit link, [compare_links()], [unit_effects()]
#' of the fitted rows, `vce = "bootstrap"` and `"unconditional"`, `where = "medians"` and `"modes"`,
#' `change = "iqr"`, functions in `at` or `values`, a vector in `weighted`, statistics in `among`,
#' computed clusters, and integers beyond 2^53. So are `anova()`, `drop1()` and `add1()` of the fit:
#' compare fits with `lmtest::lrtest()`. A difference of times needs `difftime()` with its `units`.
#' A list of models gives one table, but no tests across its models. A prediction that rests on the
#' dummies of its own clusters gets no interval.
#' [marginsfast-models] has the limits on levels, groups and clusters.
#'
#' @section The fit:
#' It holds no rows, but only the levels and a few values of each variable, so it has no fitted
#' values or residuals. It saves small, and predicts for `newdata` anywhere. It finds its data for
#' as long as the session lasts. In another, give that as `data`, or keep it in the workspace under
#' the name that it had.
#'
#' A piece that cannot be read, has a column of another type than before, or has changed since it
#' was first read gives an error that names it.
#'
#' @param pieces A vector or list, such as the names of files.
#' @param read A function that gives the data frame of one piece, the same each time.
#' @param distribute `TRUE` to read and sum the pieces on your [mirai::daemons()], which need this
#'   package and whatever `read` uses. Each uses one thread unless `threads` says otherwise. They
#'   send back sums, and on the first reading some example rows: about 100 for each piece, and those
#'   that show each level and extreme. A piece whose daemon dies is tried once more.
#' @returns An object of class `marginsfast_chunks`, to be given as `data`.
#' @examples
#' files <- vapply(split(mroz87, mroz87$kids5), FUN.VALUE = "", function(rows) {
#'   file <- tempfile(fileext = ".rds")
#'   saveRDS(rows, file)
#'   file
#' })
#' women <- data_chunks(files, readRDS)
#' margins_fast(lfp ~ educ + poly(exper, 2) + kids5, women, family = binomial("probit"))
#' unlink(files)
#' @export
data_chunks <- function(pieces, read, distribute = FALSE) {
  if (missing(pieces) || !is.null(dim(pieces)) || !(is.atomic(pieces) || is.list(pieces))) {
    abort("`pieces` must be a vector or list, such as the names of files.")
  }
  if (length(pieces) == 0L) {
    abort("`pieces` is empty. If it lists files, check the folder and the pattern.")
  }
  if (missing(read) || !is.function(read)) {
    abort("`read` must be a function that gives the data frame of one piece, such as `readRDS`.")
  }
  structure(
    list(pieces = pieces, read = read, distribute = check_flag(distribute, "distribute")),
    class = "marginsfast_chunks"
  )
}

#' @export
print.marginsfast_chunks <- function(x, ...) {
  cat(
    "Data in ",
    counted(length(x$pieces), "piece"),
    if (x$distribute) ", read on daemons",
    ": ",
    enumerate(piece_titles(x$pieces), most = 4L),
    "\n",
    sep = ""
  )
  invisible(x)
}

piece_titles <- function(pieces) {
  text <- (if (is.character(pieces)) pieces else names(pieces)) %||% character(length(pieces))
  others <- if (is.atomic(pieces)) as_label(pieces) else as.character(seq_along(pieces))
  unname(ifelse(nzchar(text), encodeString(text, quote = "\""), others))
}

pieces_store <- function(chunks) {
  titles <- paste("piece", piece_titles(chunks$pieces))
  read <- whole_reader(chunks$read)
  store <- new_store(chunks$pieces, titles, read, distribute = chunks$distribute)
  # The first piece that has rows tells what columns there are.
  for (k in seq_along(store$pieces)) {
    store$kinds <- fold_store(one_piece(store, k), NULL, NULL, merge = NULL)$kinds
    if (length(store$kinds) > 0L) {
      return(store)
    }
  }
  abort("`data` has no rows.")
}

# This goes to daemons, so it holds nothing but `read`.
whole_reader <- function(read) {
  force(read)
  function(piece, columns, use) use(read(piece))
}
