#' Standard errors and weights
#'
#' `vcov` chooses the covariance of the coefficients, and `vce` how it reaches the estimates. Every
#' table prints which were used, and its degrees of freedom.
#'
#' @section Defaults:
#' A fit that chose its own errors keeps them, and [fixed effects][marginsfast-fixed-effects] have
#' their own defaults. Otherwise errors are `"model"`, but `"robust"` for:
#'
#' * a 0/1 outcome in any family but `binomial()`, such as a linear probability or Poisson model;
#' * an outcome between 0 and 1 that is not whole successes out of whole trials;
#' * sampling weights;
#' * a list of models.
#'
#' @section The covariance of the coefficients:
#' With n units, k coefficients and G clusters:
#'
#' | `vcov` | Maximum likelihood | Least squares |
#' |---|---|---|
#' | `"model"` | `vcov(model)` | `vcov(model)` |
#' | `"robust"` | HC0 times n / (n - 1) | HC0 times n / (n - k) |
#' | `"HC0"` to `"HC3"` | As `sandwich::vcovHC()` | As `sandwich::vcovHC()` |
#' | `~ id`, conventional | G / (G - 1) | G / (G - 1) times (n - 1) / (n - k) |
#' | `~ id`, jackknife | One Newton step without each cluster | The exact jackknife |
#'
#' `"robust"` and conventional clusters equal Stata's with `information = "observed"`.
#'
#' @section Clusters:
#' One way of under 100 clusters gets the delete-one-cluster jackknife, because conventional errors
#' are too small with few or unequal clusters. `cluster_type` overrides that. A cluster's own dummy
#' leaves with it, and harms no other effect. If many clusters have one, average predictions get
#' unconditional errors, which alone count how the clusters differ.
#'
#' An estimate that rests on one cluster gets a warning and no standard error. An example is the
#' effect of a treatment that only one cluster has. Under `"robust"`, the same goes for one that
#' rests on one row. `"HC0"`, `"HC1"` and `cluster_type = "conventional"` give other programs'
#' numbers even then, though those are too small.
#'
#' `~ a + b` clusters in up to four ways, as `sandwich::vcovCL()` does, and `~ a:b` on the crossing.
#' In least squares, factors that are nested in the clusters do not count in k. Cluster variables
#' are lined up with the estimation sample. A missing id or a single cluster is refused.
#'
#' @section Degrees of freedom:
#' | Errors | Tests and intervals |
#' |---|---|
#' | Clustered | t with G - 1, for the least G of several ways |
#' | Design-based | t with the design's degrees of freedom, whatever the terms |
#' | Pooled over imputations | t, by the rule of Barnard and Rubin |
#' | Any other, in least squares | t with n - k |
#' | Any other | Normal |
#'
#' `df` overrides these.
#'
#' @section Weights:
#' Whole weights on a 0/1, ordered or multinomial outcome may be census weights or cell counts,
#' whose standard errors differ 10 to 200 times. So they are refused unless `weight_type` or `vcov`
#' is given.
#'
#' * **Sampling weights** give the same result at any scale. Weights that are not whole are read
#'   this way, and so are whole ones under robust or clustered errors.
#' * **Frequency weights**, with `weight_type = "frequency"`, give the errors of the data expanded
#'   to one row for each unit. Without it, `"model"` and `"HC0"` to `"HC3"` agree with `vcov()` and
#'   sandwich.
#' * **Trials**, from `cbind()` or weighted proportions, make each row one unit of a robust error or
#'   the bootstrap, which allows for overdispersion. Each trial is a unit with
#'   `weight_type = "frequency"`, and by default in a list of models.
#'
#' A row of weight zero is outside the sample.
#'
#' @section From coefficients to estimates:
#' `vce` is one of these:
#'
#' * `"delta"` uses the exact Jacobian, and holds the covariates fixed.
#' * `"unconditional"` treats the covariates as sampled too. It uses each row's whole influence,
#'   with the factors above, and is robust unless `vcov` gives clusters. It is for averages over the
#'   estimation sample, so it takes neither `data` nor `where`.
#' * `"bootstrap"` refits to rows drawn with replacement, or to the clusters of one variable in
#'   `vcov`, and averages over the same draw. Rows from `data` and the point of `where` stay fixed.
#' * `"simulation"` draws the coefficients from their normal distribution (Krinsky and Robb 1986).
#' * `"none"` leaves the errors as `NA`.
#'
#' A bootstrap replicate that separates, or lacks a level or group, still gives every estimate that
#' exists in it. An estimate that over a quarter of the replicates lack gets no standard error.
#' Replicates with no fit at all are left out and counted in the notes. If they are over 2.5%, the
#' bootstrap is refused.
#'
#' The bootstrap and simulation give percentile intervals, and a `z` from the replicates' standard
#' deviation. For ratios and nonlinear hypotheses, that is the delta method applied to the
#' replicates' covariance. With simulation, clusters or a `df`, the percentiles move out as far as t
#' is beyond the normal.
#' `set.seed()` fixes them for any number of threads.
#'
#' @section Surveys:
#' A survey fit brings its design's weights, covariance and degrees of freedom, for subpopulations
#' and replicate designs too. With `vce = "unconditional"`, or a list of models, the survey package
#' works out the variance of the influence values, so that strata, sampling units and calibration
#' count. In a list, one model must have the rows of all.
#'
#' @section Multiple imputation:
#' A `mira` object from mice is pooled by Rubin's rules, by `mice::pool.scalar()`. Ratios are pooled
#' as logarithms. Functions in `at` or `values`, and rules in `change`, are worked out in the first
#' imputation.
#' @references MacKinnon, J. G., Nielsen, M. O. and Webb, M. D. (2024). Cluster-robust jackknife and
#'   bootstrap inference for logistic regression models. arXiv:2406.00650.
#' @examples
#' fit <- glm(lfp ~ educ + age + kids5, binomial("probit"), mroz87)
#' margins_fast(fit, vcov = "robust", information = "observed")
#' margins_fast(fit, vcov = ~unem)
#' margins_fast(fit, vce = "unconditional")
#' margins_fast(fit, vce = "bootstrap", iterations = 199)
#' @name marginsfast-errors
NULL
