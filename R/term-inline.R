# Writes out a function that the user defined, so that it is differentiated exactly and the
# statistics inside it are held. Gives `NULL` for anything but a straight run of statements.
inline_function <- function(callee, code, value, place) {
  if (
    is.primitive(callee) || isNamespace(environment(callee)) || "..." %in% names(formals(callee))
  ) {
    return(NULL)
  }
  inlined <- attempt({
    inner <- new_place(
      place$findings,
      NULL,
      environment(callee),
      as.list(match.call(callee, code))[-1L]
    )
    defaults <- formals(callee)[setdiff(names(formals(callee)), names(inner$locals))]
    for (name in names(defaults)[nzchar(as.character(defaults))]) {
      inner$locals[name] <- list(freeze(defaults[[name]], inner))
    }
    freeze_statements(list(body(callee)), inner)
  })
  if (
    varies(inlined) && isTRUE(attempt(same_with_missing(fit_time_value(inlined, place), value)))
  ) {
    inlined
  }
}

same_with_missing <- function(found, expected) {
  usable <- if (is_categorical(expected)) !is.na(expected) else is.finite(expected)
  length(found) == length(expected) && same_values(found[usable], expected[usable])
}

freeze_statements <- function(statements, place) {
  statement <- statements[[1L]]
  rest <- statements[-1L]
  keyword <- if (is.call(statement)) function_name(statement[[1L]]) else ""
  if (keyword == "{") {
    freeze_statements(c(as.list(statement)[-1L], rest), place)
  } else if (keyword == "if") {
    branch <- if (freeze(statement[[2L]], place)) 3L else 4L
    freeze_statements(c(if (branch <= length(statement)) list(statement[[branch]]), rest), place)
  } else if (keyword == "return") {
    freeze_statements(list(statement[[2L]]), place)
  } else if (keyword == "<-" || keyword == "=") {
    name <- all.vars(statement[[2L]])[1L]
    place$locals[name] <- list(freeze_assignment(statement[[2L]], statement[[3L]], place))
    freeze_statements(if (length(rest) > 0L) rest else list(as.name(name)), place)
  } else if (length(rest) == 0L) {
    freeze(statement, place)
  } else if (keyword %in% c("stopifnot", "force", "message", "warning", "print", "cat")) {
    freeze_statements(rest, place)
  } else {
    abort_not_rowwise(statement)
  }
}

# `x <- value`, or `x[condition] <- constant`.
freeze_assignment <- function(target, value, place) {
  value <- freeze_statements(list(value), place)
  if (is.symbol(target)) {
    return(value)
  }
  if (
    function_name(target[[1L]]) != "[" ||
      length(target) != 3L ||
      varies(value) ||
      length(value) != 1L
  ) {
    abort_not_rowwise(target)
  }
  call("ifelse", freeze(target[[3L]], place), value, freeze(target[[2L]], place))
}
