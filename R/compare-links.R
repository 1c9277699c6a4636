#' Linear probability, logit and probit effects side by side
#'
#' Fits one formula under each link with [glm_fast()], and gives the marginal effects of each, with
#' measures of fit and the number of linear predictions outside 0 and 1.
#'
#' As for any list of models in [margins_fast()], the errors are robust by default and come with the
#' covariance between the models, so [test_effects()] can compare the links.
#'
#' @inheritParams margins_fast
#' @param formula A formula with a binary outcome.
#' @param data A data frame to fit.
#' @param ... `weights`, `subset`, `na.action`, `offset`, `correction`, `lags`, `control` and
#'   `contrasts`, for [glm_fast()].
#' @param links A character vector from `"lpm"`, `"logit"`, `"probit"`, `"cloglog"` and `"cauchit"`.
#' @returns A table like that of [margins_fast()], with a `link` column after `factor`. It prints
#'   with a column for each link, and `glance()` gives a row of fit measures for each.
#' @examples
#' links <- compare_links(deny ~ pirat + afam, hmda)
#' links
#' test_effects(links, "pairwise", by = "factor")
#' @export
compare_links <- function(
  formula,
  data = NULL,
  variables = NULL,
  at = NULL,
  ...,
  links = c("lpm", "logit", "probit"),
  where = "observed",
  by = NULL,
  among = NULL,
  slope = "dydx",
  change = NULL,
  dummies = "difference",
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
  if (missing(formula) || !inherits(formula, "formula")) {
    abort("`formula` must be a formula, such as `y ~ x`: each link needs a fit of its own.")
  }
  links <- unique(check_names(links, "links"))
  lapply(links, check_choice, "links", c("lpm", probability_links))
  fitting <- setdiff(fit_arguments, c("family", "penalty", "start"))
  check_dots(...length(), ...names(), compare_links, fitting)
  if (length(dim(vcov)) == 2L) {
    abort("One matrix in `vcov` cannot serve several models. Give a function of the model.")
  }
  outcome <- formula[[2L]]
  if ("lpm" %in% links && is.call(outcome) && function_name(outcome[[1L]]) == "cbind") {
    abort(
      "A linear probability model takes no counts in `cbind()`. Give the 0/1 outcome, with the ",
      "counts as `weights`, or leave \"lpm\" out of `links`."
    )
  }
  options <- read_options(environment())
  if (is_store(data)) {
    abort_streamed("`compare_links()`", "Give `margins_fast()` a named list of fits.")
  }
  fits <- once_each(lapply(`names<-`(links, links), function(link) {
    fit_formula(formula, options, ..., family = if (link == "lpm") gaussian() else binomial(link))
  }))
  if (min(fits[[1L]]$y) < 0 || max(fits[[1L]]$y) > 1) {
    abort("The outcome `", names(fits[[1L]]$model)[1L], "` must be binary, to compare links.")
  }
  each <- estimate_models(fits, ask_effects, after_fitting(options))
  models_table(Map(with_link_details, each, fits, links), options$level, "link")
}

with_link_details <- function(estimates, fit, link) {
  outside <- (fit$fitted.values < 0 | fit$fitted.values > 1) & (fit$prior.weights %||% 1) > 0
  estimates$details[c("kind", "link_name", "outside")] <- list("links", link, sum(outside))
  estimates
}
