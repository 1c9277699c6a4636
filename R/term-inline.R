# Writes out a function that the user defined, so that it is differentiated exactly and the
# statistics inside it are held. Gives `NULL` for anything but a straight run of statements.
inline_function <- function(callee, code, value, place) {
  if (!is_users_function(callee)) {
    return(NULL)
  }
  inlined <- attempt({
    arguments <- as.list(match.call(callee, code, expand.dots = FALSE))[-1L]
    dots <- as.list(arguments[["..."]])
    stand_ins <- sprintf("...%d", seq_along(dots))
    locals <- c(arguments[names(arguments) != "..."], `names<-`(dots, stand_ins))
    inner <- replace(place, c("data", "env", "locals"), list(NULL, environment(callee), locals))
    defaults <- formals(callee)[setdiff(names(formals(callee)), names(locals))]
    for (name in names(defaults)[nzchar(as.character(defaults))]) {
      inner$locals[name] <- list(freeze_part(defaults[[name]], inner))
    }
    body <- splice_dots(body(callee), `names<-`(lapply(stand_ins, as.name), names(dots)))
    freeze_statements(list(body), inner)
  })
  if (reproduces(inlined, value, place)) inlined
}

# Writes the arguments that `...` stands for in its place.
splice_dots <- function(code, dots) {
  if (!is.call(code) || !any(all.names(code) == "...")) {
    return(code)
  }
  parts <- lapply(code, splice_dots, dots)
  at <- Position(function(part) identical(part, quote(...)), parts)
  as.call(if (is.na(at)) parts else append(parts[-at], dots, at - 1L))
}

# The code of the last statement, with the assignments before it written in.
freeze_statements <- function(statements, place) {
  statement <- statements[[1L]]
  rest <- statements[-1L]
  keyword <- if (is.call(statement)) function_name(statement[[1L]]) else ""
  if (keyword == "{") {
    freeze_statements(c(as.list(statement)[-1L], rest), place)
  } else if (keyword == "if") {
    branch <- if (freeze_part(statement[[2L]], place)) 3L else 4L
    freeze_statements(c(if (branch <= length(statement)) list(statement[[branch]]), rest), place)
  } else if (keyword == "return") {
    freeze_statements(list(statement[[2L]]), place)
  } else if (keyword == "<-" || keyword == "=") {
    name <- all.vars(statement[[2L]])[1L]
    place$locals[name] <- list(freeze_assignment(statement[[2L]], statement[[3L]], place))
    freeze_statements(if (length(rest) > 0L) rest else list(as.name(name)), place)
  } else if (length(rest) == 0L) {
    freeze_part(statement, place)
  } else if (keyword %in% c("stopifnot", "force", "message", "warning", "print", "cat")) {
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
  if (
    function_name(left[[1L]]) != "[" ||
      length(left) != 3L ||
      varies(value) ||
      length(value) != 1L
  ) {
    abort_not_rowwise(left)
  }
  first_that_holds(list(freeze_part(left[[3L]], place)), value, freeze_part(left[[2L]], place))
}
