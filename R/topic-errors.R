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
#' deviation. For ratios and nonlinear hypotheses, that is the delta method applied to the
#' replicates' covariance. `set.seed()` fixes them for any number of threads. Long runs in an
#' interactive session show a progress bar, which `options(marginsfast.progress = TRUE)` or `FALSE`
#' overrides.
#'
#' @section Surveys:
#' A `survey::svyglm()` fit brings its design's weights, covariance and degrees of freedom, for
#' subpopulations and replicate designs too. With `vce = "unconditional"`, the survey package works
#' out the variance of the influence values, so that strata, sampling units and calibration count.
#'
#' @section Multiple imputation:
#' A `mira` object from mice is pooled by Rubin's rules, with the degrees of freedom of Barnard and
#' Rubin, by `mice::pool.scalar()`. Ratios are pooled as logarithms. Functions in `at` or `values`,
#' and rules in `change`, are worked out in the first imputation.
#' @examples
#' fit <- glm(lfp ~ educ + age + kids5, binomial("probit"), mroz87)
#' margins_fast(fit, vcov = "robust", information = "observed")
#' margins_fast(fit, vcov = ~unem)
#' margins_fast(fit, vce = "unconditional")
#' margins_fast(fit, vce = "bootstrap", iterations = 199)
#' @name marginsfast-errors
NULL
