#' Influence of each row on a `glm_fast()` fit
#'
#' The usual diagnostics of a `glm`, found without a model matrix. They describe the fit, so they do
#' not depend on its standard errors. A row without weight is kept, and has no influence.
#'
#' @param model,x A `glm_fast` fit.
#' @param ... The other arguments of the method for a `glm`, such as `type` for `rstandard()`, or
#'   `newdata` and `se_fit` for `broom::augment()`, whose errors are the fit's own.
#' @returns What the method of the same name returns for a `glm`, except that `influence()` leaves
#'   out the change in each coefficient.
#' @examples
#' fit <- glm_fast(lfp ~ educ + age + kids5, data = mroz87)
#' head(sort(cooks.distance(fit), decreasing = TRUE))
#' range(rstandard(fit))
#' @name glm_fast-influence
NULL

#' @rdname glm_fast-influence
#' @export
hatvalues.glm_fast <- function(model, ...) {
  check_one_index(model, "leverages or influence", "`residuals()` or `sandwich::estfun()`")
  values <- by_row(model, leverages(verify_model(as_model(model))))
  replace(values, is.na(values), 0)
}

# This and the diagnostics below start from `hatvalues()`, so a fit that refuses that refuses all.
#' @rdname glm_fast-influence
#' @export
influence.glm_fast <- function(model, ...) {
  hat <- hatvalues(model)
  hat[hat > 1 - 1e-12] <- 1
  deviance <- residuals(model)
  share <- ifelse(hat < 1 & !is.na(deviance), deviance^2 / (1 - hat), 0)
  list(
    hat = hat,
    sigma = sqrt(pmax(model$deviance - share, 0) / (model$df.residual - 1)),
    dev.res = deviance,
    pear.res = residuals(model, "pearson")
  )
}

#' @rdname glm_fast-influence
#' @export
cooks.distance.glm_fast <- function(model, ...) glm_method("cooks.distance")(model, ...)

#' @rdname glm_fast-influence
#' @export
rstandard.glm_fast <- function(model, ...) glm_method("rstandard")(model, ...)

#' @rdname glm_fast-influence
#' @export
rstudent.glm_fast <- function(model, ...) glm_method("rstudent")(model, ...)

#' @rdname glm_fast-influence
#' @exportS3Method broom::augment
augment.glm_fast <- function(x, ...) {
  glm_method("augment", "broom")(check_one_index(x), ...)
}
