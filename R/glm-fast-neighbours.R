# Methods through which other packages read a `glm_fast()` fit, with its own errors and degrees of
# freedom. Each is registered when its package is loaded.

# Not every version of these packages has these generics. Named in NAMESPACE, a missing one would
# keep marginsfast from loading.
.onLoad <- function(libname, pkgname) {
  register_when_loaded("ggeffects", "get_predictions", ggeffects_predictions)
  # marginaleffects takes only the classes on its list, or those that the user's options add.
  register_when_loaded("marginaleffects", "sanitize_model_specific", marked_as_glm)
}

register_when_loaded <- function(package, generic, method) {
  register <- function(...) {
    if (exists(generic, asNamespace(package), inherits = FALSE)) {
      registerS3method(generic, "glm_fast", method, asNamespace(package))
    }
  }
  setHook(packageEvent(package, "onLoad"), register)
  if (isNamespaceLoaded(package)) register()
}

# For code that asks only what a fit can answer, but first looks at its class.
marked_as_glm <- function(model, ...) `class<-`(check_one_index(model), c(class(model), "glm"))

# emmeans

#' @exportS3Method emmeans::recover_data
recover_data.glm_fast <- function(object, ...) {
  call <- object$call
  call$data <- object$data
  emmeans::recover_data(
    call,
    delete.response(object$terms),
    object$na.action,
    frame = model.frame(object),
    pwts = object$prior.weights,
    ...
  )
}

#' @exportS3Method emmeans::emm_basis
emm_basis.glm_fast <- function(object, trms, xlev, grid, ...) {
  check_one_index(object)
  frame <- model.frame(trms, grid, na.action = na.pass, xlev = xlev)
  list(
    X = model.matrix(trms, frame, contrasts.arg = object$contrasts),
    bhat = unname(object$coefficients),
    nbasis = if (ncol(object$aliased) > 0L) qr.Q(qr(object$aliased)) else matrix(NA),
    V = emmeans::.my.vcov(object, ...),
    dffun = function(k, dfargs) dfargs$df,
    dfargs = list(df = object$df),
    misc = emmeans::.std.link.labels(object$family, list())
  )
}

# marginaleffects

# Predictions are checked against the index, so that must move with the coefficients.
#' @exportS3Method marginaleffects::set_coef
set_coef.glm_fast <- function(model, coefs, ...) {
  model$coefficients[names(coefs)] <- coefs
  moved <- as_model(check_one_index(model))
  index <- design_product(moved$design, moved$coefficients, moved$threads, offset = TRUE)
  model$linear.predictors <- index[, 1L]
  model
}

#' @exportS3Method marginaleffects::get_predict
get_predict.glm_fast <- function(model, newdata, type = "response", ...) {
  estimate <- unname(predict(check_one_index(model), as.data.frame(newdata), type = type))
  data.frame(rowid = newdata[["rowid"]] %||% seq_along(estimate), estimate)
}

# ggeffects, parameters and performance, and insight on which they stand

ggeffects_predictions <- function(
  model,
  data_grid,
  ci_level = 0.95,
  type = "fixed",
  vcov = NULL,
  vcov_args = NULL,
  interval = "confidence",
  link_inverse = model$family$linkinv,
  ...
) {
  check_one_index(model)
  check_choice(type %||% "fixed", "type", "fixed")
  check_choice(interval %||% "confidence", "interval", "confidence")
  if (!is.null(vcov)) {
    model <- with_errors(model, insight::get_varcov(model, vcov = vcov, vcov_args = vcov_args))
  }
  index <- lapply(predict(model, data_grid, se.fit = TRUE), unname)
  margin <- qt((1 + (ci_level %||% NA)) / 2, model$df) * index$se.fit
  data_grid$predicted <- link_inverse(index$fit)
  data_grid$conf.low <- link_inverse(index$fit - margin)
  data_grid$conf.high <- link_inverse(index$fit + margin)
  structure(data_grid, std.error = index$se.fit)
}

#' @exportS3Method parameters::model_parameters
model_parameters.glm_fast <- function(model, ci = 0.95, ci_method = "wald", ...) {
  method <- glm_method("model_parameters", "parameters")
  method(marked_as_glm(model), ci = ci, ci_method = ci_method %||% "wald", ...)
}

#' @exportS3Method parameters::ci
ci.glm_fast <- function(x, ci = 0.95, method = "wald", ...) {
  glm_method("ci", "parameters")(marked_as_glm(x), ci = ci, method = method %||% "wald", ...)
}

#' @exportS3Method parameters::p_value
p_value.glm_fast <- function(model, ...) {
  method <- utils::getS3method("p_value", "default", envir = asNamespace("parameters"))
  method(marked_as_glm(model), ...)
}

#' @exportS3Method insight::get_df
get_df.glm_fast <- function(x, type = "residual", ...) {
  if (type %in% c("wald", "analytical", "any")) x$df else NextMethod()
}

#' @exportS3Method insight::get_statistic
get_statistic.glm_fast <- function(x, ...) {
  structure(NextMethod(), statistic = if (is.finite(x$df)) "t-statistic" else "z-statistic")
}

#' @exportS3Method performance::model_performance
model_performance.glm_fast <- function(model, ...) {
  glm_method("model_performance", "performance")(marked_as_glm(model), ...)
}

#' @exportS3Method performance::r2
r2.glm_fast <- function(model, ...) glm_method("r2", "performance")(marked_as_glm(model), ...)

# gtsummary, which reads a model through broom.helpers

#' @exportS3Method broom.helpers::model_get_coefficients_type
model_get_coefficients_type.glm_fast <- function(model) {
  glm_method("model_get_coefficients_type", "broom.helpers")(check_one_index(model))
}

#' @exportS3Method broom.helpers::model_get_n
model_get_n.glm_fast <- function(model) {
  glm_method("model_get_n", "broom.helpers")(check_one_index(model))
}

#' @exportS3Method broom.helpers::model_get_response
model_get_response.glm_fast <- function(model) model$y
