# Wald tests of several hypotheses at once.

# A row for each group of `tests`, which the columns in `labels` describe.
joint_table <- function(tests, labels, adjust) {
  members <- unname(split(seq_along(tests$group), tests$group))
  # A test that cannot be made is refused if it is alone, and is otherwise missing.
  complain <- if (length(members) == 1L) abort else warn
  results <- vapply(members, wald_test, c(0, 0), tests, complain)
  df <- as.integer(results[2L, ])
  ratio <- results[1L, ] / df
  residual_df <- unname(vapply(split(rep_len(tests$df, length(tests$group)), tests$group), min, 0))
  columns <- list(
    hypothesis = vapply(members, name_tests, "", tests),
    chisq = results[1L, ],
    F = ratio,
    df = df,
    df_residual = residual_df,
    p = stats::p.adjust(pf(ratio, df, residual_df, lower.tail = FALSE), adjust)
  )
  columns[if (any(is.finite(residual_df))) "chisq" else c("F", "df_residual")] <- NULL
  columns <- c(unclash(labels, "_by", names(columns)), columns)
  notes <- describe_adjustment(adjust, sum(!is.na(df)))
  attr(columns, "details") <- c(tests$details, list(test_notes = notes, format = saved_format))
  new_frame(columns, class = "marginsfast_joint")
}

name_tests <- function(rows, tests) enumerate(tests$key$effect$factor[rows], most = 5L)

# The statistic of these `rows` of `tests`, and its degrees of freedom.
wald_test <- function(rows, tests, complain) {
  if (length(rows) > limits$joint_estimates) {
    abort(
      "A joint test takes up to ", with_commas(limits$joint_estimates), " hypotheses, not ",
      with_commas(length(rows)), "."
    )
  }
  estimate <- tests$estimate[rows]
  root <- root_matrix(select_root(tests$root, rows))
  spread <- sqrt(abs(core_variances(root, tests$meat)))
  unknown <- is.na(spread) | is.na(estimate) | (spread == 0 & estimate != 0)
  if (any(unknown) || all(spread == 0)) {
    labels <- tests$key$effect$factor[rows[unknown | spread %in% 0]]
    complain("There is no standard error for ", ticked(labels), ", so no joint test can be made.")
    return(c(NA_real_, NA_real_))
  }
  spread[spread == 0] <- 1
  axes <- pivoted_cholesky(root, tests$meat, spread)
  check_enough_clusters(root, tests$details$clusters)
  sides <- cbind(estimate, tests$null[rows]) / spread
  whitened <- regress(axes$factor, axes$pivots, sides)
  # Hypotheses that restrict one thing must agree on its value. Then either their estimates or the
  # values that they claim lie within the span of their covariance.
  outside <- sqrt(colSums((sides - axes$factor %*% whitened)^2))
  if (all(outside > 1e-4 * (1 + sqrt(sum(sides[, 1L]^2))))) {
    abort(
      "The hypotheses ", name_tests(rows, tests), " contradict each other, or restrict the same ",
      "thing in different forms, so no joint test can be made. Leave out those that repeat others."
    )
  }
  c(sum(whitened[, 1L]^2), length(axes$pivots))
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

# G clusters give a covariance of rank G - 1 at most, whatever rounding adds.
check_enough_clusters <- function(root, clusters) {
  restrictions <- if (isTRUE(ncol(root) >= clusters)) length(pivoted_cholesky(root)$pivots)
  if (isTRUE(restrictions >= clusters)) {
    abort(
      "A joint test of ", counted(restrictions, "restriction"), " needs more than ",
      counted(clusters, "cluster"), ". Test at most ", clusters - 1L, " at once."
    )
  }
}
