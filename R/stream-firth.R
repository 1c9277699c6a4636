# Firth's logit for a streamed model, which gives a risk of 0 or 1 its interval.
#
# It is the plain logit of data in which each row has an extra half success and half failure, times
# its leverage. Taking the leverages from the step before leaves one pass for each step.

# The `coefficients`, `kept` and `triangle`, with every weight multiplied by `scale`.
streamed_firth <- function(model, scale) {
  fit <- list(coefficients = 0 * model$coefficients, kept = model$kept, triangle = model$triangle)
  before <- NULL
  patience <- 8L
  for (iteration in seq_len(100L)) {
    sums <- over_chunks(model, firth_sums, fit, before, scale)
    whitened <- solve_information(sums$augmented, sums$score)
    step <- solve_upper(fit$triangle, whitened)
    fit$triangle <- chol(sums$information) %*% fit$triangle
    decrement <- sum(whitened * sums$score)
    # The penalised likelihood can be all but flat in the slope of a level with no events. Any point
    # on that ridge will do, and creeping along it would take hundreds of passes.
    patience <- patience - (decrement < 1e-3)
    if (!is.null(before) && (decrement < 1e-8 || patience == 0L)) {
      return(fit)
    }
    before <- fit
    fit$coefficients[fit$kept] <- fit$coefficients[fit$kept] + step
  }
  abort_not_converged(100L, "That was the search for the interval of a risk of 0 or 1.")
}

# The `score` and `augmented` information of that data, and the `information` of the data itself,
# all whitened by the fit's triangle.
firth_sums <- function(model, fit, before, scale) {
  design <- model$design
  threads <- model$threads
  risk_at <- function(fit) plogis(design_product(design, fit$coefficients, threads, TRUE)[, 1L])
  gram <- function(weights) core_whitened_gram(design, fit$kept, fit$triangle, weights, threads)
  weights <- (model$weights %||% 1) * scale
  leverage <- 0
  if (!is.null(before)) {
    risk <- risk_at(before)
    squares <- core_quadratics(design, fit$kept, fit$triangle, diag(length(fit$kept)), threads)
    leverage <- weights * risk * (1 - risk) * squares
  }
  risk <- risk_at(fit)
  residuals <- weights * (model$outcome - risk) + leverage * (0.5 - risk)
  score <- kept_rows(model, core_group_sums(design, residuals, NULL, threads))
  list(
    score = solve_upper(fit$triangle, score, transpose = TRUE),
    augmented = gram((weights + leverage) * risk * (1 - risk)),
    information = gram(weights * risk * (1 - risk))
  )
}
