# The bars in a formula: `y ~ x | id + year` absorbs fixed effects, and `y ~ x + (1 | id)` has a
# random intercept.

# The `formula` without them, and the expressions that are `absorbed` or `random`.
split_bars <- function(formula) {
  right <- formula[[length(formula)]]
  if (!any(c("|", "||") %in% all.names(right))) {
    return(list(formula = formula))
  }
  absorbed <- NULL
  if (is_call_to(right, "|")) {
    absorbed <- summands(right[[3L]], unbracketed)
    right <- right[[2L]]
  }
  terms <- summands(right)
  is_random <- function(term) is_call_to(term, "(") && is_call_to(term[[2L]], c("|", "||"))
  random <- vapply(terms, is_random, NA)
  if (any(random)) {
    right <- Reduce(add_summand, terms[!random]) %||% 1
  }
  if (any(random) && !is.null(absorbed)) {
    abort("A model can have fixed effects, after `|`, or a random intercept, but not both.")
  }
  formula[[length(formula)]] <- right
  list(
    formula = formula,
    absorbed = absorbed,
    random = if (any(random)) lapply(terms[random], `[[`, 2L)
  )
}

# A term that is subtracted comes as its negative. `open()` may take off its brackets.
summands <- function(x, open = identity) {
  x <- open(x)
  if (!is_call_to(x, c("+", "-")) || length(x) != 3L) {
    return(list(x))
  }
  last <- if (is_call_to(x, "+")) summands(x[[3L]], open) else call("-", x[[3L]])
  c(summands(x[[2L]], open), last)
}

# In a formula, `a + -b` does not take out `b`.
add_summand <- function(left, term) {
  if (is_call_to(term, "-")) call("-", left, term[[2L]]) else call("+", left, term)
}

unbracketed <- function(x) if (is_call_to(x, "(")) unbracketed(x[[2L]]) else x

join_bars <- function(formula, absorbed) {
  formula[[3L]] <- call("|", formula[[3L]], Reduce(add_summand, absorbed))
  formula
}
