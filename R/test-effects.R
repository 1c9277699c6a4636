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
  groups <- group_rows(x, by)
  if (named) {
    # All pairs are equal if all rows equal the first, which takes far fewer restrictions to say.
    hypothesis <- if (joint && hypothesis == "pairwise") "reference" else unname(hypothesis)
    groups <- testable_groups(groups, hypothesis, x, estimates)
  }
  tests <- make_tests(hypothesis, estimates, x, groups, by)
  if (joint) {
    first <- vapply(groups, `[[`, 0L, 1L)
    return(joint_table(tests, tests$group, lapply(.subset(x, by), `[`, first), rule$adjust))
  }
  tests$key <- label_tests(tests, x, groups, by)
  test_table(unlog_ratios(tests), rule, level)
}

check_label_columns <- function(by, x) {
  if (is.null(by)) {
    return(NULL)
  }
  labels <- setdiff(names(x), setdiff(fixed_columns, effect_columns))
  unknown <- setdiff(check_names(by, "by"), labels)
  if (length(unknown) > 0L) {
    abort(
      "`by` names `", unknown[1L], "`, which is not a label column of the table.",
      suggestion(unknown[1L], labels)
    )
  }
  by
}

# The rows of each group, in order of appearance.
group_rows <- function(x, by) {
  codes <- lapply(unname(.subset(x, by)), function(values) match(values, values))
  keys <- do.call(paste, c(list(character(nrow(x))), codes))
  unname(split(seq_len(nrow(x)), match(keys, keys)))
}

# The groups in which a named hypothesis has something to test.
testable_groups <- function(groups, kind, x, estimates) {
  inverse <- rep_len(estimates$scale == "inverse", nrow(x))
  if (all(inverse)) {
    abort("Numbers needed to treat are far from normal. Test their risk differences instead.")
  }
  groups <- lapply(groups, function(rows) rows[!inverse[rows]])
  # Tests of tests can mix ratios with differences under any labels.
  logged <- rep_len(estimates$scale == "log", nrow(x))
  groups <- unlist(lapply(groups, function(rows) unname(split(rows, logged[rows]))), FALSE)
  if (kind != "joint") {
    groups <- groups[lengths(groups) > 1L]
    if (length(groups) == 0L) {
      abort(
        "`hypothesis` compares rows, but the table has only one",
        if (nrow(x) > 1L) " in each group or of each measure", "."
      )
    }
  } else if (estimates$details$kind == "risks") {
    has_null <- logged | estimates$key$effect$measure == "risk difference"
    groups <- Filter(length, lapply(groups, function(rows) rows[has_null[rows]]))
    if (length(groups) == 0L) {
      abort(
        "Only differences and ratios of risks can be tested against no effect. To test that these ",
        "rows are equal, use `hypothesis = \"pairwise\"` with `joint = TRUE`."
      )
    }
  }
  if (kind == "joint" && has_outcome_column(x) && estimates$details$type == "response") {
    groups <- lapply(groups, free_outcome_rows, x, estimates$details, logged)
  }
  sizes <- lengths(groups)
  check_table_size(
    sum(if (kind == "pairwise") choose(sizes, 2) else sizes),
    NROW(estimates$draws)
  )
  groups
}

# Probabilities sum to 1, so one level's ratio or elasticity is null if the others' are. Unlike the
# sum of differences, that does not show in their covariance, so the last level is left out.
free_outcome_rows <- function(rows, x, details, logged) {
  labels <- setdiff(c(intersect(effect_columns, names(x)), scenario_columns(x)), "outcome")
  keys <- row_keys(c(list(character(nrow(x))), x[labels]))[rows]
  whole <- stats::ave(rows, keys, FUN = length) == length(details$outcomes)
  if (any(whole) && details$kind == "predictions") {
    abort(
      "The probabilities of all levels sum to 1, so they cannot all be 0. To test that they are ",
      "equal, use `hypothesis = \"pairwise\"` with `joint = TRUE`."
    )
  }
  relative <- logged[rows] | (startsWith(details$slope, "ey") && details$kind != "tests")
  rows[!(whole & relative & !duplicated(keys, fromLast = TRUE))]
}

