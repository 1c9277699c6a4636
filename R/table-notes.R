# The words around a table or plot, made from the details of the calls behind it.

# What `describe` says of every call, or `NULL` if they differ.
shared_text <- function(calls, describe) {
  texts <- unique(vapply(calls, describe, ""))
  if (length(texts) == 1L) texts
}

estimate_heading <- function(details) {
  if (details$kind %in% c("risks", "tests")) {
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
      if (details$kind == "risks") details$outcome else outcome_scale(details),
      where_names[[details$where]]
    ),
    collapse = " "
  ))
}

# A test of tests no longer knows what was first estimated.
tested_estimand <- function(details) {
  if (details$tested == "tests") {
    return(paste("estimates for", details$outcome))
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
  if (details$type == "link") {
    paste("the index of", details$outcome)
  } else {
    paste0(if (isTRUE(details$probability)) "Pr(" else "E(", details$outcome, ")")
  }
}

call_notes <- function(details, digits, intervals = TRUE, model = TRUE) {
  c(
    if (model) paste0(capitalised(details$model), "."),
    paste0(describe_count(details$n, if (details$new_data) 0L else details$dropped), "."),
    if (details$new_data) {
      paste0("Evaluated on other data, ", describe_count(details$rows, details$dropped), ".")
    },
    paste0("Weights: ", details$weighting, "."),
    paste0(
      "Standard errors: ", details$errors, if (details$vce == "delta") ", by the delta method", "."
    ),
    if (intervals) describe_intervals(details),
    if (details$kind == "risks" && details$vce != "none") "Ratios are tested against 1.",
    describe_points(details, digits)
  )
}

describe_intervals <- function(details) {
  if (details$vce != "none") {
    # Pooling keeps the variance of the draws, and not their percentiles.
    drawn <- any(details$vce == c("bootstrap", "simulation")) && is.null(details$imputations)
    paste0("Intervals: ", as_label(100 * details$level), "%", if (drawn) ", percentile", ".")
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

describe_settings <- function(values) paste(names(values), "=", vapply(values, as_label, ""))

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
