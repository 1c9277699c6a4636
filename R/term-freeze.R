# Turns a term's expression into code that treats each row on its own.
#
# In frozen code, every symbol is a variable. Constants and statistics such as `mean(x)` are written
# in at their fit-time values, bases and factors are pinned to their fit-time parameters, and the
# user's own functions are written out. So it can be differentiated, and evaluated at other values.

# What the terms of one model find in one source.
new_findings <- function(size) {
  list2env(
    list(
      size = size,
      variables = list(),
      origins = list(),
      held = list(),
      categorical = NULL,
      statistics = 0L,
      constants = 0L
    ),
    parent = emptyenv()
  )
}

# Where names are looked up: among an inlined function's `locals`, then in `data`, then in `env`.
new_place <- function(findings, data, env, locals = list()) {
  list(findings = findings, data = data, env = env, locals = locals)
}

varies <- is.language

is_empty_argument <- function(argument) is.symbol(argument) && !nzchar(as.character(argument))

abort_not_rowwise <- function(expression) {
  abort(
    "`", deparse1(expression),
    "` does not treat each row on its own, so it has no effect in one row's values. ",
    "Compute it as a column of the data before fitting.", class = "marginsfast_not_rowwise"
  )
}

# `fitted` is the term's column in the model frame, if `expression` is the whole term.
freeze <- function(expression, place, fitted = NULL) {
  if (is.symbol(expression)) {
    local <- match(as.character(expression), names(place$locals))
    return(if (is.na(local)) freeze_leaf(expression, place) else place$locals[[local]])
  }
  if (!is.call(expression)) {
    return(expression)
  }
  name <- function_name(expression[[1L]])
  if (is_accessor(expression) || any(name == c("function", "::"))) {
    if (any(all.vars(expression) %in% names(place$locals))) {
      abort_not_rowwise(expression)
    }
    return(freeze_leaf(expression, place))
  }
  if (name == "~") {
    return(as.call(c(expression[[1L]], lapply(as.list(expression)[-1L], freeze, place))))
  }
  callee <- find_function(expression[[1L]], place)
  if (is_users_function(callee)) {
    place$findings$constants <- place$findings$constants + 1L
  }
  if (!identical(callee, standard_function(name))) {
    name <- ""
  }
  pin <- if (nzchar(name)) pinned_functions[[name]]
  code <- if (!is.null(pin)) pin(expression, place, fitted)
  code %||% freeze_call(expression, name, callee, place)
}

find_function <- function(head, place) {
  if (!is.symbol(head)) {
    if (function_name(head) == "" && any(all.vars(head) %in% names(place$locals))) {
      abort_not_rowwise(head)
    }
    return(eval(head, place$data, place$env))
  }
  name <- as.character(head)
  local <- place$locals[[name]]
  if (is.function(local)) {
    local
  } else {
    get0(name, place$env, mode = "function") %||% standard_function(name) %||% get(name, place$env)
  }
}

is_users_function <- function(x) is.function(x) && !is.primitive(x) && !isNamespace(environment(x))

standard_function <- function(name) {
  if (nzchar(name)) {
    baseenv()[[name]] %||%
      asNamespace("stats")[[name]] %||%
      switch(name, ns = splines::ns, bs = splines::bs)
  }
}

fit_time_value <- function(code, place) eval(code, place$findings$variables, environment(freeze))

freeze_call <- function(expression, name, callee, place) {
  findings <- place$findings
  statistics <- findings$statistics
  arguments <- as.list(expression)[-1L]
  given <- !vapply(arguments, is_empty_argument, NA)
  arguments[given] <- lapply(arguments[given], freeze, place)
  varying <- given & vapply(arguments, varies, NA)
  code <- if (any(varying) && all(given) && !involves_time(arguments, place)) {
    ruled_code(name, arguments)
  }
  if (!is.null(code)) {
    return(code)
  }
  code <- as.call(c(callee, arguments))
  value <- fit_time_value(code, place)
  if (!any(varying)) {
    if (findings$statistics > statistics && NROW(value) == findings$size) {
      abort_not_rowwise(expression)
    }
    return(freeze_leaf(expression, place, value))
  }
  if (NROW(value) != findings$size) {
    findings$statistics <- findings$statistics + 1L
    return(value)
  }
  if (inherits(value, "difftime")) {
    # Left alone, a difference of times would choose its units from the rows at hand.
    return(opaque_code(expression, call("units<-", code, units(value)), value, place))
  }
  branching_code(function_name(expression[[1L]]), code, value, place) %||%
    pin_categories(expression, arguments[varying], value, place) %||%
    inline_function(callee, code, value, place) %||%
    opaque_code(expression, code, value, place)
}

# Whether `code` gives what the call that it stands for gave.
reproduces <- function(code, value, place) {
  varies(code) && isTRUE(attempt(same_with_missing(fit_time_value(code, place), value)))
}

same_with_missing <- function(found, expected) {
  usable <- if (is_categorical(expected)) !is.na(expected) else is.finite(expected)
  length(found) == length(expected) && same_values(found[usable], expected[usable])
}

# Arithmetic on times picks its own units, so the rules of calculus do not hold for the bare
# numbers.
involves_time <- function(arguments, place) {
  for (argument in arguments) {
    values <- if (varies(argument)) place$findings$variables[all.vars(argument)] else list(argument)
    for (value in values) {
      if (inherits(value, c("POSIXt", "difftime"))) {
        return(TRUE)
      }
    }
  }
  FALSE
}

# The call as code that `differentiate()` has a rule for, or `NULL`.
ruled_code <- function(name, arguments) {
  count <- length(arguments)
  if (count == 1L && any(name == c("I", "(", "offset"))) {
    return(arguments[[1L]])
  }
  if (name == "ifelse") {
    matched <- match.call(ifelse, as.call(c(quote(pick), arguments)))
    return(if (varies(matched$test)) matched)
  }
  if (name == "log" && count == 2L) {
    matched <- match.call(function(x, base) NULL, as.call(c(quote(log), arguments)))
    return(call(
      "/",
      call("log", matched$x),
      if (varies(matched$base)) call("log", matched$base) else log(matched$base)
    ))
  }
  if (any(name == c("pmin", "pmax"))) {
    return(do.call(extremum_code, c(list(.name = name), arguments), quote = TRUE))
  }
  if (has_rule(name, count)) {
    as.call(c(as.name(name), if (name == "cbind") unname(arguments) else arguments))
  }
}

# Drops classes, such as haven's, that label numbers without changing what they mean.
plain_values <- function(x) {
  if (is.object(x) && !inherits(x, c("factor", "Date", "POSIXct", "difftime"))) {
    x <- if (inherits(x, "integer64")) as.double(x) else `attributes<-`(x, list(dim = dim(x)))
  }
  x
}
