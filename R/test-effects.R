#' @export
test_effects <- function(x, hypothesis = "pairwise", ..., joint = FALSE, level = NULL) {
  check_dots(...length(), ...names(), test_effects)
  if (!inherits(x, "marginsfast") || nrow(x) == 0L) {
    abort("`x` must be a table of estimates with some rows, such as `margins_fast()` returns.")
  }
  estimates <- table_estimates(x)
  if (estimates$details$vce == "none") abort("`x` has no standard errors, because it was made with `vce = \"none\"`.")
  joint <- check_flag(joint, "joint") || identical(hypothesis, "joint")
  tests <- read_hypothesis(hypothesis, estimates, row_terms(x))
  count <- length(tests$label)
  labels <- list(effect = list(factor = tests$label, variable = rep(NA_character_, count), contrast = tests$label))
  tested <- derive_estimates(estimates, labels, tests$estimate, tests$gradient, tests$draws)
  tested$details[c("tested", "kind")] <- list(estimates$details$kind, "tests")
  if (joint) wald_test(tested) else new_table(tested, check_level(level %||% estimates$details$level))
}

# Restrictions that repeat others, as pairwise differences do, cost no degree of freedom.
wald_test <- function(tests) {
  covariance <- covariances(tests$root, tests$meat)
  spread <- sqrt(diag(covariance))
  unknown <- is.na(spread) | is.na(tests$estimate) | (spread == 0 & tests$estimate != 0)
  if (any(unknown) || all(spread == 0)) {
    abort("There is no standard error for ", ticked(tests$labels$effect$factor[unknown | spread %in% 0]), ", so no joint test can be made.")
  }
  spread[spread == 0] <- 1
  parts <- eigen(covariance / outer(spread, spread), symmetric = TRUE)
  used <- parts$values > 1e-10 * parts$values[1L]
  wald <- sum(crossprod(parts$vectors[, used, drop = FALSE], tests$estimate / spread)^2 / parts$values[used])
  df <- sum(used)
  residual_df <- min(tests$df)
  statistic <- if (is.finite(residual_df)) list(F = wald / df, df = df, df_residual = residual_df) else list(chisq = wald, df = df)
  hypothesis <- enumerate(tests$labels$effect$factor, most = 5L)
  table <- new_frame(c(list(hypothesis = hypothesis), statistic, p = pf(wald / df, df, residual_df, lower.tail = FALSE)), class = "marginsfast_joint")
  attr(table, "details") <- c(tests$details, format = saved_format)
  table
}
