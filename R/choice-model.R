# Ordered and multinomial models, whichever package fitted them.

# `coefficients` are those that users see: a multinomial's for each level in turn, or an ordered
# model's slopes and then thresholds. The model adds an ordered index's intercept, held at zero.
# `maximum` is from `describe_maximum()`.
choice_model <- function(fit, terms, frame, family, outcome, coefficients, index, maximum, ...) {
  response <- choice_response(family, levels(outcome))
  new_margins_model(
    fit,
    terms,
    frame,
    c(if (response$kind == "ordered") c(`(Intercept)` = 0), coefficients),
    index,
    family,
    response = response,
    outcome = as.integer(outcome),
    kept = maximum$kept,
    triangle = maximum$triangle,
    aliased = maximum$aliased,
    diverging = maximum$diverging,
    dispersion = 1,
    information = "observed",
    scores = function(model) {
      list(design = gradient_design(model, model$outcome), multiplier = model$weights)
    },
    row_information = choice_information,
    refit = list(weighted = refit_choices),
    likelihood = function(model) {
      list(
        log_likelihood = maximum$log_likelihood,
        deviance = -2 * maximum$log_likelihood,
        null_deviance = null_choice_deviance(model)
      )
    },
    name = paste(family$family, family$link, "model"),
    ...
  )
}

# The deviance with just the thresholds or intercepts, and any offset.
null_choice_deviance <- function(model) {
  if (length(model$design$offsets) == 0L) {
    shares_deviance(outcome_totals(model$outcome, model$weights, count_outcomes(model$response)))
  } else if (has_choice_likelihood(model$family)) {
    -2 * choice_submodel(model, 0L)$log_likelihood
  }
}

shares_deviance <- function(totals) -2 * sum(totals * log(totals / sum(totals)))

# The derivatives of each row's log-probability of `outcome`, as a design with a column for each
# coefficient.
gradient_design <- function(model, outcome) {
  plan <- plan_prediction(response = model$response, logarithm = TRUE)
  gradients <- core_index_gradients(model$design, plan, model$coefficients, outcome, model$threads)
  # A probability that underflows to zero has no logarithm, and no weight either.
  gradients <- replace_undefined(gradients, 0)
  # A threshold is an index with only an intercept.
  designs <- list(model$design, columns_design(1, model$design$rows))
  designs <- rep(designs, c(model$response$full, model$response$constants))
  stack_designs(Map(list, design = designs, multiplier = gradients))
}

choice_probabilities <- function(model) {
  plan <- plan_prediction(response = model$response)
  do.call(cbind, core_units(model$design, plan, model$coefficients, model$threads))
}

observed_probabilities <- function(model, probabilities = choice_probabilities(model)) {
  probabilities[cbind(seq_along(model$outcome), model$outcome)]
}

choice_log_likelihood <- function(model, observed = observed_probabilities(model)) {
  weights <- model$weights %||% 1
  sum((weights * log(observed))[weights > 0])
}

# The expected information is the sum over outcomes of their gradients' squares, by probability.
choice_information <- function(model) {
  probabilities <- choice_probabilities(model)
  lapply(seq_len(ncol(probabilities)), function(level) {
    list(
      design = gradient_design(model, rep(level, model$design$rows)),
      information = probabilities[, level] * (model$weights %||% 1)
    )
  })
}

# For the bootstrap: the model refitted to its present weights, or `NULL` if it has no fit.
refit_choices <- function(model) {
  model$outcome <- as.integer(model$outcome)
  if (all(outcome_totals(model$outcome, model$weights, count_outcomes(model$response)) > 0)) {
    maximum <- tryCatch(
      describe_maximum(model, model$coefficients, read_control()),
      marginsfast_error = function(error) NULL
    )
    fields <- c("coefficients", "kept", "aliased", "diverging")
    if (!is.null(maximum)) replace(model, fields, maximum[fields])
  }
}
