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
#' `vcov` to [margins_fast()] instead.
#'
#' @section Other packages:
#' modelsummary's footer names the errors and gives the outcome's mean. `coef_rename = TRUE` uses
#' the data's labels, and `shape = term ~ model + sex` lines up the groups of `by = "sex"`. `shape =
#' term ~ outcome` gives each level of an ordered or multinomial outcome a column. For a column for
#' each model or link in one table, pass `split(x, x$model)` or `split(x, x$link)`.
#'
#' `gtsummary::tbl_regression()` takes a table, and lists levels under their variables. Of its
#' arguments, `label`, `include`, `conf.int`, `conf.level`, `estimate_fun` and `pvalue_fun` apply.
#'
#' `mice::pool()` takes a list of tables, and gets their degrees of freedom from `df.residual()`.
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
#'   `tidy()` has the columns `term`, `estimate`, `std.error`, `statistic` and `p.value`, with
#'   `conf.int` also `conf.low` and `conf.high`, and then a table's other columns. `term` is unique,
#'   because it names any `at` and `by` values. A joint test has `term`, `statistic`, `p.value` and
#'   its degrees of freedom. [unit_effects()] are stacked, with a row for each `term` in each `row`.
#'
#'   `glance()` has `nobs`, `logLik`, `AIC`, `BIC`, McFadden's `pseudo.r.squared`, `share.correct`
#'   (the share of outcomes that a cut-off of one half predicts) and `vcov.type`. A table adds
#'   `df.residual`, the `outcome` that was modelled, such as `Pr(deny = "yes")`, and its weighted
#'   `outcome.mean`. A measure that the model does not have is `NA`. There is a row for each model
#'   in the table, named in `model` if they came from a list. [compare_links()] adds `link` and
#'   `outside`, the number of fitted values below 0 or above 1.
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
  # Only mice asks for `parametric` terms. It would pool ratios as they are, and test them at 0.
  if ("parametric" %in% ...names() && any(x[["measure"]] %in% measure_names[-(1:2)])) {
    abort(
      "Ratios must be pooled as logarithms. Give the `mira` object itself to `risk_table()`, ",
      "which does that."
    )
  }
  if (!check_flag(conf.int, "conf.int")) {
    x$lower <- x$upper <- NULL
  } else if (!is.null(conf.level) && !has_level(x, check_level(conf.level, "conf.level"))) {
    x <- summary(x, level = conf.level)
  }
  request <- modelsummary_request(...)
  # Without its one model, a part of a comparison has the same terms as the other parts.
  model <- model_column(x)
  apart <- c(if (!is.null(model) && length(unique(x[[model]])) == 1L) model, request$groups)
  named <- x[!names(x) %in% apart]
  terms <- if (isTRUE(request$labels)) labelled_terms(x, apart) else row_labels(named)
  terms <- stats::ave(terms, row_groups(x, apart), FUN = function(terms) make.unique(terms, " #"))
  known <- intersect(names(tidy_names), names(x))
  others <- as.list(x)[setdiff(names(x), c("factor", estimate_column(x), known))]
  groups <- intersect(request$groups, names(others))
  others[groups] <- lapply(table_settings(x, groups), in_order)
  # modelsummary gives its own meaning to columns called `group` and `model`.
  reserved <- setdiff(c("group", "model"), c(groups, if (is.null(request)) model))
  new_frame(c(
    list(term = terms, estimate = unname(coef(x))),
    `names<-`(as.list(x)[known], tidy_names[known]),
    unclash(others, "_by", c("term", "estimate", reserved, tidy_names))
  ))
}

labelled_terms <- function(x, apart) {
  measure <- x[["measure"]]
  terms <- paste0(whole_words(c(table_words(x), list(measure = measure))), enclose(measure, ", "))
  settings <- table_settings(x, setdiff(scenario_columns(x), apart))
  if (length(settings) > 0L) {
    variables <- lapply(table_sources(x), function(source) source$details$labels$variables)
    labels <- list(variables = unlist(variables))
    terms <- paste0(enclose(terms, "", ", "), group_words(settings, labels))
  }
  replace(terms, terms == "", "Prediction")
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
  all(c("lower", "upper") %in% names(x), source_details(x, "level") == level)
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
  errors <- paste0("SE_", effects)
  stack <- function(names) unlist(.subset(x, names), use.names = FALSE)
  term <- rep(names(effects), each = nrow(x))
  columns <- list(row = rep(row.names(x), length(effects)), term = term, estimate = stack(effects))
  columns$std.error <- if (all(errors %in% names(x))) stack(errors)
  others <- .subset(x, setdiff(names(x), c(effects, errors, "SE_fitted")))
  new_frame(c(columns, unclash(lapply(others, rep, length(effects)), "_by", names(columns))))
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
  rows <- glance_calls(calls)
  links <- unlist(lapply(calls, `[[`, "link_name"))
  if (length(links) == length(calls)) {
    rows <- data.frame(link = links, rows, outside = unlist(lapply(calls, `[[`, "outside")))
  } else if (!is.null(model_names(calls))) {
    rows <- data.frame(model = model_names(calls), rows)
  }
  `row.names<-`(unique(rows), NULL)
}

#' @rdname marginsfast-tidy
#' @export
glance.marginsfast_joint <- function(x, ...) glance_calls(list(attr(x, "details")))

#' @rdname marginsfast-tidy
#' @export
glance.marginsfast_units <- glance.marginsfast_joint

glance_calls <- function(calls) {
  if (sum(lengths(calls)) == 0L) {
    abort("This table no longer has the details of its model.")
  }
  do.call(rbind, lapply(calls, details_row))
}

details_row <- function(details) {
  data.frame(
    fit_row(details$fit, details$errors),
    df.residual = as.double(details$residual_df %||% NA),
    outcome = outcome_scale(replace(details, c("type", "outcomes"), list("response", NULL))),
    outcome.mean = details$outcome_mean %||% NA_real_
  )
}

fit_row <- function(measures, errors) {
  names(measures) <- chartr("_", ".", sub("log_likelihood", "logLik", names(measures)))
  data.frame(nobs = as.integer(measures[[1L]]), as.list(measures[-1L]), vcov.type = errors)
}
