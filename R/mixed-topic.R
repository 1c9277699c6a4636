#' Random effects
#'
#' `glm_fast(y ~ x + (1 | id))` fits a logit, probit, cloglog or cauchit model with a normal random
#' intercept. Every estimating function takes such a fit, and binomial fits from `lme4::glmer()` and
#' `glmmTMB::glmmTMB()` with any intercepts and slopes: nested, crossed, correlated or not.
#'
#' With `random = "integrate"`, the default, a probability is averaged over the normal distribution
#' of the random effects. It is that of a unit from a group drawn at random, so its effects are
#' averages over the population, like those of a pooled model. A variable with a random slope moves
#' the variance of the index as well as its mean, and its effect counts both. The errors include
#' the uncertainty of the variances and correlations.
#'
#' With `random = "zero"`, a probability is that of a group whose random effects are zero. It lies
#' further from one half, and its effects are usually larger.
#'
#' Both assume that the random effects are independent of the variables. If they are not, add the
#' groups' means of those variables as terms (Mundlak 1978), or use fixed effects.
#'
#' @section The fit:
#' The likelihood is integrated by adaptive quadrature. Each group gets a grid that is centred on
#' its posterior, and is as fine and wide as an error of about 1e-9 needs, so there is no number of
#' points to choose. The groups may be a variable of any type, or a crossing such as `school:class`.
#' Weights must count trials or repeated rows within a group.
#'
#' If the variance is estimated at zero, a message says so and the results are those of the pooled
#' model. Separation, a variance that grows without limit and a search that does not converge are
#' errors.
#'
#' Beside the parts of any [glm_fast()] fit, `random` is a list with the `variance`, the `count` of
#' groups, and their `intercepts`: a data frame of posterior means and standard deviations.
#' `linear.predictors` leave out the intercepts, and `fitted.values` are averaged over them.
#'
#' @section Standard errors:
#' The default is the delta method with the observed information of all parameters, and
#' `vce = "simulation"` draws from the same covariance. A variance that is estimated at zero is held
#' there. With fewer than about 30 groups, intervals for what varies only between groups are too
#' narrow; `df` can widen them.
#'
#' Other errors are chosen at the fit. In `glm_fast()`, `vcov = "robust"` clusters on the groups, as
#' Stata's panel commands do, and `vcov = ~ school` on something that holds whole groups. Both
#' are the conventional sandwich, with t on one degree of freedom less than the clusters. A matrix
#' in `vcov` needs the row for the variance that `vcov(fit, full = TRUE)` has.
#'
#' The bootstrap, the jackknife, `vce = "unconditional"` and `where = "outcome_mean"` are refused.
#' A list of models gets each model's own errors, so tests across them are refused too.
#'
#' @section Fits from lme4 and glmmTMB:
#' Their estimates are used as they stand. Their default, Laplace's approximation, understates the
#' variance when groups are small. Whole weights are read as counts, as those packages read them.
#' A fit that did not converge or is separated is refused, as are zero-inflation, dispersion
#' models, and structured covariances such as `ar1()`. A singular fit is read, with what lies on
#' the boundary held there.
#'
#' lme4 keeps no Hessian for a large fit, and the one that it keeps can be spoilt by rounding. The
#' information then comes from one pass of the quadrature for a single intercept, and otherwise from
#' differences of lme4's deviance, which takes a fair share of the time of the fit.
#'
#' @section Methods:
#' `coef()`, `vcov()`, `confint()` and `tidy()` describe the coefficients, which are effects on the
#' index within a group. emmeans and ggeffects put the intercept at zero, as they do for lme4.
#'
#' `summary()` adds the variance, and its likelihood-ratio test against the pooled model, with the
#' p-value halved because zero is a boundary. `anova()` gives Wald tests for one fit, and with
#' model-based errors likelihood-ratio tests for several. `simulate()` draws new intercepts.
#' `sandwich::estfun()` has a row for each group.
#'
#' Rows of a group are not independent, so leverages, influence, `augment()`, and residuals other
#' than those of the response are refused. So is marginaleffects, which would ignore the variance.
#'
#' @param object A `glm_fast` fit with a random intercept.
#' @param newdata `NULL`, or a data frame. It need not have the groups.
#' @param type A string: `"link"` for the index without the intercept, or `"response"`.
#' @param se.fit `TRUE` or `FALSE`: give standard errors too?
#' @param random A string: `"integrate"` or `"zero"`.
#' @param full `TRUE` or `FALSE`: add a row and column for the variance, unless it is zero?
#' @param complete `TRUE` or `FALSE`: keep rows and columns of `NA` for aliased coefficients?
#' @param ... Not used.
#' @returns What the method of the same name returns for any [glm_fast()] fit.
#' @references Mundlak, Y. (1978). On the pooling of time series and cross section data.
#'   *Econometrica* 46, 69-85.
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- glm_fast(y ~ trt + week + (1 | ID), binomial(), MASS::bacteria)
#' summary(fit)
#' margins_fast(fit)
#' margins_fast(fit, random = "zero")
#' @name marginsfast-mixed
NULL
