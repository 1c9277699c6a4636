# Writes out a function that the user defined, so that it is differentiated exactly and the
# statistics inside it are held. Gives `NULL` for anything but a straight run of statements.
inline_function <- function(callee, code, value, place) {
  if (is_users_function(callee)) {
    if_reproducing(freeze_statements(list(body(callee)), enter_call(code, place)), value, place)
  }
}

# The place inside a call. Its environment holds each argument as a constant or as frozen code.
enter_call <- function(code, place) {
  callee <- code[[1L]]
  frame <- do.call(`body<-`(callee, value = quote(environment())), as.list(code)[-1L], quote = TRUE)
  place[c("data", "env")] <- list(NULL, frame)
  defaults <- Filter(is.language, formals(callee))
  lapply(setdiff(names(defaults), c("...", names(match.call(callee, code)))), function(name) {
    delayedAssign(name, freeze_part(defaults[[name]], place), assign.env = frame)
  })
  place
}

# The code of the last statement, with the assignments before it written in.
freeze_statements <- function(statements, place) {
  statement <- statements[[1L]]
  rest <- statements[-1L]
  if (is_call_to(statement, "{")) {
    freeze_statements(c(as.list(statement)[-1L], rest), place)
  } else if (is_call_to(statement, "if")) {
    branch <- if (freeze_part(statement[[2L]], place)) 3L else 4L
    freeze_statements(c(if (branch <= length(statement)) list(statement[[branch]]), rest), place)
  } else if (is_call_to(statement, "return")) {
    freeze_statements(list(statement[[2L]]), place)
  } else if (is_call_to(statement, c("<-", "="))) {
    code <- freeze_assignment(statement[[2L]], statement[[3L]], place)
    assign(all.vars(statement[[2L]])[1L], code, place$env)
    if (length(rest) > 0L) freeze_statements(rest, place) else code
  } else if (length(rest) == 0L) {
    freeze_part(statement, place)
  } else if (is_call_to(statement, c("stopifnot", "force", "message", "warning", "print", "cat"))) {
    freeze_statements(rest, place)
  } else {
    abort_not_rowwise(statement)
  }
}

# `x <- value`, or `x[condition] <- constant`.
freeze_assignment <- function(left, value, place) {
  value <- freeze_statements(list(value), place)
  if (is.symbol(left)) {
    return(value)
  }
  if (!is_call_to(left, "[") || length(left) != 3L || varies(value) || length(value) != 1L) {
    abort_not_rowwise(left)
  }
  first_that_holds(list(freeze_part(left[[3L]], place)), value, freeze_part(left[[2L]], place))
}
