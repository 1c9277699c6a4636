#' Tests on the rows of a table
#'
#' Compares effects, predictions or risks with each other, using their joint covariance. A row that
#' is missing or infinite makes the tests that use it `NA`, and leaves the others alone.
#'
#' @section Hypotheses:
#' * `"pairwise"`, `"reference"`, `"sequential"`: each row minus every earlier row, the first row,
#'   or the row before.
#' * `"joint"`: one Wald test that every row is zero.
#' * Equations in a character vector, linear or not, such as `"educ = 2 * exper"` or `"b1 / b2 =
#'   1"`. Rows go by their names in `coef(x)`, in back-ticks where needed, or by `b1`, `b2` and so
#'   on. A row's own name comes first, should it be `b1`. Without `=`, the expression is compared
#'   with zero. Names of the vector label the results.
#' * Weights: a numeric vector with one for each row, or named by rows, or a matrix with a column
#'   for each test. Its row names, if it has any, are matched to the table's.
#' * A function of `coef(x)` that returns numbers. It is differentiated numerically.
#'
#' In a joint test, hypotheses that repeat others cost no degree of freedom, and hypotheses that
#' contradict each other are refused.
#'
#' @section Groups of rows:
#' With `by`, the hypothesis is tested within each group of rows, and a joint test has a row for
#' each group. The columns in `by` are kept in the result, and are left out of the names that
#' equations use. A group of one row has nothing to compare, and is passed over.
#'
#' `by = "factor"` compares each effect across groups, `at` points or models. The column `factor`
#' then names the effect, and the column `hypothesis` names the test.
#'
#' @section Ordered and multinomial outcomes:
#' `by = "outcome"` tests within each level. A variable's effects sum to zero over the levels, so a
#' joint test of them all has one degree of freedom fewer than it has rows. In an ordered model they
#' all vanish with one coefficient, so that test is conservative, and [drop1()] has more power.
#'
#' @section Risks and ratios:
#' On a [risk_table()], the four named hypotheses keep each measure apart. Risk ratios and odds
#' ratios are compared by their ratio, which is tested against 1, and gets its interval, on the log
#' scale. Numbers needed to treat are left out, since their risk differences give the valid test.
#' `"joint"` tests that the differences are 0 and the ratios 1, and leaves out the risks themselves.
#' Equations, weights and functions take the rows as they stand, whatever their measures.
#'
#' @section Many tests:
#' `adjust` treats all the rows of the result as one family, across the groups of `by`. The methods
#' of [p.adjust()] change only the p-values. `"single-step"` refers each statistic to the largest of
#' them all, given their correlations, and makes the intervals simultaneous. For all pairs of
#' equally precise and independent means, that is Tukey's method.
#'
#' `"single-step"` needs the mvtnorm package, and takes up to 1,000 tests, though hundreds are slow.
#' Its p-values come from numerical integration, and are good to about 0.002. They are the same in
#' every run, and the random state is left alone. The integration takes the least degrees of freedom
#' of any row.
#'
#' @section Equivalence:
#' With `equivalence = c(low, high)`, a small p-value is evidence that the quantity lies between the
#' bounds. `z` and `p` are those of the weaker of two one-sided tests, so `p` is below 0.05 when the
#' 90% interval from the standard error lies within the bounds. One infinite bound gives a test of
#' non-inferiority. Bounds for a ratio of ratios are ratios too. To test a row itself, give its name
#' as the hypothesis.
#'
#' @param x A table from [margins_fast()] or one of its companions, or some of its rows.
#' @param hypothesis A character vector, a numeric vector or matrix, or a function.
#' @param ... Not used.
#' @param by `NULL`, or a character vector that names label columns of `x`.
#' @param joint `TRUE` or `FALSE`: test all the hypotheses at once?
#' @param adjust A string: one of [p.adjust.methods], or `"single-step"`.
#' @param alternative A string: `"two.sided"`, or `"less"` or `"greater"` for one-sided tests and
#'   intervals. `"greater"` looks for a left side above the right.
#' @param equivalence `NULL`, or two numbers: the bounds within which a quantity is negligible.
#' @param level A number between 0 and 1, or `NULL` for the confidence level of `x`.
#' @returns A table like that of [margins_fast()], where `AME` is the left side minus the right, or
#'   the ratio of two ratios. A joint test gives a data frame of any group columns, `hypothesis`,
#'   `chisq`, `df` and `p`. Where `x` has t statistics, it has `F`, `df` and `df_residual` in place
#'   of `chisq` and `df`.
#' @examples
#' effects <- margins_fast(lfp ~ educ + exper + age + kids5 + kids618, mroz87)
#' test_effects(effects, "kids5 = kids618")
#' test_effects(effects, c(years = "educ / exper"))
#' test_effects(effects[4:5, ], "joint")
#' test_effects(effects, "educ = exper", alternative = "greater")
#' test_effects(effects, "kids618", equivalence = c(-0.05, 0.05))
#'
#' by_city <- margins_fast(lfp ~ (educ + age) * city, mroz87, c("educ", "age"), by = "city")
#' test_effects(by_city, "pairwise", by = "factor", adjust = "holm")
#' test_effects(by_city, "joint", by = "city")
#' @export
test_effects <- function(
  x,
  hypothesis = "pairwise",
  ...,
  by = NULL,
  joint = FALSE,
  adjust = "none",
  alternative = "two.sided",
  equivalence = NULL,
  level = NULL
) {
  check_dots(...length(), ...names(), test_effects)
  if (missing(x) || !inherits(x, "marginsfast") || nrow(x) == 0L) {
    abort("`x` must be a table of estimates with some rows, such as `margins_fast()` returns.")
  }
  estimates <- table_estimates(x)
  if (estimates$details$vce == "none") {
    abort("`x` has no standard errors, because it was made with `vce = \"none\"`.")
  }
  named <- is_named_hypothesis(hypothesis)
  joint <- check_flag(joint, "joint") || (named && hypothesis == "joint")
  rule <- read_test_rule(adjust, alternative, equivalence, joint)
  level <- check_level(level %||% estimates$details$level)
  by <- union(check_label_columns(by, x), if (named) intersect("measure", names(x)))
  if (named) {
    # All pairs are equal if all rows equal the first, which takes far fewer restrictions to say.
    hypothesis <- if (joint && hypothesis == "pairwise") "reference" else unname(hypothesis)
    groups <- testable_groups(hypothesis, x, by, estimates)
  } else {
    groups <- unname(split(seq_len(nrow(x)), row_groups(x, by)))
  }
  tests <- make_tests(hypothesis, estimates, trimws(row_labels(x[setdiff(names(x), by)])), groups)
  if (joint) {
    return(joint_table(tests, lapply(.subset(x, by), shared_values, groups), rule$adjust))
  }
  tests$key <- label_tests(tests, x, groups, by)
  test_table(rescale_estimates(tests, which(tests$logged), "log", exp, exp), rule, level)
}

