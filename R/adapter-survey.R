# Fits from `survey::svyglm()`.

#' @export
as_margins_model.svyglm <- function(fit, data = NULL, ...) {
  check_installed("survey", "for survey fits")
  lm_model(
    fit,
    data,
    covariance = function() {
      list(matrix = vcov(fit), description = "design-based", df = survey::degf(fit$survey.design))
    },
    scores = working_scores,
    row_information = working_weights,
    survey = fit$survey.design,
    check = function(model) check_maximum(model, fit)
  )
}
