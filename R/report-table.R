#' A table for a paper
#'
#' Lays out one result, or several side by side, for HTML, PDF or Word. A result that is left as the
#' value of an R Markdown chunk prints through this function.
#'
#' @section Layouts:
#' * **Effects** have a row each. Levels are listed under their variable, after the reference.
#' * **Models and `by` groups** have a column each, with their own N. If there are too many for the
#'   page, they are listed down it.
#' * **Levels of an ordered or multinomial outcome** have a column each, if they fit. Models and
#'   groups then go down the page.
#' * **Risks** have a row for each level of the exposure, with the observed events and rows, and a
#'   column for each measure. A number needed to treat whose difference may be zero has an interval
#'   that runs through infinity (Altman 1998).
#'
#' The caption names the estimand and the event. The notes give the model, sample, weights, errors
#' and degrees of freedom. Both are left out once estimates or standard errors have been edited.
#'
#' @section Labels:
#' Variables and values go by the labels that haven reads from Stata and SPSS files, which are the
#' attributes `label` and `labels` of a column. All text is printed as it is, and never read as
#' Markdown, HTML or LaTeX.
#'
#' @section Formats:
#' Labels wrap, and numbers never do. A wide table is set in smaller type.
#'
#' PDF needs the LaTeX packages tabularray, siunitx and ulem, which TinyTeX installs by itself.
#' Labels in Japanese, Korean or Chinese need an engine and font that cover them, such as
#' `latex_engine: xelatex` with a suitable `mainfont`.
#'
#' In Word, rules come from the style "Table" of the reference document. Of further styling, bold
#' and italics carry over.
#'
#' @param x A table from [margins_fast()] or one of its companions, or a named list of them.
#' @param ... Not used.
#' @param digits A whole number. Each row has the decimals that give its standard error one
#'   significant digit fewer than this. At the default, ratios have at least two decimals and risks
#'   in percent at least one.
#' @param percent `TRUE` or `FALSE`: give probabilities in percent, and their changes in percentage
#'   points? `NULL` does so for risk tables only.
#' @param stars `TRUE` marks p-values below 0.05, 0.01 and 0.001. A numeric vector sets other
#'   thresholds, such as `c(0.1, 0.05, 0.01)`.
#' @param labels `TRUE` uses the data's labels, and `FALSE` its names and codes. A named character
#'   vector adds your own, for variables, the outcome, or single levels by their name in the column
#'   `factor`.
#' @param statistic What to show with each estimate: a character vector from `"std.error"`,
#'   `"conf.int"`, `"statistic"` and `"p.value"`. `NULL` takes the standard error, interval and
#'   p-value, or the interval alone where they share a cell with the estimate.
#' @param caption A string to replace the caption, or `NULL`.
#' @param notes A character vector of further notes, or `NULL`.
#' @returns A [tinytable::tt()] table, which [tinytable::style_tt()] can style and
#'   [tinytable::save_tt()] can write to a file.
#' @references Altman, D. G. (1998). Confidence intervals for the number needed to treat. *BMJ* 317,
#'   1309-1312.
#' @examples
#' short <- glm_fast(deny ~ afam + pirat, data = hmda)
#' long <- update(short, . ~ . + chist)
#' words <- c(afam = "Black applicant", pirat = "Debt to income", chist = "Credit history")
#' report_table(margins_fast(long), labels = words, percent = TRUE)
#' report_table(
#'   list(Short = margins_fast(short), Long = margins_fast(long)),
#'   labels = words, statistic = "std.error", stars = TRUE
#' )
#' report_table(risk_table(long, "afam"), labels = words)
#' @export
report_table <- function(
  x,
  ...,
  digits = 3L,
  percent = NULL,
  stars = FALSE,
  labels = TRUE,
  statistic = NULL,
  caption = NULL,
  notes = NULL
) {
  check_dots(...length(), ...names(), report_table)
  style <- list(
    digits = check_count(digits, "digits"),
    percent = if (!is.null(percent)) check_flag(percent, "percent"),
    stars = check_stars(stars),
    statistic = check_statistic(statistic),
    labels = check_labels(labels)
  )
  if (!is.null(caption) && length(check_names(caption, "caption")) > 1L) {
    abort("`caption` must be one string, not ", describe_value(caption), ".")
  }
  if (!is.null(notes)) {
    check_names(notes, "notes")
  }
  layout <- if (!missing(x) && inherits(x, "marginsfast_joint")) {
    joint_layout(x, style)
  } else {
    report_layout(report_content(check_tables(x), labels), style)
  }
  draw_table(layout, caption %||% layout$title, c(layout$notes, notes))
}

check_tables <- function(x) {
  tables <- if (!missing(x)) {
    if (is.object(x) || !is.list(x)) list(x) else x
  }
  if (length(tables) == 0L || !all(vapply(tables, inherits, NA, "marginsfast"))) {
    abort("`x` must be a table such as `margins_fast()` returns, or a named list of them.")
  }
  if (length(tables) > 1L && !has_distinct_names(tables)) {
    abort("Give each table in `x` a name of its own, as in `list(Base = x, Full = y)`.")
  }
  if (any(unlist(lapply(tables, dim)) == 0L)) {
    abort("`x` has no rows or no columns to report.")
  }
  tables
}

check_stars <- function(stars) {
  if (isTRUE(stars) || isFALSE(stars)) {
    return(if (stars) c(0.05, 0.01, 0.001))
  }
  if (!is.numeric(stars) || length(stars) == 0L || !isTRUE(all(stars > 0 & stars < 1))) {
    abort("`stars` must be `TRUE`, `FALSE` or thresholds such as `c(0.1, 0.05, 0.01)`.")
  }
  sort(unique(stars), decreasing = TRUE)
}

check_statistic <- function(statistic) {
  if (!is.null(statistic)) {
    choices <- c("std.error", "conf.int", "statistic", "p.value")
    unique(vapply(as.list(statistic), check_choice, "", "statistic", choices, USE.NAMES = FALSE))
  }
}

check_labels <- function(labels) {
  named <- is.character(labels) && !anyNA(labels) && !is.null(names(labels))
  if (!isTRUE(labels) && !isFALSE(labels) && !(named && all(nzchar(names(labels))))) {
    abort("`labels` must be `TRUE`, `FALSE` or named text, as in `c(age = \"Age in years\")`.")
  }
  labels
}