check_label_columns <- function(by, x) {
  labels <- setdiff(names(x), number_columns)
  if (!is.null(by)) check_known(check_names(by, "by"), labels, "by", "a label column of the table")
}

# The rows of each group in which a named hypothesis has something to test.
testable_groups <- function(kind, x, by, estimates) {
  kept <- !has_scale(estimates, "inverse")
  if (!any(kept)) {
    abort("Numbers needed to treat are far from normal. Test their risk differences instead.")
  }
  logged <- has_scale(estimates, "log")
  if (kind == "joint") {
    kept <- kept & has_null(estimates, logged) & !implied_outcomes(x, by, estimates$details, logged)
  }
  # Tests of tests can mix ratios with differences under any labels.
  groups <- unname(split(which(kept), (2L * row_groups(x, by) + logged)[kept]))
  groups <- groups[kind == "joint" | lengths(groups) > 1L]
  if (length(groups) == 0L) {
    abort(
      "`hypothesis` compares rows, but the table has only one",
      if (nrow(x) > 1L) " in each group or of each measure", "."
    )
  }
  tests <- if (kind == "pairwise") choose(lengths(groups), 2) else lengths(groups)
  check_table_size(sum(tests), NROW(estimates$draws))
  groups
}

# Whether each row has a value that means no effect, as a risk does not.
has_null <- function(estimates, logged) {
  if (estimates$details$kind != "risks") {
    return(TRUE)
  }
  compared <- logged | estimates$key$effect$measure == "risk difference"
  if (!any(compared)) {
    abort(
      "Only differences and ratios of risks can be tested against no effect. To test that these ",
      "rows are equal, use `hypothesis = \"pairwise\"` with `joint = TRUE`."
    )
  }
  compared
}

