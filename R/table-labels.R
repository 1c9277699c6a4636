# The text of a table's names and values: the labels that came with the data, or else the names.

# Text that is safe to measure and print. Bytes that are not UTF-8 are shown as `<e9>`, and a line
# break or tab, which would break a table, becomes a space.
readable <- function(text) {
  gsub("[[:cntrl:]]", " ", iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "byte"))
}

# Text that would be invisible, or pass for a missing value, is put in quotes.
show_values <- function(values) {
  if (is.list(values) || !is.null(dim(values))) {
    cell <- function(k) toString(readable(format(take_rows(values, k))), 30L)
    return(vapply(seq_len(NROW(values)), cell, ""))
  }
  text <- readable(as_label(values))
  hidden <- grepl("^$|^\\s|\\s$|^NA$", text) & !is.na(values)
  replace(text, hidden, paste0("\"", text[hidden], "\""))
}

# Such as "educ (age = 30, city = 1)".
row_labels <- function(x) {
  effects <- unname(.subset(x, intersect(c("factor", "measure"), names(x))))
  name_values <- function(name) sprintf("%s = %s", name, as_label(x[[name]]))
  settings <- do.call(paste, c(lapply(scenario_columns(x), name_values), sep = ", "))
  if (length(effects) > 0L) {
    paste0(do.call(paste, effects), enclose(settings, " (", ")"))
  } else if (length(settings) > 0L) {
    settings
  } else {
    rep(estimate_column(x), nrow(x))
  }
}

# A unique name for each row.
row_terms <- function(x) make.unique(row_labels(x), " #")

label_names <- function(names, labels) {
  found <- match(names, names(labels$variables))
  readable(ifelse(is.na(found), names, labels$variables[found]))
}

label_values <- function(values, name, labels) {
  if (is.list(values) || !is.null(dim(values))) {
    return(show_values(values))
  }
  book <- labels$values[[name]]
  found <- match(as_label(values), as_label(unname(book)))
  known <- which(!is.na(values) & nzchar(names(book)[found], keepNA = TRUE))
  replace(show_values(values), known, readable(names(book)[found[known]]))
}

# The labels of one call under the user's `choice`, which is `TRUE`, `FALSE` or labels of their own.
# Labels in `others` fill the gaps, so that a variable has one name in every column.
choose_labels <- function(details, choice = TRUE, others = NULL) {
  labels <- details$labels
  if (isFALSE(choice)) {
    return(list(targets = labels$targets))
  }
  labels$variables <- c(if (is.character(choice)) choice, labels$variables, others)
  labels
}

# Calls `describe(rows, source)` on the rows of each call, and joins the lists of vectors that it
# gives. An edited row is described by the first call.
by_source <- function(x, describe) {
  sources <- table_sources(x)
  numbers <- locate_rows(x)$source
  numbers[is.na(numbers)] <- 1L
  parts <- lapply(unique(numbers), function(k) {
    describe(x[numbers == k, , drop = FALSE], if (length(sources) > 0L) sources[[k]])
  })
  lapply(do.call(Map, c(c, parts)), `[`, order(order(match(numbers, numbers))))
}

# The text of `at`, `by` and other such columns.
table_settings <- function(x, names, labels_of = choose_labels) {
  by_source(x, function(rows, source) {
    variables <- setting_variables(names, source$details)
    Map(label_values, as.list(rows)[names], variables, MoreArgs = list(labels_of(source$details)))
  })
}

# The variable whose values each column holds. The column `outcome` has the model's own.
setting_variables <- function(names, details) {
  if (is.null(details$outcomes)) names else replace(names, names == "outcome", details$outcome)
}

# A group's values as a heading. One that is only a number or a yes or no needs its variable's name.
# A table of a list may lack a group that the others have, and then its text is empty.
group_words <- function(settings, labels, bare = NULL) {
  describe <- function(text, name) {
    vague <- grepl("^([-0-9.]+|NA|\".*\"|true|false|yes|no)$", text, ignore.case = TRUE)
    named <- all(vague | text == "") && !name %in% bare
    enclose(text, paste0(", ", if (named) paste0(label_names(name, labels), ": ")))
  }
  substring(do.call(paste0, unname(Map(describe, settings, names(settings)))), 3L)
}

enclose <- function(text, left, right = "") ifelse(nzchar(text), paste0(left, text, right), "")

row_keys <- function(columns) do.call(paste, c(unname(lapply(columns, as.character)), sep = "\r"))

in_order <- function(labels) factor(labels, unique(labels))
