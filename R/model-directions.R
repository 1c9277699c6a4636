# The directions of the coefficients that the data leave open: aliased ones, and those that diverge
# under separation. Each is a column of a matrix.

is_diverging <- function(model) length(model[["diverging"]]) > 0L

has_open_directions <- function(model) is_diverging(model) || ncol(model$aliased) > 0L

# The directions as the core takes them, with the rows that show which are separated.
open_directions <- function(model) {
  scales <- coefficient_scales(model)
  rows <- model$separated %||% model
  list(
    design = rows$design,
    outcome = rows$outcome,
    weights = rows$weights,
    diverging = standardise_directions(column_directions(model, model[["diverging"]]), scales),
    aliased = standardise_directions(model[["aliased"]], scales)
  )
}

# Scales each direction to move a typical row by at most 1, and clears what is only rounding.
standardise_directions <- function(directions, scales) {
  directions <- matrix(as.double(directions), length(scales))
  directions <- directions / rep(colSums(abs(directions) * scales), each = length(scales))
  replace(directions, abs(directions) * scales < 1e-9, 0)
}

# One direction that stands for all. Unrelated multipliers keep them from cancelling.
blend_directions <- function(directions) directions %*% (2 + sin(seq_len(ncol(directions))^2))

# `coefficient_scales()` for all the coefficients of a model with several indices.
parameter_scales <- function(model) {
  response <- model$response
  c(rep(coefficient_scales(model), response$full %||% 1L), rep(1, response$constants %||% 0L))
}

# Directions of all the coefficients, as those of the design's columns that they move. Raising every
# threshold is lowering the intercept.
column_directions <- function(model, directions) {
  response <- model$response
  if (is.null(response) || length(directions) == 0L) {
    return(directions)
  }
  directions <- standardise_directions(directions, parameter_scales(model))
  columns <- coefficient_count(model$design)
  if (response$kind == "ordered") {
    directions[1L, ] <- -directions[columns + 1L, ]
  }
  blocks <- matrix(directions[seq_len(columns * response$full), ], columns)
  blocks[, colSums(blocks != 0) > 0L, drop = FALSE]
}

# The coefficients that take part in any of these directions.
involved_coefficients <- function(directions, scales) {
  which(rowSums(standardise_directions(directions, scales) != 0) > 0L)
}

diverging_coefficients <- function(model) {
  involved_coefficients(model$diverging, parameter_scales(model))
}

# Coefficients so far along the diverging directions that every limit is reached, wherever the
# search stopped. The Cauchy's tails are heavy, so it has to go much further.
limit_coefficients <- function(model) {
  open <- open_directions(model)
  outwards <- drop(open$diverging %*% core_outwards(open))
  reach <- if (model$link$kind == "cauchit") 1e6 else 100
  # Going too far would spoil, by rounding, the rows that should not move.
  size <- max(abs(outwards) * coefficient_scales(model))
  model$coefficients + outwards * min(reach, 1e7 / size)
}

# The aliased directions of all parameters, on the scale of `standardise_directions()`.
absorbed_directions <- function(model) {
  own <- seq_along(model$coefficients)
  scales <- coefficient_scales(model)
  directions <- model$absorbed$aliased
  sizes <- colSums(abs(directions[own, , drop = FALSE]) * scales)
  rbind(
    standardise_directions(directions[own, , drop = FALSE], scales),
    t(t(directions[-own, , drop = FALSE]) / sizes)
  )
}
