# Steps: the parts of a formula that move with a continuous variable, but only in jumps.

# The columns that are steps and nothing else.
step_columns <- function(scope, options) {
  is_step <- function(k) {
    categorical <- scope$design$level_counts[k] > 0L
    jumps <- categorical || any(all.names(scope$codes[[k]]) %in% flat_functions)
    if (!jumps || k %in% scope$design$offsets) {
      return(FALSE)
    }
    parents <- setdiff(scope$parent[scope$owner == k], names(scope$held))
    continuous <- parents[
      !vapply(parents, is_discrete_variable, NA, scope = scope, options = options)
    ]
    length(continuous) > 0L &&
      (categorical ||
        all(vapply(continuous, function(name) is_zero(differentiate(scope$codes[[k]], name)), NA)))
  }
  computed <- seq_along(scope$codes)[lengths(scope$codes) != 1L]
  computed[vapply(computed, is_step, NA)]
}

# The comparisons through which alone a variable enters a column, as `age` does `educ * (age > 40)`.
comparisons_behind <- function(code, name) {
  find <- function(code) {
    if (!is.call(code) || !any(all.vars(code) == name)) {
      NULL
    } else if (function_name(code[[1L]]) %in% conditions) {
      list(code)
    } else {
      unlist(lapply(as.list(code)[-1L], find))
    }
  }
  if (is.call(code) && any(all.names(code) %in% conditions) && is_zero(differentiate(code, name))) {
    find(code)
  }
}

# In `educ * (age > 40)`, the comparison is a step too, and gets a row of its own. It gets none if
# it is also a column by itself, whose row then stands for both.
inner_steps <- function(scope, name, steps) {
  columns <- columns_fed(scope, name)
  if (!any(all.names(as.vector(scope$codes[columns], "expression")) %in% conditions)) {
    return(NULL)
  }
  codes <- scope$codes[setdiff(columns, steps)]
  for (step in scope$codes[intersect(columns, steps)]) {
    codes <- lapply(codes, replace_code, step_core(step), TRUE)
  }
  unique(unlist(lapply(codes, comparisons_behind, name)))
}

# What other columns may share with a step: the condition that decides it, or else its own code.
step_core <- function(code) {
  numeric <- length(code) == 2L && is_call_to(code, c("as.numeric", "as.double"))
  step_condition(code) %||% if (numeric) step_core(code[[2L]]) else code
}

# As `age > 40` is in `ifelse(age > 40, 1, 0)`. `NULL` unless one condition alone decides the code.
step_condition <- function(code) {
  inner <- if (is.call(code)) unique(Filter(varies, as.list(code)[-1L]))
  (if (length(inner) == 1L) step_condition(inner[[1L]])) %||%
    if (is_call_to(code, c(conditions, "&", "|"))) code
}

# The scope with a step's value written into every column that holds the step. Those are `stepped`.
set_step <- function(scope, step) {
  code <- step$code %||% scope$codes[[step$column]]
  core <- step$code %||% step_core(code)
  value <- step$value
  if (is.null(step$code) && !is.null(step_condition(code))) {
    value <- same_values(run_code(replace_code(code, core, TRUE), NULL), value)
  }
  holders <- if (!is.null(core)) which(core_holds(scope$codes, core))
  # A column such as `ifelse(x > 0, log(x), 0)` has no value on the other side, so it is held.
  can_move <- function(holder) {
    moved <- function(truth) attempt(run_code(replace_code(holder, core, truth), scope$values))
    identical(holder, code) || all(core_is_finite(list(moved(FALSE), moved(TRUE))))
  }
  if (is.logical(value) && is.null(step$code)) {
    holders <- holders[vapply(scope$codes[holders], can_move, NA)]
  }
  scope$codes[holders] <- lapply(scope$codes[holders], replace_code, core, value)
  scope$stepped <- c(scope$stepped, step$column, holders)
  scope$codes[step$column] <- list(step$value)
  scope$blocked[step$column] <- list(NULL)
  scope
}

# A condition goes by its code, which has the values of its constants, unless freezing has left that
# unreadable.
condition_label <- function(scope, code) {
  label <- deparse1(code)
  written <- scope$written[[label]]
  readable <- all(all.names(code) %in% all.names(written)) && !grepl("function", label)
  if (is.null(written) || readable) label else deparse1(written)
}
