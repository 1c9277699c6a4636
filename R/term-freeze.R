# Turns a term's expression into code that treats each row on its own.
#
# In frozen code, every symbol is a variable. Constants and statistics such as `mean(x)` are written
# in at their fit-time values, bases and factors keep their fit-time parameters, and the
# user's own functions are written out. So it can be differentiated, and evaluated at other values.

# Names are looked up in `data` and then in `env`. Inside a user's function there is no `data`.
# Rules in other files reach `freeze()` through the place, so that they do not depend on this file.
new_place <- function(findings, data, env) {
  list(findings = findings, data = data, env = env, freeze = freeze)
}

# `fitted` is the term's column in the model frame, if `expression` is the whole term.
freeze <- function(expression, place, fitted = NULL) {
  if (!is.call(expression)) {
    return(if (is.symbol(expression)) freeze_leaf(expression, place) else expression)
  }
  head <- expression[[1L]]
  name <- function_name(head)
  if (is_accessor(expression) || any(name == c("function", "::", ":::"))) {
    return(freeze_whole(expression, place))
  }
  if (name == "~") {
    return(as.call(c(head, lapply(as.list(expression)[-1L], freeze, place))))
  }
  if (is.null(place$data) && any(all.names(expression) == "...")) {
    expression <- match.call(function(...) NULL, expression, envir = place$env)
  }
  statistics <- place$findings$statistics
  standard <- standard_function(name)
  found <- if (is.symbol(head)) get0(name, place$env, mode = "function") %||% standard
  callee <- found %||% freeze(head, place)
  # A rule is for R's own function, and not for another of its name.
  name <- if (identical(callee, standard)) name else ""
  hold <- holding_rules[[name]]
  code <- if (!is.null(hold)) hold(expression, place, fitted)
  code <- code %||% freeze_call(expression, name, callee, place, statistics)
  if (is.null(hold) && !is.null(place$data) && is_call_to(code, conditions)) {
    place$findings$written[[deparse1(code)]] <- expression
  }
  code
}

# Tries the exact rules first. What they leave is run on the fit's rows, and its result shows
# whether it is a constant, a statistic, or a function of each row. `statistics` is how many had
# been found before this call was read.
freeze_call <- function(expression, name, callee, place, statistics) {
  findings <- place$findings
  arguments <- as.vector(expression, "list")[-1L]
  given <- !vapply(arguments, is_empty_argument, NA)
  arguments[given] <- lapply(arguments[given], freeze, place)
  varying <- given & vapply(arguments, varies, NA)
  # A longer constant would be recycled along the rows.
  simple <- all(given) && all(varying | lengths(arguments) == 1L)
  code <- if (any(varying) && simple && !involves_time(arguments, place)) {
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
  rewrite <- switch(
    name,
    ifelse = function(test, yes, no) if (varies(test)) call("pick", test, yes, no),
    log = function(x, base = exp(1)) folded("/", call("log", x), folded("log", base)),
    pmin = ,
    pmax = function(...) extremum_code(name, ...)
  )
  if (!is.null(rewrite)) {
    do.call(rewrite, arguments, quote = TRUE)
  } else if (has_rule(name, length(arguments))) {
    as.call(c(as.name(name), if (name == "cbind") unname(arguments) else arguments))
  }
}
