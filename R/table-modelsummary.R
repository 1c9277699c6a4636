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
  check_footer(dynGet("vcov_type", NULL), glance(x)$vcov.type)
  share <- names(measures) %in% c("share.correct", "outcome.mean")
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
  shown <- lengths(lapply(measures, unique)) == 1L & !names(measures) %in% c("model", "df.residual")
  measures[1L, shown, drop = FALSE]
}

# For these choices of `vcov`, modelsummary writes the name in the footer and keeps the errors as
# they are. No method is told of that, so the name is read from the frame that called.
check_footer <- function(footer, errors) {
  if (any(footer %in% c("IID", "Classical", "Constant")) && !all(errors %in% "model-based")) {
    abort(
      "modelsummary would call these standard errors \"", footer, "\", but they are not ",
      "model-based. Leave its `vcov` out, or make the result with `vcov = \"model\"`."
    )
  }
}

# What modelsummary wants of `tidy()`, or `NULL` for any other caller. It passes `coef_rename` on,
# but keeps `shape` in its own frame.
modelsummary_request <- function(..., coef_rename = NULL) {
  if (!missing(coef_rename)) {
    shape <- dynGet("shape", NULL)
    list(labels = isTRUE(coef_rename), groups = if (is.list(shape)) shape$group_name)
  }
}
