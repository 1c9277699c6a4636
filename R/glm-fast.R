#' Fit a logit, probit or linear probability model
#'
#' Maximum likelihood for binary outcomes, and least squares for the linear probability model,
#' without building a model matrix. The arguments that `glm()` has come in the same order.
#'
#' The fit is by Newton's method, with log-probabilities that stay accurate in the tails. Nearly
#' collinear columns are orthogonalised first, so raw powers of a calendar year fit as well as
#' `poly()` does. An aliased coefficient is `NA`, by the rule of `glm()`.
#'
#' Complete separation, a constant outcome and a search that does not converge are errors. Under
#' quasi-complete separation the fit comes with a warning. Its diverging coefficients are then
#' merely large and have no standard errors, and the others are at their limits.
#'
#' @param formula A formula. The outcome may be 0/1, logical, a factor or character with two levels
#'   (the second is the event), a proportion, or `cbind(successes, failures)`. `y ~ x | id + year`
#'   has [fixed effects][marginsfast-fixed-effects], and `y ~ x + (1 | id)` a
#'   [random intercept][marginsfast-mixed].
#' @param family `binomial()` with the link `"logit"`, `"probit"`, `"cloglog"` or `"cauchit"`, or
#'   `gaussian()` for the linear probability model. For an outcome with more levels,
#'   [ordered_logit()], [ordered_probit()] or [multinomial_logit()].
#' @param data A data frame, list or environment, or [data that is not in memory][data_chunks].
#'   The fit shares its columns. It copies those of a data.table, which can be changed in place,
#'   and if it drops rows, the factors and matrices that it uses. A saved fit holds each column
#'   once. As with `glm()`, a fit that is made inside a function also holds that function's
#'   variables.
#' @param weights,offset Numeric vectors, looked up in `data` first.
#' @param subset A logical or integer vector of rows, looked up in `data` first.
#' @param na.action A function, by default `getOption("na.action")`.
#' @param ... `maxit` and `epsilon`, as entries of `control`.
#' @param vcov,information,weight_type,cluster_type,df The standard errors, as in [margins_fast()].
#'   Later calls on the fit inherit them.
#' @param penalty A string: `"none"`, or `"firth"` for the adjusted score of Firth (1993), which
#'   reduces bias and gives finite estimates under separation. For the logit it is the Jeffreys
#'   penalty. For every link it equals `type = "AS_mean"` in brglm2.
#' @param correction,lags The correction for the bias of fixed effects: see
#'   [marginsfast-fixed-effects]. `correction` is `"coefficients"`, `"analytical"`, `"none"`, or
#'   `NULL` to choose. `lags` is a whole number: how many past outcomes the regressors may
#'   depend on.
#' @param start A numeric vector of starting coefficients, or `NULL`. The package's own start is
#'   used if it is better, except for the cauchit, which can have several maxima.
#' @param control A list. `maxit` is the most Newton steps (100; Firth's method gets ten times as
#'   many). The search ends when the Newton decrement, per unit of weight, is below `epsilon`
#'   (1e-16, and 10,000 times less on small data or with Firth's method).
#' @param contrasts A list of contrasts named by factor, as in `glm()`.
#' @inheritParams margins_fast
#' @returns A list of class `glm_fast`. `coefficients`, `fitted.values`, `linear.predictors`, `y`,
#'   `deviance`, `null.deviance`, `df.residual`, `rank`, `iter`, `family`, `terms`, `model` and
#'   `call` are as in a `glm`, without names on the rows. See [glm_fast-methods].
#' @references Firth, D. (1993). Bias reduction of maximum likelihood estimates. *Biometrika* 80,
#'   27-38.
#' @examples
#' fit <- glm_fast(lfp ~ nwifeinc + educ + exper + age + kids5, binomial("probit"), mroz87)
#' summary(fit)
#' margins_fast(fit)
#'
#' # No woman with three small children works, so maximum likelihood has no estimate for them.
#' glm_fast(lfp ~ factor(kids5) + age, data = mroz87, penalty = "firth")
#' @export
glm_fast <- function(
  formula,
  family = binomial(),
  data,
  weights,
  subset,
  na.action,
  offset,
  ...,
  vcov = NULL,
  information = NULL,
  weight_type = NULL,
  cluster_type = NULL,
  df = NULL,
  penalty = "none",
  correction = NULL,
  lags = 0L,
  start = NULL,
  control = list(),
  contrasts = NULL,
  threads = NULL
) {
  if (...length() > 0L) {
    check_dots(...length(), ...names(), glm_fast, c("maxit", "epsilon"))
    control <- c(list(...), control)
  }
  if (missing(formula)) {
    abort("`formula` is missing. Give one such as `y ~ x`.")
  }
  if (is.character(formula) && length(formula) == 1L) {
    formula <- explain_failure(as.formula(formula, parent.frame()), "The formula cannot be read")
  }
  if (!inherits(formula, "formula")) {
    abort("`formula` must be a formula, such as `y ~ x`, not ", describe_value(formula), ".")
  }
  family <- read_family(family)
  firth <- check_choice(penalty, "penalty") == "firth"
  if (firth && family$family != "binomial") {
    abort("`penalty = \"firth\"` is for `binomial()` models.")
  }
  call <- match.call()
  if (!missing(weights)) {
    call["weights"] <- list(substitute(weights))
  }
  if (!missing(offset)) {
    call["offset"] <- list(substitute(offset))
  }
  if (!missing(subset)) {
    call["subset"] <- list(substitute(subset))
  }
  data <- if (missing(data) || is.null(data)) {
    environment(formula)
  } else if (is_store(data)) {
    data
  } else {
    formula <- without_own_data(formula, data)
    own_data(data, formula, call, threads)
  }
  na_action <- if (missing(na.action)) getOption("na.action") else na.action
  bars <- split_bars(formula)
  if (is.null(bars$absorbed) && (!is.null(correction) || !missing(lags))) {
    abort("`correction` and `lags` are for fixed effects, as in `y ~ x | id`.")
  }
  errors <- list(
    vcov = portable_vcov(vcov, data),
    information = information,
    weight_type = weight_type,
    cluster_type = cluster_type,
    df = df
  )
  settings <- list(
    errors = errors,
    firth = firth,
    correction = correction,
    lags = if (!missing(lags)) lags,
    start = start,
    control = control,
    contrasts = contrasts,
    threads = threads
  )
  # Each of `groups` is an expression that becomes one more column of the frame.
  read_frame <- function(groups = NULL, formula = bars$formula) {
    frame <- build_frame(formula, data, call, na_action, threads, groups)
    note_false_powers(attr(frame, "terms"))
    frame
  }
  fit <- if (is_store(data)) {
    fit_streamed(formula, data, call, family, settings, na_action)
  } else if (is_choice_family(family)) {
    if (!is.null(c(bars$absorbed, bars$random))) {
      abort("Ordered and multinomial models take no fixed or random effects. Use `factor()`.")
    }
    frame <- read_frame()
    fit_choices(frame, family, settings, levels(eval(formula[[2L]], data, environment(formula))))
  } else if (!is.null(bars$absorbed)) {
    fit_absorbed(read_frame, bars$absorbed, family, settings)
  } else if (!is.null(bars$random)) {
    fit_mixed(read_frame, bars$random, family, settings)
  } else {
    frame <- read_frame()
    fit_large_factors(frame, read_frame, family, settings) %||% fit_plain(frame, family, settings)
  }
  constants <- NULL
  if (!is_streamed(fit)) {
    constants <- term_constants(fit[["terms"]], call, data)
    fit[c("call", "formula", "data", "constants")] <- list(call, formula, data, constants)
  }
  model <- as_model(fit, threads = threads)
  # `own_data()` has seen to the columns of `data`, but not to variables from outside it.
  if (length(constants) > 0L) {
    check_missing_codes(model)
  }
  # A fit with a random intercept has made the choice of errors its own.
  choice <- choose_covariance(model, if (is.null(bars$random)) errors else list())
  covariance <- coefficient_covariance(model, choice)
  fit[c("covariance", "df", "weight_type", "model")] <- list(
    covariance,
    covariance$df,
    choice$weight_type,
    if (!is_streamed(fit)) store_frame(model$frame, data)
  )
  warn_about_fit(model)
  fit
}

warn_about_fit <- function(model) {
  if (is_diverging(model)) {
    lost <- names(model$coefficients)[diverging_coefficients(model)]
    warn(
      describe_separation(model), " There is no finite estimate of ", ticked(lost), ". ",
      separation_advice(model), class = "marginsfast_fit_warning"
    )
  }
}
