# The words around a table or plot, made from the details of the calls behind it.

# What `describe` says of every call, or `NULL` if they differ.
shared_text <- function(calls, describe) {
  texts <- unique(vapply(calls, describe, ""))
  if (length(texts) == 1L) texts
}

estimates_heading <- function(calls) shared_text(calls, estimate_heading) %||% "Estimate"

estimate_heading <- function(details) {
  if (details$kind == "predictions") {
    "Prediction"
  } else if (details$kind %in% c("risks", "tests")) {
    "Estimate"
  } else if (details$kind == "interactions") {
    "Effect"
  } else if (details$slope != "dydx") {
    slope_labels[[details$slope]]
  } else {
    switch(details$where, observed = "AME", means = "MEM", "Effect")
  }
}

estimand_title <- function(details) {
  if (details$kind == "tests") {
    return(paste0("Tests: ", tested_estimand(details)))
  }
  estimand <- switch(
    details$kind,
    predictions = "predictions of",
    risks = "adjusted risks of",
    interactions = paste0(
      "interaction effects",
      if (details$slope != "dydx") paste0(" (", slope_labels[[details$slope]], ")"), " on"
    ),
    slope_names[[details$slope]]
  )
  capitalised(paste(
    c(
      if (details$where == "observed" && details$kind != "risks") "average", estimand,
      if (details$kind == "risks") outcome_event(details) else outcome_scale(details),
      where_names[[details$where]],
      if (!is.null(details$among)) paste("among rows with", readable(details$among))
    ),
    collapse = " "
  ))
}

# A test of tests no longer knows what was first estimated.
tested_estimand <- function(details) {
  if (details$tested == "tests") {
    return(paste("estimates for", outcome_event(details)))
  }
  title <- estimand_title(replace(details, "kind", details$tested))
  paste0(tolower(substring(title, 1L, 1L)), substring(title, 2L))
}

slope_names <- list(
  dydx = "marginal effects on",
  eyex = "elasticities of",
  eydx = "semi-elasticities (ey/dx) of",
  dyex = "semi-elasticities (dy/ex) of"
)

where_names <- list(
  means = "at the means",
  medians = "at the medians",
  modes = "at the modes",
  outcome_mean = "at the mean outcome"
)

outcome_scale <- function(details) {
  if (!is.null(details$outcomes)) {
    scale <- if (details$type == "link") "log-odds, against its base level," else "probabilities"
    paste("the", scale, "of", outcome_event(details))
  } else if (details$type == "link") {
    paste("the index of", outcome_event(details))
  } else {
    paste0(if (isTRUE(details$probability)) "Pr(" else "E(", outcome_event(details), ")")
  }
}

outcome_event <- function(details) {
  event <- if (!is.null(details$event)) paste0(" = \"", readable(details$event), "\"")
  paste0(readable(details$outcome), event)
}

# The details with labels in place of names, for a report or plot.
label_details <- function(details, labels) {
  two_levels <- is.null(details$outcomes) && !isTRUE(startsWith(details$model, "ordered"))
  event <- details$event %||% if (isTRUE(details$probability) && two_levels) "1"
  book <- labels$values[[details$outcome]]
  details$event <- if (any(book == event)) {
    label_values(event, details$outcome, labels)
  } else {
    details$event
  }
  details$outcome <- label_names(details$outcome, labels)
  for (part in c("point", "point_groups")) {
    if (length(details[[part]]) > 0L) {
      names(details[[part]]) <- label_names(names(details[[part]]), labels)
    }
  }
  details
}

