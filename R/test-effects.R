#' Tests on the rows of a table
#'
#' Compares effects, predictions or risks with each other, using their joint covariance.
#'
#' @section Hypotheses:
#' * `"pairwise"`, `"reference"`, `"sequential"`: each row minus every earlier row, the first row,
#'   or the row before. The p-values are not adjusted for multiple tests.
#' * `"joint"`: one Wald test that every row is zero (for the ratios of [risk_table()], its
#'   logarithm).
#' * Equations in a character vector, linear or not, such as `"educ = 2 * exper"` or `"b1 / b2 =
#'   1"`. Rows go by their names in `coef(x)`, in back-ticks where needed, or by `b1`, `b2` and so
#'   on. A row's own name comes first, should it be `b1`. Without `=`, the expression is compared
#'   with zero. Names of the vector label the results.
#' * Weights: a numeric vector with one for each row, or named by rows, or a matrix with a column
#'   for each test. Its row names, if it has any, are matched to the table's.
#' * A function of `coef(x)` that returns numbers. It is differentiated numerically.
#'
#' @param x A table from [margins_fast()] or one of its companions, or some of its rows.
#' @param hypothesis A character vector, a numeric vector or matrix, or a function.
#' @param ... Not used.
#' @param joint `TRUE` or `FALSE`: test all the hypotheses at once?
#' @param level A number between 0 and 1, or `NULL` for the confidence level of `x`.
#' @returns A table like that of [margins_fast()], where `AME` is the left side minus the right. A
#'   joint test gives a one-row data frame of `hypothesis`, `chisq`, `df` and `p`. Where `x` has t
#'   statistics, it has `F`, `df` and `df_residual` in place of `chisq` and `df`.
#' @examples
#' effects <- margins_fast(lfp ~ educ + exper + age + kids5 + kids618, mroz87)
#' test_effects(effects, "kids5 = kids618")
#' test_effects(effects, c(years = "educ / exper"))
#' test_effects(effects[4:5, ], "joint")
#'
#' by_city <- margins_fast(lfp ~ educ * city + age, mroz87, variables = "educ", by = "city")
#' test_effects(by_city, "pairwise")
#' @export
test_effects <- function(x, hypothesis = "pairwise", ..., joint = FALSE, level = NULL) {
  check_dots(...length(), ...names(), test_effects)
  if (missing(x) || !inherits(x, "marginsfast") || nrow(x) == 0L) {
    abort("`x` must be a table of estimates with some rows, such as `margins_fast()` returns.")
  }
  estimates <- table_estimates(x)
  if (estimates$details$vce == "none") {
    abort("`x` has no standard errors, because it was made with `vce = \"none\"`.")
  }
  joint <- check_flag(joint, "joint") || identical(hypothesis, "joint")
  level <- check_level(level %||% estimates$details$level)
  tested <- derive_estimates(estimates, read_hypothesis(hypothesis, estimates, row_terms(x)))
  tested$details[c("tested", "kind")] <- list(estimates$details$kind, "tests")
  if (joint) wald_test(tested) else new_table(tested, level)
}

# The estimates that `tests` make of others. A test that draws on a row without a standard error has
# none.
derive_estimates <- function(estimates, tests) {
  known <- !is.na(estimates$root[1L, ] + estimates$estimate)
  used <- is.na(tests$gradient) | tests$gradient != 0
  gradient <- tests$gradient[known, , drop = FALSE]
  tests$root <- estimates$root[, known, drop = FALSE] %*% gradient
  tainted <- colSums(used[!known, , drop = FALSE]) > 0L
  undefined <- !is.finite(tests$estimate + colSums(gradient))
  if (any(undefined & !tainted)) {
    warn(
      ticked(tests$label[undefined & !tainted]),
      " has no finite value or slope at these estimates, so it cannot be tested."
    )
  }
  tests$estimate[!is.finite(tests$estimate)] <- NA
  tests$root[, undefined | tainted] <- NA

  # Rows that are equal by construction, as a linear model's are in every group, differ by rounding
  # alone. Its ratio to its own standard error would pass for a test statistic.
  size <- function(values) colSums(abs(gradient * values[known]))
  cancelled <- which(
    abs(tests$estimate) <= 1e-10 * size(abs(estimates$estimate) + estimates$error) &
      abs(core_variances(tests$root, estimates$meat)) <= 1e-14 * size(estimates$error)^2
  )
  tests$estimate[cancelled] <- tests$root[, cancelled] <- 0
  if (!is.null(tests$draws)) {
    tests$draws[, cancelled] <- 0
  }

  df <- estimates$df
  unnamed <- rep(NA_character_, length(tests$label))
  list(
    key = list(effect = list(factor = tests$label, variable = unnamed, contrast = tests$label)),
    estimate = tests$estimate,
    root = tests$root,
    meat = estimates$meat,
    draws = tests$draws,
    df = if (length(df) == 1L) df else apply(used, 2L, function(rows) min(df[rows], Inf)),
    scale = "identity",
    details = estimates$details
  )
}

# Restrictions that repeat others, as pairwise differences do, cost no degree of freedom.
wald_test <- function(tests) {
  count <- length(tests$estimate)
  if (count > limits$joint_estimates) {
    abort(
      "A joint test takes up to ", with_commas(limits$joint_estimates), " hypotheses, not ",
      with_commas(count), "."
    )
  }
  covariance <- covariances(tests$root, tests$meat)
  spread <- sqrt(abs(diag(covariance)))
  unknown <- is.na(spread) | is.na(tests$estimate) | (spread == 0 & tests$estimate != 0)
  if (any(unknown) || all(spread == 0)) {
    abort(
      "There is no standard error for ",
      ticked(tests$key$effect$factor[unknown | spread %in% 0]),
      ", so no joint test can be made."
    )
  }
  spread[spread == 0] <- 1
  parts <- eigen(covariance / outer(spread, spread), symmetric = TRUE)
  if (parts$values[count] < -1e-8) {
    abort(
      "The covariance of these estimates is not positive semi-definite, as can happen with ",
      "multi-way clustering, so no joint test can be made. Test fewer rows, or cluster one way."
    )
  }
  check_enough_clusters(tests)
  used <- parts$values > 1e-10 * parts$values[1L]
  wald <- sum(
    crossprod(parts$vectors[, used, drop = FALSE], tests$estimate / spread)^2 / parts$values[used]
  )
  df <- sum(used)
  residual_df <- min(tests$df)
  statistic <- if (is.finite(residual_df)) {
    list(F = wald / df, df = df, df_residual = residual_df)
  } else {
    list(chisq = wald, df = df)
  }
  hypothesis <- enumerate(tests$key$effect$factor, most = 5L)
  table <- new_frame(
    c(
      list(hypothesis = hypothesis), statistic,
      p = pf(wald / df, df, residual_df, lower.tail = FALSE)
    ),
    class = "marginsfast_joint"
  )
  attr(table, "details") <- c(tests$details, format = saved_format)
  table
}

# G clusters give a covariance of rank G - 1 at most, whatever rounding adds.
check_enough_clusters <- function(tests) {
  clusters <- tests$details$clusters
  if (is.null(clusters) || length(tests$estimate) < clusters) {
    return(invisible())
  }
  restrictions <- qr(tests$root, tol = 1e-10)$rank
  if (restrictions >= clusters) {
    abort(
      "A joint test of ", counted(restrictions, "restriction"), " needs more than ",
      counted(clusters, "cluster"), ". Test at most ", clusters - 1L, " at once."
    )
  }
}
