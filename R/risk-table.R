#' Adjusted risks, with their differences and ratios
#'
#' The risk of the outcome if everyone had each level of an exposure, standardised over the sample.
#' Each level is compared with the first by the risk difference, the risk ratio and the marginal
#' odds ratio.
#'
#' Ratios are tested against 1, and get their intervals, on the log scale. Their `SE` is that of the
#' ratio itself, so the standard error of the logarithm is `SE / AME`. The risks are not tested.
#'
#' The number needed to treat is 1 over the difference, with its sign, and has the difference's
#' test. Its `lower` and `upper` are 1 over the difference's `upper` and `lower`. If those have
#' opposite signs, the interval runs outwards from both, through infinity.
#'
#' @section A level with no events:
#' Its risk is 0, a ratio to it is `Inf`, and the delta method gives no standard error. Such rows
#' get score intervals instead: Wilson's for the risk, Newcombe's for a difference, and Donner and
#' Zou's for a ratio. In a model with covariates, weights or clusters, they use each risk's
#' effective sample size. The same holds for a level with only events.
#'
#' @inheritParams margins_fast
#' @param variable A string: the exposure.
#' @param values A vector of the exposure's values to compare, the reference first. `NULL` takes all
#'   levels of a categorical or 0/1 variable. A continuous variable needs it.
#' @param measures A character vector from `"risk"`, `"risk difference"`, `"risk ratio"`,
#'   `"odds ratio"` and `"number needed to treat"`, in the order wanted.
#' @param where A string: `"observed"`, `"means"`, `"medians"` or `"modes"`, as in [margins_fast()].
#' @returns A table like that of [margins_fast()], with the estimates in `AME` and a last column,
#'   `measure`.
#' @references Newcombe, R. G. (1998). Interval estimation for the difference between independent
#'   proportions. *Statistics in Medicine* 17, 873-890.
#'
#'   Donner, A. and Zou, G. Y. (2012). Closed-form confidence intervals for functions of the normal
#'   mean and standard deviation. *Statistical Methods in Medical Research* 21, 347-359.
#' @examples
#' fit <- glm(deny ~ pirat + afam + phist, binomial(), hmda)
#' risk_table(fit, "afam")
#' risk_table(fit, "pirat", values = c(0.3, 0.4))
#' risk_table(fit, "afam", measures = c("risk difference", "number needed to treat"))
#' @export
risk_table <- function(
  model,
  variable,
  data = NULL,
  at = NULL,
  ...,
  values = NULL,
  measures = c("risk", "risk difference", "risk ratio", "odds ratio"),
  where = "observed",
  by = NULL,
  among = NULL,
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
  if (missing(variable) || !is.character(variable) || length(variable) != 1L || is.na(variable)) {
    abort("`variable` must name one variable, the exposure.")
  }
  request <- read_request(model, environment(), risk_table, ...)
  measures <- unique(check_names(measures, "measures"))
  lapply(measures, check_choice, "measures", measure_names)
  request$options[c("exposure", "values", "measures")] <- list(variable, values, measures)
  answer(request, ask_risks, function(risks) choose_measures(risks, measures))
}

ask_risks <- function(scope, sample, options) {
  variable <- options$exposure
  target <- exposure_target(variable, options$values, scope, sample, options)
  levels <- level_labels(target$levels)
  name <- if (!is.null(target$code)) {
    target$factor
  } else {
    c(names(scope$design$values)[target$column], variable)[1L]
  }
  labels <- list(
    factor = paste0(name, levels),
    variable = rep(target$variable, length(levels)),
    contrast = levels
  )
  new_question(
    "risks",
    labels,
    function(sample) plan_effects(list(target), scope, sample, options, differences = FALSE),
    predicts = TRUE,
    targets = list(target),
    values = if (is.function(options$values)) target$levels,
    finish = finish_risks
  )
}

finish_risks <- function(risks, job) {
  if (!risks$details$probability) {
    abort(
      "Risks need a binary outcome, but `", risks$details$outcome,
      "` is not one. Use `predictions_fast()` and `test_effects()`."
    )
  }
  risks$details$values <- job$targets[[1L]]$levels
  risks$details$counts <- count_events(job)
  compare_risks(risks, job, job$options$measures)
}

exposure_target <- function(variable, values, scope, sample, options) {
  check_variables(
    scope,
    variable,
    "variable",
    names(scope$design$values)[step_columns(scope, options)]
  )
  if (variable %in% names(options$at)) {
    abort("`at` cannot set the exposure `", variable, "`. Give its levels in `values`.")
  }
  if (!is.null(values)) {
    check_variables(scope, variable, "variable")
    values <- at_values(values, variable, scope, sample, "values")
    values <- match_variable(scope, variable, values, "values")
    if (length(values) < 2L || anyDuplicated(values)) {
      abort("`values` must hold at least two different values of `", variable, "`.")
    }
    if (!is_categorical_variable(scope, variable)) {
      note_extrapolation(variable, values, scope$values[[variable]], "values")
    }
    return(list(variable = variable, levels = values))
  }
  targets <- effect_targets(scope, sample, replace(options, "variables", variable))
  if (length(targets) > 1L || is.null(targets[[1L]]$levels)) {
    abort(
      "`", variable,
      "` is continuous. Say which of its values to compare, as in `values = c(30, 50)`."
    )
  }
  targets[[1L]]
}

# The events and the rows observed at each level, within each group. `NULL` for other rows than the
# fit's, and for values of a continuous exposure.
count_events <- function(job) {
  target <- job$targets[[1L]]
  if (!job$observed$fitted || !is.null(target$code) || has_choices(job$model)) {
    return(NULL)
  }
  type <- if (!is.null(job$model$weights)) choose_covariance(job$model, job$options)$weight_type
  sums <- sum_chunks(
    job$observed,
    sum_events,
    job$model,
    target,
    any(type == c("frequency", "trials"))
  )
  if (anyNA(sums)) {
    return(NULL)
  }
  by_level <- function(before) c(t(sums[before + seq_len(job$count), , drop = FALSE]))
  c(
    list(contrast = rep(job$labels$contrast, each = job$groups)),
    lapply(job$observed$groups$labels, rep, job$count),
    list(events = by_level(0L), total = by_level(job$count + 1L))
  )
}

# The events at each level and at all others, and then the rows. Only weights that are `counts`
# multiply a row. Any other just says whether it is in the sample.
sum_events <- function(sample, model, target, counts) {
  model <- sample$model %||% model
  others <- length(target$levels) + 1L
  values <- if (is.null(target$column)) {
    sample$values[[target$variable]]
  } else {
    sample$design$values[[target$column]]
  }
  level <- if (is.factor(values)) {
    match(levels(values), target$levels)[values]
  } else {
    match(values, target$levels)
  }
  if (anyNA(level) && !is_categorical(values)) {
    return(matrix(NA_real_, 2L * others, sample$groups$count %||% 1L))
  }
  groups <- list(codes = replace(level, is.na(level), others), count = others)
  weights <- if (!is.null(sample$weights)) (sample$weights > 0) * if (counts) model$weights else 1
  design <- columns_design(list(model$outcome, 1), sample$design$rows, groups)
  core_group_sums(design, weights, sample$groups$codes, model$threads)
}