# `details$df` is added by `table_calls()`. A caller that shows the `intervals`, `model` or `count`
# in another way, or shows no `tests`, leaves them out.
call_notes <- function(
  details,
  digits,
  intervals = TRUE,
  model = TRUE,
  count = TRUE,
  tests = TRUE
) {
  notes <- c(
    if (model) paste0(capitalised(details$model), "."),
    if (count || details$dropped > 0L || details$rows != details$n) {
      paste0(describe_count(details$n, if (details$new_data) 0L else details$dropped), ".")
    },
    if (details$new_data) {
      paste0("Evaluated on other data, ", describe_count(details$rows, details$dropped), ".")
    } else if (!is.null(details$among) && details$rows != details$n) {
      paste0("Averaged over ", counted(details$rows, "row"), ".")
    },
    paste0("Weights: ", details$weighting, "."),
    paste0(
      "Standard errors: ", details$errors, if (details$vce == "delta") ", by the delta method", "."
    ),
    if (details$vce != "none") describe_df(details[["df"]]),
    if (intervals) describe_intervals(details),
    if (tests && details$kind == "risks" && details$vce != "none") "Ratios are tested against 1.",
    details$test_notes,
    describe_points(details, digits)
  )
  readable(notes)
}

# Pooling over imputations gives each row its own.
describe_df <- function(df) {
  df <- df[!is.na(df)]
  if (length(df) > 0L) {
    ends <- round(range(df), 1L)
    text <- ifelse(ends < 100, as_label(ends), trimws(with_commas(ends)))
    text[is.infinite(ends)] <- "infinite (normal)"
    paste0("Degrees of freedom: ", paste(unique(text), collapse = " to "), ".")
  }
}


describe_intervals <- function(details) {
  if (details$vce != "none") {
    # Pooling keeps the variance of the draws, and not their percentiles.
    drawn <- any(details$vce == c("bootstrap", "simulation")) && is.null(details$imputations)
    paste0(
      "Intervals: ", as_label(100 * details$level), "%", if (drawn) ", percentile", "."
    )
  }
}

# The values that `where` chose, for the first few groups.
describe_points <- function(details, digits, most = 6L) {
  if (length(details$point) == 0L) {
    return(NULL)
  }
  count <- length(details$point[[1L]])
  points <- vapply(
    seq_len(min(count, most)),
    function(k) {
      values <- lapply(details$point, function(values) {
        if (is.numeric(values)) round_fraction(values[k], digits) else values[k]
      })
      group <- if (!is.null(details$point_groups)) {
        paste0("For ", toString(describe_settings(lapply(details$point_groups, `[`, k))), ", ")
      }
      capitalised(paste0(group, "at ", enumerate(describe_settings(values), most = 20L), "."))
    },
    ""
  )
  c(
    points,
    if (count > most) {
      paste0("The points of ", counted(count - most, "more group"), " are not shown.")
    }
  )
}

# Keeps every digit before the point, so that a year stays a year.
round_fraction <- function(value, digits) signif(value, max(digits, ceiling(log10(abs(value)))))

describe_settings <- function(values) {
  paste(readable(names(values)), "=", vapply(values, show_values, ""))
}

# Each call's notes, under its title if the titles differ.
titled_notes <- function(calls, digits, ...) {
  notes <- lapply(calls, call_notes, digits, ...)
  titles <- vapply(calls, estimand_title, "")
  if (length(unique(titles)) > 1L) Map(c, paste0(titles, "."), notes, USE.NAMES = FALSE) else notes
}

treatment_note <- paste(
  "The number needed to treat is 1 over the risk difference, so a negative one means fewer events.",
  "Where the difference may be zero, its interval runs through infinity."
)

# One paragraph of what all calls share, and then one for each set of calls that agree on the rest.
merge_notes <- function(notes, names) {
  shared <- Reduce(intersect, notes)
  own <- vapply(notes, function(one) paste(setdiff(one, shared), collapse = " "), "")
  kinds <- setdiff(own, "")
  c(
    if (length(shared) > 0L) paste(shared, collapse = " "),
    vapply(
      kinds,
      function(kind) paste0(enumerate(names[own == kind]), ". ", kind),
      "",
      USE.NAMES = FALSE
    )
  )
}
