# Reading and running R expressions.

attempt <- function(code) tryCatch(suppressWarnings(code), error = identity)

with_same_seed <- function(code) {
  seed <- globalenv()[[".Random.seed"]]
  on.exit(
    if (!identical(seed, globalenv()[[".Random.seed"]])) {
      if (is.null(seed)) {
        rm(".Random.seed", envir = globalenv())
      } else {
        assign(".Random.seed", seed, envir = globalenv())
      }
    }
  )
  code
}

# Frozen code sees its variables and this package's functions, and nothing of the workspace.
run_code <- function(code, values) eval(code, values, parent.env(environment()))

# The variables that any of a list of expressions name.
variables_in <- function(expressions, ...) all.vars(as.vector(expressions, "expression"), ...)

# A formula's variables as they were written, and as they are evaluated, with the parameters of
# their bases filled in.
written_variables <- function(terms) as.vector(attr(terms, "variables"), "list")[-1L]

fitted_variables <- function(terms) {
  as.vector(attr(terms, "predvars") %||% attr(terms, "variables"), "list")[-1L]
}

# What a formula's names stand for in the function that it was written in.
local_values <- function(formula) {
  env <- environment(formula) %||% baseenv()
  is_local <- function(name, value) {
    !is.null(value) && !inherits(value, "error") && !identical(value, get0(name, topenv(env)))
  }
  values <- sapply(all.vars(formula), function(name) attempt(get0(name, env)), simplify = FALSE)
  values[as.logical(Map(is_local, names(values), values))]
}

arithmetic_operators <- c("+", "-", "*", "/", "^")
comparisons <- c("<", "<=", ">", ">=", "==", "!=")

# In frozen code, these give `TRUE` or `FALSE`.
conditions <- c(comparisons, "condition")

# The names that are called, even if a variable has the same name.
called_functions <- function(code) {
  names <- all.names(code)
  count <- function(some) tabulate(match(some, names), length(names))
  names[count(names) > count(all.vars(code, unique = FALSE))]
}

# In frozen code, whatever is not a constant varies with the rows.
varies <- is.language

is_empty_argument <- function(argument) is.symbol(argument) && !nzchar(as.character(argument))

function_name <- function(head) {
  if (is.call(head) && is_call_to(head, c("::", ":::"))) {
    head <- head[[3L]]
  }
  if (is.symbol(head)) as.character(head) else ""
}

is_call_to <- function(x, names) is.call(x) && any(function_name(x[[1L]]) == names)

is_users_function <- function(x) is.function(x) && !is.primitive(x) && !isNamespace(environment(x))

standard_function <- function(name) {
  if (nzchar(name)) {
    baseenv()[[name]] %||%
      asNamespace("stats")[[name]] %||%
      switch(name, ns = splines::ns, bs = splines::bs)
  }
}

standard_callee <- function(expression) standard_function(function_name(expression[[1L]]))

# `d$age`, `d[["age"]]`, `d[, "age"]` and `get("age")` name a variable, as a symbol does.
is_accessor <- function(expression) {
  name <- if (is.call(expression)) function_name(expression[[1L]]) else ""
  columns <- name == "[" && length(expression) > 3L && is_empty_argument(expression[[3L]])
  name == "get" || ((columns || any(name == c("$", "@", "[["))) && is_selection(expression[[2L]]))
}

is_selection <- function(expression) {
  is.symbol(expression) ||
    (is_call_to(expression, c("$", "@", "[[", "[")) && is_selection(expression[[2L]]))
}

leaf_name <- function(expression) {
  if (is.symbol(expression)) as.character(expression) else deparse1(expression, backtick = TRUE)
}

# The name of the column that a leaf spells out, or `NULL`.
field_name <- function(expression) {
  if (is.symbol(expression)) {
    return(as.character(expression))
  }
  last <- length(expression)
  spelt <- is.character(expression[[last]]) || identical(expression[[1L]], quote(`$`))
  if (spelt && is_accessor(expression)) as.character(expression[[last]])
}

# Whether the code is a matrix as `new_leaf()` writes it.
is_matrix_code <- function(code) {
  is.call(code) && identical(code[[1L]], quote(cbind)) && all(vapply(code[-1L], is.symbol, NA))
}

replace_code <- function(code, old, new) {
  if (identical(code, old)) {
    new
  } else if (is.call(code)) {
    as.call(c(code[[1L]], lapply(as.list(code)[-1L], replace_code, old, new)))
  } else {
    code
  }
}

factor_makers <- c(
  "factor", "as.factor", "ordered", "as.ordered", "as_factor", "as.character", "addNA",
  "interaction"
)

# The variables that calls compute with, as expressions. Making a factor of one, or asking whether
# it is missing, does not count.
computed_variables <- function(expressions, computing = FALSE) {
  harmless <- c(factor_makers, "is.na")
  inside <- function(code) {
    if (is.symbol(code) || is_accessor(code)) {
      if (computing && !is_empty_argument(code)) code
    } else if (is.call(code)) {
      computed_variables(as.list(code)[-1L], !function_name(code[[1L]]) %in% harmless)
    }
  }
  unique(unlist(lapply(expressions, inside)))
}
