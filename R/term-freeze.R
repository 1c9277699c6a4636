# Turns a term's expression into code that treats each row on its own.
#
# In frozen code, every symbol is a variable. Constants and statistics such as `mean(x)` are written
# in at their fit-time values, bases and factors keep their fit-time parameters, and the
# user's own functions are written out. So it can be differentiated, and evaluated at other values.

# Names are looked up among an inlined function's `locals`, then in `data`, then in `env`. Rules in
# other files reach `freeze()` through the place, so that they do not depend on this file.
new_place <- function(findings, data, env) {
  list(findings = findings, data = data, env = env, locals = list(), freeze = freeze)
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
  if (!identical(callee, standard_function(name))) {
    name <- ""
  }
  hold <- if (nzchar(name)) holding_rules[[name]]
  code <- if (!is.null(hold)) hold(expression, place, fitted)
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

# Tries the exact rules first. What they leave is run on the fit's rows, and its result shows
# whether it is a constant, a statistic, or a function of each row.
freeze_call <- function(expression, name, callee, place) {
  findings <- place$findings
  statistics <- findings$statistics
  arguments <- as.vector(expression, "list")[-1L]
  given <- varying <- logical(length(arguments))
  for (k in seq_along(arguments)) {
    given[k] <- !is_empty_argument(arguments[[k]])
    if (given[k]) {
      arguments[k] <- list(freeze(arguments[[k]], place))
      varying[k] <- varies(arguments[[k]])
    }
  }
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
    count_statistic(place)
    return(value)
  }
  if (inherits(value, "difftime")) {
    # Left alone, a difference of times would choose its units from the rows at hand.
    return(opaque_code(expression, call("units<-", code, units(value)), value, place))
  }
  branching_code(function_name(expression[[1L]]), code, value, place) %||%
    hold_categories(expression, arguments[varying], value, place) %||%
    inline_function(callee, code, value, place) %||%
    opaque_code(expression, code, value, place)
}

# The call as code that `differentiate()` has a rule for, or `NULL`.
ruled_code <- function(name, arguments) {
  count <- length(arguments)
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
