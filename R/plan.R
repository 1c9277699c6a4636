# What a question is made of. Targets say what to move in a sample, and become the quantities of a
# plan, which the core runs.

# The rows that are averaged over.
new_sample <- function(
  design,
  # The variables' values in those rows.
  values = NULL,
  # Whether they are the estimation sample, as it was.
  fitted = FALSE,
  # The weights of the average. With `sampling`, they do not count observations.
  weights = NULL,
  sampling = FALSE,
  # The columns that `by` names, and the groups that they make: see `find_groups()`.
  by = NULL,
  groups = NULL,
  # For functions in `at`, the data's own columns that the formula makes factors of.
  unconverted = NULL,
  # The rows of other data that are complete, or `NULL` for all, and how many were `dropped`.
  rows = NULL,
  dropped = 0L,
  # For typical rows, the values that describe them.
  point = NULL,
  # For a correction of fixed effects: see `with_effect_errors()`.
  effect_errors = NULL,
  # For data that is not in memory: see `streamed_sample()`.
  stream = NULL,
  chunks = NULL,
  counts = NULL
) {
  as.list.environment(environment())
}

# Something whose effect is asked for.
new_target <- function(
  variable,
  # The labels of its rows in the table.
  factor = NULL,
  contrast = NULL,
  # It moves from the first of its levels to each of the others. A slope has none.
  levels = NULL,
  # For a discrete change in a number, whether the levels add to its values.
  relative = NULL,
  # A step moves in place of its variable: its column of the design, or its code inside others.
  column = NULL,
  code = NULL,
  # Slopes of variables that are one column each can share a target, which has those columns.
  own_column = NULL
) {
  as.list.environment(environment())
}

# A prediction with some of the design's columns `changed`. Given the columns' derivatives in a
# `first` variable it is a slope, and with those in a `second` and in both, a cross-derivative. Each
# part has the `positions` of some columns, and their `values`.
new_quantity <- function(changed = NULL, first = NULL, second = NULL, mixed = NULL) {
  list(changed = changed, first = first, second = second, mixed = mixed)
}

# Each effect takes four numbers of `quantities`, or 0 for none, which enter with the signs +, -, -
# and +. They are quantities of the `response`, or else of the `link`, or of the `logarithm` of it.
new_plan <- function(
  quantities,
  effects,
  link = identity_link,
  response = NULL,
  logarithm = FALSE
) {
  as.list.environment(environment())
}

plan_prediction <- function(...) new_plan(list(new_quantity()), c(1L, 0L, 0L, 0L), ...)
