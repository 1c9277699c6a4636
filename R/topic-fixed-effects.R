#' Fixed effects
#'
#' `glm_fast(y ~ x | id + year)` gives each level of `id` and of `year` an effect of its own, for
#' the binary links and the linear probability model (LPM). There can be any number of ways, with
#' millions of levels. `state^year` crosses two variables. Estimating functions take the same
#' formulas, and fits from `fixest::feglm()` and `feols()`.
#'
#' @section What is averaged:
#' Effects average over all rows. A unit whose outcome never varies has a probability of 0 or 1, so
#' it counts with an effect of zero. Errors include the uncertainty of the fixed effects themselves.
#' With `correction = "none"`, estimates and errors are those of the fit with dummies.
#'
#' A variable that the fixed effects absorb, such as sex under `| id`, is `NA`, with a warning. Its
#' interactions are still estimated. The variables after the bar stay as they are in each row: use
#' them in `by` or `among`, and not in `at` or `variables`. Other `data` may hold only the fit's
#' levels.
#'
#' @section The bias and its correction:
#' Each unit's effect rests on its own T rows, and that noise biases a logit or probit. Probit
#' coefficients are about 18% too large at T = 8. `correction` removes the leading term, by the
#' method of Fernandez-Val and Weidner (2016).
#'
#' | `correction` | Coefficients | Effects and fitted values |
#' |---|---|---|
#' | `"coefficients"`, the default | Corrected | From maximum likelihood |
#' | `"analytical"`, the default with `lags` | Corrected | From a refit, and effects corrected |
#' | `"none"` | From maximum likelihood | From maximum likelihood |
#'
#' Without lags, average effects from maximum likelihood are closer to the truth than corrected
#' ones, hence the default. Effects with `type = "link"` follow the coefficients. The LPM needs no
#' correction, unless it has lags.
#'
#' `lags` is for regressors that depend on past outcomes. The first way after the bar is then the
#' unit, and the second is the time. With one way, each unit's rows must be in the order of time.
#' A time that is text must spell numbers, or be written as `"2020-01"` or `"2020Q1"` are. Other
#' text, or a crossing such as `year^quarter`, must rise from row to row in each unit.
#' A 0/1 regressor that is the last outcome is noticed, and gets `lags = 1`. The correction leaves
#' much of this bias unless the panel is long: `vignette("panels")` has the figures.
#'
#' Unless you choose a `correction`, a panel is refused if its units have fewer than about 4 rows,
#' or 60 with lags. Use the LPM then, or the Mundlak probit, which has each unit's means of the
#' regressors in place of its effect.
#'
#' @section Standard errors:
#' If the largest way has 100 levels or more, and `correction` is not `"none"`, the defaults treat
#' those levels as a sample of units:
#'
#' | Estimate | LPM | Other links |
#' |---|---|---|
#' | Coefficients | Clustered by unit | Model-based |
#' | Average effects | Clustered by unit | Unconditional, clustered by unit |
#' | Average predictions | Unconditional, clustered by unit | Unconditional, clustered by unit |
#'
#' `vce = "unconditional"` is the default only if each average covers 30 units or more. Any `vcov`
#' overrides the table: `vcov = "model"` gives the delta method, for the units at hand. Residuals
#' sum to zero in a cluster that holds whole levels, which hides the noise in those levels' effects.
#' So predictions with such clusters are unconditional. For other `data`, or a group within one
#' cluster, they take that noise from the rows instead, as if those were independent.
#'
#' Fixed effects nested in the clusters do not count in n - k. With three ways or more, k can be
#' slightly too large, since only pairs of ways are searched for redundant effects. The bootstrap
#' draws the levels of the largest way, or clusters that contain them, and repeats the correction.
#'
#' @section What is refused:
#' * What needs the variance of each level's effect: `vcov = "HC2"` and `"HC3"`, `vce =
#'   "simulation"`, `unit_effects(se = TRUE)`, `predict(se.fit = TRUE)` and leverages. A matrix in
#'   `vcov` serves only estimates that do not depend on those effects, such as the LPM's slopes.
#' * `where = "means"`, `"medians"` and `"modes"`. Use `at`.
#' * Elasticities of the probability, and predictions of the index, in rows that never vary.
#' * Other `data`, under the bootstrap or `correction = "analytical"`.
#' * Separation by a covariate, `penalty`, `start`, `drop1()` and `add1()`. `anova()` of a binary
#'   model gives Wald tests, between fits with the same fixed effects.
#' * emmeans, ggeffects and marginaleffects.
#'
#' @section fixest:
#' A fixest fit keeps no data, so its data must still be there. The model is fitted again to all its
#' rows, without a correction, and checked against the fit. Its errors are the fit's own. If those
#' are not model-based, robust or clustered, they serve as a matrix in `vcov` does. Terms in `i()`
#' are read as factors. Instruments, varying slopes, `sunab()`, `split`, lags from `panel.id`, other
#' families and panels that are too short are refused.
#'
#' @section Large factors:
#' An ordinary factor with 2,000 levels or more, and no interactions, is absorbed with `correction =
#' "none"` and a message. To keep its dummies, name it in `contrasts`.
#' @references Fernandez-Val, I. and Weidner, M. (2016). Individual and time effects in nonlinear
#'   panel models with large N, T. *Journal of Econometrics* 192, 291-312.
#' @examples
#' set.seed(1)
#' panel <- expand.grid(year = 1:8, id = 1:300)
#' panel$x <- rnorm(2400)
#' panel$y <- 0.5 * panel$x + rnorm(300)[panel$id] + rnorm(2400) > 0
#' fit <- glm_fast(y ~ x | id + year, binomial("probit"), panel)
#' summary(fit)
#' margins_fast(fit)
#' @name marginsfast-fixed-effects
NULL
