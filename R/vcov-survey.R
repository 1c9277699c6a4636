# The survey package sums influence values, so that strata, sampling units and calibration count.

is_survey_list <- function(models) {
  surveys <- lengths(lapply(models, `[[`, "survey")) > 0L
  if (any(surveys) && !all(surveys)) {
    abort("A survey fit cannot be compared with a fit that has no design.")
  }
  any(surveys)
}

# The design's covariance of the estimated totals of the columns of `influence`. The largest model's
# design is used, so it must hold the rows of the others.
survey_covariance <- function(models, rows, influence) {
  largest <- which.max(vapply(models, function(model) model$design$rows, 0L))
  model <- models[[largest]]
  if (model$design$rows < rows$count) {
    abort(
      "Survey fits can be compared if one of them has the rows of all. For subpopulations, fit ",
      "one model with interactions, and use `by`."
    )
  }
  if (length(models) > 1L) {
    merge_column(lapply(models, sampling_units), rows, "their survey design")
  }
  weights <- as.vector(as.matrix(weights(model$survey, type = "sampling")))
  fitted <- design_positions(model)
  values <- matrix(0, length(weights), ncol(influence))
  values[fitted, ] <- take_rows(influence, rows$places[[largest]]) /
    ifelse(weights[fitted] == 0, 1, weights[fitted])
  unname(as.matrix(vcov(survey::svytotal(values, model$survey))))
}

# A calibrated design keeps the rows that the fit dropped, and gives them no weight.
design_positions <- function(model) {
  positions <- seq_len(nrow(model$survey))
  if (length(positions) > model$design$rows) {
    positions <- positions[-unclass(model$omitted)]
  }
  if (length(positions) != model$design$rows) {
    abort("The survey design of this fit does not match its rows.")
  }
  positions
}

# Each row's stratum and first-stage unit, or else the number of replicate weights.
sampling_units <- function(model) {
  design <- model$survey
  sizes <- paste(NCOL(design$repweights), length(design$postStrata))
  units <- paste(design$strata[[1L]], design$cluster[[1L]], sizes)
  rep_len(units, nrow(design))[design_positions(model)]
}
