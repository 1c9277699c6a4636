# The many ways to write a condition, as the one that `differentiate()` has a rule for.

# Unlike `ifelse()`, this recycles a test that a contrast has set to a single value.
pick <- function(test, yes, no) {
  longer <- if (length(yes) > length(no)) yes else no
  if (length(test) < length(longer)) {
    test <- `dim<-`(rep_len(test, length(longer)), dim(longer))
  }
  ifelse(test, yes, no)
}

holds <- function(test) !is.na(test) & test

first_that_holds <- function(tests, values, otherwise) {
  for (k in rev(seq_along(tests))) {
    otherwise <- call("pick", call("holds", tests[[k]]), values[[k]], otherwise)
  }
  otherwise
}

extremum_code <- function(.name, ..., na.rm = FALSE) {
  of_two <- function(a, b) {
    missing <- if (na.rm) list(call("is.na", a), call("is.na", b))
    first_that_holds(missing, list(b, a), call(.name, a, b))
  }
  Reduce(of_two, list(...))
}

two_way <- function(condition, true, false, missing = NULL) {
  code <- call("pick", condition, true, false)
  if (is.null(missing)) code else call("pick", call("is.na", condition), missing, code)
}

# Each takes the frozen arguments of the function of its name in dplyr or data.table.
branching_functions <- list(
  if_else = two_way,
  fifelse = function(test, yes, no, na = NULL) two_way(test, yes, no, na),
  case_when = function(..., .default = NA) {
    first_that_holds(lapply(list(...), `[[`, 2L), lapply(list(...), `[[`, 3L), .default)
  },
  fcase = function(..., default = NA) {
    first_that_holds(list(...)[c(TRUE, FALSE)], list(...)[c(FALSE, TRUE)], default)
  },
  between = function(x, low, high) call("&", call(">=", x, low), call("<=", x, high))
)

# `NULL` unless the call is one of those, and its rewritten form gives the same `value`.
branching_code <- function(name, code, value, place) {
  rewrite <- if (!is_users_function(code[[1L]])) branching_functions[[name]]
  arguments <- as.list(code)[-1L]
  numeric <- is.numeric(value) || is.logical(value)
  if (!is.null(rewrite) && numeric && !involves_time(arguments, place)) {
    if_reproducing(do.call(rewrite, arguments, quote = TRUE), value, place)
  }
}
