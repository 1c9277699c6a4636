#' How formulas and data are read
#'
#' There is one effect for each variable, not for each coefficient. This page says what counts as a
#' variable, how terms are differentiated, and when an effect does not exist.
#'
#' @section Variables:
#' A variable is anything in the formula with a value for each row: a column, a free vector, or
#' `d$age`. Each column of a matrix is a variable. Anything else, such as `k` in `I(age - k)`, is a
#' constant. A `Date` has effects per day, a date-time per second, and a `difftime` per its own
#' unit. Labelled columns count as their numbers.
#'
#' A variable is categorical if it is a factor, character or logical, or stands directly inside
#' `factor()`, `interaction()` or the like. Each level is then set in every term that uses it.
#'
#' @section Derivatives:
#' Derivatives are exact for arithmetic, R's mathematical functions, `poly()`, `ns()`, `bs()`,
#' `scale()`, `pmin()`, `pmax()`, `abs()`, `ifelse()`, offsets, and functions of your own that are a
#' straight run of such statements. Any other function must treat each row on its own. It is
#' differentiated numerically, and refused if the error cannot be brought below 1e-7, relative.
#' Functions such as `rank()` and `cumsum()` are refused: compute them as columns first.
#'
#' * **Statistics** inside a term, such as `mean(age)` or `ave(age, city)`, stay at their values
#'   from the fit.
#' * **Kinks** take the derivative from the right.
#' * **Steps** that make up a whole term, such as `I(age > 40)`, `cut(age, 3)` or `floor(age / 10)`,
#'   get a contrast for each step. The variable's slope is that of its other terms, with the steps
#'   held. A step inside a term that also has a slope is held, and gets no row. `at` and `change`
#'   move a variable through its steps.
#'
#' @section The fit's own data:
#' Effects come from the model frame. What that lacks, such as `age` behind `log(age)`, is taken
#' from the data kept in the fit, from `data`, or from the workspace. It is used only if it
#' reproduces the frame, and the frame only if it reproduces the fit's linear predictor.
#'
#' An `lm` keeps no data. A later change that leaves its frame as it was, such as doubling `x`
#' when the only term is `I(x / max(x))`, cannot be noticed. Nor can a change to a `by` or cluster
#' column that is not in the model.
#'
#' @section Effects that do not exist:
#' | Cause | Result |
#' |---|---|
#' | Collinear terms, or an empty cell | `NA` for the effects that are not estimable |
#' | An infinite slope, as of `sqrt(x)` at 0 | `NA` for that effect |
#' | A level that predicts the outcome perfectly | Its limit, with no standard error |
#' | Quasi-complete separation by continuous variables | `NA` for their effects |
#' | Complete separation, a constant outcome, no convergence | An error |
#'
#' Separation is checked in a `glm` too, even if R called it converged. The remedy is
#' `penalty = "firth"` in [glm_fast()]. Errors have the class `marginsfast_error`, and warnings
#' `marginsfast_warning`.
#'
#' @section Other models:
#' A `glm` may have any family with a standard or power link, `MASS::glm.nb()` included. Other
#' subclasses of `lm` are used with their own `vcov()` if their linear predictor can be reproduced,
#' and are otherwise refused, as `mgcv::gam()` is.
#'
#' @section Limits:
#' Input past a limit is refused at once. Ctrl-C stops long work.
#'
#' | What | Limit |
#' |---|---|
#' | Coefficients | 10,000 |
#' | Rows of a table | 1,000,000 |
#' | Rows of a table times coefficients, replicates or clusters | 500,000,000 |
#' | Values from [unit_effects()] | 500,000,000 |
#' | Rows of a table with `vce = "unconditional"` | 5,000 |
#' | Steps in a numeric term | 100 |
#' @name marginsfast-formulas
NULL

