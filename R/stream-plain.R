# Expressions that are known, by their functions alone, to treat each row on its own.

plain_functions <- c(
  "%%", "%/%", "(", "I", "offset", "cbind", "&", "|", "!", "xor", "%in%", "is.na", "ifelse", "pmin",
  "pmax", "log", "log1p", "log2", "log10", "exp", "expm1", "sqrt", "abs", "sign", "floor",
  "ceiling", "round", "trunc", "sin", "cos", "asinh", "tanh"
)

# These look at which values occur, but not at how often or where.
level_functions <- c(
  "factor", "as.factor", "ordered", "as.ordered", "relevel", "as.character", "as.numeric",
  "as.integer", "cut"
)

# These convert each value on its own, once a factor has all its levels.
conversions <- c(
  "as.numeric", "as.integer", "as.character", "as.Date", "substr", "nchar", "toupper", "tolower",
  "startsWith", "endsWith", "grepl", "difftime"
)

is_standard_call <- function(expression, env) {
  head <- expression[[1L]]
  standard <- standard_function(function_name(head))
  found <- if (is.symbol(head)) {
    get0(as.character(head), env, mode = "function")
  } else {
    attempt(eval(head))
  }
  !is.null(standard) && (is.null(found) || identical(found, standard))
}

# `also` names more functions to allow. A vector from the workspace would be recycled along each
# chunk, so a constant must be one value, unless it is a set, or levels or breaks.
is_plain <- function(expression, columns, env, also = NULL) {
  if (!any(all.vars(expression) %in% columns)) {
    return(length(with_same_seed(attempt(eval(expression, env)))) == 1L)
  }
  if (!is.call(expression)) {
    return(TRUE)
  }
  name <- function_name(expression[[1L]])
  allowed <- c(arithmetic_operators, comparisons, plain_functions, also)
  if (!name %in% allowed || !is_standard_call(expression, env)) {
    return(FALSE)
  }
  arguments <- as.list(expression)[-1L]
  if (name %in% c("%in%", "scale", level_functions)) {
    settings <- all.vars(as.expression(arguments[-1L]))
    return(!any(settings %in% columns) && is_plain(arguments[[1L]], columns, env, also))
  }
  all(vapply(arguments, is_plain, NA, columns, env, also))
}

# R gives a difference of times the units that suit the rows at hand. `kinds` are the columns'.
check_time_units <- function(expression, kinds, env) {
  if (!is.call(expression) || !any(all.vars(expression) %in% names(kinds))) {
    return(invisible())
  }
  constant <- function(x) {
    if (!any(all.vars(x) %in% names(kinds))) with_same_seed(attempt(eval(x, env)))
  }
  is_unit_free <- function(x) inherits(x, "difftime") || identical(x, 0)
  stated <- is_call_to(expression, c("as.numeric", "as.double")) && length(expression) == 3L
  compared <- if (is_call_to(expression, comparisons)) lapply(as.list(expression)[-1L], constant)
  if (stated || any(vapply(compared, is_unit_free, NA))) {
    return(invisible())
  }
  is_time <- function(x) {
    (is.symbol(x) && kinds[as.character(x)] %in% "a time") || inherits(constant(x), "POSIXt")
  }
  subtracted <- is_call_to(expression, "-") && length(expression) == 3L && is_time(expression[[3L]])
  if (
    subtracted ||
      (is_call_to(expression, "difftime") && is.null(match.call(difftime, expression)$units))
  ) {
    abort_streamed(
      paste0("`", deparse1(expression), "`, whose units depend on the rows,"),
      "Write `difftime(end, start, units = \"days\")`, with the units that you mean."
    )
  }
  lapply(as.list(expression)[-1L], check_time_units, kinds, env)
}

abort_chunkwise <- function(expression) {
  abort(
    "`", deparse1(expression), "` cannot be worked out a chunk at a time, since it depends on ",
    "other rows or on a vector from outside `data`. Compute it as a column of the data, or write ",
    "its statistics as numbers. `?data_chunks` lists the statistics that a term may use."
  )
}

# An environment with just what these expressions take from `env`, to be saved or sent to daemons.
# The user's functions get such environments in turn. `copies` ends the walk if they recur.
portable_environment <- function(expressions, columns, env, copies = utils::hashtab("address")) {
  expressions <- as.expression(expressions)
  called <- called_functions(expressions)
  portable <- new.env(parent = globalenv())
  # Where a name is both, the variable is kept. R then looks past it for the function.
  free <- setdiff(all.vars(expressions), columns)
  for (name in union(called, free)) {
    value <- attempt(get0(name, env, mode = if (name %in% free) "any" else "function"))
    if (
      !is.null(value) && !inherits(value, "error") && !identical(value, standard_function(name))
    ) {
      portable[[name]] <- if (is_users_function(value)) portable_function(value, copies) else value
    }
  }
  portable
}

portable_function <- function(f, copies) {
  if (is.null(copies[[f]])) {
    copy <- copies[[f]] <- `environment<-`(utils::removeSource(f), new.env(parent = globalenv()))
    code <- c(body(f), Filter(Negate(is_empty_argument), formals(f)))
    used <- portable_environment(code, names(formals(f)), environment(f), copies)
    list2env(as.list(used, all.names = TRUE), environment(copy))
  }
  copies[[f]]
}
