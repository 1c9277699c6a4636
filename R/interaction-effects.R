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
  first <- rep(sides[[1L]], each = length(sides[[2L]]))
  second <- rep_len(sides[[2L]], length(first))
  apart <- mapply(can_move_apart, first, second)
  if (!any(apart)) {
    abort("`", first[[1L]]$variable, "` changes in steps, so it has no interaction with itself.")
  }
  over_pairs <- function(f, ...) Map(f, first[apart], second[apart], MoreArgs = list(...))
  labels <- target_labels(over_pairs(cross_labels))
  check_table_size(length(labels$factor))
  plan <- function(sample) join_plans(over_pairs(plan_interaction, scope, sample, options))
  new_question("interactions", labels, plan, targets = do.call(c, sides))
}

# A variable, or a step that two variables share, cannot make two moves at once. It can have two
# slopes.
can_move_apart <- function(first, second) {
  first$variable != second$variable || is.null(c(first$levels, second$levels))
}

cross_labels <- function(first, second) {
  cross <- function(outer, inner, sep) paste(rep(outer, each = length(inner)), inner, sep = sep)
  parts <- c("factor", "variable", "contrast")
  Map(cross, first[parts], second[parts], c(":", ":", " : "))
}
