# A risk table as medical journals print it.

risk_headings <- c(
  risk = "Risk", `risk difference` = "Risk difference", `risk ratio` = "Risk ratio",
  `odds ratio` = "Odds ratio", `number needed to treat` = "Number needed to treat"
)

# A row for each level and a column for each measure, in a block for each group or exposure.
risk_layout <- function(content, style) {
  rows <- content$rows
  several <- length(unique(rows$name)) > 1L
  if (content$outcomes) {
    name <- label_names("outcome", content$labels)
    content$settings$outcome <- paste0(name, ": ", content$settings$outcome)
  }
  heading <- if (length(content$settings) > 0L) {
    group_words(content$settings, content$labels, content$models)
  }
  heading <- do.call(paste, c(Filter(length, list(heading, if (several) rows$name)), sep = ", "))
  block <- row_keys(c(content$settings, rows[c("name", "base_code")]))
  if (anyDuplicated(paste(block, rows$code, rows$measure))) {
    return(NULL)
  }
  # Each block starts with its reference, whether or not that has a risk in the table.
  bases <- rows[!duplicated(block), ]
  bases[c("code", "level", "counts")] <- bases[c("base_code", "reference", "base_counts")]
  lines <- cbind(rbind(bases, rows), block = c(unique(block), block))
  lines <- lines[!duplicated(lines[c("block", "code")]), ]
  lines <- lines[order(match(lines$block, block)), ]
  measure <- factor(rows$measure, intersect(names(risk_headings), rows$measure))
  numbers <- report_numbers(rows, style, measure)
  counted <- any(nzchar(lines$counts))
  labels <- c(
    `names<-`(list(lines$level), if (several) " " else rows$name[1L]),
    if (counted) list(`Events/N` = lines$counts)
  )
  arrange <- function(separator) {
    text <- joined_cells(numbers, style, separator)
    cells <- spread_cells(text, paste(block, rows$code), measure, paste(lines$block, lines$code))
    compared <- names(cells) != "risk"
    cells[compared] <- lapply(cells[compared], replace, lines$code == lines$base_code, "Reference")
    names(cells) <- measure_headings(names(cells), style, !all(is.na(rows$lower)))
    head_blocks(c(labels, cells), heading[match(lines$block, block)], lines$block)
  }
  layout <- arrange("\u00a0")
  if (page_fit(layout)$scale < 1) {
    layout <- arrange("\n")
  }
  layout$notes <- c(
    if (counted) "Events/N are as observed, and risks are adjusted.",
    if ("number needed to treat" %in% measure) treatment_note
  )
  layout
}

measure_headings <- function(measures, style, intervals) {
  units <- if (style$percent) c(risk = ", %", `risk difference` = ", % points")[measures]
  interval <- if (intervals && shows_intervals(style)) paste0("\n(", style$interval, ")")
  paste0(risk_headings[measures], replace(units, is.na(units), ""), interval)
}

# The layout of `columns`, with any `headings` on a line of their own above each `block`.
head_blocks <- function(columns, headings, block) {
  headed <- !is.na(headings)
  from <- rep(seq_along(block), 1L + (headed & !duplicated(block)))
  added <- duplicated(from, fromLast = TRUE)
  columns <- lapply(columns, function(text) replace(text[from], added, ""))
  columns[[1L]][added] <- headings[from[added]]
  list(columns = columns, numeric = seq_along(columns) > 1L, indent = which(headed[from] & !added))
}
