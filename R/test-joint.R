# Wald tests of several hypotheses at once.

# A row for each group of `tests`, which `group` numbers and the columns in `labels` describe.
joint_table <- function(tests, group, labels, adjust) {
  members <- unname(split(seq_along(group), group))
  results <- lapply(members, function(rows) {
    part <- c(select_estimates(tests, rows), list(null = tests$null[rows]))
    wald_test(part, alone = length(members) == 1L)
  })
  column <- function(name) unlist(lapply(results, `[[`, name))
  df <- column("df")
  residual_df <- column("residual_df")
  ratio <- column("wald") / df
  statistic <- if (any(is.finite(residual_df))) {
    list(F = ratio, df = df, df_residual = residual_df)
  } else {
    list(chisq = column("wald"), df = df)
  }
  columns <- c(
    list(hypothesis = column("hypothesis")),
    statistic,
    list(p = stats::p.adjust(pf(ratio, df, residual_df, lower.tail = FALSE), adjust))
  )
  table <- new_frame(
    c(unclash(labels, "_by", names(columns)), columns),
    class = "marginsfast_joint"
  )
  tests$details$test_notes <- describe_adjustment(adjust, sum(!is.na(ratio)))
  attr(table, "details") <- c(tests$details, format = saved_format)
  table
}

# A test that cannot be made is refused if it is `alone`, and is otherwise missing.
wald_test <- function(tests, alone) {
  labels <- tests$key$effect$factor
  result <- list(
    hypothesis = enumerate(labels, most = 5L),
    wald = NA_real_,
    df = NA_integer_,
    residual_df = min(tests$df)
  )
  if (length(labels) > limits$joint_estimates) {
    abort(
      "A joint test takes up to ", with_commas(limits$joint_estimates), " hypotheses, not ",
      with_commas(length(labels)), "."
    )
  }
  root <- root_matrix(tests$root)
  spread <- sqrt(abs(core_variances(root, tests$meat)))
  unknown <- is.na(spread) | is.na(tests$estimate) | (spread == 0 & tests$estimate != 0)
  if (any(unknown) || all(spread == 0)) {
    (if (alone) abort else warn)(
      "There is no standard error for ",
      ticked(labels[unknown | spread %in% 0]),
      ", so no joint test can be made."
    )
    return(result)
  }
  spread[spread == 0] <- 1
  axes <- pivoted_cholesky(root, tests$meat, spread)
  check_enough_clusters(root, tests$details$clusters)
  sides <- cbind(tests$estimate, tests$null) / spread
  whitened <- regress(axes$factor, axes$pivots, sides)
  check_consistent(sides, sides - axes$factor %*% whitened, result$hypothesis)
  result$wald <- sum(whitened[, 1L]^2)
  result$df <- length(axes$pivots)
  result
}

# A `factor` whose `tcrossprod()` is the covariance of `root / spread`. Its rows at the `pivots`
# form a triangle. Restrictions that repeat others add no column, and so cost no degree of freedom.
#
# The covariance is made a few columns at a time, as they are needed. So a low rank is
# quick, and the work can be interrupted, which one call to LAPACK cannot.
pivoted_cholesky <- function(root, meat = NULL, spread = sqrt(core_variances(root, NULL))) {
  spread[spread == 0] <- 1
  left <- core_variances(root, meat) / spread^2
  panels <- list()
  pivots <- NULL
  # What is left is rounding once it is a tiny share of the largest column.
  rounding <- 1e-10
  while (sum(left) > rounding && min(left) >= -1e-8) {
    best <- order(left, decreasing = TRUE)[seq_len(min(64L, sum(left > 0)))]
    chosen <- root[, best, drop = FALSE] / rep(spread[best], each = nrow(root))
    chosen <- if (is.null(meat)) chosen else core_product(meat, chosen)
    columns <- core_product(root, chosen, transpose_left = TRUE) / spread
    for (panel in panels) {
      columns <- columns - core_product(panel, panel[best, , drop = FALSE], transpose_right = TRUE)
    }
    panel <- matrix(0, length(left), length(best))
    size <- 0L
    # A pivot that is far from the largest would magnify rounding.
    while (sum(left) > rounding && max(left[best]) > max(left) / 4) {
      k <- which.max(left[best])
      size <- size + 1L
      panel[, size] <- (columns[, k] - panel %*% panel[best[k], ]) / sqrt(left[best[k]])
      left <- replace(left - panel[, size]^2, best[k], 0)
      pivots <- c(pivots, best[k])
      rounding <- max(rounding, 1e-10 * sum(panel[, size]^2))
    }
    panels[[length(panels) + 1L]] <- panel[, seq_len(size), drop = FALSE]
  }
  if (min(left) < -1e-8) {
    abort(
      "The covariance of these estimates is not positive semi-definite, as can happen with ",
      "multi-way clustering, so no joint test can be made. Test fewer rows, or cluster one way."
    )
  }
  list(factor = do.call(cbind, panels), pivots = pivots)
}

# The coefficients of each of `sides` on the columns of `factor`.
regress <- function(factor, pivots, sides) {
  if (length(pivots) == nrow(factor)) {
    triangle <- t(factor[pivots, , drop = FALSE])
    return(solve_upper(triangle, sides[pivots, , drop = FALSE], transpose = TRUE))
  }
  spread <- sqrt(core_variances(factor, NULL))
  normal <- pivoted_cholesky(factor, NULL, spread)
  pivots <- normal$pivots
  triangle <- t(normal$factor[pivots, , drop = FALSE] * spread[pivots])
  right <- solve_upper(triangle, crossprod(factor, sides)[pivots, , drop = FALSE], transpose = TRUE)
  coefficients <- matrix(0, ncol(factor), ncol(sides))
  coefficients[pivots, ] <- solve_upper(triangle, right)
  coefficients
}

# Hypotheses that restrict one thing must agree on its value. Then either their estimates or the
# values that they claim, the two columns of `sides`, lie within the span of their covariance.
check_consistent <- function(sides, residuals, hypothesis) {
  outside <- sqrt(colSums(residuals^2))
  if (all(outside > 1e-4 * (1 + sqrt(sum(sides[, 1L]^2))))) {
    abort(
      "The hypotheses ", hypothesis, " contradict each other, or restrict the same thing in ",
      "different forms, so no joint test can be made. Leave out those that repeat others."
    )
  }
}

# G clusters give a covariance of rank G - 1 at most, whatever rounding adds.
check_enough_clusters <- function(root, clusters) {
  if (is.null(clusters) || ncol(root) < clusters) {
    return(invisible())
  }
  restrictions <- length(pivoted_cholesky(root)$pivots)
  if (restrictions >= clusters) {
    abort(
      "A joint test of ", counted(restrictions, "restriction"), " needs more than ",
      counted(clusters, "cluster"), ". Test at most ", clusters - 1L, " at once."
    )
  }
}
