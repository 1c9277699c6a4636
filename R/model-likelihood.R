# Log-likelihoods that need no search.

normal_log_likelihood <- function(squares, rows, weights) {
  log_weights(weights) - rows / 2 * (log(2 * pi * squares / rows) + 1)
}

log_weights <- function(weights) if (is.null(weights)) 0 else sum(log(weights[weights > 0])) / 2

weighted_total <- function(values, weights) sum(if (is.null(weights)) values else weights * values)

x_log_x <- function(x) x * log(x + (x == 0))

saturated_objective <- function(model) {
  if (model$family$family != "binomial" || has_binary_outcome(model)) {
    0
  } else {
    weighted_total(x_log_x(model$outcome) + x_log_x(1 - model$outcome), model$weights)
  }
}
