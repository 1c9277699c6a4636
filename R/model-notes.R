# Data that gives a valid fit, but perhaps not the one that the user meant.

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
  # Powers inside a variable, as in `I(x^2)`, are true ones.
  others <- sum(all.names(terms) == "^") - sum(all.names(attr(terms, "variables")) == "^")
  for (power in if (others > 0L) false_powers(terms[[length(terms)]])) {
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
