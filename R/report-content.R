# All that a report or plot says, gathered from one or more tables before any layout is chosen.
#
# * `rows`: each estimate's words and numbers, and the number of its `call`.
# * `calls`: their details, or `NULL` if a table was edited.
# * `settings`: the text of the columns that tell rows apart. `models` and `groups` name some of
#   these, and `outcomes` says whether one holds the levels of an outcome.
# * `own_intervals`: whether no interval was edited. If so, `level` is the one they share, as text.
# * `labels`: those of the variables, under the user's `choice`.
report_content <- function(tables, choice) {
  details <- lapply(unlist(lapply(unname(tables), table_sources), FALSE), `[[`, "details")
  shared <- unlist(lapply(details, function(details) details$labels$variables))
  labels_of <- function(details) choose_labels(details, choice, shared)
  content <- Reduce(bind_contents, lapply(tables, table_content, labels_of))
  if (length(tables) > 1L) {
    model <- rep(readable(names(tables)), vapply(tables, nrow, 0L))
    content$settings <- add_setting(content$settings, list(model = model))
    content$models <- c(names(content$settings)[1L], content$models)
  }
  content$labels <- labels <- labels_of(NULL)
  if (content$outcomes) {
    name <- shared_text(details, function(one) label_names(one$outcome, labels))
    content$labels$variables <- c(outcome = name %||% "Outcome", labels$variables)
  }
  level <- function(details) paste0(as_label(100 * details$level), "%")
  content$level <- if (content$own_intervals) shared_text(content$calls, level)
  content
}

table_content <- function(x, labels_of) {
  calls <- table_calls(x)
  settings <- table_settings(x, setdiff(names(x), fixed_columns), labels_of)
  if ("link" %in% model_column(x)) {
    settings$link <- link_headings(settings$link)
  }
  numbers <- function(name) if (is.numeric(x[[name]])) as.double(x[[name]]) else NA_real_
  tests <- "tests" %in% source_details(x, "kind")
  list(
    rows = data.frame(
      table_words(x, labels_of),
      by_source(x, row_counts),
      measure = as.character(x[["measure"]] %||% NA),
      estimate = numbers(estimate_column(x)),
      sapply(c("SE", "z", "p", "lower", "upper"), numbers, simplify = FALSE),
      call = calls$row %||% NA_integer_
    ),
    calls = if (!is.null(calls)) {
      lapply(calls$details, function(details) label_details(details, labels_of(details)))
    },
    settings = settings,
    models = model_column(x),
    groups = if (!tests) intersect(source_details(x, "by"), names(settings)),
    outcomes = has_outcome_column(x),
    own_intervals = has_own_intervals(x)
  )
}

bind_contents <- function(first, second) {
  second$rows$call <- second$rows$call + length(first$calls)
  setting <- function(content, name) content$settings[[name]] %||% character(nrow(content$rows))
  both <- function(name) c(setting(first, name), setting(second, name))
  list(
    rows = rbind(first$rows, second$rows),
    calls = if (!is.null(first$calls) && !is.null(second$calls)) c(first$calls, second$calls),
    settings = sapply(union(names(first$settings), names(second$settings)), both, simplify = FALSE),
    models = union(first$models, second$models),
    groups = union(first$groups, second$groups),
    outcomes = first$outcomes && second$outcomes,
    own_intervals = first$own_intervals && second$own_intervals
  )
}

add_setting <- function(settings, added) c(unclash(added, "s", names(settings)), settings)

# For each row: the `n` of its group, whether it is a `ratio`, and for risks the `counts` observed
# at its level and the `base_counts` at the reference.
row_counts <- function(x, source) {
  details <- source$details
  place <- locate_rows(x)$row
  # The groups as they were made, since the user may have recoded them.
  tested <- identical(details$kind, "tests")
  groups <- if (!tested) lapply(source$keys[details$by], `[`, place)
  # Counts go by their position after the keys, since a group may be called `n` or `total`.
  look_up <- function(table, keys, position) {
    if (is.null(table)) NA else table[[length(keys) + position]][match_keys(keys, table)]
  }
  words <- if (!is.null(details$counts)) effect_words(x, source, choose_labels(details))
  observed <- function(codes) {
    count <- function(k) format_count(look_up(details$counts, c(list(codes), groups), k))
    if (is.null(codes)) "" else paste0(count(1L), enclose(count(2L), "/"))
  }
  scale <- source$scale %||% "identity"
  logged <- (if (length(scale) > 1L) scale[place] else scale) %in% "log"
  counts <- list(
    n = if (length(groups) > 0L) {
      look_up(details$group_counts, groups, 1L)
    } else {
      details$rows %||% NA
    },
    ratio = logged | (!tested & (x[["measure"]] %||% "") %in% c("risk ratio", "odds ratio")),
    counts = observed(words$code),
    base_counts = observed(words$base_code)
  )
  counts <- lapply(counts, rep_len, nrow(x))
  # A row that was edited, or bound from elsewhere, may be another model's.
  counts$n[is.na(place)] <- NA
  counts$counts[is.na(place)] <- counts$base_counts[is.na(place)] <- ""
  counts
}

# The rows of `table` whose first columns hold these `keys`. As text, 0.3 would pass for 0.1 + 0.2.
match_keys <- function(keys, table) {
  numbers <- which(vapply(keys, function(key) is.double(key) && !is.object(key), NA))
  text <- function(columns) {
    row_keys(replace(columns, numbers, lapply(columns[numbers], sprintf, fmt = "%a")))
  }
  match(text(keys), text(table[seq_along(keys)]))
}

format_count <- function(counts) ifelse(is.na(counts), "", with_commas(counts))
