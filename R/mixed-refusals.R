# Methods of a `glm_fast()` fit that take its rows for independent, or its index for the model.

refuse_mixed <- function(what, remedy) {
  abort(what, " is not available for a fit with a random intercept. ", remedy)
}

# The other measures of influence start from this one.
#' @export
hatvalues.glm_fast_mixed <- function(model, ...) {
  remedy <- "Refit without a group to see its influence, or use the pooled model."
  refuse_mixed("A row's leverage or influence", remedy)
}

#' @exportS3Method broom::augment
augment.glm_fast_mixed <- function(x, ...) {
  refuse_mixed("`augment()`", "Use `predict()` and `residuals()`.")
}

refuse_sandwich <- function(what) {
  refuse_mixed(what, "Choose `vcov = \"robust\"` or clusters in `glm_fast()`.")
}

#' @exportS3Method sandwich::vcovBS
vcovBS.glm_fast_mixed <- function(x, ...) refuse_sandwich("`vcovBS()`")

#' @exportS3Method sandwich::vcovHC
vcovHC.glm_fast_mixed <- function(x, ...) refuse_sandwich("`vcovHC()`")

#' @exportS3Method marginaleffects::get_predict
get_predict.glm_fast_mixed <- function(model, ...) {
  refuse_mixed("marginaleffects", "Use `margins_fast()` or `predictions_fast()`.")
}

#' @exportS3Method performance::r2
r2.glm_fast_mixed <- function(model, ...) refuse_mixed("`r2()`", "Use `glance()`.")

#' @exportS3Method performance::model_performance
model_performance.glm_fast_mixed <- function(model, ...) {
  refuse_mixed("`model_performance()`", "Use `glance()`.")
}
