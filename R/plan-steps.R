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
comparisons_behind <- function(scope, k, name) {
  code <- scope$codes[[k]]
  find <- function(code) {
    if (!is.call(code) || !any(all.vars(code) == name)) {
      NULL
    } else if (function_name(code[[1L]]) %in% comparisons) {
      list(code)
    } else {
      unlist(lapply(as.list(code)[-1L], find))
    }
  }
  if (
    is.call(code) && any(all.names(code) %in% comparisons) && is_zero(differentiate(code, name))
  ) {
    find(code)
  }
}

# In `educ * (age > 40)`, the comparison is a step too, and gets a row of its own. It gets none if
# it is also a column by itself, whose row then stands for both.
inner_steps <- function(scope, name, steps) {
  columns <- columns_fed(scope, name)
  if (!any(all.names(as.vector(scope$codes[columns], "expression")) %in% comparisons)) {
    return(NULL)
  }
  behind <- function(columns) {
    unique(unlist(lapply(columns, comparisons_behind, scope = scope, name = name)))
  }
  inner <- behind(setdiff(columns, steps))
  if (length(inner) > 0L) inner[!inner %in% behind(intersect(columns, steps))]
}
