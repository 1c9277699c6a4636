# Arranges a report's content. A layout has `columns` of text under their headings, says which are
# `numeric`, which rows to `indent` and which has a `rule` below it, and has a `title` and `notes`.
report_layout <- function(content, style) {
  calls <- content$calls
  rows <- content$rows
  style$risks <- all(rows$measure %in% names(risk_headings)) && !anyNA(rows$level)
  style$percent <- check_percent(style$percent %||% (style$risks && !is.null(calls)), calls)
  style$letter <- if (has_t_statistics(calls)) "t" else "z"
  style$interval <- interval_heading(content)
  content <- name_calls(content, style)
  layout <- choose_layout(content, style)
  layout$title <- shared_text(calls, estimand_title)
  layout$notes <- layout_notes(layout, content, style)
  layout
}

interval_heading <- function(content) paste(c(content$level, "CI"), collapse = " ")

choose_layout <- function(content, style) {
  layout <- if (style$risks) risk_layout(content, style) else wide_layout(content, style)
  scale <- if (is.null(layout)) {
    0
  } else if (style$risks) {
    1
  } else {
    page_fit(layout)$scale
  }
  long <- if (scale < smallest_type) long_layout(content, style)
  if (!is.null(long) && page_fit(long)$scale > scale) long else layout
}

# The notes leave out what the layout shows: that it compares `links`, or has `counted` the rows.
layout_notes <- function(layout, content, style) {
  calls <- content$calls
  links <- isTRUE(layout$links)
  notes <- titled_notes(
    calls,
    style$digits,
    intervals = content$own_intervals && shows_intervals(style),
    model = !links,
    count = !isTRUE(layout$counted),
    tests = length(style$stars) > 0L || !style$risks || "p.value" %in% style$statistic
  )
  general <- c(layout$notes, if (style$percent && !style$risks) percent_note(content))
  notes <- lapply(if (length(notes) > 0L) notes else list(NULL), function(own) c(general, own))
  c(
    merge_notes(notes, content$call_names),
    if (links) likelihood_note(calls),
    stars_note(style$stars)
  )
}

check_percent <- function(percent, calls) {
  is_probability <- function(details) {
    isTRUE(details$probability) && details$type == "response" && !startsWith(details$slope, "ey")
  }
  if (percent && !all(vapply(calls, is_probability, NA))) {
    abort("`percent = TRUE` needs probabilities or changes in them, and these estimates are not.")
  }
  percent
}

percent_note <- function(content) {
  predictions <- identical(shared_text(content$calls, function(one) one$kind), "predictions")
  paste(
    if (any(content$rows$ratio)) "Estimates other than ratios" else "Estimates",
    if (predictions) "are in percent." else "are in percentage points."
  )
}

# Gives each call the name that its notes go under: that of its model, or else a number, which the
# rows then show too.
name_calls <- function(content, style) {
  calls <- content$calls
  first <- match(seq_along(calls), content$rows$call)
  names <- if (length(content$models) > 0L) {
    do.call(paste, c(unname(content$settings[content$models]), sep = ", "))[first]
  }
  notes <- titled_notes(calls, style$digits)
  if (length(unique(notes)) > 1L && (is.null(names) || anyDuplicated(names))) {
    names <- paste("Call", seq_along(calls))
    added <- unclash(list(call = names[content$rows$call]), "s", names(content$settings))
    content$settings <- c(added, content$settings)
    content$models <- c(names(added), content$models)
  }
  content$call_names <- names
  content
}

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
  if (length(setdiff(content$across, content$models)) > 0L) {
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
  grouped <- length(setdiff(content$across, c(content$models, "outcome"))) > 0L
  # Tests go down the page, where they keep their p-values.
  tests <- "tests" %in% lapply(content$calls, `[[`, "kind")
  by_outcome <- content$outcomes && !tests && length(unique(content$settings$outcome)) > 1L
  if (by_outcome) {
    content$across <- "outcome"
  }
  across <- content$settings[content$across]
  down <- content$settings[setdiff(names(content$settings), content$across)]
  if (length(across) == 0L || !all(is.na(rows$measure))) {
    return(NULL)
  }
  column <- in_order(row_keys(across))
  line <- row_keys(c(rows[c("variable", "name", "reference", "code", "level")], down))
  count <- nlevels(column)
  lone <- all(rows$name == "") && length(down) == 0L
  if (count < 2L || count > most_columns || lone || anyDuplicated(paste(line, column))) {
    return(NULL)
  }
  # Levels that only a later model has still go under their variable.
  block <- row_keys(rows[c("variable", "name", "reference")])
  lines <- which(!duplicated(line))
  lines <- lines[order(match(block[lines], block))]
  heads <- which(!duplicated(column))
  text <- joined_cells(report_numbers(rows, style, line), style)
  cells <- spread_cells(text, line, column, line[lines])
  names(cells) <- group_words(across, content$labels, content$models)[heads]
  down <- name_settings(lapply(down, `[`, lines), content)
  if (by_outcome && grouped) {
    down <- c(down, list(N = format_count(rows$n[lines])))
  }
  layout <- list_effects(rows[lines, ], down, cells, each = TRUE)
  if (by_outcome) {
    layout$notes <- paste0("Columns are levels of ", label_names("outcome", content$labels), ".")
  } else {
    layout <- add_foot(layout, content, heads)
  }
  errors <- "std.error" %in% style$statistic && !all(is.na(rows$SE))
  layout$notes <- c(
    layout$notes,
    if (errors) "Standard errors are in parentheses.",
    if (shows_intervals(style) && !all(is.na(rows$lower))) "Intervals are in brackets."
  )
  layout
}

