# The model frame of `glm_fast()`. It is that of `model.frame()`, which would copy every column to
# drop a row, and would add a sixth to the time of a small fit.

# Shares the columns of `data`, and holds character columns as factors. `call` has the expressions
# for `weights`, `offset` and `subset`. Each expression in the named list `groups` adds a column,
# with its name in brackets. Until the last step, the frame has no class.
build_frame <- function(formula, data, call, na_action, threads, groups = NULL) {
  terms <- read_terms(formula, data)
  mask <- eval(quote(environment()), data, environment(terms))
  extras <- list()
  extras$weights <- call$weights
  extras$offset <- call$offset
  frame <- evaluate_frame(terms, c(extras, groups), mask)
  terms <- attr(frame, "terms")
  rows <- NROW(frame[[1L]])
  attr(frame, "row.names") <- frame_row_names(data, frame[[1L]], rows)
  subset <- if (!is.null(call$subset)) {
    explain_failure(eval(call$subset, mask), "`subset` cannot be evaluated")
  }
  if (!is.null(subset)) {
    frame <- subset_frame(frame, subset)
  }
  frame <- drop_missing(frame, na_action, choose_threads(threads, rows * length(frame)))
  if (.row_names_info(frame, 2L) == 0L) {
    abort(
      "There are no rows to fit", if (rows > 0L) " once `subset` and missing values are taken out",
      "."
    )
  }
  for (k in seq_along(frame)[!core_is_bare(frame)]) {
    frame[[k]] <- settle_levels(frame[[k]], names(frame)[k])
  }
  attr(frame, "terms") <- terms
  `class<-`(frame, "data.frame")
}

read_terms <- function(formula, data) {
  terms <- explain_failure(
    terms(formula, data = if (is.list(data)) data), "The formula cannot be read"
  )
  if (attr(terms, "response") == 0L) {
    abort("The formula needs an outcome on its left, as in `y ~ x`.")
  }
  # `glm()` would fit the syntax of lme4 or fixest as a logical "or".
  for (variable in written_variables(terms)[-1L]) {
    if (is_call_to(variable, c("|", "||"))) {
      abort(
        "`", deparse1(variable), "` looks like a random or absorbed effect, but is inside another ",
        "term. Write `y ~ x | id` or `y ~ x + (1 | id)`, or for a logical \"or\" `I(",
        deparse1(variable), ")`."
      )
    }
  }
  terms
}

# The columns in all rows, with `terms` that record their classes and how to make them again.
evaluate_frame <- function(terms, extras, mask) {
  written <- attr(terms, "variables")
  variables <- attr(terms, "predvars") %||% written
  frame <- c(as.vector(variables, "list")[-1L], extras)
  names <- c(vapply(as.vector(written, "list")[-1L], leaf_name, ""), sprintf("(%s)", names(extras)))
  explain_failure(
    for (k in seq_along(frame)) {
      code <- frame[[k]]
      frame[k] <- list(if (is.call(code)) evaluate_call(code, mask) else eval(code, mask))
    },
    "`", names[k], "` cannot be evaluated"
  )
  names(frame) <- names
  if (length(extras) > 0L) {
    frame <- frame[seq_along(frame) < length(written) | !vapply(frame, is.null, NA)]
  }
  rows <- NROW(frame[[1L]])
  classes <- `names<-`(rep("numeric", length(frame)), names(frame))
  for (k in seq_along(frame)[!core_is_bare(frame) | lengths(frame) != rows]) {
    column <- check_column(frame[[k]], names(frame)[k], rows)
    classes[k] <- .MFclass(column)
    if (inherits(column, c("integer64", "haven_labelled_spss"))) {
      frame[[k]] <- plain_values(column)
    } else if (is.matrix(column) && k < length(written)) {
      variables[[k + 1L]] <- makepredictcall(column, variables[[k + 1L]])
    }
  }
  attributes(terms)[c("predvars", "dataClasses")] <- list(variables, classes)
  `attr<-`(frame, "terms", terms)
}

check_column <- function(column, name, rows) {
  usable <- any(typeof(column) == c("double", "integer", "logical", "character"))
  if (!usable || length(dim(column)) > 2L) {
    abort(
      "`", name, "` is ", describe_value(column),
      ". A model takes numbers, logicals, characters and factors."
    )
  }
  if (NROW(column) != rows) {
    abort(
      "The variables' lengths differ: `", name, "` has ", counted(NROW(column), "row"),
      ", and the outcome has ", with_commas(rows), "."
    )
  }
  column
}

frame_row_names <- function(data, outcome, rows) {
  if (.row_names_info(data, 2L) == rows && rows > 0L) {
    return(.row_names_info(data, 0L))
  }
  (if (is.matrix(outcome)) rownames(outcome) else names(outcome)) %||% .set_row_names(rows)
}