# Probabilities sum to 1, so one level's ratio or elasticity is null if the others' are. Unlike the
# sum of differences, that does not show in their covariance, so the last level is left out.
implied_outcomes <- function(x, by, details, logged) {
  if (!has_outcome_column(x) || details$type != "response") {
    return(FALSE)
  }
  effect <- row_groups(x, c(setdiff(c(effect_columns, scenario_columns(x)), "outcome"), by))
  whole <- tabulate(effect)[effect] == length(details$outcomes)
  if (any(whole) && details$kind == "predictions") {
    abort(
      "The probabilities of all levels sum to 1, so they cannot all be 0. To test that they are ",
      "equal, use `hypothesis = \"pairwise\"` with `joint = TRUE`."
    )
  }
  relative <- logged | (startsWith(details$slope, "ey") && details$kind != "tests")
  whole & relative & !duplicated(effect, fromLast = TRUE)
}

# The hypothesis within each group of rows, as estimates. Each also has its `group`, whether it is
# the logarithm of a ratio (`logged`), and the `null` value that it claims for its linear part.
make_tests <- function(hypothesis, estimates, terms, groups) {
  logged <- is_named_hypothesis(hypothesis) & has_scale(estimates, "log")
  estimates <- rescale_estimates(estimates, which(logged), "identity", log, function(x) 1 / x)
  estimates$estimate[!is.finite(estimates$estimate)] <- NA
  values <- stack_draws(estimates)
  errors <- standard_errors(estimates)
  parts <- lapply(groups, function(rows) {
    own <- list(values = values[, rows, drop = FALSE], errors = errors[rows], logged = logged[rows])
    part <- read_hypothesis(hypothesis, own, make.unique(terms[rows], " #"))
    replace(part, "from", list(rows[part$from]))
  })
  gather <- function(name) lapply(parts, `[[`, name)
  counts <- unlist(gather("count"))
  to <- unlist(Map(`+`, gather("to"), cumsum(counts) - counts))
  gradient <- new_gradient(unlist(gather("from")), to, unlist(gather("slope")), sum(counts))
  label <- unlist(gather("label"))
  values <- unname(do.call(cbind, gather("values")))
  warn_undefined(label, values[1L, ], gradient, known = !is.na(estimates$estimate + errors))
  values[1L, !is.finite(values[1L, ])] <- NA

  tests <- transform_estimates(estimates, list(effect = list(factor = label)), values, gradient)
  tests$details[c("tested", "kind")] <- list(estimates$details$kind, "tests")
  tests$details[rule_details] <- NULL
  tests$group <- rep(seq_along(groups), counts)
  tests$logged <- shared_values(logged, groups)[tests$group]
  tests$null <- c(combine_columns(rbind(estimates$estimate), gradient)) - values[1L, ]
  tests
}

# A test that draws on a row that is not `known` is missing for a reason that was given then.
warn_undefined <- function(label, value, gradient, known) {
  undefined <- union(which(!is.finite(value)), gradient$to[!is.finite(gradient$slope)])
  unexplained <- setdiff(undefined, gradient$to[!known[gradient$from]])
  if (length(unexplained) > 0L) {
    warn(
      ticked(label[unexplained]),
      " has no finite value or slope at these estimates, so it cannot be tested."
    )
  }
}

# The value that all the rows of each group have, or `NA`.
shared_values <- function(values, groups) {
  same <- function(rows) if (length(unique(values[rows])) == 1L) rows[1L] else NA_integer_
  values[vapply(groups, same, 0L)]
}

# Tests within an effect's rows keep its labels, and are named in a column `hypothesis`.
label_tests <- function(tests, x, groups, by) {
  label <- tests$key$effect$factor
  within_effects <- "factor" %in% by
  kept <- c(by, if (within_effects) "contrast", if (any(effect_columns %in% by)) "variable")
  shared <- lapply(.subset(x, intersect(kept, names(x))), shared_values, groups)
  shared <- lapply(shared, `[`, tests$group)
  effect <- list(factor = label, variable = rep(NA_character_, length(label)), contrast = label)
  own <- names(shared) %in% effect_columns
  effect[names(shared)[own]] <- shared[own]
  list(effect = effect, at = if (within_effects) list(hypothesis = label), by = shared[!own])
}
