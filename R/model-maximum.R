# Whether a fit from elsewhere is a maximum that exists. Each check gives the model back, with any
# directions in which it diverges.

# `glm()` also calls a fit converged when it is only diverging slowly. The core's test of separation
# costs a fit, so two cheaper signs of a maximum come first: a small decrement, which is twice the
# gain of one more Newton step, and a step that moves no row far.
check_maximum <- function(model, fit) {
  if (model$least_squares) {
    return(check_other_estimator(model, !isFALSE(fit[["converged"]]), fit[["iter"]]))
  }
  audit <- model$audit
  whitened <- solve_upper(model$triangle, audit$score[model$kept], transpose = TRUE)
  decrement <- sum(whitened^2)
  # Under separation, the decrement is at least the Pearson term of some separated row.
  if (isTRUE(decrement < audit$least_pearson / 4) && isTRUE(.subset2(fit, "converged"))) {
    return(model)
  }
  step <- with_aliased(model, solve_upper(model$triangle, whitened))
  moves <- design_product(model$design, step, model$threads)
  moves <- if (has_zeros(model$weights)) moves[model$weights > 0] else moves
  model$diverging <- if (!isTRUE(max(abs(moves)) < 0.01)) find_divergence(model)
  check_settled(model, fit, decrement, audit$pearson / model$design$rows)
  model
}

# A penalised estimator is finite on separated data, and leaves about half an event among the
# separated rows. One that has left almost none has run off as maximum likelihood does.
check_other_estimator <- function(model, converged, iterations = NULL) {
  if (model$least_squares) {
    check_outcome_varies(model)
  } else {
    misses <- abs(as.vector(model$outcome) - core_curve(model$link, model$index, 0L))
    model$diverging <- if (min(misses) < 0.01) find_divergence(model, sum(misses) < 0.01)
    if (is_diverging(model) && sum(misses[separated_rows(model)]) > 0.01) {
      model$diverging <- NULL
    }
  }
  if (!converged) {
    abort_not_converged(iterations, if (is_diverging(model)) describe_separation(model))
  }
  model
}

check_outcome_varies <- function(model) {
  check_varies(model$outcome, model$weights, attr(model$frame, "names")[1L])
}

large_weights_advice <- "Large weights upset `glm()`: use `glm_fast()`, or scale them to average 1."

abort_not_converged <- function(iterations, advice = NULL) {
  abort(
    "The fit did not converge", if (length(iterations) == 1L) " in ",
    if (length(iterations) == 1L) counted(iterations, "iteration"),
    ", so its coefficients are not estimates. ",
    advice %||% "Refit it with a larger `maxit` in `control`, or another `start`."
  )
}

# A fit can run out of iterations and still be usable: if it diverges but its other coefficients
# have settled, or if it was asked for more accuracy than rounding allows.
check_settled <- function(model, fit, decrement, mean_pearson) {
  mean_weight <- mean(model$weights %||% 1)
  # A model that fits its rows exactly leaves nothing but rounding in both of these.
  exact <- isTRUE(decrement < 1e-16 * model$audit$total_weight) &&
    (is_binomial(model$family) || has_unit_dispersion(model$family))
  if (is_diverging(model)) {
    # `glm()` stops by the whole deviance, so in a large fit the separated rows have a way to go.
    pearson <- model$working$weights * model$working$residuals^2
    left <- if (isTRUE(fit$converged)) sum(pearson[separated_rows(model)]) else 0
    if (!isTRUE(decrement - left < 1e-3 * mean_weight)) {
      abort(
        describe_separation(model), " `glm()` stopped before the other coefficients had settled. ",
        if (is_fittable(model$family)) {
          "`glm_fast()` finds them, and with `penalty = \"firth\"` gives finite estimates of all."
        } else {
          "Refit it with a larger `maxit` and a smaller `epsilon`."
        }
      )
    }
  } else if (isFALSE(fit$converged)) {
    if (!exact && !isTRUE(decrement < 1e-12 * mean_pearson)) {
      abort_not_converged(fit$iter, if (mean_weight > 10) large_weights_advice)
    }
  } else if (!isTRUE(decrement < max(mean_pearson, 1e-6)) && !isTRUE(fit[["boundary"]])) {
    abort("`glm()` stopped far from the maximum of the likelihood. ", large_weights_advice)
  }
}

# Whether a maximum exists depends on where the outcomes lie, not on the link or the weights' sizes.
# So a logit of our own decides it. Under a log link only zeros can be separated, so the other rows
# get a share of one half.
find_divergence <- function(model, refuse_complete = TRUE) {
  if (model$link$kind != "log" && !is_bounded(model$link)) {
    return(NULL)
  }
  outcome <- as.vector(model$outcome)
  model$outcome <- if (model$link$kind == "log") (outcome > 0) / 2 else outcome
  check_varies(model$outcome, model$weights, names(model$frame)[1L], binomial = TRUE)
  weights <- if (!is.null(model$weights)) as.double(model$weights > 0)
  logit <- core_fit(model$design, logit_link, model$outcome, weights, read_control(), model$threads)
  if (logit$status == "completely separated" && refuse_complete) {
    abort_separated(model, logit$coefficients)
  }
  if (logit$status == "separated") logit$diverging
}
