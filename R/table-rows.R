# From the rows that a table has now, back to the calls that made them.

table_sources <- function(x) lapply(attr(x, "sources"), upgrade_source)

estimate_column <- function(x) intersect(c("AME", "Prediction"), names(x))[1L]

# For each row of `x`, the number of its `source` and its `row` there. Both are `NA` for a row that
# no source made.
locate_rows <- function(x) {
  sources <- table_sources(x)
  place <- list(source = rep(NA_integer_, nrow(x)), row = rep(NA_integer_, nrow(x)))
  if (is.na(estimate_column(x))) {
    return(place)
  }
  # Users recode labels, so a row that no source has as it stands is sought by fewer columns.
  numbers_alone <- function(x, keys) .subset(x, intersect(traced_numbers, names(x)))
  for (choose in list(function(x, keys) as.list(x), unedited_columns, numbers_alone)) {
    for (k in seq_along(sources)) {
      open <- is.na(place$row)
      if (!any(open)) {
        return(place)
      }
      place$row[open] <- match_rows(choose(x, sources[[k]]$keys), sources[[k]])[open]
      place$source[open & !is.na(place$row)] <- k
    }
  }
  place
}

traced_numbers <- c("AME", "Prediction", "SE")

# The estimates and errors, and any other column that has no value which the `keys` lack.
unedited_columns <- function(x, keys) {
  names <- intersect(names(x), names(keys))
  is_known <- function(name) all(as.vector(x[[name]]) %in% as.vector(keys[[name]]))
  .subset(x, names[names %in% traced_numbers | vapply(names, is_known, NA)])
}

match_rows <- function(columns, source) {
  keys <- source$keys[names(source$keys) %in% names(columns)]
  if (!source$details$heading %in% names(keys)) {
    return(NA_integer_)
  }
  own <- seq_along(keys[[1L]])
  in_order <- identical(columns[names(keys)], keys)
  if (in_order && length(keys) == length(source$keys)) {
    return(own)
  }
  both <- Map(function(old, new) c(as.vector(old), as.vector(new)), keys, columns[names(keys)])
  codes <- number_groups(both)$codes
  first <- match(codes, codes[own])
  # Rows that read the same cannot be told apart, which matters if their covariances differ.
  later <- which(first[own] != own)
  roots <- lapply(list(later, first[later]), function(rows) {
    root_matrix(select_root(source$root, rows))
  })
  differ <- colSums(abs(roots[[1L]] - roots[[2L]])) > 1e-8 * colSums(abs(roots[[1L]]))
  unknown <- first[-own] %in% first[later[which(differ)]]
  replace(if (in_order) own else first[-own], unknown, NA)
}

# The `details` of the calls behind `x`, with the `df` of their rows, and which of them made each
# `row`. `NULL` if some row was edited, or came from elsewhere.
table_calls <- function(x) {
  sources <- table_sources(x)
  place <- locate_rows(x)
  used <- if (nrow(x) == 0L) seq_along(sources) else sort(unique(place$source))
  describe <- function(k) {
    df <- sources[[k]]$df
    rows <- if (length(df) > 1L) place$row[place$source == k] else 1L
    c(sources[[k]]$details, list(df = df[rows]))
  }
  if (!anyNA(place$row) && length(used) > 0L) {
    list(details = lapply(used, describe), row = match(place$source, used))
  }
}

table_details <- function(x) table_calls(x)$details

# One field of the details of every source, edited or not.
source_details <- function(x, name) {
  unlist(lapply(table_sources(x), function(source) source$details[name]), use.names = FALSE)
}

# The names of the `at`, `by` and `link` columns that `x` has.
scenario_columns <- function(x) intersect(names(x), source_details(x, c("at", "by")))

has_outcome_column <- function(x) "outcome" %in% names(x) && !is.null(source_details(x, "outcomes"))

# The name of the column that tells models or links apart, or `NULL`.
model_column <- function(x) {
  names <- intersect(intersect(source_details(x, "at"), c("model", "link")), names(x))
  if (length(names) > 0L && !is.null(source_details(x, "model_name"))) names[1L]
}

# Numbers the groups that these columns make, in order of appearance.
row_groups <- function(x, names) {
  columns <- .subset(x, intersect(names, names(x)))
  if (length(columns) * nrow(x) == 0L) rep(1L, nrow(x)) else number_groups(columns)$codes
}
