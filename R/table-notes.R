# The words around a table or plot, made from the details of the calls behind it.

# What `describe` says of every call, or `NULL` if they differ.
shared_text <- function(calls, describe) {
  texts <- unique(vapply(calls, describe, ""))
  if (length(texts) == 1L) texts
}

# `NULL` unless each call is a model with a name of its own.
model_names <- function(calls) {
  names <- unlist(lapply(calls, function(details) {
    if (details$kind == "links") link_headings(details$link_name) else details$model_name
  }))
  if (length(calls) > 0L && length(unique(names)) == length(calls)) readable(names)
}

link_headings <- function(links) ifelse(links == "lpm", "LPM", capitalised(links))

are_links <- function(calls) identical(shared_text(calls, function(details) details$kind), "links")

has_t_statistics <- function(calls) {
  df <- unlist(lapply(calls, `[[`, "df"))
  any(is.finite(df)) && !any(is.infinite(df))
}

estimates_heading <- function(calls) shared_text(calls, estimate_heading) %||% "Estimate"

estimate_heading <- function(details) {
  kinds <- list(predictions = "Prediction", risks = "Estimate", tests = "Estimate")
  effect <- switch(details$where, observed = "AME", means = "MEM", "Effect")
  effect <- if (details$slope == "dydx") effect else slope_labels[[details$slope]]
  kinds[[details$kind]] %||% if (details$kind == "interactions") "Effect" else effect
}

estimand_title <- function(details) {
  if (details$kind == "tests") {
    return(paste0("Tests: ", tested_estimand(details)))
  }
  capitalised(describe_estimand(details, details$kind))
}

describe_estimand <- function(details, kind) {
  slope <- if (details$slope != "dydx") paste0(" (", slope_labels[[details$slope]], ")")
  estimand <- switch(
    kind,
    predictions = "predictions of",
    risks = "adjusted risks of",
    interactions = paste0("interaction effects", slope, " on"),
    slope_names[[details$slope]]
  )
  where <- if (details$where == "outcome_mean") "mean outcome" else details$where
  words <- c(
    if (details$where == "observed" && kind != "risks") "average", estimand,
    if (kind == "risks") outcome_event(details) else outcome_scale(details),
    if (details$where != "observed") paste("at the", where),
    if (!is.null(details$among)) paste("among rows with", readable(details$among))
  )
  paste(words, collapse = " ")
}

# A test of tests no longer knows what was first estimated.
tested_estimand <- function(details) {
  if (details$tested == "tests") {
    return(paste("estimates for", outcome_event(details)))
  }
  describe_estimand(details, details$tested)
}

slope_names <- list(
  dydx = "marginal effects on",
  eyex = "elasticities of",
  eydx = "semi-elasticities (ey/dx) of",
  dyex = "semi-elasticities (dy/ex) of"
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
  if (any(labels$values[[details$outcome]] == event)) {
    details$event <- label_values(event, details$outcome, labels)
  }
  details$outcome <- label_names(details$outcome, labels)
  for (part in names(Filter(length, details[names(details) %in% c("point", "point_groups")]))) {
    names(details[[part]]) <- label_names(names(details[[part]]), labels)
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
  method <- if (details$vce == "delta") ", by the delta method"
  # Pooling keeps the variance of the draws, and not their percentiles.
  drawn <- any(details$vce == c("bootstrap", "simulation")) && is.null(details$imputations)
  level <- if (intervals) paste0(as_label(100 * details$level), "%", if (drawn) ", percentile")
  inference <- c(
    describe_df(details[["df"]]), if (intervals) paste("Intervals:", level),
    if (tests && details$kind == "risks") "Ratios are tested against 1"
  )
  notes <- c(
    if (model) capitalised(details$model), describe_sample(details, count),
    paste("Weights:", details$weighting), paste0("Standard errors: ", details$errors, method),
    if (details$vce != "none") inference
  )
  readable(c(paste0(notes, "."), details$test_notes, describe_points(details, digits)))
}

describe_sample <- function(details, count) {
  fewer <- details$rows != details$n
  dropped <- if (details$new_data) 0L else details$dropped
  c(
    if (count || details$dropped > 0L || fewer) describe_count(details$n, dropped),
    if (details$new_data) {
      paste("Evaluated on other data,", describe_count(details$rows, details$dropped))
    } else if (!is.null(details$among) && fewer) {
      paste("Averaged over", counted(details$rows, "row"))
    }
  )
}

# Pooling over imputations gives each row its own.
describe_df <- function(df) {
  if (!all(is.na(df))) {
    ends <- round(range(df, na.rm = TRUE), 1L)
    text <- ifelse(ends < 100, as_label(ends), trimws(with_commas(ends)))
    text[is.infinite(ends)] <- "infinite (normal)"
    paste("Degrees of freedom:", paste(unique(text), collapse = " to "))
  }
}

# The values that `where` chose, for the first few groups.
describe_points <- function(details, digits, most = 6L) {
  settings <- function(columns, k) {
    sprintf("%s = %s", readable(names(columns)), vapply(lapply(columns, `[`, k), show_values, ""))
  }
  point <- lapply(details[["point"]], function(x) if (is.numeric(x)) rounded(x, digits) else x)
  describe <- function(k) {
    group <- enclose(toString(settings(details$point_groups, k)), "For ", ", ")
    capitalised(paste0(group, "at ", enumerate(settings(point, k), most = 20L), "."))
  }
  count <- max(lengths(point), 0L)
  rest <- paste("The points of", counted(count - most, "more group"), "are not shown.")
  c(vapply(seq_len(min(count, most)), describe, ""), if (count > most) rest)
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

likelihood_note <- function(calls) {
  if ("lpm" %in% lapply(calls, `[[`, "link_name")) {
    "The LPM's likelihood is normal, so its AIC and BIC do not compare with the others'."
  }
}

# One paragraph of what all calls share, and then one for each set of calls that agree on the rest.
merge_notes <- function(notes, names) {
  shared <- Reduce(intersect, notes)
  own <- vapply(notes, function(one) paste(setdiff(one, shared), collapse = " "), "")
  describe <- function(text) paste0(enumerate(names[own == text]), ". ", text)
  paragraphs <- vapply(setdiff(own, ""), describe, "", USE.NAMES = FALSE)
  c(if (length(shared) > 0L) paste(shared, collapse = " "), paragraphs)
}
