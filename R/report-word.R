# Word gets a table through Pandoc's Markdown. tinytable writes that without escapes, alignment or
# widths, so this file adds them.

# R Markdown reads a bracket after a backslash as mathematics, so some marks become character
# references, which serve in Word's XML too. Runs of hyphens and dots would become dashes and
# ellipses, and a name between colons an emoji.
markdown_text <- function(text) {
  special <- gregexpr(
    "[&|`]|<(?![0-9\\s\u00a0])|\\[(?![0-9\u2212])|\\](?=[[({])",
    text,
    perl = TRUE
  )
  regmatches(text, special) <- lapply(regmatches(text, special), function(found) {
    sprintf("&#%d;", vapply(found, utf8ToInt, 0L))
  })
  marks <- "[\\\\_{}$~^@\"']|\\*(?=\\**[^*\\s])|-(?=-)|\\.(?=\\.)|:(?=\\S)"
  text <- gsub(paste0("(", marks, ")"), "\\\\\\1", text, perl = TRUE)
  gsub("\n", if (is_knitting()) " <br>" else " ", text, fixed = TRUE)
}

is_knitting <- function() isTRUE(getOption("knitr.in.progress"))

# Pandoc takes the widths of a pipe table from its rule, whatever the cells hold.
pandoc_finisher <- function(fit, numeric) {
  force(fit)
  force(numeric)
  function(table) {
    # A heading that the user spread over columns needs tinytable's own grid.
    if (table@output != "markdown" || table@nhead != 1L || ncol(table) != length(numeric)) {
      return(table)
    }
    lines <- strsplit(table@table_string, "\n", fixed = TRUE)[[1L]]
    lines <- lines[startsWith(lines, "|")][seq_len(nrow(table) + 1L)]
    cells <- strsplit(substring(lines, 2L), "|", fixed = TRUE)
    notes <- vapply(table@notes, function(note) if (is.list(note)) note$text else note, "")
    if (is_knitting() && knitr::pandoc_to("docx")) {
      runs <- function(row) paste0("|", paste(word_run(row, 10 * fit$scale), collapse = "|"), "|")
      lines <- vapply(cells, runs, "")
      notes <- word_run(notes, 9)
    } else {
      lines <- sub("^\\|  ", "| \u2003", lines)
      # A note that starts "A. " would be read as a list.
      notes <- sub("^(\\S+)([.)] )", "\\1\\\\\\2", sub("^([-+*#>])", "\\\\\\1", notes))
    }
    total <- if (is_knitting()) 300L else 100L
    dashes <- strrep("-", pmax(round(total * fit$shares / sum(fit$shares)) - 2L, 1L))
    rule <- paste0("|", paste0(":", dashes, ifelse(numeric, ":", "-"), "|", collapse = ""))
    paragraphs <- c(
      if (length(table@caption) > 0L) paste("Table:", table@caption),
      paste(append(lines, rule, 1L), collapse = "\n"),
      notes,
      # knitr trims the last blank line, and text straight after the chunk would join the notes.
      if (is_knitting()) "<!-- -->"
    )
    table@table_string <- paste0("\n\n", paste0(paragraphs, "\n\n", collapse = ""))
    table
  }
}

# Markdown has no sizes of type, so each cell goes to Word as a run of its own XML.
word_run <- function(cells, points) {
  indent <- ifelse(startsWith(cells, "  ") & nzchar(trimws(cells)), "\u2003", "")
  # An empty cell would keep its full height.
  text <- sub("^$", "\u00a0", trimws(cells))
  bold <- grepl("^_?\\*\\*\\S.*\\*\\*_?$", text)
  text[bold] <- sub("^(_?)\\*\\*(.*)\\*\\*(_?)$", "\\1\\2\\3", text[bold])
  italic <- grepl("^_.*_$", text)
  text[italic] <- sub("^_(.*)_$", "\\1", text[italic])
  text <- gsub(">", "&gt;", gsub("<", "&lt;", gsub("\\\\(.)", "\\1", text)))
  opening <- "<w:t xml:space=\"preserve\">"
  text <- gsub(" &lt;br&gt;", paste0("</w:t><w:br/>", opening), text, fixed = TRUE)
  sprintf(
    "`<w:r><w:rPr>%s%s<w:sz w:val=\"%d\"/></w:rPr>%s%s%s</w:t></w:r>`{=openxml}",
    ifelse(bold, "<w:b/>", ""),
    ifelse(italic, "<w:i/>", ""),
    as.integer(2 * points),
    opening,
    indent,
    text
  )
}
