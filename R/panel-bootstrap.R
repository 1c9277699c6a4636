# The bootstrap with fixed effects.

# The model refitted to a resample's weights, or `NULL`. A unit that is drawn twice has twice the
# weight, which is the same as giving each copy an effect of its own.
refit_absorbed <- function(model) {
  model$absorbed$counts <- FALSE
  model$absorbed$control$epsilon <- 1e-12
  tryCatch(
    apply_correction(maximise_absorbed(model, start = finite_parameters(model))),
    marginsfast_error = function(error) NULL
  )
}

check_absorbed_bootstrap <- function(job, clusters) {
  model <- job$model
  absorbed <- model$absorbed
  if (!job$observed$fitted) {
    abort(
      "A bootstrap resample lacks the fixed effects of the units that it leaves out, so it takes ",
      "no other `data`. Choose rows with `among`, or use `vce = \"delta\"`."
    )
  }
  whole <- is_nested(absorbed$ways[1L], clusters, model$weights)
  if (!whole && (!model$least_squares || absorbed$lags > 0L)) {
    abort(
      "The bootstrap must keep each level of `", names(absorbed$ways)[1L], "` whole, or it would ",
      "add to the bias of the fixed effects. Use `vcov = ", deparse1(unit_clusters(model)),
      "`, or clusters that contain those."
    )
  }
  corrected <- corrects_effects(job) ||
    (absorbed$correction != "none" && job$link$kind == "identity")
  if (corrected && absorbed$counts && !is.null(model$weights)) {
    abort(
      "The bootstrap cannot repeat the bias correction where weights count observations. ",
      "Use `vce = \"unconditional\"`."
    )
  }
}
