#' Marginal effects
#'
#' How much each variable moves the predicted probability, with standard errors.
#' `margins_fast(glm(y ~ x, binomial, data))` gives the average marginal effect (AME): each row's
#' effect, averaged over the estimation sample. Every other argument is optional.
#'
#' A continuous variable gets one derivative, taken through every term that holds it. A factor,
#' character, logical or 0/1 variable gets the change from its base level to each other level. See
#' [marginsfast-formulas] for how terms are read, and [marginsfast-errors] for the standard errors.
#'
#' @section Where effects are taken:
#' * `"observed"`: in each row, and then averaged.
#' * `"means"`: at one point (MEM). Variables are set to their means and then transformed, so a
#'   square is the square of the mean. Categorical variables, and steps such as `I(age > 40)`, are
#'   at their levels' shares. A condition inside a larger term is judged at the means.
#' * `"medians"`, `"modes"`: at one point. Categorical variables are at their modes in both. A tie
#'   goes to the first level or the least value.
#' * `"outcome_mean"`: the average effect on the index, times the slope of the link where it
#'   predicts the mean outcome.
#'
#' These summaries use the weights of the average, are taken within `by` groups, and count as fixed
#' in the standard errors. `at` overrides single variables.
#'
#' @section Comparing models:
#' A named list gives one table with a `model` column, and the covariance between the models, so
#' that `test_effects(x, "pairwise", by = "factor")` tests whether an effect differs. The models may
#' share all, some or none of their rows. Rows are matched by name, so fit the models to one data
#' frame, and choose their rows with `subset`. Rules in `change` are worked out in the first
#' model that has the variable, and functions in `at` in the first model.
#'
#' The errors are then robust, unless `vcov` gives clusters, `"HC0"` or `"HC1"`. With any other
#' `vcov`, the bootstrap, simulation or imputations, each model has its own errors, and cannot be
#' tested against another.
#'
#' @param model A fit from `glm()`, `lm()`, [glm_fast()] or [another package][marginsfast-models].
#'   Or a formula, which [glm_fast()] first fits to `data`, as a logit unless `family` is given. Or
#'   a named list of fits, or of formulas, to compare.
#' @param data A data frame of rows to average over, or `NULL` for the estimation sample. Rows with
#'   missing values are left out. With a formula, the data to fit. It may also be
#'   [data that is not in memory][data_chunks].
#' @param variables A character vector of variables, or `NULL` for all of them. Rows keep the
#'   formula's order. A variable that is only in an offset gets an effect only if named here.
#' @param at A named list, whose entries are crossed, or a data frame, whose rows are used as they
#'   are. Each point's values are set in every row. A list entry may be a function of the
#'   variable's values, as in `list(age = c(30, 50), educ = max)`. It sees one value for each
#'   row, and no weights: for a weighted mean or median, use `where`.
#' @param ... With a formula: `family`, `weights`, `subset`, `na.action`, `offset`, `penalty`,
#'   `correction`, `lags`, `start`, `control` and `contrasts`, for [glm_fast()]. Anything else is an
#'   error.
#' @param where A string: `"observed"`, `"means"`, `"medians"`, `"modes"` or `"outcome_mean"`.
#' @param by Columns to average within, as a character vector or a formula such as `~ sex`. They may
#'   be in the model or only in its data. Missing values form a group of their own.
#' @param among A one-sided formula that selects the rows to average over, as `~ treated == 1` does
#'   for the effect on the treated. The fit and its errors still use every row. It reads the
#'   data's own values, and must not be `NA`.
#' @param slope A string: `"dydx"`, the elasticity `"eyex"`, or the semi-elasticities `"eydx"` and
#'   `"dyex"`. Each is worked out by row and then averaged. A discrete change gives the difference
#'   in the logarithm under `"eyex"` and `"eydx"`, and the plain difference otherwise.
#' @param change A discrete change in place of the derivative. A number `h` moves each row from `x`
#'   to `x + h`, and `c(from, to)` moves every row between those values. `"sd"` runs from one
#'   standard deviation below the mean to one above, `"iqr"` between the quartiles, and `"minmax"`
#'   over the range. A named list, such as `list(age = 10)`, applies to those variables alone. A
#'   step in a date or time may be a `difftime`. For a categorical variable, `list(g = c("b", "c"))`
#'   gives the one change from level b to level c.
#' @param dummies A string. With `"difference"`, a numeric variable that is only 0 or 1 in the
#'   estimation sample gets the change from 0 to 1. With `"slope"` it gets the derivative.
#' @param type A string: `"response"` for effects on the probability, or `"link"` on the index.
#' @param outcomes For an ordered or multinomial model, the levels of the outcome to report. `NULL`
#'   takes all.
#' @param random For a mixed model, a string: `"integrate"` to average over the distribution of the
#'   random effects, or `"zero"` to set them to zero.
#' @param weighted `TRUE` to average with the fit's prior weights, `cbind()` trials included;
#'   `FALSE` not to; or a numeric vector with a weight for each row.
#' @param vcov The covariance of the coefficients: `"model"`, `"robust"`, `"HC0"` to `"HC3"`, a
#'   formula of clusters such as `~ id` or `~ firm + year`, a matrix (matched by name), or a
#'   function of the model that returns one. `NULL` takes the fit's own, or `"robust"` where the
#'   model's variance does not hold: see [marginsfast-errors].
#' @param information A string: `"expected"`, as `summary()` of a `glm` uses, or `"observed"`, as
#'   Stata does. `NULL` takes the fit's own.
#' @param weight_type A string: `"frequency"` if a row counts identical observations, or
#'   `"sampling"` if it is one sampled unit. Whole weights on a 0/1 outcome need this or `vcov`.
#' @param cluster_type A string: `"jackknife"`, or `"conventional"` as in Stata. `NULL` takes the
#'   jackknife for one way of under 100 clusters.
#' @param df A positive number, or `Inf`: the degrees of freedom of tests and intervals. `NULL`
#'   takes those that suit the errors.
#' @param vce A string: `"delta"`, `"unconditional"`, `"bootstrap"`, `"simulation"` or `"none"`.
#' @param iterations A whole number of bootstrap replicates or simulated draws. `NULL` is 999.
#' @param level A number between 0 and 1: the confidence level.
#' @param threads A whole number of threads. `NULL` takes `getOption("marginsfast.threads")`, or
#'   else the cores that `parallelly::availableCores()` allows, up to 8. Results do not depend on
#'   it.
#' @returns A data frame of class `marginsfast`, with the columns `factor`, any `at` and `by`
#'   columns, `AME`, `SE`, `z`, `p`, `lower`, `upper`, `variable` and `contrast`. The estimate is in
#'   `AME` whatever its kind. `z` is a t statistic wherever the degrees of freedom are finite. An
#'   `at` or `by` column whose name is taken gets the suffix `_at` or `_by`. An effect that does not
#'   exist is `NA`, with a warning that says why. See [marginsfast-methods].
#' @examples
#' margins_fast(glm(deny ~ pirat + afam, binomial("probit"), hmda))
#'
#' fit <- glm(lfp ~ nwifeinc + educ + exper + I(exper^2) + age + kids5, binomial("probit"), mroz87)
#' margins_fast(fit)
#' margins_fast(fit, where = "means")
#' margins_fast(fit, variables = "exper", at = list(exper = c(0, 10, 20)), by = "city")
#' margins_fast(fit, variables = "age", change = list(age = 10), vcov = "robust")
#'
#' # Does the gap shrink with controls?
#' gaps <- margins_fast(list(Base = deny ~ afam, Full = deny ~ afam + pirat + chist), hmda, "afam")
#' test_effects(gaps)
#'
#' # From a formula, in one step
#' margins_fast(deny ~ pirat + afam, hmda, family = binomial("probit"))
#' @export
margins_fast <- function(
  model,
  data = NULL,
  variables = NULL,
  at = NULL,
  ...,
  where = "observed",
  by = NULL,
  among = NULL,
  slope = "dydx",
  change = NULL,
  dummies = "difference",
  type = "response",
  outcomes = NULL,
  random = "integrate",
  weighted = TRUE,
  vcov = NULL,
  information = NULL,
  weight_type = NULL,
  cluster_type = NULL,
  df = NULL,
  vce = "delta",
  iterations = NULL,
  level = 0.95,
  threads = NULL
) {
  request <- read_request(model, environment(), margins_fast, ...)
  answer(request, ask_effects)
}

ask_effects <- function(scope, sample, options) {
  targets <- effect_targets(scope, sample, options)
  plan <- function(sample) plan_effects(targets, scope, sample, options)
  new_question("effects", target_labels(targets), plan, targets = targets)
}
