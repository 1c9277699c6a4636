# Arranges a report's content. A layout has `columns` of text under their headings, says which are
# `numeric`, which rows to `indent` and which has a `rule` below it, and has a `title` and `notes`.
report_layout <- function(content, style) {
  calls <- content$calls
  rows <- content$rows
  style$risks <- all(rows$measure %in% names(risk_headings)) && !anyNA(rows$level)
  style$percent <- style$percent %||% (style$risks && !is.null(calls))
  if (style$percent && !all(vapply(calls, is_probability, NA))) {
    abort("`percent = TRUE` needs probabilities or changes in them, and these estimates are not.")
  }
  style$letter <- if (has_t_statistics(calls)) "t" else "z"
  style$interval <- interval_heading(content)
  content <- name_calls(content, style)
  layout <- choose_layout(content, style)
  layout$title <- shared_text(calls, estimand_title)
  layout$notes <- layout_notes(layout, content, style)
  layout
}

is_probability <- function(details) {
  isTRUE(details$probability) && details$type == "response" && !startsWith(details$slope, "ey")
}

interval_heading <- function(content) paste(c(content$level, "CI"), collapse = " ")

# The long layout suits any table, so it serves where another cannot be made or is too wide.
choose_layout <- function(content, style) {
  if (style$risks) {
    return(risk_layout(content, style) %||% long_layout(content, style))
  }
  wide <- wide_layout(content, style)
  scale <- if (is.null(wide)) 0 else page_fit(wide)$scale
  long <- if (scale < smallest_type) long_layout(content, style)
  if (!is.null(long) && page_fit(long)$scale > scale) long else wide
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
    content$settings <- add_setting(content$settings, list(Call = names[content$rows$call]))
  }
  content$call_names <- names
  content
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
