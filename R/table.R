# The table that every estimating function returns.
#
# Its "sources" attribute lists the calls that its rows came from: one, unless tables were bound
# together. A source keeps the rows as they were made (`keys`) beside their covariance. Rows are
# found again by their contents, so any subsetting or sorting leaves the methods right.

fixed_columns <- c(
  "factor",
  "AME",
  "Prediction",
  "SE",
  "z",
  "p",
  "lower",
  "upper",
  "variable",
  "contrast",
  "measure"
)

new_table <- function(estimates, level) {
  labels <- estimates$labels
  variance <- variances(estimates$root, estimates$meat)
  if (any(variance < 0, na.rm = TRUE)) {
    variance <- drop_negative(variance, estimates)
  }
  error <- sqrt(variance)
  logged <- estimates$scale == "log"
  z <- estimates$estimate / error
  if (any(logged)) {
    z[logged] <- z[logged] * log(estimates$estimate[logged])
  }
  z[error == 0] <- NA
  source <- estimates[c("root", "meat", "draws", "df", "scale", "details")]
  interval <- intervals(estimates$estimate, error, source, level)
  heading <- if (identical(estimates$details$kind, "predictions")) "Prediction" else "AME"
  numbers <- list(
    estimates$estimate,
    SE = error,
    z = z,
    p = 2 * pt(-abs(z), estimates$df),
    lower = interval$lower,
    upper = interval$upper
  )
  names(numbers)[1L] <- heading
  at <- unclash(labels$at, "_at", fixed_columns)
  by <- unclash(labels$by, "_by", c(fixed_columns, names(at)))
  leading <- names(labels$effect) == "factor"
  columns <- c(labels$effect[leading], at, by, numbers, labels$effect[!leading])
  source$details[c("level", "heading", "at", "by")] <- list(level, heading, names(at), names(by))
  source$keys <- columns[!names(columns) %in% c("z", "p", "lower", "upper")]
  source$format <- saved_format
  as_table(columns, list(source))
}

as_table <- function(columns, sources) {
  attr(columns, "sources") <- sources
  new_frame(columns, class = "marginsfast")
}

unclash <- function(columns, suffix, taken) {
  if (length(columns) == 0L) {
    return(NULL)
  }
  for (k in which(names(columns) %in% taken)) {
    while (names(columns)[k] %in% c(taken, names(columns)[-k])) {
      names(columns)[k] <- paste0(names(columns)[k], suffix)
    }
  }
  columns
}

drop_negative <- function(variance, estimates) {
  rounding <- 1e-12 * variances(abs(estimates$root), abs(estimates$meat))
  negative <- which(variance < -rounding)
  if (length(negative) > 0L) {
    warn(
      "The covariance matrix gives a negative variance for ",
      describe_rows(estimates$labels, negative),
      ", as multi-way clustering can with few clusters. That standard error is `NA`."
    )
  }
  replace(pmax(variance, 0), negative, NA)
}

# Percentile intervals from draws, and otherwise Wald intervals on each row's scale.
intervals <- function(estimate, error, source, level) {
  tails <- (1 + c(-1, 1) * level) / 2
  if (!is.null(source$draws)) {
    ends <- apply(source$draws, 2L, quantile, tails, names = FALSE, na.rm = TRUE, type = 6L)
    ends[, is.na(error)] <- NA
    return(list(lower = ends[1L, ], upper = ends[2L, ]))
  }
  margin <- qt(tails[2L], source$df) * error
  interval <- list(lower = estimate - margin, upper = estimate + margin)
  for (scale in unique(source$scale[source$scale != "identity"])) {
    rows <- which(
      source$scale == scale & margin > 0 & estimate > 0 & (estimate < 1 | scale == "log")
    )
    link <- new_link(scale)
    centre <- if (scale == "cloglog") {
      log(-log1p(-estimate[rows]))
    } else {
      make.link(scale)$linkfun(c(0.5, estimate[rows]))[-1L]
    }
    reach <- margin[rows] / core_curve(link, centre, 1L)
    if (scale != "log") {
      interval <- lapply(interval, function(ends) {
        ifelse(source$scale == rep(scale, length(ends)), pmin(pmax(ends, 0), 1), ends)
      })
    }
    interval$lower[rows] <- core_curve(link, centre - reach, 0L)
    interval$upper[rows] <- core_curve(link, centre + reach, 0L)
  }
  interval
}

table_sources <- function(x) {
  sources <- attr(x, "sources")
  for (source in sources) {
    check_saved_format(source$format)
  }
  sources
}

estimate_column <- function(x) intersect(c("AME", "Prediction"), names(x))[1L]

# For each row of `x`, the number of its `source` and its `row` there. Both are `NA` for a row that
# no source made.
locate_rows <- function(x) {
  sources <- table_sources(x)
  place <- list(source = rep(NA_integer_, nrow(x)), row = rep(NA_integer_, nrow(x)))
  if (is.na(estimate_column(x))) {
    return(place)
  }
  for (k in rev(seq_along(sources))) {
    keys <- sources[[k]]$keys
    shared <- intersect(names(keys), names(x))
    rows <- if (identical(.subset(x, shared), keys[shared])) {
      seq_len(nrow(x))
    } else {
      match_rows(.subset(x, shared), keys[shared])
    }
    place$source[!is.na(rows)] <- k
    place$row[!is.na(rows)] <- rows[!is.na(rows)]
  }
  place
}

# Rows are matched on their numbers. Labels only break ties, since users recode them.
match_rows <- function(columns, keys) {
  match_on <- function(names) {
    ids <- function(table) {
      do.call(
        paste,
        lapply(names, function(name) match(as.vector(table[[name]]), as.vector(keys[[name]])))
      )
    }
    match(ids(columns), ids(keys))
  }
  numbers <- intersect(c("AME", "Prediction", "SE"), names(keys))
  if (length(numbers) == 0L) {
    return(rep(NA_integer_, length(columns[[1L]])))
  }
  exact <- match_on(names(keys))
  ifelse(is.na(exact), match_on(numbers), exact)
}

# The estimates behind the rows that `x` has now, which must come from one call.
table_estimates <- function(x) {
  place <- locate_rows(x)
  if (anyNA(place$row)) {
    abort(
      "The estimates in this table were edited, or added from elsewhere, so their covariance is ",
      "not known."
    )
  }
  if (length(unique(place$source)) > 1L) {
    abort(
      "The rows of this table come from different calls, so the covariance between them is not ",
      "known. Select one call's rows."
    )
  }
  source_rows(table_sources(x)[[c(place$source, 1L)[1L]]], place$row)
}

source_rows <- function(source, rows) {
  source$estimate <- source$keys[[source$details$heading]][rows]
  source$error <- source$keys$SE[rows]
  source$root <- source$root[, rows, drop = FALSE]
  if (!is.null(source$draws)) {
    source$draws <- source$draws[, rows, drop = FALSE]
  }
  for (name in c("df", "scale")) {
    if (length(source[[name]]) > 1L) source[[name]] <- source[[name]][rows]
  }
  source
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
