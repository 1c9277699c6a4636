#' Linear probability, logit and probit effects side by side
#'
#' Fits one formula under each link with [glm_fast()], and gives the marginal effects of each, with
#' measures of fit and the number of linear predictions outside 0 and 1.
#'
#' Each model gets its own default errors, so the linear model's are robust for a 0/1 outcome. The
#' covariance between models is not estimated: select one link's rows for [test_effects()].
#'
#' @inheritParams margins_fast
#' @param formula A formula with a binary outcome.
#' @param data A data frame to fit.
#' @param ... `weights`, `subset`, `na.action`, `offset`, `control` and `contrasts`, for
#'   [glm_fast()].
#' @param links A character vector from `"lpm"`, `"logit"`, `"probit"`, `"cloglog"` and `"cauchit"`.
#' @returns A table like that of [margins_fast()], with a `link` column after `factor`. It prints
#'   with a column for each link, and `glance()` gives a row of fit measures for each.
#' @examples
#' compare_links(deny ~ pirat + afam, hmda)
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
  links <- unique(vapply(
    check_names(links, "links"),
    check_choice,
    "",
    "links",
    c("lpm", probability_links),
    USE.NAMES = FALSE
  ))
  check_dots(
    ...length(),
    ...names(),
    compare_links,
    c("weights", "subset", "na.action", "offset", "control", "contrasts")
  )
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
  frame <- environment()
  tables <- once_each(lapply(links, function(link) {
    request <- read_request(
      formula,
      frame,
      compare_links,
      ...,
      family = if (link == "lpm") gaussian() else binomial(link)
    )
    link_table(request, link)
  }))
  joined <- do.call(rbind, tables)
  joined <- joined[order(rep(seq_len(nrow(tables[[1L]])), length(links))), ]
  row.names(joined) <- NULL
  joined
}

link_table <- function(request, link) {
  fit <- request$fit
  if (min(fit$y) < 0 || max(fit$y) > 1) {
    abort("The outcome `", names(fit$model)[1L], "` must be binary, to compare links.")
  }
  estimates <- estimate(fit, ask_effects, request$options)
  estimates$key$at <- c(
    list(link = rep(link, length(estimates$estimate))), unclash(estimates$key$at, "_at", "link")
  )
  outside <- fit$fitted.values < 0 | fit$fitted.values > 1
  estimates$details[c("kind", "link_name", "outside")] <- list(
    "links",
    link,
    sum(outside & (fit$prior.weights %||% 1) > 0)
  )
  new_table(estimates, request$options$level)
}
