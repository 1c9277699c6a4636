# What to tell the user about fixed effects.

# Why some coefficients are aliased, to follow "because".
describe_aliasing <- function(model) {
  own <- seq_along(model$coefficients)
  if (is.null(model$absorbed) || max(abs(absorbed_directions(model)[-own, ])) < 1e-7) {
    return("of collinear terms or an empty cell")
  }
  paste0(
    "the fixed effects (", ticked(model$absorbed$written), ") absorb ",
    if (ncol(model$aliased) > 1L) "them" else "it", ", alone or with other terms"
  )
}

# What follows the name of the model.
describe_absorbed <- function(absorbed) {
  if (!is.null(absorbed)) {
    paste0(
      " with fixed effects for ", enumerate(absorbed$written),
      if (absorbed$correction == "analytical") ", corrected for their bias",
      if (absorbed$certain_rows > 0) {
        paste0(" (", counted(absorbed$certain_rows, "row"), " never vary, and count as zero)")
      }
    )
  }
}
