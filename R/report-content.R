# All that a report says, gathered from one or more tables before any layout is chosen.
#
# `rows` has each estimate's words and numbers, and the number of its `call` among `calls`, which
# are `NULL` after an edit. `settings` has the text of the columns that tell rows apart. Those named
# in `across` may go side by side, unless the levels in a column of `outcomes` do. `level`, such as
# "95%", is `NULL` unless all tables have their `own_intervals` at the same level.
report_content <- function(tables, choice) {
  details <- lapply(unlist(lapply(unname(tables), table_sources), FALSE), `[[`, "details")
  shared <- unlist(lapply(details, function(details) details$labels$variables))
  labels_of <- function(details) choose_labels(details, choice, shared)
  parts <- lapply(tables, table_content, labels_of)
  gather <- function(name) unname(lapply(parts, `[[`, name))
  sizes <- vapply(gather("rows"), nrow, 0L)
  rows <- do.call(rbind, gather("rows"))
  counts <- lengths(gather("calls"))
  rows$call <- rows$call + rep(cumsum(counts) - counts, sizes)

  names <- unique(unlist(lapply(gather("settings"), names)))
  settings <- lapply(`names<-`(names, names), function(name) {
    unlist(Map(function(part, size) part[[name]] %||% character(size), gather("settings"), sizes))
  })
  listed <- if (length(tables) > 1L) list(model = rep(readable(names(tables)), sizes))
  listed <- unclash(listed, "s", names)
  models <- c(names(listed), unique(unlist(gather("models"))))
  labels <- labels_of(NULL)
  outcomes <- all(vapply(tables, has_outcome_column, NA))
  if (outcomes) {
    name <- shared_text(details, function(one) label_names(one$outcome, labels))
    labels$variables <- c(outcome = name %||% "Outcome", labels$variables)
  }
  calls <- if (all(counts > 0L)) unlist(gather("calls"), FALSE)
  own_intervals <- all(vapply(tables, has_own_intervals, NA))
  level <- function(details) paste0(as_label(100 * details$level), "%")
  list(
    rows = rows,
    outcomes = outcomes,
    settings = c(listed, settings),
    models = models,
    across = c(models, unique(unlist(gather("groups")))),
    calls = calls,
    own_intervals = own_intervals,
    level = if (own_intervals) shared_text(calls, level),
    labels = labels
  )
}

table_content <- function(x, labels_of) {
  calls <- table_calls(x)
  others <- setdiff(names(x), fixed_columns)
  numbers <- function(name) if (is.numeric(x[[name]])) as.double(x[[name]]) else NA_real_
  settings <- table_settings(x, others, labels_of)
  first <- c(table_sources(x), list(NULL))[[1L]]$details
  models <- model_column(x)
  if ("link" %in% models) {
    settings$link <- link_headings(settings$link)
  }
  list(
    rows = data.frame(
      table_words(x, labels_of),
      by_source(x, row_counts),
      measure = as.character(x[["measure"]] %||% NA),
      estimate = numbers(estimate_column(x)),
      lapply(c(SE = "SE", z = "z", p = "p", lower = "lower", upper = "upper"), numbers),
      call = calls$row %||% NA_integer_
    ),
    settings = settings,
    models = models,
    groups = if (!identical(first$kind, "tests")) intersect(first$by, others),
    calls = lapply(calls$details, function(details) label_details(details, labels_of(details)))
  )
}

# For each row: the `n` of its group, whether it is a `ratio`, and for risks the `counts` observed
# at its level and the `base_counts` at the reference.
row_counts <- function(x, source) {
  details <- source$details
  place <- locate_rows(x)$row
  # The groups as they were made, since the user may have recoded them.
  groups <- lapply(source$keys[details$by], `[`, place)
  # Takes the columns after the keys by position, since a group may be called `n` or `total`.
  look_up_counts <- function(keys, table) {
    found <- match(row_keys(keys), row_keys(table[seq_along(keys)]))
    lapply(unname(table[-seq_along(keys)]), `[`, found)
  }
  n <- if (length(groups) == 0L) {
    details$rows
  } else if (!is.null(details$group_counts)) {
    look_up_counts(groups, details$group_counts)[[1L]]
  }
  codes <- if (!is.null(details$counts)) effect_words(x, source, choose_labels(details))
  observed <- function(codes) {
    if (is.null(codes)) {
      return(rep(NA_character_, nrow(x)))
    }
    counts <- lapply(look_up_counts(c(list(codes), groups), details$counts), format_count)
    ifelse(counts[[2L]] == "", NA, paste0(counts[[1L]], "/", counts[[2L]]))
  }
  scale <- source$scale %||% "identity"
  logged <- scale[if (length(scale) > 1L) place else rep(1L, nrow(x))] %in% "log"
  list(
    n = rep_len(as.double(n %||% NA), nrow(x)),
    ratio = logged | (x[["measure"]] %||% "") %in% c("risk ratio", "odds ratio"),
    counts = observed(codes$code),
    base_counts = observed(codes$base_code)
  )
}

format_count <- function(counts) ifelse(is.na(counts), "", with_commas(counts))
