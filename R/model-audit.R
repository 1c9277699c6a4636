# Before any number is reported, the design must reproduce the fit's linear predictor. The sums for
# that come from the core's first pass over the rows.

stored_rows <- function(model) {
  list(
    index = model$index,
    outcome = model$outcome,
    prior_weights = model$weights,
    weights = if (is.null(model$working)) model$weights else model$working$weights,
    residuals = model$working$residuals,
    threshold = link_inverse(model$link, 0.5)
  )
}

audit_alone <- function(model) {
  plan <- new_plan(list(), integer())
  stored <- stored_rows(model)
  first <- first_index_parameters(model, all_parameters(model))
  core_averages(whole_design(model), plan, first, NULL, NULL, stored, model$threads)$audit
}

# Adds what the audit has learnt: the dispersion, and any directions in which the fit diverges.
verify_model <- function(model, audit = audit_alone(model)) {
  # Another package may have stripped the fit of the class that brings its fixed effects.
  if (is.null(model$absorbed) && !is.null(attr(model$terms, "absorbed"))) {
    abort(
      "This package's method is not available with absorbed fixed effects. ",
      "Use `margins_fast()` or `predictions_fast()`."
    )
  }
  check_index(model, audit)
  model$audit <- audit
  model$dispersion <- model$dispersion %||%
    (audit$pearson / (count_rows(model) - parameter_count(model)))
  if (is.null(model$check)) model else model$check(model)
}

check_index <- function(model, audit) {
  mean_weight <- audit$total_weight / model$design$rows
  size <- sqrt(audit$squared_index + if (model$least_squares) audit$pearson / mean_weight else 0)
  gap <- sqrt(audit$squared_gap) - 1e-9 * size
  # Terms that cancel, as powers of a calendar year do, leave rounding in proportion to their size.
  terms_size <- function() sum(abs(model$coefficients) * parameter_scales(model))
  if (is.na(gap) || (gap > 0 && gap > 1e-12 * sqrt(model$design$rows) * terms_size())) {
    abort(
      "The fit's rows and coefficients no longer give its linear predictor: the data or the fit ",
      "changed after fitting. Refit the model. If it kept no model frame, you can also pass its ",
      "original `data`."
    )
  }
}
