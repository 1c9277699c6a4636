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
  spread <- sqrt(abs(core_variances(tests$root, tests$meat)))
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
  axes <- principal_axes(tests$root / rep(spread, each = nrow(tests$root)), tests$meat)
  check_enough_clusters(tests)
  check_consistent(axes$vectors, cbind(tests$estimate, tests$null) / spread, result$hypothesis)
  result$wald <- sum(crossprod(axes$vectors, tests$estimate / spread)^2 / axes$values)
  result$df <- length(axes$values)
  result
}

# The eigenvalues of a correlation matrix that are not zero, with their vectors. So restrictions
# that repeat others cost no degree of freedom.
principal_axes <- function(root, meat) {
  # The rank is at most the root's number of rows, so no larger matrix need be decomposed.
  rotation <- if (ncol(root) > nrow(root)) svd(root, nu = 0L)$v
  if (!is.null(rotation)) {
    root <- root %*% rotation
  }
  parts <- eigen(covariances(root, meat), symmetric = TRUE)
  if (min(parts$values) < -1e-8) {
    abort(
      "The covariance of these estimates is not positive semi-definite, as can happen with ",
      "multi-way clustering, so no joint test can be made. Test fewer rows, or cluster one way."
    )
  }
  used <- parts$values > 1e-10 * parts$values[1L]
  vectors <- parts$vectors[, used, drop = FALSE]
  list(
    values = parts$values[used],
    vectors = if (is.null(rotation)) vectors else rotation %*% vectors
  )
}

# Hypotheses that restrict one thing must agree on its value. Then either their estimates or the
# values that they claim, the two columns of `sides`, lie within the span of the `axes`.
check_consistent <- function(axes, sides, hypothesis) {
  outside <- sqrt(colSums((sides - axes %*% crossprod(axes, sides))^2))
  if (all(outside > 1e-4 * (1 + sqrt(sum(sides[, 1L]^2))))) {
    abort(
      "The hypotheses ", hypothesis, " contradict each other, or restrict the same thing in ",
      "different forms, so no joint test can be made. Leave out those that repeat others."
    )
  }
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
