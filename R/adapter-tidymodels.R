# Fits from parsnip and workflows, which hold the fit of an engine. As in that fit, the event is the
# outcome's second level, although tidymodels scores the first.

#' @export
as_margins_model.model_fit <- function(fit, data = NULL, ...) {
  if (!inherits(fit$fit, "lm") || inherits(fit$fit, c("gam", "stanreg"))) {
    abort(
      "parsnip fits by the engine \"", fit$spec$engine, "\" are not supported. ",
      "Use `logistic_reg()` or `linear_reg()` with the engine \"glm\" or \"lm\"."
    )
  }
  engine <- fit$fit
  # The call names parsnip's own copy of the data, which the formula's environment may lack.
  engine$call$data <- NULL
  model <- as_margins_model(engine, data)
  if (names(model$frame)[1L] == "..y" && length(fit$preproc$y_var) == 1L) {
    names(model$frame)[1L] <- fit$preproc$y_var
  }
  model
}

#' @export
as_margins_model.workflow <- function(fit, data = NULL, ...) {
  check_installed("workflows", "for workflows")
  if (!workflows::is_trained_workflow(fit)) {
    abort("The workflow has not been fitted. Call `fit()` on it first.")
  }
  mold <- workflows::extract_mold(fit)
  changes <- workflow_changes(fit, mold)
  if (length(changes) > 0L) {
    abort(
      "The workflow changes its variables outside the model (", ticked(changes), "), so effects ",
      "would be those of the changed columns. Give the model the formula itself, as in ",
      "`fit(logistic_reg(), y ~ log(x) + group, data)`, or use `add_variables()` with ",
      "`add_model(formula = )`."
    )
  }
  engine <- workflows::extract_fit_parsnip(fit)
  engine$preproc$y_var <- names(mold$outcomes)
  as_margins_model(engine, data)
}

# The steps, or the columns from a formula, that stand between the data and the engine's fit.
workflow_changes <- function(fit, mold) {
  steps <- vapply(mold$blueprint$recipe$steps, function(step) class(step)[1L], "")
  selections <- c("rm", "select", "zv", "nzv", "corr", "lincomb", "filter", "naomit", "slice")
  c(
    setdiff(steps[startsWith(steps, "step_")], paste0("step_", selections)),
    if (length(steps) == 0L) {
      setdiff(names(mold$predictors), c("(Intercept)", names(mold$blueprint$ptypes$predictors)))
    },
    names(fit$post$actions)
  )
}
