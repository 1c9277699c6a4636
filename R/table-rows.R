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
  # Users recode labels, so a row that no source has as it stands is sought by its numbers alone.
  for (columns in list(names(x), intersect(c("AME", "Prediction", "SE"), names(x)))) {
    for (k in seq_along(sources)) {
      open <- is.na(place$row)
      if (!any(open)) {
        return(place)
      }
      place$row[open] <- match_rows(.subset(x, columns), sources[[k]])[open]
      place$source[open & !is.na(place$row)] <- k
    }
  }
  place
}

match_rows <- function(columns, source) {
  keys <- source$keys[names(source$keys) %in% names(columns)]
  if (!source$details$heading %in% names(keys)) {
    return(NA_integer_)
  }
  own <- seq_along(keys[[1L]])
  if (length(keys) == length(source$keys) && identical(columns[names(keys)], keys)) {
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
  replace(first, first %in% first[later[which(differ)]], NA)[-own]
}

locate_all_rows <- function(x) {
  place <- locate_rows(x)
  if (anyNA(place$row)) {
    abort(
      "The rows of this table were edited, or added from elsewhere, so their covariance is ",
      "not known."
    )
  }
  place
}

source_estimates <- function(source, rows) {
  key <- list(effect = source$keys[intersect(effect_columns, names(source$keys))])
  estimate <- source$keys[[source$details$heading]]
  select_estimates(
    new_estimates(key, estimate, source, source$scale, source$details, source$bounds),
    rows
  )
}

# The estimates behind the rows that `x` has now. They must come from one call, or from models whose
# roots are in the same coordinates.
table_estimates <- function(x) {
  place <- locate_all_rows(x)
  numbers <- unique(c(place$source, if (nrow(x) == 0L) 1L))
  members <- split(seq_len(nrow(x)), factor(place$source, numbers))
  parts <- Map(
    source_estimates,
    table_sources(x)[numbers],
    lapply(members, function(rows) place$row[rows])
  )
  if (length(parts) == 1L) {
    parts[[1L]]
  } else {
    select_estimates(join_models(parts), order(unlist(members)))
  }
}

join_models <- function(parts) {
  gather <- function(name) lapply(parts, `[[`, name)
  marks <- lapply(gather("details"), `[[`, "joint")
  if (is.null(marks[[1L]]) || length(unique(marks)) > 1L) {
    abort(
      "The rows of this table come from different calls, or from models whose errors were worked ",
      "out apart, so the covariance between them is not known. Select one call's rows, or give ",
      "the models in one named list, with robust or clustered errors and the delta method. A ",
      "class that only reports its own errors, as `geeglm` does, cannot be tested against another."
    )
  }
  by_row <- function(name) unlist(Map(rep_len, gather(name), lengths(gather("estimate"))))
  root <- do.call(cbind, lapply(gather("root"), root_matrix))
  inference <- list(root = root, meat = parts[[1L]]$meat, draws = NULL, df = by_row("df"))
  key <- list(effect = do.call(Map, c(c, lapply(gather("key"), `[[`, "effect"))))
  new_estimates(
    key,
    by_row("estimate"),
    inference,
    by_row("scale"),
    shared_details(gather("details"))
  )
}

# What tests across models say of where they came from.
shared_details <- function(each) {
  details <- each[[1L]]
  all <- function(name) unique(unlist(lapply(each, `[[`, name)))
  for (name in c("outcome", "errors", "weighting")) {
    details[[name]] <- enumerate(all(name))
  }
  details$model <- paste("models", enumerate(all("model_name")))
  details$event <- if (length(all("event")) == 1L) details$event
  details$clusters <- if (!is.null(details$clusters)) min(all("clusters"))
  details[c("n", "dropped")] <- list(details$joint_rows, 0L)
  details$fit <- replace(details$fit * NA, "nobs", details$n)
  details[c("model_name", "link_name", "outside", "outcome_mean", "point")] <- NULL
  details
}

# The `details` of the calls behind `x`, with the `df` of their rows, and which of them made each
# `row`. `NULL` if some row was edited, or came from elsewhere.
table_calls <- function(x) {
  sources <- table_sources(x)
  place <- locate_rows(x)
  used <- if (nrow(x) == 0L) seq_along(sources) else sort(unique(place$source))
  describe <- function(k) {
    df <- sources[[k]]$df
    c(sources[[k]]$details, list(df = if (length(df) > 1L) df[place$row[place$source == k]] else df))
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

# Numbers the groups that these columns make, in order of appearance.
row_groups <- function(x, names) {
  columns <- .subset(x, intersect(names, names(x)))
  if (length(columns) * nrow(x) == 0L) rep(1L, nrow(x)) else number_groups(columns)$codes
}

# Such as "educ (age = 30, city = 1)".
row_labels <- function(x) {
  join <- function(columns, sep) {
    if (length(columns) > 0L) do.call(paste, c(unname(columns), sep = sep))
  }
  effects <- join(.subset(x, intersect(c("factor", "measure"), names(x))), " ")
  settings <- join(
    lapply(scenario_columns(x), function(name) sprintf("%s = %s", name, as_label(x[[name]]))),
    ", "
  )
  if (is.null(effects) || is.null(settings)) {
    effects %||% settings %||% rep(estimate_column(x), nrow(x))
  } else {
    sprintf("%s (%s)", effects, settings)
  }
}

# A unique name for each row.
row_terms <- function(x) make.unique(row_labels(x), " #")
