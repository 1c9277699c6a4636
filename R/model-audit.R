# Before any number is reported, the design must reproduce the fit's linear predictor, and the fit
# must be a maximum that exists. The sums for both come from the core's first pass over the rows.

stored_rows <- function(model) {
  own <- model$origin == "own"
  list(
    index = model$index,
    outcome = model$outcome,
    prior_weights = model$weights,
    weights = if (own) model$weights else model$fit[["weights"]],
    residuals = if (!own) model$fit$residuals,
    threshold = model$family$linkfun(0.5)
  )
}

audit_alone <- function(model) {
  plan <- list(link = identity_link, logarithm = FALSE, quantities = list(), effects = integer())
  core_averages(
    model$design,
    plan,
    model$coefficients,
    NULL,
    NULL,
    stored_rows(model),
    model$threads
  )$audit
}

# Adds what the audit has learnt: the dispersion, and any directions in which the fit diverges.
verify_model <- function(model, audit = audit_alone(model)) {
  check_index(model, audit)
  model$audit <- audit
  if (model$origin == "own") {
    return(model)
  }
  model$dispersion <- if (has_unit_dispersion(model)) 1 else audit$pearson / model$fit$df.residual
  if (model$least_squares) {
    check_outcome_varies(model)
  } else if (model$origin != "foreign") {
    model$diverging <- check_maximum(model, audit)
    return(model)
  }
  if (isFALSE(model$fit[["converged"]])) {
    abort_not_converged(model$fit$iter)
  }
  model
}

check_index <- function(model, audit) {
  mean_weight <- audit$total_weight / model$design$rows
  size <- sqrt(audit$squared_index + if (model$least_squares) audit$pearson / mean_weight else 0)
  gap <- sqrt(audit$squared_gap) - 1e-9 * size
  # Terms that cancel, as powers of a calendar year do, leave rounding in proportion to their size.
  terms_size <- function() {
    sum(abs(model$coefficients[model$kept]) * sqrt(colSums(model$triangle^2) / mean_weight))
  }
  if (is.na(gap) || (gap > 0 && gap > 1e-12 * terms_size())) {
    if (model$origin == "foreign") {
      abort_class(model$fit)
    }
    abort(
      "The fit's rows and coefficients no longer give its linear predictor: the data or the fit ",
      "changed after fitting. Refit the model",
      if (is.null(model$fit[["model"]])) ", or pass its original `data`", "."
    )
  }
}

check_outcome_varies <- function(model) {
  if (
    !all(model$outcome[spread_rows(model$design$rows, 20L)] == model$outcome[[1L]]) &&
      is.null(model$weights)
  ) {
    return(invisible())
  }
  ends <- range_of(as.vector(unclass(model$outcome)), model$weights)
  if (ends[1L] == ends[2L]) abort_constant(names(model$frame)[1L], ends[1L])
}

large_weights_advice <- "Large weights upset `glm()`: use `glm_fast()`, or scale them to average 1."

abort_not_converged <- function(iterations, advice = NULL) {
  abort(
    "The fit did not converge in ", counted(iterations, "iteration"),
    ", so its coefficients are not estimates. ",
    advice %||% "Refit it with a larger `maxit` in `control`, or another `start`."
  )
}

# `glm()` also calls a fit converged when it is only diverging slowly. The three tests here grow in
# cost, and most fits stop at the first. The decrement is twice the gain of one more Newton step.
check_maximum <- function(model, audit) {
  whitened <- solve_upper(model$triangle, audit$score[model$kept], transpose = TRUE)
  decrement <- sum(whitened^2)
  # Under separation, the decrement is at least the Pearson term of some separated row.
  if (isTRUE(decrement < audit$least_pearson / 4) && isTRUE(model$fit$converged)) {
    return(NULL)
  }
  step <- design_product(
    model$design,
    with_aliased(model, solve_upper(model$triangle, whitened)),
    model$threads
  )
  if (!is.null(model$weights)) {
    step <- step[model$weights > 0]
  }
  model$diverging <- if (!isTRUE(max(abs(step)) < 0.01)) find_divergence(model)
  check_settled(model, decrement, audit$pearson / model$design$rows)
  model$diverging
}

# A fit can run out of iterations and still be usable: if it diverges but its other coefficients
# have settled, or if it was asked for more accuracy than rounding allows.
check_settled <- function(model, decrement, mean_pearson) {
  if (is_diverging(model)) {
    if (!isTRUE(decrement < 1e-3 * mean(model$weights %||% 1))) {
      abort(
        describe_separation(model), " `glm()` stopped before the other coefficients had settled. ",
        "`glm_fast()` finds them, and with `penalty = \"firth\"` gives finite estimates of all."
      )
    }
  } else if (isFALSE(model$fit$converged)) {
    if (!isTRUE(decrement < 1e-12 * mean_pearson)) {
      abort_not_converged(model$fit$iter, if (mean(model$weights %||% 1) > 10) large_weights_advice)
    }
  } else if (!isTRUE(decrement < mean_pearson) && !isTRUE(model$fit[["boundary"]])) {
    abort("`glm()` stopped far from the maximum of the likelihood. ", large_weights_advice)
  }
}

# Whether a maximum exists depends on where the outcomes lie, not on the link or the weights' sizes.
# So a logit of our own decides it, in which a row counts as both outcomes unless a mean can run off
# to it.
find_divergence <- function(model) {
  outcome <- as.vector(model$outcome)
  if (model$link$kind == "log") {
    outcome <- (outcome > 0) / 2
  } else if (!any(model$link$kind == probability_links)) {
    return(NULL)
  }
  weights <- if (!is.null(model$weights)) as.double(model$weights > 0)
  ends <- range_of(outcome, weights)
  if (ends[1L] == ends[2L] && ends[1L] %in% 0:1) {
    abort_constant(names(model$frame)[1L], ends[1L])
  }
  logit <- core_fit(
    model$design,
    new_link("logit"),
    outcome,
    weights,
    read_control(),
    model$threads
  )
  if (logit$status == "completely separated") {
    abort_separated(replace(model, "outcome", list(outcome)), logit$coefficients)
  }
  if (logit$status == "separated") logit$diverging
}
