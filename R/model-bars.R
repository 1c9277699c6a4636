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
    absorbed <- summands(right[[3L]])
    right <- right[[2L]]
  }
  terms <- summands(right)
  is_random <- function(term) is_call_to(term, "(") && is_call_to(term[[2L]], c("|", "||"))
  random <- vapply(terms, is_random, NA)
  if (any(random)) {
    right <- Reduce(function(left, term) call("+", left, term), terms[!random]) %||% 1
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

# A term that is subtracted comes as its negative.
summands <- function(x) {
  if (!is_call_to(x, c("+", "-")) || length(x) != 3L) {
    return(list(x))
  }
  c(summands(x[[2L]]), if (is_call_to(x, "+")) summands(x[[3L]]) else call("-", x[[3L]]))
}