#' Standard errors
#'
#' `vcov` chooses the covariance of the coefficients, and `vce` how it reaches the estimates. Every
#' table prints which were used.
#'
#' @section The coefficients:
#' With n units, k coefficients and G clusters:
#'
#' | `vcov` | Maximum likelihood | Least squares |
#' |---|---|---|
#' | `"model"` | `vcov(model)` | `vcov(model)` |
#' | `"robust"` | HC0 times n / (n - 1) | HC0 times n / (n - k) |
#' | `"HC0"` to `"HC3"` | As `sandwich::vcovHC()` | As `sandwich::vcovHC()` |
#' | `~ id` | G / (G - 1) | G / (G - 1) times (n - 1) / (n - k) |
#'
#' `"robust"` and clusters equal Stata's with `information = "observed"`. `~ a + b` clusters in
#' several ways, as `sandwich::vcovCL()` does, and `~ a:b` on the crossing. Cluster variables are
#' lined up with the estimation sample. A missing id or a single cluster is an error.
#'
#' Tests and intervals use the t distribution for least squares and surveys, with the fit's residual
#' degrees of freedom, and otherwise the normal.
#'
#' @section Weights:
#' * **Frequency weights** give the errors of the data expanded to one row for each unit. Whole
#'   weights on a 0/1 outcome are read this way. `"model"` and `"HC0"` to `"HC3"` still agree with
#'   `vcov()` and sandwich, unless you state `weight_type = "frequency"`.
#' * **Sampling weights** default to `"robust"`, and give the same result at any scale. State
#'   `weight_type = "sampling"` if they happen to be whole numbers.
#' * **Trials**, from `cbind()` or weighted proportions, make each row one unit of a robust error or
#'   the bootstrap, which allows for overdispersion. With `weight_type = "frequency"`, each trial
#'   is.
#'
#' A row of weight zero is outside the sample.
#'
#' @section The estimates:
#' * `"delta"` uses the exact Jacobian, and holds the covariates fixed.
#' * `"unconditional"` treats the covariates as sampled too. It uses each row's whole influence,
#'   with the factors above, and is robust unless `vcov` gives clusters. It is for averages over the
#'   estimation sample, so it takes neither `data` nor `where`.
#' * `"bootstrap"` refits to rows drawn with replacement, or to the clusters of one variable in
#'   `vcov`, and averages over the same draw. Rows from `data` and the point of `where` stay fixed.
#'   It covers the models that [glm_fast()] fits. Replicates that separate, lose a level or do not
#'   converge are left out, and counted in a warning and in the table's notes.
#' * `"simulation"` draws the coefficients from their normal distribution (Krinsky and Robb 1986).
#' * `"none"` leaves the errors as `NA`.
#'
#' The bootstrap and simulation give percentile intervals, and a `z` from the replicates' standard
#' deviation. `set.seed()` fixes them for any number of threads. Long runs in an interactive session
#' show a progress bar, which `options(marginsfast.progress = TRUE)` or `FALSE` overrides.
#'
#' @section Surveys:
#' A `survey::svyglm()` fit brings its design's weights, covariance and degrees of freedom, for
#' subpopulations and replicate designs too. With `vce = "unconditional"`, the survey package works
#' out the variance of the influence values, so that strata, sampling units and calibration count.
#'
#' @section Multiple imputation:
#' A `mira` object from mice is pooled by Rubin's rules, with the degrees of freedom of Barnard and
#' Rubin, by `mice::pool.scalar()`. Ratios are pooled as logarithms. Functions in `at` and rules in
#' `change` are worked out in the first imputation.
#' @examples
#' fit <- glm(lfp ~ educ + age + kids5, binomial("probit"), mroz87)
#' margins_fast(fit, vcov = "robust", information = "observed")
#' margins_fast(fit, vcov = ~unem)
#' margins_fast(fit, vce = "unconditional")
#' margins_fast(fit, vce = "bootstrap", iterations = 199)
#' @name marginsfast-errors
NULL
