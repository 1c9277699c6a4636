# What a fit to data that is not in memory inherits from `glm_fast`, but cannot answer.

no_rows <- function() {
  abort(
    "This fit holds no rows, since its data is not in memory. Use `predict()` with `newdata`, ",
    "`tidy()`, `glance()`, or `margins_fast()` and its companions."
  )
}

no_refits <- function() {
  abort_streamed(
    "Refitting term by term",
    "Compare fits with `lmtest::lrtest()` or `AIC()`, or use `car::linearHypothesis()`."
  )
}

# nolint start: object_name_linter, object_length_linter.

# Most methods that need rows ask for these first.
#' @export
model.frame.glm_fast_streamed <- function(formula, ...) no_rows()

#' @export
residuals.glm_fast_streamed <- function(object, ...) no_rows()

#' @export
hatvalues.glm_fast_streamed <- function(model, ...) no_rows()

#' @export
simulate.glm_fast_streamed <- function(object, nsim, seed, ...) no_rows()

#' @export
anova.glm_fast_streamed <- function(object, ...) no_refits()

#' @export
drop1.glm_fast_streamed <- function(object, scope, ...) no_refits()

#' @export
add1.glm_fast_streamed <- function(object, scope, ...) no_refits()

#' @exportS3Method sandwich::estfun
estfun.glm_fast_streamed <- function(x, ...) no_rows()

#' @exportS3Method sandwich::bread
bread.glm_fast_streamed <- function(x, ...) no_rows()

#' @exportS3Method sandwich::vcovBS
vcovBS.glm_fast_streamed <- function(x, ...) no_rows()

#' @exportS3Method broom::augment
augment.glm_fast_streamed <- function(x, ...) no_rows()

#' @exportS3Method emmeans::recover_data
recover_data.glm_fast_streamed <- function(object, ...) no_rows()

#' @exportS3Method marginaleffects::set_coef
set_coef.glm_fast_streamed <- function(model, ...) no_rows()

#' @exportS3Method marginaleffects::get_predict
get_predict.glm_fast_streamed <- function(model, ...) no_rows()

#' @exportS3Method performance::r2
r2.glm_fast_streamed <- function(model, ...) no_rows()

#' @exportS3Method performance::model_performance
model_performance.glm_fast_streamed <- function(model, ...) no_rows()

# nolint end
