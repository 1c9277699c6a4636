# nolint start: object_name_linter.

#' @rdname marginsfast-print
#' @exportS3Method knitr::knit_print
knit_print.marginsfast <- function(x, digits = 3L, n = 1000L, ...) {
  # Sweave and the like load no LaTeX packages for a chunk, and an empty table has nothing to draw.
  if ((knitr::opts_knit$get("out.format") %||% "markdown") != "markdown" || any(dim(x) == 0L)) {
    return(knitr::normal_print(x))
  }
  table <- report_table(first_rows(x, n), digits = digits, notes = describe_cut(nrow(x), n))
  text <- knitr::knit_print(table)
  # With `collapse = TRUE`, older knitr would join the table's fence to that of the code after it.
  text[] <- sub("```\\s*$", "```\n\n<!-- -->\n", text)
  text
}

#' @rdname marginsfast-print
#' @exportS3Method knitr::knit_print
knit_print.marginsfast_joint <- knit_print.marginsfast

# nolint end
