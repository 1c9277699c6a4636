#' @export
margins_fast <- function(model, data = NULL, variables = NULL, at = NULL, ..., where = "observed", by = NULL,
                         slope = "dydx", change = NULL, dummies = "difference", type = "response",
                         weighted = TRUE, vcov = NULL, information = NULL, weight_type = NULL,
                         vce = "delta", iterations = NULL, level = 0.95, threads = NULL) {
  request <- read_request(model, environment(), margins_fast, ...)
  answer(request$fit, ask_effects, request$options)
}

ask_effects <- function(scope, sample, options) {
  targets <- effect_targets(scope, sample, options)
  list(
    kind = "effects", first_order = TRUE, targets = targets, labels = target_labels(targets), discrete = target_is_discrete(targets),
    plan = function(sample) plan_effects(targets, scope, sample, options)
  )
}
