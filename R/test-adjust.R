# Adjustments for many tests.
#
# The single-step method needs the chance that the least of a family's p-values falls below a given
# value. That is worked out once, as a curve. Adjusted p-values and simultaneous intervals are both
# read from it, so they agree with each other, and hold for any selection of the rows.

describe_adjustment <- function(adjust, count) {
  if (adjust != "none") {
    paste0(
      if (adjust == "single-step") "P-values and intervals" else "P-values",
      " are adjusted for ", counted(count, "test"), ", by the method \"", adjust, "\"."
    )
  }
}

# On this scale the curve is nearly straight, and exactly so for independent tests.
to_cloglog <- function(p) log(-log1p(-p))

from_cloglog <- function(x) -expm1(-exp(x))

# Points of the curve: a single test's p-value `alone`, and that of the `family`.
family_curve <- function(tests, alternative) {
  count <- length(tests$estimate)
  if (count <= 1L) {
    return(list(alone = c(-1, 1), family = c(-1, 1)))
  }
  if (count > 1000L) {
    abort(
      "`adjust = \"single-step\"` takes up to 1,000 tests, not ", with_commas(count),
      ". Use `adjust = \"holm\"`."
    )
  }
  check_installed("mvtnorm", "for `adjust = \"single-step\"`")
  correlation <- stats::cov2cor(covariances(root_matrix(tests$root), tests$meat))
  df <- max(floor(min(tests$df)), 1)
  df <- if (df > 1e5) Inf else df
  alone <- c(exp(seq(log(1e-3 / count), log(0.2), length.out = 12L)), 0.35, 0.5, 0.7, 0.9, 0.99)
  family <- vapply(alone, chance_of_least, 0, correlation, df, alternative == "two.sided")
  # The chance lies between that of one test and Bonferroni's bound, which serves beyond the reach
  # of the integration.
  family <- pmin(pmax(family, alone), count * alone, 1 - 1e-15)
  far <- alone[1L] * c(1e-4, 1e-2)
  list(alone = to_cloglog(c(far, alone)), family = to_cloglog(cummax(c(count * far, family))))
}

chance_of_least <- function(p, correlation, df, two_sided) {
  critical <- rep(qt(p / (1 + two_sided), df, lower.tail = FALSE), nrow(correlation))
  inside <- with_same_seed({
    kinds <- RNGkind()
    set.seed(1L, "Mersenne-Twister")
    inside <- mvtnorm::pmvt(
      lower = if (two_sided) -critical else rep(-Inf, length(critical)),
      upper = critical,
      df = if (is.finite(df)) df else 0,
      corr = correlation,
      algorithm = mvtnorm::GenzBretz(maxpts = 25000, abseps = min(p / 20, 2e-4))
    )
    # With no seed to put back, R would keep this generator.
    RNGkind(kinds[1L])
    inside
  })
  if (grepl("semidefinite", attr(inside, "msg"))) {
    abort(
      "The covariance of these tests is not positive semi-definite, as can happen with multi-way ",
      "clustering, so they cannot be adjusted together. Use `adjust = \"holm\"`."
    )
  }
  1 - inside[[1L]]
}

follow_curve <- function(curve, x) stats::splinefun(curve$alone, curve$family, "monoH.FC")(x)

family_p <- function(curve, p) {
  inner <- which(p > 0 & p < 1)
  replace(p, inner, pmax(from_cloglog(follow_curve(curve, to_cloglog(p[inner]))), p[inner]))
}

# The multiple of each standard error that gives simultaneous intervals at this level.
simultaneous_critical <- function(estimates, level) {
  details <- estimates$details
  target <- to_cloglog(1 - level)
  gap <- function(x) follow_curve(details$family_curve, x) - target
  alone <- from_cloglog(stats::uniroot(gap, target - c(10, 0), extendInt = "upX", tol = 1e-12)$root)
  qt(alone / (1 + (details$alternative == "two.sided")), estimates$df, lower.tail = FALSE)
}
