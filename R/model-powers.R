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
  operators <- c("+", "-", "*", ":", "/", "(", "%in%")
  is_operation <- function(x) {
    is.call(x) && is.symbol(x[[1L]]) && as.character(x[[1L]]) %in% operators
  }
  if (is_operation(formula)) {
    unlist(lapply(as.list(formula)[-1L], false_powers))
  } else if (
    is.call(formula) &&
      identical(formula[[1L]], quote(`^`)) &&
      length(all.vars(formula[[2L]])) == 1L &&
      !identical(formula[[2L]], quote(.))
  ) {
    list(formula)
  }
}
