# What the rules for freezing a term share. Each is given a `place`: see `new_place()`.

# What the terms of one model find in a lineup of `size` rows: the `variables`, the expressions that
# are their `origins`, the recipes of `held` group statistics, the names of the variables that are
# used as `categorical`, how each condition was `written`, and a count of the `statistics` taken.
new_findings <- function(size) {
  lists <- list(variables = list(), origins = list(), held = list(), written = list())
  list2env(c(lists, size = size, statistics = 0L), parent = emptyenv())
}

freeze_part <- function(expression, place) place$freeze(expression, place)

count_statistic <- function(place) place$findings$statistics <- place$findings$statistics + 1L

abort_not_rowwise <- function(expression) {
  abort(
    "`", deparse1(expression),
    "` does not treat each row on its own, so it has no effect in one row's values. ",
    "Compute it as a column of the data before fitting.", class = "marginsfast_not_rowwise"
  )
}

fit_time_value <- function(code, place) run_code(code, place$findings$variables)

# `code` if it can be made, and gives the `value` of the call that it stands for. Otherwise `NULL`.
if_reproducing <- function(code, value, place) {
  if (isTRUE(attempt(varies(code) && same_with_missing(fit_time_value(code, place), value)))) code
}

# Arithmetic on times picks its own units, so the rules of calculus do not hold for the bare
# numbers.
involves_time <- function(arguments, place) {
  values <- c(arguments, place$findings$variables[variables_in(arguments)])
  any(vapply(values, inherits, NA, c("POSIXt", "difftime")))
}
