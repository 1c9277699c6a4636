# nolint start: object_name_linter.

#' @rdname marginsfast-print
#' @exportS3Method knitr::knit_print
knit_print.marginsfast <- function(x, digits = 3L, n = 1000L, ...) {
  knit_display(x, display_table(x, digits, n))
}

#' @rdname marginsfast-print
#' @exportS3Method knitr::knit_print
knit_print.marginsfast_joint <- function(x, digits = 3L, ...) {
  knit_display(x, display_joint(x, digits))
}

# nolint end

# Pandoc turns one Markdown table into HTML, PDF or Word. Sweave and the like do not read Markdown.
knit_display <- function(x, display) {
  if (
    (knitr::opts_knit$get("out.format") %||% "markdown") != "markdown" ||
      length(display$columns) == 0L
  ) {
    return(knitr::normal_print(x))
  }
  paragraphs <- c(
    if (!is.null(display$title)) paste("Table:", escape_markdown(display$title)),
    paste(pipe_table(display$columns, display$numeric), collapse = "\n"),
    escape_markdown(display$notes),
    # knitr trims the last blank line, and text straight after the chunk would join the notes.
    "<!-- -->"
  )
  knitr::asis_output(paste0("\n\n", paste0(paragraphs, "\n\n", collapse = "")))
}

# `knitr::kable()` would size the rules by the escaped text, and Pandoc sizes columns by the rules.
pipe_table <- function(columns, numeric) {
  widths <- vapply(Map(c, names(columns), columns), function(cells) max(text_width(cells)), 0L)
  dashes <- strrep("-", page_widths(widths + 2L, numeric) - 1L)
  rules <- ifelse(numeric, paste0(dashes, ":"), paste0(":", dashes))
  cells <- Map(c, escape_markdown(names(columns)), rules, lapply(columns, escape_markdown))
  paste0("|", do.call(paste, c(unname(cells), sep = "|")), "|")
}

# Labels can wrap and numbers must not, so labels give way when a table is wider than the page.
page_widths <- function(widths, numeric, page = 88L) {
  room <- max(page - sum(widths[numeric]), page / 4)
  labels <- widths[!numeric]
  replace(widths, !numeric, pmin(labels, pmax(ceiling(labels * room / sum(labels)), 8L)))
}

# Character references, because R Markdown reads a bracket escaped by a backslash as mathematics.
# Runs of hyphens and dots would become dashes and ellipses, and a name between colons an emoji.
escape_markdown <- function(text) {
  text <- one_line(text)
  special <- gregexpr("[][\\\\`*_{}<>|$&#~^@\"']|-(?=-)|\\.(?=\\.)|:(?=\\S)", text, perl = TRUE)
  regmatches(text, special) <- lapply(regmatches(text, special), function(found) {
    sprintf("&#%d;", vapply(found, utf8ToInt, 0L))
  })
  text
}
