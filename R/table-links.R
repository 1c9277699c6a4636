# A table from `compare_links()`, laid out with a column for each link.

link_headings <- function(links) ifelse(links == "lpm", "LPM", capitalised(links))

# Columns that were added or dropped, and bound comparisons, need the long layout.
is_link_comparison <- function(x, calls) {
  links <- unlist(lapply(calls$details, `[[`, "link_name"))
  own <- c(
    fixed_columns[!fixed_columns %in% c("Prediction", "measure")],
    calls$details[[1L]][c("at", "by")]
  )
  nrow(x) > 0L &&
    length(links) > 1L &&
    length(links) == length(calls$details) &&
    !anyDuplicated(links) &&
    setequal(names(x), unlist(own)) &&
    identical(x$link, links[calls$row]) &&
    !is.null(shared_text(calls$details, estimand_title))
}

display_links <- function(x, calls, digits, n) {
  labels <- arrange_columns(x[setdiff(
    names(x),
    c("link", "AME", "SE", "z", "p", "lower", "upper")
  )])
  labels <- lapply(labels, as_label)
  keys <- do.call(paste, c(unname(labels), sep = "\r"))
  effects <- utils::head(unique(keys), n)
  numbers <- format_columns(as.list(x)[c("AME", "SE")], digits)
  measures <- do.call(cbind, lapply(calls$details, format_fit))
  links <- lapply(seq_along(calls$details), function(k) {
    rows <- match(effects, replace(keys, calls$row != k, NA))
    cells <- rbind(numbers$AME[rows], paste0("(", numbers$SE[rows], ")"))
    cells[, is.na(rows)] <- ""
    c(cells, measures[, k], use.names = FALSE)
  })
  names(links) <- link_headings(vapply(calls$details, `[[`, "", "link_name"))
  labels <- lapply(labels, function(values) {
    c(rbind(values[match(effects, keys)], ""), character(nrow(measures)))
  })
  labels$factor[-seq_len(2L * length(effects))] <- rownames(measures)
  notes <- lapply(calls$details, call_notes, digits, intervals = FALSE, model = FALSE)
  list(
    title = estimand_title(calls$details[[1L]]),
    columns = c(labels, links),
    numeric = rep(c(FALSE, TRUE), c(length(labels), length(links))),
    notes = c(
      describe_cut(length(unique(keys)), n),
      merge_notes(lapply(notes, append, "Standard errors are in parentheses.", 0L), names(links)),
      if ("LPM" %in% names(links)) {
        "The LPM's likelihood is normal, so its AIC and BIC do not compare with the others'."
      }
    )
  )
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
