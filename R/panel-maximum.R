# The search for the maximum of a model with fixed effects.

# The model at its maximum. With a `start`, the coefficients that are not `free` stay there.
maximise_absorbed <- function(model, free = seq_along(model$coefficients), start = NULL) {
  core <- withCallingHandlers(
    core_absorbed_fit(
      model$design,
      model$absorbed$ways,
      free,
      model$link,
      model$outcome,
      model$weights,
      replace(model$absorbed$control, "start", list(start)),
      model$threads
    ),
    `std::overflow_error` = function(error) {
      abort("The squares of a variable or of the weights are too large for a double. Rescale them.")
    }
  )
  check_absorbed_fit(model, core, free)
  own <- seq_along(model$coefficients)
  model$coefficients[] <- core$parameters[own]
  model[c("index", "mean", "objective")] <- core[c("index", "mean", "log_likelihood")]
  model$absorbed$effects <- core$parameters[-own]
  model$absorbed[c("certain", "certain_rows")] <- core[c("certain", "certain_rows")]
  model$iterations <- sum(model$iterations, core$iterations)
  if (length(free) == 0L) {
    return(model)
  }
  model$absorbed$aliased <- core$system$aliased
  model$aliased <- model$absorbed$aliased[own, , drop = FALSE]
  with_system(model, core$system)
}

check_absorbed_fit <- function(model, core, free) {
  ways <- ticked(model$absorbed$written, "or")
  if (!core$varies) {
    abort(
      "The outcome `", names(model$frame)[1L], "` never varies within a level of ", ways,
      ", so the fixed effects explain it all. Leave them out, or use a random intercept."
    )
  }
  if (length(free) > 0L && length(core$system$kept) == 0L) {
    abort(
      "The fixed effects absorb ", ticked(names(model$coefficients)), ": nothing varies within ",
      "the levels of ", ways, " that inform the fit. Leave them out, or use a random intercept."
    )
  }
  if (length(core$diverging) > 0L) {
    abort(
      "There is no finite estimate of ", ticked(names(model$coefficients)[core$diverging]),
      ": with the fixed effects, the model predicts some rows perfectly (separation). Drop those ",
      "terms, or fit the linear probability model, with `family = gaussian()`."
    )
  }
  if (!core$converged) {
    abort_not_converged(core$iterations)
  }
}
