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
  cat_display(display_table(x, digits, n))
  invisible(x)
}

#' @rdname marginsfast-print
#' @export
print.marginsfast_joint <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  cat_display(display_joint(x, digits))
  invisible(x)
}

cat_display <- function(display) {
  wrap <- function(text) strwrap(text, getOption("width"), exdent = 2L)
  cat_lines(
    if (!is.null(display$title)) c(wrap(display$title), ""),
    console_lines(display$columns, display$numeric),
    if (length(display$notes) > 0L) c("", wrap(display$notes))
  )
}

# Columns that do not fit the console go below, with the first column again.
console_lines <- function(columns, numeric) {
  if (length(columns) == 0L) {
    return("(no columns)")
  }
  padded <- unname(Map(pad_cells, Map(c, names(columns), columns), numeric))
  widths <- vapply(padded, function(cells) text_width(cells[1L]), 0L)
  gap <- if (sum(widths + 2L) - 2L <= getOption("width")) 2L else 1L
  lines <- NULL
  left <- seq_along(padded)[-1L]
  repeat {
    fitting <- sum(widths[1L] + cumsum(widths[left] + gap) <= getOption("width"))
    block <- utils::head(left, max(fitting, 1L))
    lines <- c(lines, do.call(paste, c(padded[c(1L, block)], sep = strrep(" ", gap))))
    left <- setdiff(left, block)
    if (length(left) == 0L) {
      break
    }
    lines <- c(lines, "")
  }
  c(trimws(lines, "right"), if (length(columns[[1L]]) == 0L) "(no rows)")
}

pad_cells <- function(cells, right) {
  padding <- strrep(" ", max(text_width(cells)) - text_width(cells))
  if (right) paste0(padding, cells) else paste0(cells, padding)
}

# What the console shows of a table: a `title`, `columns` of text under their
# headings, which of them are `numeric`, and `notes`.
display_table <- function(x, digits, n) {
  digits <- check_count(digits, "digits")
  shown <- first_rows(x, n)
  calls <- table_calls(x)
  wide <- if (is_model_comparison(x, calls)) {
    display_models(x, calls, digits, n)
  } else if (is_outcome_comparison(x, calls)) {
    display_outcomes(x, calls, digits, n)
  }
  wide %||% display_rows(x, shown, calls, digits)
}
