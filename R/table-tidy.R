#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' Tidy estimates and measures of fit
#'
#' `tidy()` gives the estimates under broom's column names, and `glance()` the fit of the model
#' behind them. With these, `modelsummary::modelsummary()` and `modelsummary::modelplot()` take
#' tables and [glm_fast()] fits, alone or in lists.
#'
#' A table's standard errors are settled when it is made, so `tidy()` refuses `vcov` for it. Give
#' `vcov` to [margins_fast()] instead, and modelsummary's footer will name it. For a column for each
#' link of [compare_links()], pass modelsummary `split(x, x$link)`.
#'
#' modelsummary's `vcov = "iid"` and `"classical"` only relabel the footer, and never reach
#' `tidy()`. Do not use them on a result with other errors.
#'
#' @param x A table from [margins_fast()] or one of its companions, or a [glm_fast()] fit.
#' @param conf.int `TRUE` or `FALSE`: add confidence intervals?
#' @param conf.level A number between 0 and 1. `NULL` keeps the table's own intervals.
#' @param exponentiate `TRUE` or `FALSE`: exponentiate the coefficients and their intervals, which
#'   gives a logit's odds ratios? Standard errors stay those of the coefficients.
#' @param vcov For a fit, other standard errors than its own, in any form that [margins_fast()]
#'   takes. For a table it must be `NULL`.
#' @param ... Not used.
#' @returns Data frames.
#'
#'   `tidy()` has the columns `term`, `estimate`, `std.error`, `statistic`, `p.value`, `conf.low`
#'   and `conf.high`, followed by a table's other columns. `term` is unique, because it names any
#'   `at` and `by` values. A joint test has `term`, `statistic`, `p.value` and its degrees of
#'   freedom. [unit_effects()] are stacked, with a row for each `term` in each `row`.
#'
#'   `glance()` has `nobs`, `logLik`, `AIC`, `BIC`, McFadden's `pseudo.r.squared`, `share.correct`
#'   (the share of outcomes that a cut-off of one half predicts) and `vcov.type`. A measure that the
#'   model does not have is `NA`. There is a row for each model in the table. [compare_links()] adds
#'   `link` and `outside`, the number of fitted values below 0 or above 1.
#' @examples
#' fit <- glm_fast(deny ~ pirat + afam, binomial("probit"), hmda)
#' tidy(fit, vcov = "robust")
#' tidy(margins_fast(fit, by = "single"), conf.level = 0.9)
#' glance(fit)
#' glance(compare_links(deny ~ pirat + afam, hmda))
#' @name marginsfast-tidy
NULL

tidy_names <- c(
  SE = "std.error", z = "statistic", p = "p.value", lower = "conf.low", upper = "conf.high"
)

#' @rdname marginsfast-tidy
#' @export
tidy.marginsfast <- function(x, conf.int = TRUE, conf.level = NULL, vcov = NULL, ...) {
  refuse_vcov(vcov)
  if (!check_flag(conf.int, "conf.int")) {
    x$lower <- x$upper <- NULL
  } else if (!is.null(conf.level) && !has_level(x, check_level(conf.level, "conf.level"))) {
    x <- summary(x, level = conf.level)
  }
  # Without its one link, a part of a comparison has the same terms as the other parts.
  named <- if (is_one_link(x)) x[names(x) != "link"] else x
  estimates <- coef(named)
  known <- intersect(names(tidy_names), names(x))
  others <- setdiff(names(x), c("factor", estimate_column(x), known))
  new_frame(c(
    list(term = names(estimates), estimate = unname(estimates)),
    `names<-`(as.list(x)[known], tidy_names[known]),
    unclash(as.list(x)[others], "_by", c("term", "estimate", "group", "model", tidy_names))
  ))
}

refuse_vcov <- function(vcov) {
  if (!is.null(vcov)) {
    abort(
      "The standard errors of a table cannot be changed afterwards. ",
      "Give `vcov` to the function that made it, such as `margins_fast()`."
    )
  }
}

has_level <- function(x, level) {
  levels <- vapply(table_sources(x), function(source) source$details$level, 0)
  all(c("lower", "upper") %in% names(x)) && all(levels == level)
}

is_one_link <- function(x) {
  length(unique(x[["link"]])) == 1L &&
    identical(shared_text(table_details(x), function(details) details$kind), "links")
}

#' @rdname marginsfast-tidy
#' @export
tidy.marginsfast_joint <- function(x, vcov = NULL, ...) {
  refuse_vcov(vcov)
  renamed <- c(
    hypothesis = "term", chisq = "statistic", `F` = "statistic", df_residual = "df.residual",
    p = "p.value"
  )
  known <- names(x) %in% names(renamed)
  new_frame(`names<-`(lapply(x, identity), replace(names(x), known, renamed[names(x)[known]])))
}

#' @rdname marginsfast-tidy
#' @export
tidy.marginsfast_units <- function(x, vcov = NULL, ...) {
  refuse_vcov(vcov)
  effects <- unit_effect_names(x)
  stack <- function(names) unlist(as.list(x)[names], use.names = FALSE)
  errors <- paste0("SE_", effects)
  columns <- list(
    row = rep(row.names(x), length(effects)),
    term = rep(names(effects), each = nrow(x)),
    estimate = stack(effects)
  )
  columns$std.error <- if (all(errors %in% names(x))) stack(errors)
  others <- lapply(
    as.list(x)[setdiff(names(x), c(effects, errors, "SE_fitted"))],
    rep,
    length(effects)
  )
  new_frame(c(columns, unclash(others, "_by", names(columns))))
}

# The columns of effects, named by their factors.
unit_effect_names <- function(x) {
  prefix <- paste0("^(", paste(argument_choices$slope, collapse = "|"), ")_")
  effects <- grep(prefix, names(x), value = TRUE)
  if (length(effects) == 0L) {
    abort("This table no longer has a column of effects, such as `dydx_age`.")
  }
  `names<-`(effects, sub(prefix, "", effects))
}

#' @rdname marginsfast-tidy
#' @export
glance.marginsfast <- function(x, ...) {
  # An edit leaves the model's fit as it was, but perhaps not the kind of errors.
  calls <- table_details(x) %||%
    lapply(table_sources(x), function(source) replace(source$details, "errors", NA_character_))
  if (length(calls) == 0L) {
    abort("This table no longer has the details of its model.")
  }
  rows <- do.call(rbind, lapply(calls, function(details) fit_row(details$fit, details$errors)))
  links <- unlist(lapply(calls, `[[`, "link_name"))
  if (length(links) == length(calls)) {
    rows <- data.frame(link = links, rows, outside = unlist(lapply(calls, `[[`, "outside")))
  }
  `row.names<-`(unique(rows), NULL)
}

#' @rdname marginsfast-tidy
#' @export
glance.marginsfast_joint <- function(x, ...) {
  details <- attr(x, "details")
  if (is.null(details)) {
    abort("This table no longer has the details of its model.")
  }
  fit_row(details$fit, details$errors)
}

#' @rdname marginsfast-tidy
#' @export
glance.marginsfast_units <- glance.marginsfast_joint

fit_row <- function(measures, errors) {
  data.frame(
    nobs = as.integer(measures[["nobs"]]),
    logLik = measures[["log_likelihood"]],
    AIC = measures[["AIC"]],
    BIC = measures[["BIC"]],
    pseudo.r.squared = measures[["pseudo_r_squared"]],
    share.correct = measures[["share_correct"]],
    vcov.type = errors
  )
}
