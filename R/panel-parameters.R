# The parameters of a model, with and without its fixed effects.

# The coefficients and then the effects. The scale of the index has them corrected.
all_parameters <- function(model, link = model$link) {
  absorbed <- model$absorbed
  if (is.null(absorbed)) {
    return(model$coefficients)
  }
  parameters <- c(unname(model$coefficients), absorbed$effects)
  if (link$kind == "identity") parameters + (absorbed$shift %||% 0) else parameters
}

# The same, with zero for the effects that are infinite, as a search needs to start from.
finite_parameters <- function(model) {
  c(model$coefficients, model$absorbed$effects * (model$absorbed$certain == 0L))
}

# The parameters that degrees of freedom have to pay for.
parameter_count <- function(model) length(model$kept) + sum(model$absorbed$ranks)

whole_design <- function(model) {
  if (is.null(model$absorbed)) model$design else with_terms(model$design, model$absorbed$ways)
}

# Directions of the coefficients, with the effects that move least against them.
within_directions <- function(model, directions) {
  projection <- model$absorbed$projection[seq_along(model$kept), , drop = FALSE]
  rbind(directions, -crossprod(projection, directions[model$kept, , drop = FALSE]))
}

# The most columns that a table with a row for each level may have.
most_level_columns <- function(absorbed, rows) {
  max(limits$level_groups, 10 * rows) %/% length(absorbed$effects)
}

has_extra_columns <- function(model) isTRUE(model$absorbed$extra > 0L)

# The model with the information that a Newton step has found.
with_system <- function(model, system) {
  model[c("kept", "triangle")] <- system[c("kept", "triangle")]
  model$absorbed$projection <- system$projection
  model
}

absorbed_step <- function(model, scores, information, free = model$kept) {
  core_absorbed_step(model$design, model$absorbed$ways, free, scores, information, model$threads)
}

# The model's columns within the effects, in all or some `rows`, as the core takes them: the design
# times `mix`, less the dummies of the `ways` times the table `shift`.
within_columns <- function(model, rows = NULL) {
  shift <- model$absorbed$projection
  list(
    design = design_rows(model$design, rows),
    ways = lapply(model$absorbed$ways, take_rows, rows),
    mix = with_aliased(model, diag(1, length(model$kept), nrow(shift))),
    shift = shift
  )
}

# Solves the effects' normal equations for each column of `right`, and gives a table with a row for
# each. If `free` marks some levels, the others are held at zero.
solve_levels <- function(model, information, right, free = NULL) {
  core_absorbed_solve(model$absorbed$ways, information, right, free, model$threads)
}

# The step in the effects alone from rows with these `scores`, as a table with one row.
level_step <- function(model, information, scores) {
  sums <- core_level_sums(model$absorbed$ways, scores, model$threads)
  solve_levels(model, information, cbind(sums))
}