# The hypothesis within each group, as estimates. Each also has its `group`, whether it is `logged`,
# and the `null` value that it claims for its linear part.
make_tests <- function(hypothesis, estimates, x, groups, by) {
  estimates$estimate[!is.finite(estimates$estimate)] <- NA
  columns <- c(estimates[c("estimate", "error")], logged = list(estimates$scale == "log"))
  columns$logged <- rep_len(columns$logged, nrow(x))
  labels <- .subset(x, setdiff(names(x), by))
  parts <- lapply(groups, function(rows) {
    own <- lapply(columns, `[`, rows)
    own$draws <- if (!is.null(estimates$draws)) estimates$draws[, rows, drop = FALSE]
    terms <- trimws(row_terms(as_table(lapply(labels, `[`, rows), attr(x, "sources"))))
    read_hypothesis(hypothesis, own, terms)
  })
  gather <- function(name) lapply(parts, `[[`, name)
  group <- rep(seq_along(parts), lengths(gather("label")))
  gradient <- join_gradients(gather("gradient"), groups, match(seq_along(parts), group) - 1L)
  label <- unlist(gather("label"))
  value <- unname(unlist(gather("estimate")))
  warn_undefined(label, value, gradient, known = !is.na(estimates$estimate + estimates$error))
  value[!is.finite(value)] <- NA
  key <- list(effect = list(factor = label))
  draws <- unname(do.call(cbind, gather("draws")))
  tests <- transform_estimates(estimates, key, value, gradient, draws)
  tests$details[c("tested", "kind")] <- list(estimates$details$kind, "tests")
  tests$details[test_rule_details] <- NULL
  null <- if (is_named_hypothesis(hypothesis)) {
    numeric(length(value))
  } else {
    linear_hypothesis(label, gradient, estimates["estimate"])$estimate - value
  }
  c(tests, list(group = group, logged = vapply(gather("logged"), isTRUE, NA)[group], null = null))
}

# From each group's own numbering of rows and tests to that of the whole.
join_gradients <- function(gradients, groups, tests_before) {
  part <- function(name) lapply(gradients, `[[`, name)
  new_gradient(
    unlist(Map(`[`, groups, part("from"))),
    unlist(Map(`+`, tests_before, part("to"))),
    unlist(part("slope"))
  )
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

label_tests <- function(tests, x, groups, by) {
  label <- tests$key$effect$factor
  # What all the rows of a test's group have in common, or `NA`.
  shared <- function(values) {
    same <- function(rows) if (length(unique(values[rows])) == 1L) rows[1L] else NA_integer_
    values[vapply(groups, same, 0L)[tests$group]]
  }
  effect <- list(factor = label, variable = rep(NA_character_, length(label)), contrast = label)
  within_effects <- "factor" %in% by
  kept <- c(by, if (within_effects) "contrast", if (any(effect_columns %in% by)) "variable")
  kept <- intersect(intersect(effect_columns, kept), names(x))
  effect[kept] <- lapply(.subset(x, kept), shared)
  list(
    effect = effect,
    at = if (within_effects) list(hypothesis = label),
    by = lapply(.subset(x, setdiff(by, effect_columns)), shared)
  )
}

# Differences of logarithms are reported as ratios.
unlog_ratios <- function(tests) {
  logged <- which(tests$logged)
  if (length(logged) == 0L) {
    return(tests)
  }
  ratios <- exp(tests$estimate[logged])
  tests$estimate[logged] <- ratios
  tests$root <- change_root(tests$root, logged, function(part) sweep(part, 2L, ratios, `*`))
  if (!is.null(tests$draws)) {
    tests$draws[, logged] <- exp(tests$draws[, logged])
  }
  tests$scale <- ifelse(tests$logged, "log", "identity")
  tests
}
