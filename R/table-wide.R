# The effects of several models, links or outcome levels in the console, with a column for each.

# Columns that were added or dropped, and bound comparisons, need the long layout.
is_model_comparison <- function(x, calls) {
  if (nrow(x) == 0L || length(model_names(calls$details)) < 2L) {
    return(FALSE)
  }
  first <- calls$details[[1L]]
  own <- c(setdiff(fixed_columns, c("Prediction", "measure")), first$at, first$by)
  names <- vapply(calls$details, `[[`, "", "model_name")
  first$kind != "tests" &&
    setequal(names(x), own) &&
    identical(x[[first$at[1L]]], names[calls$row]) &&
    !anyDuplicated(x[c("factor", "contrast", first$at, first$by)])
}

display_models <- function(x, calls, digits, n) {
  names <- model_names(calls$details)
  display <- spread_estimates(x, calls$details[[1L]]$at[1L], calls$row, names, digits, n)
  links <- are_links(calls$details)
  if (links) {
    measures <- do.call(cbind, lapply(calls$details, format_fit))
    blank <- matrix("", nrow(measures), sum(!display$numeric) - 1L)
    foot <- unname(cbind(rownames(measures), blank, measures))
    display$columns <- Map(c, display$columns, asplit(foot, 2L))
  }
  notes <- titled_notes(calls$details, digits, intervals = FALSE, model = !links)
  display$title <- shared_text(calls$details, estimand_title)
  display$notes <- c(
    display$notes,
    merge_notes(lapply(notes, append, "Standard errors are in parentheses.", 0L), names),
    if (links) likelihood_note(calls$details)
  )
  display
}

# Risks, tests and a single prediction for each level keep their intervals and p-values.
is_outcome_comparison <- function(x, calls) {
  if (is.null(calls) || !has_outcome_column(x) || length(unique(x$outcome)) < 2L) {
    return(FALSE)
  }
  first <- calls$details[[1L]]
  labels <- c(intersect(c("factor", "variable", "contrast"), names(x)), first$at, first$by)
  all(
    !first$kind %in% c("risks", "tests"),
    first$vce != "none",
    length(labels) > 1L,
    length(calls$details) == 1L || !is.null(model_names(calls$details)),
    setequal(names(x), c(labels, first$heading, "SE", "z", "p", "lower", "upper"))
  ) &&
    !anyDuplicated(x[labels])
}

# `NULL` if the levels do not fit the console.
display_outcomes <- function(x, calls, digits, n) {
  levels <- unique(x$outcome)
  display <- spread_estimates(
    x,
    "outcome",
    match(x$outcome, levels),
    show_values(levels),
    digits,
    n
  )
  cells <- Map(c, names(display$columns), display$columns)
  if (sum(vapply(cells, function(text) max(text_width(text)) + 1L, 0L)) > getOption("width")) {
    return(NULL)
  }
  notes <- titled_notes(calls$details, digits, intervals = FALSE)
  display$title <- shared_text(calls$details, estimand_title)
  display$notes <- c(
    display$notes,
    "Standard errors are in parentheses. For tests and intervals, use tidy().",
    merge_notes(notes, model_names(calls$details))
  )
  display
}

# Each estimate over its standard error, in the `column` whose number it has among `headings`. These
# take the place of the column named `across`.
spread_estimates <- function(x, across, column, headings, digits, n) {
  numbers <- c(estimate_column(x), "SE", "z", "p", "lower", "upper")
  labels <- arrange_columns(x[setdiff(names(x), c(across, numbers))])
  labels <- `names<-`(lapply(labels, show_values), readable(names(labels)))
  keys <- row_keys(labels)
  effects <- utils::head(unique(keys), n)
  numbers <- format_columns(as.list(x)[numbers[1:2]], digits)
  cells <- lapply(seq_along(headings), function(k) {
    rows <- match(effects, replace(keys, column != k, NA))
    cells <- rbind(numbers[[1L]][rows], paste0("(", numbers$SE[rows], ")"))
    cells[, is.na(rows)] <- ""
    c(cells)
  })
  labels <- lapply(labels, function(values) c(rbind(values[match(effects, keys)], "")))
  list(
    columns = c(labels, `names<-`(cells, headings)),
    numeric = rep(c(FALSE, TRUE), c(length(labels), length(cells))),
    notes = describe_cut(length(unique(keys)), n)
  )
}

are_links <- function(calls) identical(shared_text(calls, function(details) details$kind), "links")

likelihood_note <- function(calls) {
  if ("lpm" %in% lapply(calls, `[[`, "link_name")) {
    "The LPM's likelihood is normal, so its AIC and BIC do not compare with the others'."
  }
}

format_fit <- function(details) {
  measure <- function(name, decimals) {
    if (is.na(details$fit[[name]])) "" else format_fixed(details$fit[[name]], decimals)
  }
  c(
    `Log-likelihood` = measure("log_likelihood", 1L), AIC = measure("AIC", 1L),
    BIC = measure("BIC", 1L), `Pseudo R-squared` = measure("pseudo_r_squared", 3L),
    `Share correct` = measure("share_correct", 3L),
    `Fitted outside [0, 1]` = with_commas(details$outside)
  )
}
