#' Using a `glm_fast()` fit with sandwich, lmtest and car
#'
#' These methods let a [glm_fast()] fit work with `sandwich::vcovHC()`, `vcovCL()`, `vcovBS()` and
#' `vcovJK()`, `lmtest::coeftest()` and `waldtest()`, and `car::linearHypothesis()`.
#' `model.matrix()` and `estfun()` build the matrix that the package otherwise avoids, so on large
#' data the `vcov` argument of [glm_fast()] is much faster.
#'
#' Those packages make their own small-sample corrections. sandwich's do not count absorbed fixed
#' effects, and the F tests of lmtest and car take n - k degrees of freedom even with clusters. The
#' fit's own `vcov`, and `anova()`, allow for both.
#'
#' @param object,x A `glm_fast` fit.
#' @param vcov.,df,parm,level As in `lmtest::coeftest()` and `lmtest::coefci()`. By default, the
#'   covariance and degrees of freedom are the fit's own.
#' @param ... Passed on to lmtest or `sandwich::vcovBS()`, and otherwise not used.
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
#' @exportS3Method sandwich::estfun
estfun.glm_fast <- function(x, ...) {
  model <- verify_model(as_model(x))
  rows <- score_rows(model)
  columns <- design_product(rows$design, with_aliased(model, diag(x$rank)), model$threads)
  by_row(x, `colnames<-`(columns * (rows$multiplier %||% 1), names(x$coefficients)[x$kept]))
}

#' @rdname glm_fast-sandwich
#' @exportS3Method sandwich::bread
bread.glm_fast <- function(x, ...) {
  model <- as_model(x)
  # sandwich divides by the number of rows in `estfun()`, those without weight included.
  bread <- chol2inv(information_triangle(model, choose_covariance(model))) * model$design$rows
  `dimnames<-`(bread, rep(list(names(x$coefficients)[x$kept]), 2L))
}

# sandwich's default method refits with a `subset` that counts the rows of the data, not of the fit.
# Its method for a `glm` resamples the model matrix, and needs these further parts.
#' @rdname glm_fast-sandwich
#' @exportS3Method sandwich::vcovBS
vcovBS.glm_fast <- function(x, ...) {
  check_one_index(x, "method for `vcovBS()`", "`margins_fast()` with `vce = \"bootstrap\"`")
  x$call$data <- x$data
  x$prior.weights <- x$prior.weights %||% rep(1, length(x$y))
  x$offset <- model.offset(model.frame(x))
  x$control <- list()
  x$method <- if (x$penalty == "firth") firth_method(x$firth) else "glm.fit"
  glm_method("vcovBS", "sandwich")(x, ...)
}

# Firth's fit, with the arguments of `glm.fit()`.
firth_method <- function(strength) {
  function(x, y, weights, offset, family, ...) {
    weights <- weights / strength
    glm_fast(y ~ x - 1, family, NULL, weights, offset = offset, vcov = "model", penalty = "firth")
  }
}

# A package's method for a `glm`, for those that ask a fit only what ours can answer.
glm_method <- function(generic, package = "stats") {
  utils::getS3method(generic, "glm", envir = asNamespace(package))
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
