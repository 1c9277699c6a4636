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
  lapply(measures[!measures %in% measure_names], check_choice, "measures", measure_names)
  request$options[c("exposure", "values", "measures")] <- list(variable, values, measures)
  answer(request, ask_risks, function(risks) choose_measures(risks, measures))
}

ask_risks <- function(scope, sample, options) {
  target <- exposure_target(options$exposure, options$values, scope, sample, options)
  levels <- level_labels(target$levels)
  # A step such as `cut(age, 3)` goes by its own name, and not by that of its variable.
  step <- if (is.null(target$code)) names(scope$design$values)[target$column] else target$factor
  labels <- list(
    factor = paste0(c(step, options$exposure)[1L], levels),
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
  risks$details$counts <- count_events(job)
  compare_risks(risks, job)
}

exposure_target <- function(variable, values, scope, sample, options) {
  steps <- if (is.null(values)) names(scope$design$values)[step_columns(scope, options)]
  check_variables(scope, variable, "variable", steps)
  if (variable %in% names(options$at)) {
    abort("`at` cannot set the exposure `", variable, "`. Give its levels in `values`.")
  }
  if (!is.null(values)) {
    values <- at_values(values, variable, scope, sample, "values")
    values <- match_variable(scope, variable, values, "values")
    if (length(values) < 2L || anyDuplicated(values)) {
      abort("`values` must hold at least two different values of `", variable, "`.")
    }
    if (!is_categorical_variable(scope, variable)) {
      note_extrapolation(variable, values, scope$values[[variable]], "values")
    }
    return(new_target(variable, levels = values))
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
  counts <- any(type == c("frequency", "trials"))
  sums <- sum_chunks(job$observed, sum_events, job$model, target, counts)
  if (anyNA(sums)) {
    return(NULL)
  }
  levels <- seq_len(job$count)
  c(
    list(contrast = rep(job$labels$contrast, each = job$groups)),
    lapply(job$observed$groups$labels, rep, job$count),
    list(events = c(t(sums[levels, ])), total = c(t(sums[job$count + 1L + levels, ])))
  )
}

# See `core_count_events()`. Only weights that are `counts` multiply a row.
sum_events <- function(sample, model, target, counts) {
  model <- sample$model %||% model
  values <- c(sample$design$values[target$column], sample$values[target$variable])[[1L]]
  continuous <- !is_categorical(values)
  levels <- target$levels
  if (is.factor(values)) {
    levels <- match(levels, levels(values), 0L)
  } else if (is.character(values) || is.object(levels) || is.character(levels)) {
    values <- match(values, levels, 0L)
    levels <- seq_along(levels)
  }
  times <- if (counts) model$weights
  groups <- sample$groups$codes
  sums <- core_count_events(values, levels, model$outcome, sample$weights, times, groups)
  if (continuous && any(sums[nrow(sums), ] > 0)) sums * NA else sums
}
