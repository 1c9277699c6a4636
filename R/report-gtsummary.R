# gtsummary's own method looks for a model frame, so this one builds the same table from the rows.

#' @exportS3Method gtsummary::tbl_regression
tbl_regression.marginsfast <- function(
  x,
  label = NULL,
  include = NULL,
  conf.level = NULL,
  conf.int = TRUE,
  estimate_fun = format_effects,
  pvalue_fun = gtsummary::label_style_pvalue(digits = 1L),
  ...
) {
  check_dots(...length(), ...names(), tbl_regression.marginsfast)
  x <- check_tables(summary(x, level = conf.level))[[1L]]
  content <- report_content(list(x), check_labels(gtsummary_labels(label) %||% TRUE))
  body <- gtsummary_body(content)
  # A data frame with a column for each variable lets `include` be any tidy selection.
  variables <- as.data.frame(table(body$variable) |> as.list(), check.names = FALSE)
  chosen <- names(dplyr::select(variables, {{ include }}))
  if (!missing(include)) {
    body <- body[body$variable %in% chosen, ]
  }
  settings <- grep("^setting_", names(body), value = TRUE)
  headings <- c(
    label = "Characteristic",
    `names<-`(markdown_text(names(described_settings(content))), settings),
    estimate = estimates_heading(content$calls),
    conf.low = if (check_flag(conf.int, "conf.int")) interval_heading(content),
    p.value = "p-value"
  )
  style <- gtsummary::modify_table_styling
  numbers <- c("estimate", "std.error", "conf.low", "conf.high")
  table <- gtsummary::as_gtsummary(
    body,
    N = content$calls[[1L]]$rows %||% NA,
    call_list = list(tbl_regression = match.call())
  ) |>
    style(columns = names(body), hide = TRUE) |>
    style(columns = names(headings), label = paste0("**", headings, "**"), hide = FALSE) |>
    style(columns = !!numbers, fmt_fun = estimate_fun) |>
    style(columns = "p.value", fmt_fun = pvalue_fun) |>
    style(columns = "label", rows = .data$row_type == "level", indent = 4L) |>
    style(columns = !!numbers, rows = .data$reference_row %in% TRUE, missing_symbol = "\u2014") |>
    style(
      columns = "conf.low",
      rows = !is.na(.data$conf.low),
      cols_merge_pattern = "{conf.low}, {conf.high}"
    )
  names <- model_names(content$calls) %||% paste("Call", seq_along(content$calls))
  notes <- c(
    enclose(shared_text(content$calls, estimand_title), "", "."),
    merge_notes(titled_notes(content$calls, 3L), names)
  )
  if (length(notes) > 0L) {
    table <- gtsummary::modify_source_note(table, markdown_text(paste(notes, collapse = " ")))
  }
  `class<-`(table, c("tbl_regression", "gtsummary"))
}

# Three decimals, unless they would round an effect away.
format_effects <- function(values) {
  decimals <- ifelse(abs(values) < 0.001, decimals_keeping(values, 2L), 3L)
  text <- sprintf("%.*f", as.integer(replace(decimals, is.na(decimals), 3L)), values)
  replace(text, is.na(values), NA)
}

# gtsummary takes labels by name, or as formulas such as `age ~ "Age"`.
gtsummary_labels <- function(label) {
  unlist(lapply(c(label), function(one) {
    if (!inherits(one, "formula")) {
      return(one)
    }
    names <- if (is.character(one[[2L]])) one[[2L]] else all.vars(one[[2L]])
    `names<-`(rep(eval(one[[3L]], environment(one)), length(names)), names)
  }))
}

gtsummary_body <- function(content) {
  rows <- content$rows
  lines <- effect_lines(rows)
  estimated <- function(values) replace(values[lines$from], lines$role != "estimate", NA)
  settings <- lapply(described_settings(content), estimated)
  names(settings) <- sprintf("setting_%d", seq_along(settings))
  columns <- c(estimate = "estimate", tidy_names[c("SE", "z", "lower", "upper", "p")])
  numbers <- lapply(rows[names(columns)], estimated)
  dplyr::as_tibble(c(
    list(
      variable = replace(rows$variable, rows$variable == "", "prediction")[lines$from],
      var_label = rows$name[lines$from],
      var_type = ifelse(is.na(rows$level), "continuous", "categorical")[lines$from],
      reference_row = ifelse(lines$indented, lines$role == "reference", NA),
      row_type = ifelse(lines$indented, "level", "label"),
      label = lines$label,
      N = rows$n[lines$from]
    ),
    settings,
    `names<-`(numbers, columns)
  ))
}
