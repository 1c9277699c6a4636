# Data that gives a valid fit, but perhaps not the one that the user meant.

# The data that the fit keeps, or that its call names. Nothing says that the latter is unchanged.
data_at_hand <- function(model) {
  name <- model$call$data
  model[["data"]] %||%
    if (is.symbol(name)) attempt(get0(as.character(name), environment(model$terms), mode = "list"))
}

# `lm()` and `glm()` read the bits of an `integer64` as a double. They notice SPSS's missing codes
# only if haven is loaded.
check_column_classes <- function(frame) {
  for (name in attr(frame, "names")[!core_is_bare(frame)]) {
    column <- .subset2(frame, name)
    if (inherits(column, "integer64")) {
      abort(
        "`", name, "` holds 64-bit integers, which the fit misread. ",
        "Convert them with `as.numeric()` and refit, or use `glm_fast()`."
      )
    }
    if (declares_missing(column)) check_no_codes(name, unclass(column)[is.na(plain_values(column))])
  }
}

# A call such as `log(x)` takes a declared missing code for a number, unless the formula deals with
# the codes itself through `is.na(x)`.
check_missing_codes <- function(model) {
  call <- model$call
  extras <- list(call$weights, call$offset, call$subset)
  calls <- c(as.vector(attr(model$terms, "variables"), "list"), extras)
  calls <- calls[lengths(calls) > 1L]
  data <- if (length(calls) > 0L) data_at_hand(model) else list()
  if (is.list(data) && all(core_is_bare(.subset(data, variables_in(calls))))) {
    return(invisible())
  }
  for (variable in computed_variables(Filter(is.call, calls))) {
    values <- attempt(eval(variable, data, environment(model$terms)))
    if (!declares_missing(values)) {
      next
    }
    handled <- !identical(calls, lapply(calls, replace_code, call("is.na", variable), TRUE))
    fitted <- function(expression) fit_column(model, expression, "data")
    codes <- attempt(fitted(call("unclass", variable))[is.na(fitted(variable))])
    if (!handled && is.atomic(codes)) {
      check_no_codes(leaf_name(variable), codes[!is.na(codes)])
    }
  }
}

check_no_codes <- function(name, codes) {
  if (length(codes) > 0L) {
    abort(
      "`", name, "` has the declared missing code ", quoted(codes[1L]),
      ", which the fit took for a number. Apply `haven::zap_missing()` to the data and refit."
    )
  }
}

note_data <- function(model, scope, options) {
  note_grouping(options$data %||% data_at_hand(model), options$by)
  if (!is_streamed(model)) {
    note_products(scope)
  }
  many <- model$design$level_counts > 2L
  if (any(many)) note_strays(model$terms, model$design$values[many])
}

note_grouping <- function(data, by) {
  groups <- if (inherits(data, "grouped_df")) setdiff(names(attr(data, "groups")), ".rows")
  if (length(groups) > 0L && !all(groups %in% by)) {
    inform(
      "The data is grouped by ", ticked(groups), ", but one model covers all its rows. ",
      "For a result in each group, use `by = ", deparse1(groups), "`."
    )
  }
}

# One cell such as "n/a" makes a whole column of numbers text.
note_strays <- function(terms, columns) {
  for (name in intersect(names(columns), all.vars(attr(terms, "variables")[-2L]))) {
    levels <- attr(.subset2(columns, name), "levels")
    strays <- if (length(levels) > 2L) describe_strays(levels)
    if (!is.null(strays)) {
      inform(
        "`", name, "` looks numeric, but is read as ", counted(length(levels), "level"), ".",
        strays, " Recode such cells as `NA` and convert it with `as.numeric()`, or write `factor(",
        name, ")` if its values are categories."
      )
    }
  }
}

# A ready-made square or product is a variable of its own, so it stays put when its factors move.
note_products <- function(scope) {
  names <- names(scope$values)
  found <- core_products(scope$values, scope$design$rows)
  for (k in which(lengths(found) > 0L)) {
    factors <- names[found[[k]]]
    written <- vapply(lapply(factors, as.name), deparse1, "", backtick = TRUE)
    term <- if (factors[1L] == factors[2L]) {
      paste0("I(", written[1L], "^", length(factors), ")")
    } else {
      paste(written, collapse = ":")
    }
    inform(
      "`", names[k], "` is a ready-made ", if (factors[1L] == factors[2L]) "power" else "product",
      " of ", ticked(unique(factors)), ", but is held fixed when ", ticked(unique(factors), "or"),
      " changes, which cannot happen. In the formula, write `", term, "` in its place."
    )
  }
}

# `x^2` in a formula is not a square, and nothing else tells the user so.
note_false_powers <- function(terms) {
  for (power in if (any(all.names(terms) == "^")) false_powers(terms[[length(terms)]])) {
    inform(
      "In a formula, `", deparse1(power), "` means just `", deparse1(power[[2L]]),
      "`, and the model was fitted that way. For the power, write `I(", deparse1(power), ")`."
    )
  }
}

false_powers <- function(formula) {
  if (is_call_to(formula, c("+", "-", "*", ":", "/", "(", "%in%"))) {
    unlist(lapply(as.list(formula)[-1L], false_powers))
  } else if (is_call_to(formula, "^") && isTRUE(all.vars(formula[[2L]]) != ".")) {
    list(formula)
  }
}
