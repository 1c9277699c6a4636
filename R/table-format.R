first_rows <- function(x, n) {
  if (!identical(n, Inf)) {
    check_count(n, "n")
  }
  x[seq_len(min(nrow(x), n)), , drop = FALSE]
}

display_rows <- function(x, shown, calls, digits) {
  columns <- arrange_columns(shown)
  notes <- titled_notes(calls$details, digits, intervals = has_own_intervals(shown))
  names <- model_names(calls$details)
  if (
    length(unique(notes)) > 1L &&
      nrow(x) > 0L &&
      (is.null(names) || !any(model_columns %in% names(x)))
  ) {
    names <- NULL
    columns <- c(list(call = as.character(calls$row[seq_len(nrow(shown))])), columns)
  }
  cells <- format_columns(columns, digits)
  names(cells)[names(cells) == "AME"] <- estimates_heading(calls$details)
  if (has_t_statistics(calls$details %||% table_sources(x))) {
    names(cells)[names(cells) == "z"] <- "t"
  }
  list(
    title = shared_text(calls$details, estimand_title),
    columns = cells,
    numeric = vapply(columns, is.numeric, NA),
    notes = c(
      describe_cut(nrow(x), nrow(shown)),
      merge_notes(notes, names %||% paste("Call", seq_along(notes))),
      if ("number needed to treat" %in% shown[["measure"]]) treatment_note
    )
  )
}

display_joint <- function(x, digits) {
  digits <- check_count(digits, "digits")
  columns <- as.list(x)
  details <- attr(x, "details")
  groups <- columns[!names(x) %in% c("hypothesis", "chisq", "F", "df", "df_residual", "p")]
  # Bound tables keep the details of the first alone. One call's rows differ in their groups.
  if (nrow(x) > 1L && (length(groups) == 0L || anyDuplicated(new_frame(groups)))) {
    details <- NULL
  }
  title <- "Joint Wald test"
  notes <- NULL
  if (!is.null(details) && "hypothesis" %in% names(x)) {
    title <- paste0(title, ": ", tested_estimand(details))
    notes <- paste(call_notes(details, digits, intervals = FALSE), collapse = " ")
    if (length(unique(x$hypothesis)) == 1L) {
      notes <- c(paste0("Tested together: ", readable(x$hypothesis[1L]), "."), notes)
      columns$hypothesis <- NULL
    }
  }
  list(
    title = title,
    columns = format_columns(columns, digits),
    numeric = vapply(columns, is.numeric, NA),
    notes = notes
  )
}

model_columns <- c("model", "link")

# The name of the column that tells models or links apart, or `NULL`.
model_column <- function(x) {
  names <- unlist(lapply(table_sources(x), function(source) {
    if (!is.null(source$details$model_name)) intersect(source$details$at, model_columns)
  }))
  if (any(names %in% names(x))) intersect(names, names(x))[1L]
}

# `NULL` unless each call is a model with a name of its own.
model_names <- function(calls) {
  names <- unlist(lapply(calls, function(details) {
    if (details$kind == "links") link_headings(details$link_name) else details$model_name
  }))
  if (length(calls) > 0L && length(unique(names)) == length(calls)) readable(names)
}

link_headings <- function(links) ifelse(links == "lpm", "LPM", capitalised(links))

# Rows are traced to their calls by estimate and error alone, so edited intervals need a check.
has_own_intervals <- function(x) {
  nrow(x) > 0L &&
    all(c("lower", "upper") %in% names(x)) &&
    !is.null(table_details(x)) &&
    isTRUE(all.equal(c(x$lower, x$upper), c(confint(x))))
}

has_t_statistics <- function(calls) {
  df <- unlist(lapply(calls, `[[`, "df"))
  any(is.finite(df)) && !any(is.infinite(df))
}

# Brings the labels to the front, without those that repeat another.
arrange_columns <- function(x) {
  columns <- as.list(x)
  if (all(c("measure", "variable", "contrast") %in% names(x))) {
    columns$factor <- NULL
    columns$contrast <- sub("^odds\\((.*)\\) / odds\\((.*)\\)$", "\\1 / \\2", readable(x$contrast))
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
  cells <- Map(format_column, columns, names(columns), MoreArgs = list(digits, decimals))
  `names<-`(cells, readable(names(columns)))
}

format_column <- function(values, name, digits, decimals) {
  if (!is.numeric(values) || !is.null(dim(values))) {
    show_values(values)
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

text_width <- function(text) nchar(text, "width")
