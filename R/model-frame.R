# The model frame of `glm_fast()`. It shares the columns of `data`, and holds character columns as
# factors. `call` has the expressions for `weights`, `offset` and `subset`. Each expression in the
# named list `groups` adds a column, with its name in brackets.
build_frame <- function(formula, data, call, na_action, threads, groups = NULL) {
  terms <- read_terms(formula, data)
  frame <- evaluate_frame(terms, data, call, groups)
  terms <- attr(frame, "terms")
  rows <- .row_names_info(frame, 2L)
  if (!is.null(call$subset)) {
    subset <- explain_failure(
      eval(call$subset, data, environment(terms)), "`subset` cannot be evaluated"
    )
    frame <- subset_frame(frame, subset)
  }
  frame <- drop_missing(frame, na_action, choose_threads(threads, rows * length(frame)))
  if (.row_names_info(frame, 2L) == 0L) {
    abort(
      "There are no rows to fit", if (rows > 0L) " once `subset` and missing values are taken out",
      "."
    )
  }
  attr(frame, "terms") <- terms
  settle_levels(frame)
}

read_terms <- function(formula, data) {
  terms <- explain_failure(
    terms(formula, data = if (is.list(data)) data), "The formula cannot be read"
  )
  if (attr(terms, "response") == 0L) {
    abort("The formula needs an outcome on its left, as in `y ~ x`.")
  }
  terms
}

