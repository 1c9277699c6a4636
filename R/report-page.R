# Fits a layout to the page. Widths are in digits of ten-point type.

page_width <- 82

cell_margins <- 2.2

# Below this scale, groups go down the page if that lets the type be larger.
smallest_type <- 0.75

# The `shares` of the page that keep every number whole, the `scale` of the type that they need,
# and about how many `lines` the rows take.
page_fit <- function(layout) {
  widest <- function(text, breaks) max(text_width(unlist(strsplit(text, breaks))), 0L)
  measure <- function(texts, breaks) vapply(texts, widest, 0L, breaks, USE.NAMES = FALSE)
  headings <- names(layout$columns)
  indent <- 2 * (seq_along(headings) == 1L & length(layout$indent) > 0L)
  whole <- pmax(measure(layout$columns, "\n") + indent, pmin(measure(headings, "\n"), 24))
  words <- pmax(measure(layout$columns, "[ \n]") + indent, pmin(measure(headings, "[ \n]"), 20))
  room <- max(page_width - cell_margins * length(headings), page_width / 2)
  # Labels wrap, but not into slivers.
  label <- min(
    max((room - sum(words[layout$numeric] + 1)) / sum(!layout$numeric), 17),
    24,
    na.rm = TRUE
  )
  least <- ifelse(layout$numeric, words + 1, pmin(whole, pmax(pmin(words, 30), label)))
  scale <- min(room / sum(least), 1)
  wanted <- pmax(whole + 1 - least, 0)
  spare <- min(max(room - sum(least), 0) / max(sum(wanted), 1), 1)
  widths <- scale * (least + spare * wanted) + cell_margins
  # The caption and notes are as wide as the table, so it is never very narrow.
  total <- min(max(sum(widths) / page_width, 0.8), 0.999)
  heights <- Map(
    function(text, width) pmax(lengths(strsplit(text, "\n")), ceiling(text_width(text) / width), 1),
    layout$columns,
    ifelse(layout$numeric, Inf, widths / scale)
  )
  list(
    shares = total * widths / sum(widths),
    scale = scale,
    lines = sum(do.call(pmax, unname(heights)))
  )
}
