#' @export
predictions_fast <- function(model, data = NULL, at = NULL, ..., where = "observed", by = NULL, type = "response",
                             weighted = TRUE, vcov = NULL, information = NULL, weight_type = NULL,
                             vce = "delta", iterations = NULL, level = 0.95, threads = NULL) {
  request <- read_request(model, environment(), predictions_fast, ...)
  answer(request$fit, ask_predictions, request$options)
}

ask_predictions <- function(scope, sample, options) {
  list(kind = "predictions", levels = TRUE, labels = list(), discrete = TRUE, plan = function(sample) plan_prediction())
}
