# From a layout to a tinytable, which stays open to every format until it is printed.
draw_table <- function(layout, caption, notes) {
  load_tinytable()
  fit <- page_fit(layout)
  long <- fit$lines > 26L
  table <- tinytable::tt(
    new_frame(layout$columns),
    caption = if (!is.null(caption)) readable(caption),
    # LaTeX would keep only two of several unnamed notes.
    notes = if (length(notes) > 0L) paste(readable(notes), collapse = "\n"),
    width = fit$shares,
    escape = FALSE
  )
  count <- length(layout$numeric)
  style <- function(table, rows, ...) {
    if (length(rows) > 0L) tinytable::style_tt(table, rows, ...) else table
  }
  # A line with nothing but its label is a heading, which may run on.
  headings <- which(Reduce(`&`, lapply(layout$columns[-1L], `==`, "")) & count > 1L)
  align <- paste(ifelse(layout$numeric, "c", "l"), collapse = "")
  table <- tinytable::style_tt(table, j = seq_len(count), align = align) |>
    style(headings, 1L, colspan = count, output = "html") |>
    style(headings, 1L, colspan = count, output = "latex") |>
    style(layout$indent, 1L, indent = 1) |>
    style(layout$rule, line = "b", line_width = 0.05)
  # LaTeX's digits are narrower than Word's.
  if (fit$scale < 0.88) {
    table <- tinytable::style_tt(table, fontsize = round(fit$scale / 0.88, 2L), output = "latex")
  }
  table |>
    tinytable::format_tt(fn = latex_text, output = "latex") |>
    tinytable::format_tt(fn = markdown_text, output = "markdown") |>
    tinytable::format_tt(fn = html_text, output = "html") |>
    tinytable::format_tt(escape = TRUE, output = "typst") |>
    tinytable::theme_latex(
      inner = "hspan=minimal,",
      multipage = long,
      rowhead = as.integer(long),
      placement = "H"
    ) |>
    # MathJax would typeset a label such as `\(n\)`, and a report must open with no network.
    tinytable::theme_html(class = "tinytable tex2jax_ignore mathjax_ignore", portable = TRUE) |>
    tinytable::style_tt(finalize = polish_table) |>
    tinytable::style_tt(finalize = pandoc_finisher(fit, layout$numeric))
}

# tinytable registers a method for `xfun::record_print()`, and cannot load beside an xfun too old
# to have that generic, such as Debian 12's. R finds a stand-in on the search path. To require a
# newer xfun is no remedy, since the knitr of such a system cannot load with it.
load_tinytable <- function() {
  if (!isNamespaceLoaded("tinytable")) {
    attach(list(record_print = function(x, ...) NULL), name = "stand-in", warn.conflicts = FALSE)
    on.exit(detach("stand-in", character.only = TRUE))
    requireNamespace("knitr", quietly = TRUE)
    loadNamespace("tinytable")
  }
}

# In LaTeX, tinytable indents only the first line of a label that wraps. In R Markdown's HTML, its
# container is wider than the page, and its caption and notes are tiny.
polish_table <- function(table) {
  changes <- switch(
    table@output,
    latex = c("preto={\\hspace{1em}", "preto={\\hspace{1em}\\hangindent=1em\\relax"),
    html = c("<div class=\"container\">", html_container)
  )
  if (!is.null(changes)) {
    table@table_string <- gsub(changes[1L], changes[2L], table@table_string, fixed = TRUE)
  }
  table
}

html_container <- paste(
  "<style>",
  ".marginsfast { overflow-x: auto; margin: 1em 0 }",
  ".marginsfast .tinytable { --tt-font-size-caption: 1em; --tt-font-size-footnote: 0.85em }",
  ".marginsfast caption { color: inherit }",
  "</style><div class=\"marginsfast\">"
)

html_text <- function(text) gsub("\n", "<br>", escape_text(text, "html"), fixed = TRUE)

# A table without a caption passes none.
escape_text <- function(text, output) {
  if (length(text) > 0L) tinytable::format_tt(text, escape = output) else character()
}

# Beyond tinytable's escapes: a row must not start with `[` or `*`, pairs of some marks would become
# ligatures, and pdfLaTeX lacks two of our symbols.
latex_text <- function(text) {
  # Text without spaces gets places to break, or it would run over the numbers.
  runs <- "([\u3040-\u30ff\u4e00-\u9fff]|[^\\s\u00a0]{24})(?=\\S)"
  text <- escape_text(gsub(runs, "\\1\u200b", text, perl = TRUE), "latex")
  text <- gsub("([][*])", "{\\1}", gsub("([-<>,'])(?=\\1)", "\\1{}", text, perl = TRUE))
  symbols <- c(
    "\\textminus{}", "$\\infty$", "\\textasciigrave{}", "\\textquotedbl{}", "~", "\\allowbreak{}"
  )
  marks <- c("\u2212", "\u221e", "`", "\"", "\u00a0", "\u200b")
  for (k in seq_along(marks)) {
    text <- gsub(marks[k], symbols[k], text, fixed = TRUE)
  }
  broken <- grepl("\n", text, fixed = TRUE)
  replace(text, broken, paste0("{", gsub("\n", "\\\\", text[broken], fixed = TRUE), "}"))
}
