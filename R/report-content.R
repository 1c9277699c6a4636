# All that a report says, gathered from one or more tables before any layout is chosen.
#
# `rows` has each estimate's words and numbers, and the number of its `call` among `calls`, which
# are `NULL` after an edit. `settings` has the text of the columns that tell rows apart. Those named
# in `across` may go side by side.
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
  list(
    rows = rows,
    settings = c(listed, settings),
    models = models,
    across = c(models, unique(unlist(gather("groups")))),
    calls = if (all(counts > 0L)) unlist(gather("calls"), FALSE),
    own_intervals = all(vapply(tables, has_own_intervals, NA)),
    labels = labels_of(NULL)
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
  by <- details$by
  place <- if (!is.null(source)) locate_rows(x)$row else rep(NA_integer_, nrow(x))
  # The groups as they were made, since the user may have recoded them.
  groups <- lapply(source$keys[by], `[`, place)
  find <- function(columns, table) match(row_keys(columns), row_keys(table))
  sizes <- details$group_counts
  n <- if (length(by) == 0L) {
    details$rows
  } else if (!is.null(sizes)) {
    sizes[[length(sizes)]][find(groups, sizes[seq_along(by)])]
  }
  counts <- details$counts
  observed <- function(codes) {
    if (is.null(counts$total)) {
      return(rep(NA_character_, nrow(x)))
    }
    found <- find(c(list(codes), groups), counts[seq_len(length(by) + 1L)])
    ifelse(
      is.na(found),
      NA,
      paste0(format_count(counts$events), "/", format_count(counts$total))[found]
    )
  }
  words <- if (!is.null(counts$total)) effect_words(x, source, NULL)
  logged <- rep_len(source$scale %||% "", length(source$keys[[1L]]) + 1L)[place] %in% "log"
  list(
    n = rep_len(as.double(n %||% NA), nrow(x)),
    ratio = logged | endsWith(as.character(x[["measure"]] %||% ""), "ratio") %in% TRUE,
    counts = observed(words$code),
    base_counts = observed(words$base_code)
  )
}

format_count <- function(counts) ifelse(is.na(counts), "", with_commas(counts))
