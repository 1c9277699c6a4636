# What the console and a report both show of a table: a `title`, `columns` of text under their
# headings, which of them are `numeric`, and `notes`.
display_table <- function(x, digits, n) {
  digits <- check_count(digits, "digits")
  if (!identical(n, Inf)) {
    check_count(n, "n")
  }
  calls <- table_calls(x)
  if (is_link_comparison(x, calls)) {
    display_links(x, calls, digits, n)
  } else {
    display_rows(x, calls, digits, n)
  }
}

display_rows <- function(x, calls, digits, n) {
  shown <- x[seq_len(min(nrow(x), n)), , drop = FALSE]
  columns <- arrange_columns(shown)
  notes <- lapply(calls$details, call_notes, digits, intervals = has_own_intervals(shown))
  titles <- vapply(calls$details, estimand_title, "")
  if (length(unique(titles)) > 1L) {
    notes <- Map(function(title, notes) c(paste0(title, "."), notes), titles, notes)
  }
  if (length(unique(notes)) > 1L && nrow(x) > 0L) {
    columns <- c(list(call = as.character(calls$row[seq_len(nrow(shown))])), columns)
  }
  cells <- format_columns(columns, digits)
  names(cells)[names(cells) == "AME"] <- shared_text(calls$details, estimate_heading) %||%
    "Estimate"
  if (has_t_statistics(x)) {
    names(cells)[names(cells) == "z"] <- "t"
  }
  list(
    title = shared_text(calls$details, estimand_title),
    columns = cells,
    numeric = vapply(columns, is.numeric, NA),
    notes = c(describe_cut(nrow(x), n), merge_notes(notes, paste("Call", seq_along(notes))))
  )
}

display_joint <- function(x, digits) {
  digits <- check_count(digits, "digits")
  columns <- as.list(x)
  # Bound tables keep the details of the first alone.
  details <- if (nrow(x) == 1L) attr(x, "details")
  title <- "Joint Wald test"
  notes <- NULL
  if (!is.null(details) && "hypothesis" %in% names(x)) {
    title <- paste0(title, ": ", tested_estimand(details))
    notes <- c(
      paste0("Tested together: ", x$hypothesis, "."),
      paste(call_notes(details, digits, intervals = FALSE), collapse = " ")
    )
    columns$hypothesis <- NULL
  }
  list(
    title = title,
    columns = format_columns(columns, digits),
    numeric = vapply(columns, is.numeric, NA),
    notes = notes
  )
}

# The `details` of the calls behind `x`, and which of them made each `row`. `NULL` after an edit.
table_calls <- function(x) {
  details <- table_details(x)
  if (length(details) > 0L) {
    sources <- locate_rows(x)$source
    list(details = details, row = match(sources, sort(unique(sources))))
  }
}

# Rows are traced to their calls by estimate and error alone, so edited intervals need a check.
has_own_intervals <- function(x) {
  nrow(x) > 0L &&
    all(c("lower", "upper") %in% names(x)) &&
    !is.null(table_details(x)) &&
    isTRUE(all.equal(c(x$lower, x$upper), c(confint(x))))
}

has_t_statistics <- function(x) {
  sources <- table_sources(x)
  used <- if (nrow(x) > 0L && !is.null(table_details(x))) unique(locate_rows(x)$source) else TRUE
  df <- unlist(lapply(sources[used], `[[`, "df"))
  length(df) > 0L && all(is.finite(df))
}

# Brings the labels to the front, without those that repeat another.
arrange_columns <- function(x) {
  columns <- as.list(x)
  if (all(c("measure", "variable", "contrast") %in% names(x))) {
    columns$factor <- NULL
    columns$contrast <- sub("^odds\\((.*)\\) / odds\\((.*)\\)$", "\\1 / \\2", x$contrast)
  } else if ("factor" %in% names(x)) {
    plain <- all(x[["contrast"]] %in% "dy/dx") || identical(x[["contrast"]], x$factor)
    columns[c("variable", if (plain) "contrast")] <- NULL
  }
  columns[order(match(names(columns), c("factor", "measure", "variable", "contrast")))]
}

# Estimates, errors and interval ends share their decimals, so that they can be read across.
format_columns <- function(columns, digits) {
  estimates <- c(columns[["AME"]], columns[["Prediction"]]) %||%
    c(columns[["lower"]], columns[["upper"]])
  decimals <- max(
    decimals_for(estimates, digits),
    decimals_for(columns[["SE"]], max(digits - 1L, 1L))
  )
  Map(format_column, columns, names(columns), MoreArgs = list(digits, decimals))
}

format_column <- function(values, name, digits, decimals) {
  if (!is.null(dim(values)) || is.list(values)) {
    vapply(seq_len(NROW(values)), function(k) toString(format(take_rows(values, k)), 30L), "")
  } else if (!is.numeric(values)) {
    as_label(values)
  } else if (name %in% c("AME", "Prediction", "SE", "lower", "upper")) {
    format_estimates(values, digits, decimals)
  } else if (name %in% c("z", "chisq", "F")) {
    format_fixed(values, 2L)
  } else if (name == "p") {
    format_p(values)
  } else {
    as_label(values)
  }
}

# Smaller values are written as powers of ten, so that one of them does not stretch the rest.
smallest_fixed <- 1e-4

decimals_for <- function(values, digits) {
  sizes <- if (is.numeric(values)) abs(values[is.finite(values)])
  max(0, digits - 1 - floor(log10(min(sizes[sizes >= smallest_fixed], Inf))))
}

format_estimates <- function(values, digits, decimals) {
  text <- format_fixed(values, decimals)
  extreme <- which(abs(values) < max(smallest_fixed, 10^-decimals) | abs(values) >= 1e9)
  text[extreme] <- trimws(formatC(as.double(values[extreme]), digits = digits - 1L, format = "e"))
  replace(text, which(values == 0), "0")
}

format_fixed <- function(values, decimals) trimws(formatC(values, digits = decimals, format = "f"))

format_p <- function(p) {
  replace(format_fixed(p, 3L), which(p < 0.001), paste0("<", format_fixed(0.001, 3L)))
}

describe_cut <- function(rows, n) {
  if (rows > n) {
    paste0(counted(rows - n, "more row"), " not shown. To see all, print with n = Inf.")
  }
}

# A line break or tab in a label would break its table.
one_line <- function(text) gsub("[[:cntrl:]]", " ", text)

text_width <- function(text) nchar(text, "width")