# What `model.frame()` makes before it drops rows, but with each call run by `evaluate_term()`.
evaluate_frame <- function(terms, data, call, groups) {
  written <- attr(terms, "variables")
  variables <- framing <- attr(terms, "predvars") %||% written
  names <- character(length(written) - 1L)
  calls <- NULL
  for (k in seq_along(names)) {
    variable <- variables[[k + 1L]]
    names[k] <- leaf_name(written[[k + 1L]])
    if (is.call(variable)) {
      calls <- c(calls, k)
      if (k > 1L) {
        check_no_bar(variable)
      }
      framing[[k + 1L]] <- as.call(c(evaluate_term, call("quote", variable)))
    }
  }
  extras <- c(list(weights = call$weights, offset = call$offset), groups)
  framing[length(framing) + seq_along(extras)] <- extras
  frame <- explain_failure(
    eval(framing, data, environment(terms)), "The model's variables cannot be read"
  )
  names(frame) <- c(names, sprintf("(%s)", names(extras)))
  frame <- frame[seq_along(frame) <= length(names) | !vapply(frame, is.null, NA)]
  rows <- NROW(frame[[1L]])
  classes <- `names<-`(rep("numeric", length(frame)), names(frame))
  for (k in which(!core_is_bare(frame) | lengths(frame) != rows)) {
    column <- check_column(frame[[k]], names(frame)[k], rows)
    classes[k] <- .MFclass(column)
    if (inherits(column, c("integer64", "haven_labelled_spss"))) {
      frame[[k]] <- plain_values(column)
    } else if (is.matrix(column) && any(calls == k)) {
      variables[[k + 1L]] <- makepredictcall(column, variables[[k + 1L]])
    }
  }
  attributes(terms)[c("predvars", "dataClasses")] <- list(variables, classes)
  attr(frame, "terms") <- terms
  new_frame(frame, frame_row_names(data, frame[[1L]], rows))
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

# `glm()` would fit the syntax of lme4 or fixest as a logical "or".
check_no_bar <- function(expression) {
  if (any(function_name(expression[[1L]]) == c("|", "||"))) {
    abort(
      "`", deparse1(expression), "` looks like a random or absorbed effect, but is inside ",
      "another term. Write `y ~ x | id` or `y ~ x + (1 | id)`, or for a logical \"or\" `I(",
      deparse1(expression), ")`."
    )
  }
}

evaluate_term <- function(expression) {
  env <- parent.frame()
  explain_failure(
    evaluate_call(expression, env), "`", deparse1(expression), "` cannot be evaluated"
  )
}

# As in `glm()`, an `NA` selects a row of missing values, which is left to `na.action`. Under a
# condition, only that row's outcome and name go missing, so that the other columns stay shared.
subset_frame <- function(frame, subset) {
  if (!is.logical(subset) || length(subset) != .row_names_info(frame, 2L)) {
    return(frame_rows(frame, subset_rows(subset, frame)))
  }
  if (!anyNA(subset)) {
    return(frame_rows(frame, unname(which(subset))))
  }
  rows <- unname(which(subset | is.na(subset)))
  unknown <- which(is.na(subset[rows]))
  frame <- unclass(frame_rows(frame, rows))
  frame[[1L]][unknown] <- NA
  new_frame(frame, replace(attr(frame, "row.names"), unknown, NA))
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
  numbered <- .row_names_info(frame) < 0L
  names <- if (numbered && rising) rows else attr(frame, "row.names")[rows]
  if (!rising && anyDuplicated(rows, incomparables = NA)) {
    names <- make.unique(as.character(names))
  }
  columns <- .subset(frame, TRUE)
  shared <- core_is_bare(columns) & (rising && length(rows) > .row_names_info(frame, 2L) / 4)
  if (any(shared)) {
    columns[shared] <- core_row_views(columns[shared], rows)
  }
  columns[!shared] <- lapply(columns[!shared], take_rows, rows)
  new_frame(columns, names)
}

drop_missing <- function(frame, na_action, threads) {
  suspects <- !core_is_finite(frame, threads)
  if (!any(suspects)) {
    return(frame)
  }
  na_action <- explain_failure(match.fun(na_action %||% na.pass), "`na.action` must be a function")
  kind <- if (identical(na_action, na.omit)) {
    "omit"
  } else if (identical(na_action, na.exclude)) {
    "exclude"
  }
  if (is.null(kind)) {
    frame <- explain_failure(
      na_action(frame), "`na.action` refuses the missing values in ",
      ticked(names(frame)[suspects])
    )
  } else {
    rows <- core_complete_rows(.subset(frame, suspects), .row_names_info(frame, 2L), threads)
    omitted <- rows$omitted
    if (length(rows$kept) == 0L) {
      abort("No row is complete: values are missing in ", ticked(names(frame)[suspects]), ".")
    }
    if (length(omitted) > 0L) {
      names <- attr(frame, "row.names")[omitted]
      names <- if (anyNA(names)) make.unique(paste(names)) else names
      omitted <- structure(omitted, names = names, class = kind)
      frame <- `attr<-`(frame_rows(frame, rows$kept), "na.action", omitted)
    }
  }
  check_finite(.subset(frame, suspects), attr(frame, "row.names"), threads)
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

# Makes factors of characters, and drops the levels that no row has.
settle_levels <- function(frame) {
  class(frame) <- NULL
  for (k in seq_along(frame)[!core_is_bare(frame)]) {
    column <- frame[[k]]
    if (is.character(column) && is.null(dim(column))) {
      text <- number_values(column)
      seen <- as.vector(column[text$first])
      # Sorting an id column is slow, and its model will be refused for its size.
      levels <- if (length(seen) > limits$coefficients + 1L) seen else sort_text(seen)
      frame[[k]] <- as_levels(seen, levels)[text$codes]
    } else if (is.factor(column)) {
      used <- tabulate(column, nlevels(column)) > 0L
      if (all(used)) {
        next
      }
      if (is.matrix(attr(column, "contrasts"))) {
        warn(
          "The contrasts of `", names(frame)[k],
          "` are dropped, because some of its levels have no rows."
        )
      }
      frame[[k]] <- structure(
        cumsum(used)[column],
        levels = levels(column)[used],
        class = class(column)
      )
    }
  }
  class(frame) <- "data.frame"
  frame
}