# For each level of `column`, the `text` that falls on each of `lines`.
spread_cells <- function(text, line, column, lines) {
  lapply(split(seq_along(text), column), function(own) {
    c(text[own], "")[match(lines, line[own], length(own) + 1L)]
  })
}

# What is said of each model or group. `heads` has one row of the content from each column.
add_foot <- function(layout, content, heads) {
  rows <- content$rows
  layout$links <- are_links(content$calls) && identical(content$across, "link")
  foot <- rbind(
    N = if (!anyNA(rows$n[heads])) with_commas(rows$n[heads]),
    if (layout$links) with_minus(sapply(content$calls[rows$call[heads]], format_fit))
  )
  if (!is.null(foot)) {
    layout$rule <- length(layout$columns[[1L]])
    layout$counted <- identical(content$across, content$models)
    blank <- matrix("", nrow(foot), sum(!layout$numeric) - 1L)
    layout$columns <- Map(c, layout$columns, asplit(unname(cbind(rownames(foot), blank, foot)), 2L))
  }
  by <- setdiff(content$across, content$models)
  if (length(by) > 0L) {
    groups <- enumerate(label_names(by, content$labels))
    layout$notes <- paste0("Columns are groups by ", groups, ".")
  }
  layout
}

most_columns <- 12L

# The lines that list `rows`. Where a `block` of levels opens, a heading and the reference go before
# its first estimate. Each line has that `role`, its `label`, and the row that it is `from`.
effect_lines <- function(rows) {
  listed <- !is.na(rows$level)
  keys <- row_keys(rows[c("variable", "name", "reference")])
  opens <- keys != c("", keys[-length(keys)])
  # A risk is no comparison, and the reference has a risk of its own.
  added <- (opens & listed) * (1L + is.na(rows$measure))
  from <- rep(seq_len(nrow(rows)), 1L + added)
  role <- ifelse(duplicated(from), "reference", "heading")
  role[!duplicated(from, fromLast = TRUE)] <- "estimate"
  labels <- cbind(
    estimate = ifelse(listed, rows$level, rows$name),
    heading = rows$name,
    reference = rows$reference
  )
  list(
    from = from,
    role = role,
    label = labels[cbind(from, match(role, colnames(labels)))],
    block = cumsum(opens)
  )
}

# Puts the effects' names before the `settings` and `cells`. The reference is marked in the first
# column of `cells`, or with `each` in every column that has a level of its block.
list_effects <- function(rows, settings, cells, each = FALSE) {
  lines <- effect_lines(rows)
  spread <- function(text) replace(text[lines$from], lines$role != "estimate", "")
  mark <- function(text, marked) {
    filled <- lines$block[lines$from] %in% lines$block[marked & (!each | nzchar(text))]
    replace(spread(text), filled & lines$role == "reference", "Reference")
  }
  cells <- Map(mark, cells, each | seq_along(cells) == 1L)
  keys <- paste(lines$block[lines$from], lines$role, lines$label)
  repeated <- keys == c("", keys[-length(keys)]) & length(settings) > 0L
  names <- if (any(nzchar(rows$name))) list(` ` = replace(lines$label, repeated, ""))
  list(
    columns = c(names, lapply(settings, spread), cells),
    numeric = rep(c(FALSE, TRUE), c(length(names) + length(settings), length(cells))),
    indent = which(!is.na(rows$level[lines$from]) & lines$role != "heading")
  )
}

joint_layout <- function(x, style) {
  if (any(dim(x) == 0L)) {
    abort("`x` has no rows or no columns to report.")
  }
  details <- attr(x, "details")
  if (!is.null(details)) {
    labels <- choose_labels(details, style$labels)
    attr(x, "details") <- label_details(details, labels)
    groups <- seq_along(x) < match("hypothesis", names(x), 0L)
    variables <- setting_variables(names(x)[groups], details)
    x[groups] <- Map(label_values, x[groups], variables, MoreArgs = list(labels))
    names(x)[groups] <- label_names(variables, labels)
  }
  layout <- display_joint(x, style$digits)
  headings <- c(hypothesis = "Hypothesis", chisq = "Chi-squared", df_residual = "Residual df")
  known <- match(names(layout$columns), names(headings))
  names(layout$columns)[!is.na(known)] <- headings[known[!is.na(known)]]
  layout
}
