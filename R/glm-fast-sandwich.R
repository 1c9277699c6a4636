#' Using a `glm_fast()` fit with sandwich, lmtest and car
#'
#' These methods let functions such as `sandwich::vcovHC()`, `sandwich::vcovCL()`,
#' `lmtest::coeftest()`, `lmtest::waldtest()` and `car::linearHypothesis()` work on a [glm_fast()]
#' fit. `model.matrix()` and `estfun()` build the matrix that the package otherwise avoids, so on
#' large data the `vcov` argument of [glm_fast()] is much faster.
#'
#' @param object,model,x A `glm_fast` fit.
#' @param vcov.,df,parm,level As in `lmtest::coeftest()` and `lmtest::coefci()`. By default, binary
#'   models get z tests.
#' @param ... Passed on to lmtest, and otherwise not used.
#' @returns What the method of the same name returns for a `glm`.
#' @examplesIf requireNamespace("sandwich") && requireNamespace("lmtest")
#' fit <- glm_fast(lfp ~ educ + age + kids5, data = mroz87)
#' lmtest::coeftest(fit, sandwich::vcovHC(fit, type = "HC1"))
#' @name glm_fast-sandwich
NULL

#' @rdname glm_fast-sandwich
#' @export
model.matrix.glm_fast <- function(object, ...) {
  model.matrix.default(object$terms, model.frame(object), contrasts.arg = object$contrasts)
}

#' @rdname glm_fast-sandwich
#' @export
hatvalues.glm_fast <- function(model, ...) {
  values <- by_row(model, leverages(verify_model(as_model(model))))
  replace(values, is.na(values), 0)
}

#' @rdname glm_fast-sandwich
#' @exportS3Method sandwich::estfun
estfun.glm_fast <- function(x, ...) {
  naresid(
    x$na.action,
    row_contributions(verify_model(as_model(x)), "score") * model.matrix(x)[, x$kept, drop = FALSE]
  )
}

#' @rdname glm_fast-sandwich
#' @exportS3Method sandwich::bread
bread.glm_fast <- function(x, ...) {
  model <- as_model(x)
  # sandwich divides by the number of rows in `estfun()`, those without weight included.
  bread <- chol2inv(information_triangle(model, choose_covariance(model))) * model$design$rows
  `dimnames<-`(bread, rep(list(names(x$coefficients)[x$kept]), 2L))
}

#' @rdname glm_fast-sandwich
#' @exportS3Method lmtest::coeftest
coeftest.glm_fast <- function(x, vcov. = NULL, df = x$df, ...) {
  lmtest::coeftest.default(x, vcov. = vcov., df = df, ...)
}

#' @rdname glm_fast-sandwich
#' @exportS3Method lmtest::coefci
coefci.glm_fast <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = x$df, ...) {
  lmtest::coefci.default(x, parm = parm, level = level, vcov. = vcov., df = df, ...)
}
