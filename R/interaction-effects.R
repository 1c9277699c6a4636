#' Interaction effects
#'
#' How the effect of one variable on the probability changes with another: the cross-derivative, the
#' difference in slopes, or the double difference, as the two variables' kinds require.
#'
#' In a logit or probit this is not the coefficient of a product term. It can have the other sign,
#' and is not zero in a model without one. Naming a continuous variable twice gives its second
#' derivative.
#'
#' @inheritParams margins_fast
#' @param variables A character vector of two variables.
#' @param where A string: `"observed"`, `"means"`, `"medians"` or `"modes"`, as in [margins_fast()].
#' @returns A table like that of [margins_fast()], with a row for each pair of the two variables'
#'   effects.
#' @references Ai, C. and Norton, E. C. (2003). Interaction terms in logit and probit models.
#'   *Economics Letters* 80, 123-129.
#' @examples
#' fit <- glm(deny ~ pirat * afam + single, binomial("probit"), hmda)
#' interaction_effects(fit, c("pirat", "afam"))
#' interaction_effects(fit, c("afam", "single"))
#' @export
interaction_effects <- function(
  model,
  variables,
  data = NULL,
  at = NULL,
  ...,
  where = "observed",
  by = NULL,
  among = NULL,
  slope = "dydx",
  change = NULL,
  dummies = "difference",
  type = "response",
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
  if (missing(variables) || !is.character(variables) || length(variables) != 2L) {
    abort("`variables` must name two variables, as in `c(\"age\", \"kids5\")`.")
  }
  request <- read_request(model, environment(), interaction_effects, ...)
  answer(request, ask_interactions)
}

ask_interactions <- function(scope, sample, options) {
  sides <- lapply(options$variables, function(name) {
    effect_targets(scope, sample, replace(options, "variables", name))
  })
  pairs <- unlist(
    lapply(sides[[1L]], function(first) lapply(sides[[2L]], function(second) list(first, second))),
    recursive = FALSE
  )
  pairs <- Filter(function(pair) can_move_apart(pair[[1L]], pair[[2L]]), pairs)
  if (length(pairs) == 0L) {
    abort(
      "`", sides[[1L]][[1L]]$variable, "` changes in steps, so it has no interaction with itself."
    )
  }
  crossed <- lapply(pairs, function(pair) cross_labels(pair[[1L]], pair[[2L]]))
  check_table_size(sum(lengths(lapply(crossed, `[[`, "factor"))))
  plan <- function(sample) {
    join_plans(lapply(pairs, function(pair) {
      plan_interaction(pair[[1L]], pair[[2L]], scope, sample, options)
    }))
  }
  targets <- unlist(sides, recursive = FALSE)
  new_question("interactions", target_labels(crossed), plan, targets = targets)
}

# A variable, or a step that two variables share, cannot make two moves at once. It can have two
# slopes.
can_move_apart <- function(first, second) {
  first$variable != second$variable || is.null(c(first$levels, second$levels))
}

cross_labels <- function(first, second) {
  cross <- function(outer, inner, separator) {
    paste(rep(outer, each = length(inner)), inner, sep = separator)
  }
  list(
    factor = cross(first$factor, second$factor, ":"),
    variable = cross(first$variable, second$variable, ":"),
    contrast = cross(first$contrast, second$contrast, " : ")
  )
}
