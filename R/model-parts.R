# Small questions about a model.

# The rows with weight, or the units that they stand for.
count_rows <- function(model, frequencies = FALSE) {
  if (!is.null(model[["counts"]])) {
    model$counts[[if (frequencies) "units" else "rows"]]
  } else if (is.null(model$weights)) {
    model$design$rows
  } else if (frequencies) {
    sum(model$weights)
  } else {
    core_count_positive(model$weights)
  }
}

count_dropped <- function(model) model[["counts"]][["dropped"]] %||% length(model$omitted)

has_unit_dispersion <- function(family) {
  name <- .subset2(family, "family")
  any(name == c("binomial", "poisson", "ordered", "multinomial")) ||
    startsWith(name, "Negative Binomial")
}

has_binary_outcome <- function(model) model$binary %||% core_is_binary(list(model$outcome))

# Spreads a vector or matrix over the kept coefficients to one over all of them.
with_aliased <- function(model, kept_values) {
  values <- matrix(0, length(model$coefficients), NCOL(kept_values))
  values[model$kept, ] <- kept_values
  values
}

kept_rows <- function(model, jacobian) {
  whole <- length(model$kept) == nrow(jacobian) || !is.null(model$absorbed$extra)
  if (whole) jacobian else jacobian[model$kept, , drop = FALSE]
}

solve_upper <- function(triangle, right, transpose = FALSE, threads = 1L) {
  core_backsolve(triangle, if (is.matrix(right)) right else cbind(right), transpose, threads)
}

# The `kept` columns of a weighted design, with their `triangle` and the `aliased` directions.
factorise_design <- function(design, weights) {
  core <- core_fit(design, identity_link, numeric(design$rows), weights, read_control(), 1L)
  core[c("kept", "triangle", "aliased")]
}
