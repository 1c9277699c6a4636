# Data that gives a valid fit, but perhaps not the one that the user meant.

# The data that the fit keeps, or that its call names. Nothing says that the latter is unchanged.
data_at_hand <- function(model) {
  name <- model$call$data
  model[["data"]] %||%
    if (is.symbol(name)) attempt(get0(as.character(name), environment(model$terms)))
}

# `lm()` and `glm()` read the bits of an `integer64` as a double, and notice SPSS's missing codes
# only in a bare variable.
check_read_faithfully <- function(model) {
  long <- names(model$frame)[vapply(model$frame, inherits, NA, "integer64")]
  if (length(long) > 0L) {
    abort(
      "`", long[1L], "` holds 64-bit integers, which the fit misread. ",
      "Convert them with `as.numeric()` and refit, or use `glm_fast()`."
    )
  }
  call <- model$call
  variables <- c(as.list(attr(model$terms, "variables"))[-1L], call$weights, call$offset)
  names <- unique(unlist(lapply(variables, all.vars)))
  data <- data_at_hand(model) %||% environment(model$terms)
  columns <- if (is.environment(data)) {
    mget(names, data, ifnotfound = list(NULL), inherits = TRUE)
  } else if (is.list(data)) {
    .subset(data, names)
  }
  for (name in names[vapply(columns, declares_missing, NA)]) {
    if (name %in% c(computed_variables(variables), names(model$frame))) {
      check_no_declared(model, name, variables)
    }
  }
}

check_no_declared <- function(model, name, variables) {
  # A formula that asks for `is.na(x)` deals with the codes itself.
  handled <- lapply(variables, replace_code, call("is.na", as.name(name)), TRUE)
  codes <- attempt({
    missing <- is.na(fit_column(model, as.name(name), "data"))
    fit_column(model, call("unclass", as.name(name)), "data")[missing]
  })
  if (identical(handled, variables) && is.atomic(codes) && !all(is.na(codes))) {
    abort(
      "`", name, "` has the declared missing code ", quoted(codes[!is.na(codes)][1L]),
      ", which the fit took for a number. Apply `haven::zap_missing()` to the data and refit."
    )
  }
}

note_data <- function(model, scope, options) {
  note_grouping(options$data %||% data_at_hand(model), options$by)
  note_products(scope)
  note_strays(model$terms, model$design$values[model$design$level_counts > 2L])
}

note_grouping <- function(data, by) {
  groups <- if (inherits(data, "grouped_df")) setdiff(names(attr(data, "groups")), ".rows")
  if (!all(groups %in% by)) {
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
  formula <- terms[[length(terms)]]
  # Most powers are inside a variable, such as `I(x^2)`, where they mean what they say.
  if (sum(all.names(formula) == "^") <= sum(all.names(attr(terms, "variables")[-2L]) == "^")) {
    return(invisible())
  }
  for (power in false_powers(formula)) {
    inform(
      "In a formula, `", deparse1(power), "` means just `", deparse1(power[[2L]]),
      "`, and the model was fitted that way. For the power, write `I(", deparse1(power), ")`."
    )
  }
}

false_powers <- function(formula) {
  operator <- if (is.call(formula)) function_name(formula[[1L]]) else ""
  if (operator %in% c("+", "-", "*", ":", "/", "(", "%in%")) {
    unlist(lapply(as.list(formula)[-1L], false_powers))
  } else if (operator == "^" && isTRUE(all.vars(formula[[2L]]) != ".")) {
    list(formula)
  }
}
