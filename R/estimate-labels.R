# What a report needs in order to name things in words.
#
# `variables` has the label of each column that has one, as files from Stata and SPSS give them.
# `values` has each such column's value labels: the codes, named by their labels. `targets` are the
# effects that move between levels, a risk table's exposure, and both sides of an interaction.
variable_labels <- function(job) {
  model <- job$model
  names <- c(
    names(model$frame)[1L], names(job$scope$values), job$options$by, all.vars(job$options$among)
  )
  # Taking rows, or wrapping a column in `factor()`, can strip the labels from the model frame.
  found <- c(
    column_attributes(model$frame, names),
    column_attributes(labelled_lineup(model, names), names),
    column_attributes(job$options$data, names)
  )
  targets <- list()
  for (target in job$targets) {
    if (job$kind == "interactions" || length(target$levels) > 0L) {
      # The code of a step is of no use to a report, and may hold functions.
      targets <- c(targets, list(target[names(target) != "code"]))
    }
  }
  list(
    variables = if (length(found) > 0L) unlist(first_valid(found, "label", is_text)),
    values = if (length(found) > 0L) {
      # A variable that the formula gives new labels goes by those.
      first_valid(found[!names(found) %in% names(job$scope$recoded)], "labels", is_code_book)
    },
    targets = targets
  )
}

column_attributes <- function(data, names) {
  if (is.list(data)) {
    columns <- .subset(data, names)
    labelled <- core_is_labelled(columns)
    if (any(labelled)) lapply(columns[labelled], attributes)
  }
}

# A fit from `lm()` keeps no data. Checking that the workspace still has them takes time, so it is
# done only if there are labels to gain.
labelled_lineup <- function(model, columns) {
  if (is.list(model[["data"]]) || !is.language(model$call$data)) {
    return(model[["data"]])
  }
  data <- get0(c(all.vars(model$call$data), "data")[1L], term_environment(model))
  if (length(column_attributes(data, columns)) > 0L) {
    with_fit_data(model, NULL, function(lineup) lineup$data)
  }
}

first_valid <- function(found, attribute, is_valid) {
  values <- lapply(found, `[[`, attribute)
  values <- values[vapply(values, is_valid, NA)]
  lapply(values[!duplicated(names(values))], function(value) {
    `names<-`(as.vector(value), if (attribute == "labels") names(value))
  })
}

is_text <- function(value) {
  is.character(value) && length(value) == 1L && !is.na(value) && nzchar(value)
}

is_code_book <- function(value) is.atomic(value) && !is.null(names(value))
