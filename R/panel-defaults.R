# The default errors of a model with fixed effects, and of a question about it.

# The errors of a question, where the user has chosen none. Those that treat the sample as drawn
# must draw whole units.
absorbed_options <- function(model, options, sample, predicts) {
  check_level_groups(model$absorbed, sample)
  clustered <- isTRUE(model$covariance_defaults$by_default)
  if (!is.null(options$vcov) || (!is.null(model$covariance_defaults$vcov) && !clustered)) {
    return(options)
  }
  # Residuals sum to zero in each unit, so clusters alone miss the error in a linear prediction.
  by_default <- if (clustered) predicts else model$absorbed$correction != "none"
  if (by_default && options$vce == "delta") {
    if (draws_units(model, options, sample)) {
      options$vce <- "unconditional"
    } else if (clustered) {
      options$vcov <- "robust"
    }
  }
  if (options$vce == "bootstrap" || (options$vce == "unconditional" && by_default)) {
    options$vcov <- unit_clusters(model)
  }
  options
}

# Each group's average moves with the effect of every level, so time and memory grow with both.
check_level_groups <- function(absorbed, sample) {
  most <- most_level_columns(absorbed, sample$design$rows)
  if (isTRUE(sample$groups$count > most)) {
    abort(
      "With ", counted(length(absorbed$effects), "fixed effect"), ", `by` can have up to ",
      with_commas(most), " groups, not ", with_commas(sample$groups$count),
      ". Take some at a time, with `among`."
    )
  }
}

# Units differ so much in their effects, above all if some never vary, that which of them were drawn
# is a large part of the error. So that is counted by default, where each average has enough.
draws_units <- function(model, options, sample) {
  plain <- !isTRUE(options$vce_given) && options$type == "response" && options$where == "observed"
  plain && sample$fitted && has_many_units(model) && fewest_units(model, sample) >= 30L
}

fewest_units <- function(model, sample) {
  min(count_in_groups(unclass(model$absorbed$ways[[1L]]), sample))
}

has_many_units <- function(model) nlevels(model$absorbed$ways[[1L]]) >= 100L

# The fit's choice of errors, with the default filled in. A row's own residual says too little in a
# short linear panel (Stock and Watson 2008), so many units are clusters.
panel_errors <- function(model, settings) {
  errors <- settings$errors
  chosen <- !is.null(errors$vcov) || identical(settings$correction, "none")
  if (model$least_squares && has_many_units(model) && !chosen) {
    errors[c("vcov", "by_default")] <- list(unit_clusters(model), TRUE)
  }
  errors
}

# The largest way, as a formula for `vcov`.
unit_clusters <- function(model) {
  crossing <- Reduce(function(a, b) call(":", a, b), model$absorbed$variables[[1L]])
  eval(call("~", crossing), baseenv())
}
