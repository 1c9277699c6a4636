# The layouts of effects: down the page, or side by side.

# A row for each estimate, and a column for each statistic.
long_layout <- function(content, style) {
  rows <- content$rows
  numbers <- report_numbers(rows, style)
  heading <- estimates_heading(content$calls)
  # Nobody asks whether a probability is zero.
  usual <- c("std.error", "conf.int", if (heading != "Prediction") "p.value")
  shown <- c("estimate", style$statistic %||% usual)
  headings <- c(
    estimate = heading,
    std.error = "SE", conf.int = style$interval, statistic = style$letter, p.value = "p"
  )
  cells <- `names<-`(numbers[shown], headings[shown])
  if (length(content$groups) > 0L) {
    cells <- c(cells, list(N = format_count(rows$n)))
  }
  cells <- Filter(function(text) any(nzchar(text) & text != "NA"), cells)
  if (length(cells) == 0L && all(rows$name == "")) {
    cells <- list(Estimate = numbers$estimate)
  }
  list_effects(rows, described_settings(content), cells)
}

described_settings <- function(content) {
  measure <- content$rows$measure
  measure <- if (!all(is.na(measure))) list(measure = replace(measure, is.na(measure), ""))
  name_settings(c(content$settings, measure), content)
}

name_settings <- function(settings, content) {
  own <- names(settings) %in% c(content$models, "measure", "hypothesis")
  names <- label_names(names(settings), content$labels)
  `names<-`(settings, ifelse(own, capitalised(names), names))
}

# A column for each outcome level, or else for each model or group. `NULL` if there is only one, or
# far too many.
wide_layout <- function(content, style) {
  rows <- content$rows
  # Tests go down the page, where they keep their p-values.
  tests <- "tests" %in% lapply(content$calls, `[[`, "kind")
  by_outcome <- content$outcomes && !tests && length(unique(content$settings$outcome)) > 1L
  across <- content$settings[if (by_outcome) "outcome" else c(content$models, content$groups)]
  down <- content$settings[setdiff(names(content$settings), names(across))]
  column <- in_order(row_keys(across))
  line <- row_keys(c(rows[c("variable", "name", "reference", "code", "level")], down))
  unnamed <- all(rows$name == "") && length(down) == 0L
  plain <- all(is.na(rows$measure)) && !anyDuplicated(paste(line, column))
  if (!nlevels(column) %in% 2:12 || unnamed || !plain) {
    return(NULL)
  }
  # Levels that only a later model has still go under their variable.
  block <- effect_blocks(rows)
  lines <- which(!duplicated(line))
  lines <- lines[order(match(block[lines], block))]
  heads <- which(!duplicated(column))
  text <- joined_cells(report_numbers(rows, style, line), style)
  cells <- spread_cells(text, line, column, line[lines])
  names(cells) <- group_words(across, content$labels, content$models)[heads]
  down <- name_settings(lapply(down, `[`, lines), content)
  if (by_outcome && length(setdiff(content$groups, "outcome")) > 0L) {
    down <- c(down, list(N = format_count(rows$n[lines])))
  }
  layout <- list_effects(rows[lines, ], down, cells, each = TRUE)
  variables <- label_names(setdiff(names(across), content$models), content$labels)
  columns <- if (by_outcome) "Columns are levels of " else "Columns are groups by "
  errors <- "std.error" %in% style$statistic && !all(is.na(rows$SE))
  layout$notes <- c(
    if (length(variables) > 0L) paste0(columns, enumerate(variables), "."),
    if (errors) "Standard errors are in parentheses.",
    if (shows_intervals(style) && !all(is.na(rows$lower))) "Intervals are in brackets."
  )
  if (by_outcome) layout else add_foot(layout, content, rows[heads, ])
}

effect_blocks <- function(rows) row_keys(rows[c("variable", "name", "reference")])

# For each level of `column`, the `text` that falls on each of `lines`.
spread_cells <- function(text, line, column, lines) {
  lapply(split(seq_along(text), column), function(own) {
    c(text[own], "")[match(lines, line[own], length(own) + 1L)]
  })
}

# Adds the N of each model or group, and the measures of fit of each link. `heads` has one row of
# the content from each column.
add_foot <- function(layout, content, heads) {
  layout$links <- are_links(content$calls) && identical(c(content$models, content$groups), "link")
  foot <- rbind(
    N = if (!anyNA(heads$n)) with_commas(heads$n),
    if (layout$links) with_minus(sapply(content$calls[heads$call], format_fit))
  )
  if (!is.null(foot)) {
    layout$rule <- length(layout$columns[[1L]])
    layout$counted <- length(content$groups) == 0L
    blank <- matrix("", nrow(foot), sum(!layout$numeric) - 1L)
    layout$columns <- Map(c, layout$columns, asplit(unname(cbind(rownames(foot), blank, foot)), 2L))
  }
  layout
}

# The lines that list `rows`. Where a `block` of levels opens, a heading and the reference go before
# its first estimate. Each line has that `role`, its `label` and the row that it is `from`. Levels
# are `indented`.
effect_lines <- function(rows) {
  listed <- !is.na(rows$level)
  opens <- !repeats_last(effect_blocks(rows))
  # A reference that has a risk of its own needs no other line.
  risks <- which(rows$measure == "risk")
  shown <- cumsum(opens) %in% cumsum(opens)[risks]
  added <- (opens & listed) * (1L + !shown)
  from <- rep(seq_len(nrow(rows)), 1L + added)
  role <- ifelse(duplicated(from), "reference", "heading")
  role[!duplicated(from, fromLast = TRUE)] <- "estimate"
  labels <- cbind(
    estimate = ifelse(listed, rows$level, rows$name),
    heading = rows$name,
    reference = rows$reference
  )
  label <- labels[cbind(from, match(role, colnames(labels)))]
  indented <- listed[from] & role != "heading"
  list(from = from, role = role, label = label, block = cumsum(opens)[from], indented = indented)
}

repeats_last <- function(keys) keys == c("", keys[-length(keys)])

# Puts the effects' names before the `settings` and `cells`. The reference is marked in the first
# column of `cells`, or with `each` in every column that has a level of its block.
list_effects <- function(rows, settings, cells, each = FALSE) {
  lines <- effect_lines(rows)
  spread <- function(text) replace(text[lines$from], lines$role != "estimate", "")
  mark <- function(text, marked) {
    filled <- lines$block %in% lines$block[marked & (!each | nzchar(spread(text)))]
    replace(spread(text), filled & lines$role == "reference", "Reference")
  }
  cells <- Map(mark, cells, each | seq_along(cells) == 1L)
  repeated <- repeats_last(paste(lines$block, lines$role, lines$label)) & length(settings) > 0L
  names <- if (any(nzchar(rows$name))) list(` ` = replace(lines$label, repeated, ""))
  list(
    columns = c(names, lapply(settings, spread), cells),
    numeric = rep(c(FALSE, TRUE), c(length(names) + length(settings), length(cells))),
    indent = which(lines$indented)
  )
}