# As in `glm()`, an `NA` selects a row of missing values, which is left to `na.action`. Under a
# condition, only that row's outcome and name go missing, so that the other columns stay shared.
subset_frame <- function(frame, subset) {
  if (!is.logical(subset) || length(subset) != .row_names_info(frame, 2L)) {
    return(frame_rows(frame, subset_rows(subset, frame)))
  }
  rows <- unname(which(if (anyNA(subset)) subset | is.na(subset) else subset))
  frame <- frame_rows(frame, rows)
  if (anyNA(subset)) {
    unknown <- which(is.na(subset[rows]))
    frame[[1L]][unknown] <- NA
    attr(frame, "row.names")[unknown] <- NA
  }
  frame
}

subset_rows <- function(subset, frame) {
  rows <- .row_names_info(frame, 2L)
  if (is.logical(subset) && length(subset) != 1L) {
    abort(
      "`subset` has ", counted(length(subset), "value"), ", but there are ", counted(rows, "row"),
      "."
    )
  }
  if (is.factor(subset)) {
    abort("`subset` must be a condition, or the numbers or names of rows, not a factor.")
  }
  if (is.character(subset)) {
    # Numbers are matched much faster than their text.
    names <- attr(frame, "row.names")
    subset <- match(if (is.integer(names)) strtoi(subset, 10L) else subset, names)
  }
  explain_failure(seq_len(rows)[subset], "`subset` does not select rows")
}

# Plain numbers are not copied, unless the rows are out of order, or so few that reading past the
# others would cost more.
frame_rows <- function(frame, rows) {
  rising <- core_is_rising(rows)
  names <- if (rising && .row_names_info(frame) < 0L) rows else attr(frame, "row.names")[rows]
  if (!rising && anyDuplicated(rows, incomparables = NA)) {
    names <- make.unique(as.character(names))
  }
  shared <- core_is_bare(frame) & (rising && length(rows) > .row_names_info(frame, 2L) / 4)
  frame[shared] <- if (any(shared)) core_row_views(frame[shared], rows)
  frame[!shared] <- lapply(frame[!shared], take_rows, rows)
  `attr<-`(frame, "row.names", names)
}

drop_missing <- function(frame, na_action, threads) {
  suspects <- !core_is_finite(frame, threads)
  if (!any(suspects)) {
    return(frame)
  }
  where <- function() ticked(names(frame)[suspects])
  na_action <- explain_failure(match.fun(na_action %||% na.pass), "`na.action` must be a function")
  if (identical(na_action, na.omit) || identical(na_action, na.exclude)) {
    rows <- core_complete_rows(frame[suspects], .row_names_info(frame, 2L), threads)
    if (length(rows$kept) == 0L) {
      abort("No row is complete: values are missing in ", where(), ".")
    }
    # If no row is omitted, a value is infinite, and is refused below.
    names <- attr(frame, "row.names")[rows$omitted]
    names(rows$omitted) <- if (anyNA(names)) make.unique(paste(names)) else names
    class(rows$omitted) <- if (identical(na_action, na.omit)) "omit" else "exclude"
    frame <- `attr<-`(frame_rows(frame, rows$kept), "na.action", rows$omitted)
  } else {
    class(frame) <- "data.frame"
    frame <- explain_failure(
      unclass(na_action(frame)), "`na.action` refuses the missing values in ", where()
    )
  }
  check_finite(frame[suspects], attr(frame, "row.names"), threads)
  frame
}

check_finite <- function(columns, row_names, threads = 1L) {
  for (k in which(!core_is_finite(columns, threads))) {
    values <- unclass(columns[[k]])
    bad <- which(if (is.character(values)) is.na(values) else !is.finite(values))[1L]
    abort(
      "`", names(columns)[k], "` is ", values[bad], " in row ",
      row_names[(bad - 1L) %% length(row_names) + 1L], ". Recode or drop such rows."
    )
  }
}

# Makes a factor of characters, and drops the levels that no row has.
settle_levels <- function(column, name) {
  if (is.character(column) && is.null(dim(column))) {
    text <- number_values(column)
    seen <- as.vector(column[text$first])
    # Sorting an id column is slow, and its model will be refused for its size.
    levels <- if (length(seen) > limits$coefficients + 1L) seen else sort_text(seen)
    return(as_levels(seen, levels)[text$codes])
  }
  used <- if (is.factor(column)) tabulate(column, nlevels(column)) > 0L
  if (all(used)) {
    return(column)
  }
  if (is.matrix(attr(column, "contrasts"))) {
    warn("The contrasts of `", name, "` are dropped, because some of its levels have no rows.")
  }
  structure(cumsum(used)[column], levels = levels(column)[used], class = class(column))
}
