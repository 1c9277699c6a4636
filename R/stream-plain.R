# Expressions that are known, by their functions alone, to treat each row on its own.

plain_functions <- c(
  "+", "-", "*", "/", "^", "%%", "%/%", "(", "I", "offset", "cbind", "==", "!=", "<", ">", "<=",
  ">=", "&", "|", "!", "xor", "%in%", "is.na", "ifelse", "pmin", "pmax", "log", "log1p", "log2",
  "log10", "exp", "expm1", "sqrt", "abs", "sign", "floor", "ceiling", "round", "trunc", "sin",
  "cos", "asinh", "tanh"
)

# These look at which values occur, but not at how often or where.
level_functions <- c(
  "factor", "as.factor", "ordered", "as.ordered", "relevel", "as.character", "as.numeric",
  "as.integer", "cut"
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

# A vector from the workspace would be recycled along each chunk, so a constant must be one value,
# unless it is a set or an argument of the functions in `also`.
is_plain <- function(expression, columns, env, also = NULL) {
  if (!any(all.vars(expression) %in% columns)) {
    return(length(with_same_seed(attempt(eval(expression, env)))) == 1L)
  }
  if (!is.call(expression)) {
    return(TRUE)
  }
  name <- function_name(expression[[1L]])
  if (!name %in% c(plain_functions, also) || !is_standard_call(expression, env)) {
    return(FALSE)
  }
  arguments <- as.list(expression)[-1L]
  if (name %in% c("%in%", also)) {
    settings <- all.vars(as.expression(arguments[-1L]))
    return(!any(settings %in% columns) && is_plain(arguments[[1L]], columns, env, also))
  }
  all(vapply(arguments, is_plain, NA, columns, env, also))
}

abort_chunkwise <- function(expression) {
  abort(
    "`", deparse1(expression), "` cannot be worked out a chunk at a time, since it depends on ",
    "other rows or on a vector from outside `data`. Compute it as a column of the data, or write ",
    "its statistics as numbers. `?data_chunks` lists the statistics that a term may use."
  )
}

# An environment with just what these expressions take from `env`, to be saved or sent to daemons.
portable_environment <- function(expressions, columns, env) {
  expressions <- as.expression(expressions)
  look_up_all <- function(names, mode) {
    Filter(Negate(is.null), mget(names, env, mode, list(NULL), inherits = TRUE))
  }
  variables <- all.vars(expressions)
  functions <- look_up_all(setdiff(all.names(expressions), variables), "function")
  own <- vapply(names(functions), FUN.VALUE = NA, function(name) {
    !identical(functions[[name]], standard_function(name))
  })
  constants <- look_up_all(setdiff(variables, columns), "any")
  list2env(c(functions[own], constants), parent = globalenv())
}
