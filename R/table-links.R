# The effects of several models or links in the console, with a column for each.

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
  numbers <- c("AME", "SE", "z", "p", "lower", "upper")
  labels <- arrange_columns(x[setdiff(names(x), c(calls$details[[1L]]$at[1L], numbers))])
  labels <- `names<-`(lapply(labels, show_values), readable(names(labels)))
  keys <- do.call(paste, c(unname(labels), sep = "\r"))
  effects <- utils::head(unique(keys), n)
  numbers <- format_columns(as.list(x)[c("AME", "SE")], digits)
  links <- are_links(calls$details)
  measures <- if (links) do.call(cbind, lapply(calls$details, format_fit))
  models <- lapply(seq_along(calls$details), function(k) {
    rows <- match(effects, replace(keys, calls$row != k, NA))
    cells <- rbind(numbers$AME[rows], paste0("(", numbers$SE[rows], ")"))
    cells[, is.na(rows)] <- ""
    c(cells, measures[, k], use.names = FALSE)
  })
  names(models) <- model_names(calls$details)
  labels <- lapply(labels, function(values) {
    c(rbind(values[match(effects, keys)], ""), character(NROW(measures)))
  })
  labels$factor[-seq_len(2L * length(effects))] <- as.character(rownames(measures))
  notes <- titled_notes(calls$details, digits, intervals = FALSE, model = !links)
  list(
    title = shared_text(calls$details, estimand_title),
    columns = c(labels, models),
    numeric = rep(c(FALSE, TRUE), c(length(labels), length(models))),
    notes = c(
      describe_cut(length(unique(keys)), n),
      merge_notes(lapply(notes, append, "Standard errors are in parentheses.", 0L), names(models)),
      if (links) likelihood_note(calls$details)
    )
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
