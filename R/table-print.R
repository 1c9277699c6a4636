#' Print a table of estimates
#'
#' In the console, a table prints under the name of its estimand, with notes on the model, the
#' sample, the weights, the standard errors and their degrees of freedom. As the value of a chunk in
#' R Markdown it prints through [report_table()], and `print(x)` there gives the console's layout.
#'
#' The column `AME` is headed by what it holds, such as `MEM` for effects at the means, and `z` is
#' headed `t` where it has a t distribution. Labels that repeat others are left out, and values that
#' are empty or padded with spaces are quoted. The effects of several models, or from
#' [compare_links()], get a column for each. So do the levels of an ordered or multinomial outcome,
#' if they fit the console. `as.data.frame()` shows the columns as they are stored.
#'
#' After `rbind()`, a `call` column ties each row to its notes. Once estimates or standard errors
#' are edited, the title and notes are left out, since they may no longer be true.
#'
#' @param x A table from [margins_fast()] or one of its companions.
#' @param digits A whole number. In the console, the smallest estimate keeps this many significant
#'   digits, standard errors keep one fewer, and values below 0.0001 are written as powers of ten.
#'   For `knit_print()`, see [report_table()].
#' @param n A whole number, or `Inf`: the most rows to show.
#' @param ... Not used.
#' @returns `print()` returns `x`, invisibly. `knit_print()` returns text for knitr.
#' @examples
#' effects <- margins_fast(deny ~ pirat + afam + chist, hmda, where = "means")
#' effects
#' print(effects, digits = 2, n = 3)
#' @name marginsfast-print
NULL

#' @rdname marginsfast-print
#' @export
print.marginsfast <- function(x, digits = max(3L, getOption("digits") - 3L), n = 50L, ...) {
  cat_display(display_table(x, check_count(digits, "digits"), n))
  invisible(x)
}

#' @rdname marginsfast-print
#' @export
print.marginsfast_joint <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  cat_display(display_joint(x, check_count(digits, "digits")))
  invisible(x)
}

cat_display <- function(display) {
  wrap <- function(text) strwrap(text, getOption("width"), exdent = 2L)
  cat_lines(
    if (!is.null(display$title)) c(wrap(display$title), ""),
    if (length(display$columns) > 0L) console_lines(display) else "(no columns)",
    if (length(display$notes) > 0L) c("", wrap(display$notes))
  )
}

# R prints a wide matrix in blocks, each with the row names. So the first column goes there.
console_lines <- function(display) {
  cells <- Map(c, names(display$columns), display$columns)
  cells <- do.call(cbind, Map(format, cells, justify = ifelse(display$numeric, "right", "left")))
  gap <- if (console_width(display, 2L) <= getOption("width")) 2L else 1L
  dimnames(cells) <- list(cells[, 1L], character(ncol(cells)))
  rest <- noquote(cells[, -1L, drop = FALSE])
  # R keeps the last place of a line free, and would stop after `max.print` cells.
  width <- min(getOption("width") + 1L, 1e4)
  lines <- utils::capture.output(print(rest, print.gap = gap, width = width, max = length(cells)))
  c(trimws(lines[-1L], "right"), if (nrow(cells) == 1L) "(no rows)")
}
