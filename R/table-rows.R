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
    return(rep(NA_integer_, length(columns[[1L]])))
  }
  if (length(keys) == length(source$keys) && identical(columns[names(keys)], keys)) {
    return(seq_along(keys[[1L]]))
  }
  identify <- function(table) {
    codes <- lapply(names(keys), function(name) {
      match(as.vector(table[[name]]), as.vector(keys[[name]]))
    })
    do.call(paste, codes)
  }
  known <- identify(keys)
  drop_ambiguous(match(identify(columns), known), match(known, known), source$root)
}

# Rows that read the same cannot be told apart, which matters if their covariances differ.
drop_ambiguous <- function(rows, first, root) {
  later <- which(first != seq_along(first))
  own <- root_matrix(select_root(root, later))
  gaps <- abs(own - root_matrix(select_root(root, first[later])))
  differ <- colSums(gaps) > 1e-8 * colSums(abs(own))
  replace(rows, rows %in% first[later[which(differ)]], NA)
}

# The estimates behind the rows that `x` has now, which must come from one call.
table_estimates <- function(x) {
  place <- locate_rows(x)
  if (anyNA(place$row)) {
    abort(
      "The rows of this table were edited, or added from elsewhere, so their covariance is ",
      "not known."
    )
  }
  numbers <- unique(c(place$source, if (nrow(x) == 0L) 1L))
  sources <- table_sources(x)[numbers]
  if (length(sources) == 1L) {
    return(source_rows(sources[[1L]], place$row))
  }
  marks <- lapply(sources, function(source) source$details$joint)
  if (is.null(marks[[1L]]) || length(unique(marks)) > 1L) {
    abort(
      "The rows of this table come from different calls, or from models whose errors were worked ",
      "out apart, so the covariance between them is not known. Select one call's rows, or give ",
      "the models in one named list, with robust or clustered errors and the delta method. A ",
      "class that only reports its own errors, as `geeglm` does, cannot be tested against another."
    )
  }
  members <- split(seq_len(nrow(x)), match(place$source, numbers))
  parts <- Map(function(source, rows) source_rows(source, place$row[rows]), sources, members)
  order <- order(unlist(members))
  estimates <- select_estimates(bind_estimates(parts), order)
  estimates$details <- shared_details(lapply(sources, `[[`, "details"))
  c(estimates, list(error = unlist(lapply(parts, `[[`, "error"))[order]))
}

# What tests across models say of where they came from.
shared_details <- function(each) {
  details <- each[[1L]]
  all <- function(name) unique(unlist(lapply(each, `[[`, name)))
  details$model <- paste("models", enumerate(all("model_name")))
  details[c("outcome", "errors", "weighting")] <- lapply(
    c("outcome", "errors", "weighting"),
    function(name) enumerate(all(name))
  )
  details$event <- if (length(all("event")) == 1L) details$event
  details$n <- details$joint_rows
  details$dropped <- 0L
  details$clusters <- if (!is.null(details$clusters)) min(all("clusters"))
  details$fit[] <- NA
  details$fit[["nobs"]] <- details$n
  details[c("model_name", "link_name", "outside", "outcome_mean", "point")] <- NULL
  details
}

source_rows <- function(source, rows) {
  source$estimate <- source$keys[[source$details$heading]]
  source$key <- list(effect = source$keys[intersect(effect_columns, names(source$keys))])
  c(select_estimates(source, rows), list(error = source$keys$SE[rows]))
}

# The details of the calls that made the rows of `x`, or `NULL` if some row came from elsewhere.
table_details <- function(x) {
  numbers <- if (nrow(x) == 0L) seq_along(table_sources(x)) else unique(locate_rows(x)$source)
  if (!anyNA(numbers)) lapply(table_sources(x)[sort(numbers)], `[[`, "details")
}

# The names of the `at`, `by` and `link` columns that `x` has.
scenario_columns <- function(x) {
  names <- unlist(
    lapply(table_sources(x), function(source) source$details[c("at", "by")]),
    use.names = FALSE
  )
  intersect(names(x), names)
}

# A unique name for each row.
row_terms <- function(x) {
  terms <- x[["factor"]]
  settings <- lapply(scenario_columns(x), function(name) {
    paste0(name, " = ", as_label(x[[name]]), recycle0 = TRUE)
  })
  settings <- if (length(settings) > 0L) do.call(paste, c(settings, sep = ", "))
  if (!is.null(x[["measure"]])) {
    terms <- paste0(terms, " ", x[["measure"]], recycle0 = TRUE)
  }
  if (!is.null(settings)) {
    terms <- if (is.null(terms)) settings else paste0(terms, " (", settings, ")", recycle0 = TRUE)
  }
  make.unique(as.character(terms %||% rep(estimate_column(x), nrow(x))), sep = " #")
}

effect_columns <- c("factor", "variable", "contrast", "measure")
