# What the console shows of a table: a `title`, `columns` of text under their headings, which of
# them are `numeric`, and `notes`.

display_table <- function(x, digits, n) {
  shown <- first_rows(x, n)
  calls <- table_calls(x)
  wide <- if (is_whole(x, calls$details[[1L]])) {
    display_models(x, calls, digits, n) %||% display_outcomes(x, calls, digits, n)
  }
  display <- wide %||% display_rows(x, shown, calls, digits)
  c(display, title = shared_text(calls$details, estimand_title))
}

display_rows <- function(x, shown, calls, digits) {
  columns <- arrange_columns(shown)
  notes <- titled_notes(calls$details, digits, intervals = has_own_intervals(shown))
  names <- if (!is.null(model_column(x))) model_names(calls$details)
  if (is.null(names) && length(unique(notes)) > 1L && nrow(x) > 0L) {
    columns <- c(list(call = as.character(calls$row[seq_len(nrow(shown))])), columns)
  }
  cells <- format_columns(columns, digits)
  names(cells)[names(cells) == "AME"] <- estimates_heading(calls$details)
  if (has_t_statistics(calls$details %||% table_sources(x))) {
    names(cells)[names(cells) == "z"] <- "t"
  }
  notes <- c(
    describe_cut(nrow(x), nrow(shown)),
    merge_notes(notes, names %||% paste("Call", seq_along(notes))),
    if ("number needed to treat" %in% shown[["measure"]]) treatment_note
  )
  list(columns = cells, numeric = vapply(columns, is.numeric, NA), notes = notes)
}

display_joint <- function(x, digits) {
  columns <- as.list(x)
  groups <- setdiff(names(x), c("hypothesis", "chisq", "F", "df", "df_residual", "p"))
  title <- "Joint Wald test"
  notes <- NULL
  # Bound tables keep the details of the first alone. One call's rows differ in their groups.
  details <- if (!anyDuplicated(row_groups(x, groups))) attr(x, "details")
  if (!is.null(details) && "hypothesis" %in% names(x)) {
    title <- paste0(title, ": ", tested_estimand(details))
    notes <- paste(call_notes(details, digits, intervals = FALSE), collapse = " ")
    if (length(unique(x$hypothesis)) == 1L) {
      notes <- c(paste0("Tested together: ", readable(x$hypothesis[1L]), "."), notes)
      columns$hypothesis <- NULL
    }
  }
  numeric <- vapply(columns, is.numeric, NA)
  list(title = title, columns = format_columns(columns, digits), numeric = numeric, notes = notes)
}

# Estimates go side by side only if no column was added or dropped, and no row repeated. Risks and
# tests keep their intervals and p-values.
is_whole <- function(x, details) {
  effects <- if (identical(details$heading, "AME")) setdiff(effect_columns, "measure")
  labels <- c(effects, details$at, details$by)
  length(labels) > 1L &&
    !details$kind %in% c("risks", "tests") &&
    setequal(names(x), c(labels, details$heading, error_columns)) &&
    nrow(x) > 0L &&
    !anyDuplicated(row_groups(x, labels))
}

# `NULL` unless the first setting names several models.
display_models <- function(x, calls, digits, n) {
  headings <- model_names(calls$details)
  across <- calls$details[[1L]]$at[1L]
  names <- unlist(lapply(calls$details, `[[`, "model_name"))
  if (length(headings) < 2L || is.null(x$AME) || !identical(x[[across]], names[calls$row])) {
    return(NULL)
  }
  display <- spread_estimates(x, across, calls$row, headings, digits, n)
  links <- are_links(calls$details)
  if (links) {
    fits <- do.call(cbind, lapply(calls$details, format_fit))
    foot <- cbind(rownames(fits), matrix("", nrow(fits), sum(!display$numeric) - 1L), fits)
    display$columns <- Map(c, display$columns, asplit(unname(foot), 2L))
  }
  notes <- titled_notes(calls$details, digits, intervals = FALSE, model = !links)
  notes <- merge_notes(lapply(notes, append, "Standard errors are in parentheses.", 0L), headings)
  display$notes <- c(display$notes, notes, if (links) likelihood_note(calls$details))
  display
}

# `NULL` unless there are several levels of an outcome, and they fit the console.
display_outcomes <- function(x, calls, digits, n) {
  levels <- if (has_outcome_column(x) && calls$details[[1L]]$vce != "none") unique(x$outcome)
  names <- model_names(calls$details)
  if (length(levels) < 2L || (length(calls$details) > 1L && is.null(names))) {
    return(NULL)
  }
  column <- match(x$outcome, levels)
  display <- spread_estimates(x, "outcome", column, show_values(levels), digits, n)
  display$notes <- c(
    display$notes, "Standard errors are in parentheses. For tests and intervals, use tidy().",
    merge_notes(titled_notes(calls$details, digits, intervals = FALSE), names)
  )
  if (console_width(display, 1L) < getOption("width")) display
}

# Each estimate over its standard error, in the `column` whose number it has among `headings`. These
# take the place of the column named `across`.
spread_estimates <- function(x, across, column, headings, digits, n) {
  labels <- setdiff(names(x), c(across, number_columns))
  effect <- row_groups(x, labels)
  numbers <- format_columns(.subset(x, c(estimate_column(x), "SE")), digits)
  cells <- matrix("", 2L * max(effect), length(headings))
  cells[cbind(2L * effect - 1L, column)] <- numbers[[1L]]
  cells[cbind(2L * effect, column)] <- paste0("(", numbers$SE, ")")
  labels <- format_columns(arrange_columns(x[!duplicated(effect), labels, drop = FALSE]), digits)
  columns <- c(lapply(labels, rbind, ""), `names<-`(asplit(cells, 2L), headings))
  columns <- lapply(columns, function(text) utils::head(c(text), 2 * n))
  numeric <- seq_along(columns) > length(labels)
  list(columns = columns, numeric = numeric, notes = describe_cut(max(effect), n))
}

# Brings the labels to the front, without those that repeat another.
arrange_columns <- function(x) {
  columns <- as.list(x)
  if (all(c("measure", "variable", "contrast") %in% names(x))) {
    columns$factor <- NULL
    columns$contrast <- sub("^odds\\((.*)\\) / odds\\((.*)\\)$", "\\1 / \\2", readable(x$contrast))
  } else if ("factor" %in% names(x)) {
    plain <- all(x[["contrast"]] %in% "dy/dx") || identical(x[["contrast"]], x$factor)
    columns[c("variable", if (plain) "contrast")] <- NULL
  }
  columns[order(match(names(columns), c("factor", "measure", "variable", "contrast")))]
}

first_rows <- function(x, n) {
  x[seq_len(min(nrow(x), if (identical(n, Inf)) n else check_count(n, "n"))), , drop = FALSE]
}

describe_cut <- function(rows, n) {
  if (rows > n) paste(counted(rows - n, "more row"), "not shown. To see all, print with n = Inf.")
}

console_width <- function(display, gap) {
  widths <- lapply(Map(c, names(display$columns), display$columns), text_width)
  sum(vapply(widths, max, 0L) + gap) - gap
}
