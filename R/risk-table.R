#' Adjusted risks, with their differences and ratios
#'
#' The risk of the outcome if everyone had each level of an exposure, standardised over the sample.
#' Each level is compared with the first by the risk difference, the risk ratio and the marginal
#' odds ratio.
#'
#' Ratios are tested against 1, and get their intervals, on the log scale. Their `SE` is that of the
#' ratio itself, so the standard error of the logarithm is `SE / AME`.
#'
#' @inheritParams margins_fast
#' @param variable A string: the exposure.
#' @param values A vector of the exposure's values to compare, the reference first. `NULL` takes all
#'   levels of a categorical or 0/1 variable. A continuous variable needs it.
#' @param where A string: `"observed"`, `"means"`, `"medians"` or `"modes"`, as in [margins_fast()].
#' @returns A table like that of [margins_fast()], with the estimates in `AME` and a last column,
#'   `measure`: `"risk"`, `"risk difference"`, `"risk ratio"` or `"odds ratio"`.
#' @examples
#' fit <- glm(deny ~ pirat + afam + phist, binomial(), hmda)
#' risk_table(fit, "afam")
#' risk_table(fit, "pirat", values = c(0.3, 0.4))
#' @export
risk_table <- function(
  model,
  variable,
  data = NULL,
  at = NULL,
  ...,
  values = NULL,
  where = "observed",
  by = NULL,
  among = NULL,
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
  answer(request$fit, ask_risks, c(request$options, list(exposure = variable, values = values)))
}

ask_risks <- function(scope, sample, options) {
  variable <- options$exposure
  target <- exposure_target(variable, options$values, scope, sample, options)
  levels <- as_label(target$levels)
  name <- if (!is.null(target$code)) {
    target$factor
  } else {
    c(names(scope$design$values)[target$column], variable)[1L]
  }
  list(
    kind = "risks",
    levels = TRUE,
    values = if (is.function(options$values)) target$levels,
    discrete = rep(TRUE, length(levels)),
    labels = list(
      factor = paste0(name, levels),
      variable = rep(target$variable, length(levels)),
      contrast = levels
    ),
    plan = function(sample) plan_effects(list(target), scope, sample, options, differences = FALSE),
    finish = function(risks) compare_risks(risks, length(levels))
  )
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

# Each measure as a function of the two risks, with its derivatives in them.
risk_measures <- list(
  `risk difference` = list(
    label = "%s - %s",
    scale = "identity",
    value = `-`,
    slopes = function(to, from) list(1, -1)
  ),
  `risk ratio` = list(label = "%s / %s", scale = "log", value = `/`, slopes = function(to, from) {
    list(1 / from, -to / from^2)
  }),
  `odds ratio` = list(
    label = "odds(%s) / odds(%s)",
    scale = "log",
    value = function(to, from) to * (1 - from) / (from * (1 - to)),
    slopes = function(to, from) list((1 - from) / (from * (1 - to)^2), -to / ((1 - to) * from^2))
  )
)

# Adds the comparisons of each level's risk with that of the first, within each scenario.
compare_risks <- function(risks, levels) {
  if (!risks$details$probability) {
    abort(
      "Risks need a binary outcome, but `", risks$details$outcome,
      "` is not one. Use `predictions_fast()` and `test_effects()`."
    )
  }
  all <- seq_along(risks$estimate)
  scenarios <- length(all) / levels
  to <- all[-seq_len(scenarios)]
  from <- rep_len(seq_len(scenarios), length(to))
  parts <- lapply(risk_measures, compare_by, risks, to, from)
  undefined <- is.na(parts$`odds ratio`$estimate) & !is.na(parts$`risk difference`$estimate)
  if (any(undefined)) {
    warn(
      "A predicted risk is not between 0 and 1, so the ratios for ",
      describe_rows(risks$key, to[undefined]), " are `NA`."
    )
  }
  gather <- function(name) c(list(risks[[name]]), unname(lapply(parts, `[[`, name)))
  rows <- c(all, rep(to, length(parts)))
  labels <- lapply(risks$key, lapply, `[`, rows)
  labels$effect$contrast[-all] <- unlist(lapply(parts, `[[`, "contrast"), use.names = FALSE)
  labels$effect$measure <- rep(
    c("risk", names(parts)),
    c(length(all), rep(length(to), length(parts)))
  )
  risks$scale <- rep(risks$scale, length(all))
  risks[c("estimate", "scale")] <- lapply(c("estimate", "scale"), function(name) {
    unlist(gather(name))
  })
  risks[c("root", "draws")] <- lapply(c("root", "draws"), function(name) {
    do.call(cbind, gather(name))
  })
  risks$key <- labels
  risks
}

compare_by <- function(measure, risks, to, from) {
  risk <- risks$estimate
  if (measure$scale == "log") {
    risk[risk <= 0 | risk >= 1] <- NA
  }
  slopes <- lapply(measure$slopes(risk[to], risk[from]), rep, each = nrow(risks$root))
  levels <- risks$key$effect$contrast
  list(
    estimate = measure$value(risk[to], risk[from]),
    scale = rep(measure$scale, length(to)),
    root = risks$root[, to, drop = FALSE] *
      slopes[[1L]] +
      risks$root[, from, drop = FALSE] * slopes[[2L]],
    draws = if (!is.null(risks$draws)) {
      measure$value(risks$draws[, to, drop = FALSE], risks$draws[, from, drop = FALSE])
    },
    contrast = sprintf(measure$label, levels[to], levels[from])
  )
}
