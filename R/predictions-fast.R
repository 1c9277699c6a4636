#' Average predicted probabilities
#'
#' The model's prediction for each row, averaged over the sample, within groups, or with some
#' variables set to chosen values.
#'
#' Intervals for probabilities are made on the scale of the link, so they stay inside 0 and 1. Those
#' of a linear probability model are symmetric and need not. `z` and `p` test against zero: to
#' compare predictions, use [test_effects()].
#'
#' @inheritParams margins_fast
#' @param where A string: `"observed"`, `"means"`, `"medians"` or `"modes"`, as in [margins_fast()].
#' @param type A string: `"response"` for the probability, or `"link"` for the index.
#' @returns A data frame of class `marginsfast`, with any `at` and `by` columns, then `Prediction`,
#'   `SE`, `z`, `p`, `lower` and `upper`. See [marginsfast-methods].
#' @examples
#' fit <- glm(deny ~ pirat + afam, binomial("probit"), hmda)
#' predictions_fast(fit, by = "afam")
#' denial <- predictions_fast(fit, at = list(afam = c("no", "yes"), pirat = 0.3))
#' denial
#' test_effects(denial, "pairwise")
#' @export
predictions_fast <- function(
  model,
  data = NULL,
  at = NULL,
  ...,
  where = "observed",
  by = NULL,
  among = NULL,
  type = "response",
  outcomes = NULL,
  random = "integrate",
  weighted = TRUE,
  vcov = NULL,
  information = NULL,
  weight_type = NULL,
  cluster_type = NULL,
  df = NULL,
  vce = "delta",
  iterations = NULL,
  level = 0.95,
  threads = NULL
) {
  request <- read_request(model, environment(), predictions_fast, ...)
  answer(request, ask_predictions)
}

ask_predictions <- function(scope, sample, options) {
  new_question("predictions", list(), function(sample) plan_prediction(), 1L, predicts = TRUE)
}
