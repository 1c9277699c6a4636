# What ordered and multinomial fits inherit from `glm_fast`, but cannot answer.

abort_choices <- function(what, remedy) {
  abort("An ordered or multinomial fit has no ", what, ". Use ", remedy, ".")
}

no_diagnostics <- function() {
  abort_choices("leverages or influence", "`residuals()`, `fitted()` or `sandwich::estfun()`")
}

no_neighbours <- function(...) {
  abort_choices(
    "method for this package",
    "`tidy()`, `glance()`, `predictions_fast()` or `margins_fast()`"
  )
}

# nolint start: object_name_linter, object_length_linter.

#' @export
hatvalues.glm_fast_choice <- function(model, ...) no_diagnostics()

#' @export
influence.glm_fast_choice <- function(model, ...) no_diagnostics()

#' @export
cooks.distance.glm_fast_choice <- function(model, ...) no_diagnostics()

#' @export
rstandard.glm_fast_choice <- function(model, ...) no_diagnostics()

#' @export
rstudent.glm_fast_choice <- function(model, ...) no_diagnostics()

#' @exportS3Method broom::augment
augment.glm_fast_choice <- function(x, ...) no_diagnostics()

#' @exportS3Method emmeans::emm_basis
emm_basis.glm_fast_choice <- function(object, ...) no_neighbours()

#' @exportS3Method marginaleffects::set_coef
set_coef.glm_fast_choice <- function(model, ...) no_neighbours()

#' @exportS3Method marginaleffects::get_predict
get_predict.glm_fast_choice <- function(model, ...) no_neighbours()

#' @exportS3Method parameters::model_parameters
model_parameters.glm_fast_choice <- function(model, ...) no_neighbours()

#' @exportS3Method parameters::ci
ci.glm_fast_choice <- function(x, ...) no_neighbours()

#' @exportS3Method parameters::p_value
p_value.glm_fast_choice <- function(model, ...) no_neighbours()

#' @exportS3Method performance::model_performance
model_performance.glm_fast_choice <- function(model, ...) no_neighbours()

#' @exportS3Method performance::r2
r2.glm_fast_choice <- function(model, ...) no_neighbours()

#' @exportS3Method broom.helpers::model_get_coefficients_type
model_get_coefficients_type.glm_fast_choice <- function(model) no_neighbours()

#' @exportS3Method broom.helpers::model_get_n
model_get_n.glm_fast_choice <- function(model) no_neighbours()

#' @exportS3Method sandwich::vcovBS
vcovBS.glm_fast_choice <- function(x, ...) {
  abort_choices("method for `vcovBS()`", "`margins_fast()` with `vce = \"bootstrap\"`")
}

#' @exportS3Method car::vif
vif.glm_fast_choice <- function(mod, ...) {
  abort_choices("method for `vif()`", "it on a linear model with the same terms")
}

#' @export
weights.glm_fast_choice <- function(object, type = "prior", ...) {
  if (identical(type, "working")) {
    abort_choices("working weights", "`type = \"prior\"`")
  }
  NextMethod()
}

# nolint end
