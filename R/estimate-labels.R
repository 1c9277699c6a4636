# What a report needs in order to name things in words.
#
# `variables` has the label of each column that has one, as files from Stata and SPSS give them.
# `values` has each such column's value labels: the codes, named by their labels. `targets` are the
# effects that move between levels, a risk table's exposure, and both sides of an interaction.
variable_labels <- function(job) {
  model <- job$model
  # Arithmetic keeps a column's labels, which `log(income)` and `1 - works` must not have.
  outcome <- attr(model$terms, "variables")[[2L]]
  own <- is.symbol(outcome) || is_accessor(outcome) || is_call_to(outcome, factor_makers)
  names <- c(
    if (own) names(model$frame)[1L], names(job$scope$values), job$options$by,
    all.vars(job$options$among)
  )
  # Taking rows, or wrapping a column in `factor()`, can strip the labels from the model frame.
  fit_data <- labelled_lineup(model, names)
  found <- labelled_columns(list(model$frame, fit_data, job$options$data), names)
  targets <- list()
  for (target in job$targets) {
    # The code of a step is of no use to a report, and may hold functions.
    target$code <- NULL
    if (!is.null(target$levels) || job$kind == "interactions") targets <- c(targets, list(target))
  }
  labels <- list(targets = targets)
  if (length(found) > 0L) {
    labels$variables <- unlist(lapply(first_valid(found, "label", is_text), as.vector))
    # A variable that the formula gives new labels goes by those.
    books <- first_valid(found[!names(found) %in% names(job$scope$recoded)], "labels", is_code_book)
    labels$values <- lapply(books, function(book) `names<-`(as.vector(book), names(book)))
  }
  labels
}

labelled_columns <- function(frames, names) {
  columns <- list()
  for (frame in frames) {
    columns <- c(columns, if (is.list(frame)) .subset(frame, names))
  }
  columns[core_is_labelled(columns)]
}

# A fit from `lm()` keeps no data. Checking that the workspace still has them takes time, so it is
# done only if there are labels to gain.
labelled_lineup <- function(model, columns) {
  if (is.list(model[["data"]]) || !is.language(model$call$data)) {
    return(model[["data"]])
  }
  data <- get0(c(all.vars(model$call$data), "data")[1L], term_environment(model))
  if (length(labelled_columns(list(data), columns)) > 0L) {
    with_fit_data(model, NULL, function(lineup) lineup$data)
  }
}

first_valid <- function(columns, attribute, is_valid) {
  values <- Filter(is_valid, lapply(columns, attr, attribute, exact = TRUE))
  values[!duplicated(names(values))]
}

is_text <- function(value) is.character(value) && isTRUE(nzchar(value, keepNA = TRUE))

is_code_book <- function(value) is.atomic(value) && !is.null(names(value))
