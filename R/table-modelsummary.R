# modelsummary asks the parameters and performance packages about a model before it asks `tidy()`
# and `glance()`. These methods keep its default table quiet and neat.

# nolint start: object_name_linter, object_length_linter.

# parameters takes any data frame for raw data, and prints a complaint. An error sends modelsummary
# on to `tidy()` in silence.
#' @exportS3Method parameters::model_parameters
model_parameters.marginsfast <- function(model, ...) {
  abort("This is a table of estimates already. `tidy()` gives it with standard column names.")
}

#' @exportS3Method parameters::model_parameters
model_parameters.marginsfast_joint <- model_parameters.marginsfast

# modelsummary would not know `logLik` by the name that it gives to this method's columns.
#' @exportS3Method performance::model_performance
model_performance.marginsfast <- function(model, ...) {
  measures <- shared_measures(model)
  measures[names(measures) != "logLik"]
}

# modelsummary prints every digit of a measure that it does not know.
#' @exportS3Method modelsummary::glance_custom
glance_custom.marginsfast <- function(x, ...) {
  measures <- shared_measures(x)
  share <- names(measures) == "share.correct"
  replace(measures, share, lapply(measures[share], round, 3L))
}

#' @exportS3Method modelsummary::glance_custom
glance_custom.marginsfast_joint <- glance_custom.marginsfast

#' @exportS3Method modelsummary::glance_custom
glance_custom.glm_fast <- glance_custom.marginsfast

# nolint end

# modelsummary needs one row, so a table of several models gives the measures that they share.
shared_measures <- function(x) {
  measures <- glance(x)
  measures[1L, lengths(lapply(measures, unique)) == 1L, drop = FALSE]
}
