# The likelihoods and deviances that a fit reports.

# `objective` is the core's: the Bernoulli log-likelihood, or minus half the sum of squares. `parts`
# are as in `likelihood_parts()`.
goodness_of_fit <- function(model, objective, parts, rows, rank) {
  deviance <- max(2 * (parts$saturated - objective), 0)
  binomial <- model$family$family == "binomial"
  list(
    deviance = deviance,
    null.deviance = 2 * (parts$saturated - parts$null),
    df.null = rows - model$design$intercept,
    dispersion = if (binomial) 1 else deviance / (rows - rank),
    log_likelihood = parts$constant +
      if (binomial) objective else normal_log_likelihood(deviance, rows, NULL)
  )
}

likelihood_parts <- function(model) {
  c(likelihood_constants(model), null = null_objective(model))
}

# The sums over rows that no coefficient moves.
likelihood_constants <- function(model) {
  binomial <- model$family$family == "binomial"
  list(
    saturated = saturated_objective(model),
    constant = if (binomial) {
      log_binomial_coefficients(model)
    } else {
      log_weights(model$weights)
    }
  )
}

# Counts of successes have a binomial likelihood, as in `glm()`.
log_binomial_coefficients <- function(model) {
  if (is.null(model$weights) || has_binary_outcome(model)) {
    return(0)
  }
  trials <- model$trials %||% model$weights
  successes <- trials * model$outcome
  sum((model$weights /
    trials *
    (lgamma(trials + 1) - lgamma(successes + 1) - lgamma(trials - successes + 1)))[trials > 0])
}

# The objective with just the intercept and offsets.
null_objective <- function(model) {
  if (is_bare_null(model$design) && model$family$family == "binomial") {
    total <- count_rows(model, frequencies = TRUE)
    return(bernoulli_objective(total, weighted_total(model$outcome, model$weights) / total))
  }
  submodel_fit(model, 0L)$log_likelihood
}

is_bare_null <- function(design) design$intercept && length(design$offsets) == 0L

bernoulli_objective <- function(weight, mean) weight * (x_log_x(mean) + x_log_x(1 - mean))

# The core's fit of the first `count` terms.
submodel_fit <- function(model, count, stream = NULL) {
  design <- model$design
  design$coding <- design$coding[, seq_len(count), drop = FALSE]
  control <- read_control(stream = stream)
  core_fit(design, model$link, model$outcome, model$weights, control, model$threads)
}
