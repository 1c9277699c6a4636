# Confidence intervals, from estimates, their standard errors, and a `source` that has the other
# fields of `new_estimates()`.

intervals <- function(estimate, error, source, level) {
  alternative <- source$details$alternative %||% "two.sided"
  coverage <- if (alternative == "two.sided") (1 + level) / 2 else level
  critical <- if (isTRUE(source$details$simultaneous)) {
    simultaneous_critical(source, level)
  } else {
    qt(coverage, source$df)
  }
  # A number needed to treat takes its interval from the difference that it is the inverse of.
  inverse <- which(source$scale == "inverse")
  if (length(inverse) > 0L) {
    estimate[inverse] <- 1 / estimate[inverse]
    error[inverse] <- source$bounds$error[inverse]
    if (!is.null(source$draws)) source$draws[, inverse] <- 1 / source$draws[, inverse]
  }
  ends <- if (is.null(source$draws)) {
    wald_intervals(estimate, critical * error, source$scale)
  } else {
    # Few clusters, or many tests at once, move the percentiles as far out as they move a t.
    widened <- isTRUE(source$details$widened) || isTRUE(source$details$simultaneous)
    percentile_intervals(source$draws, error, if (widened) pnorm(max(critical)) else coverage)
  }
  scored <- which(!is.na(source$bounds$measure))
  if (length(scored) > 0L) {
    critical <- rep_len(critical, length(estimate))[scored]
    ends[scored, ] <- score_intervals(source$bounds[scored, ], critical)
  }
  ends[inverse, ] <- 1 / ends[inverse, 2:1]
  known <- !is.na(error)
  if (alternative == "less") {
    ends[known, 1L] <- rep_len(ifelse(source$scale == "log", 0, -Inf), length(known))[known]
  } else if (alternative == "greater") {
    ends[known, 2L] <- Inf
  }
  list(lower = ends[, 1L], upper = ends[, 2L])
}

# A replicate that lacked an estimate's rows is `NA`, and is passed over. One at which a hypothesis
# is not defined is `NaN`, and leaves no interval.
percentile_intervals <- function(draws, error, coverage) {
  tails <- c(1 - coverage, coverage)
  ends <- t(apply(draws, 2L, quantile, tails, names = FALSE, na.rm = TRUE, type = 6L))
  ends[is.na(error) | colSums(is.nan(draws)) > 0L, ] <- NA
  ends
}

# Symmetric on each estimate's scale.
wald_intervals <- function(estimate, margin, scales) {
  ends <- cbind(estimate - margin, estimate + margin, deparse.level = 0L)
  for (scale in unique.default(scales[scales != "identity" & scales != "inverse"])) {
    if (scale != "log") {
      inside <- which(scales == scale & estimate <= 1 + 1e-12)
      ends[inside, ] <- pmin(pmax(ends[inside, ], 0), 1)
    }
    rows <- which(scales == scale & margin > 0 & estimate > 0 & (estimate < 1 | scale == "log"))
    link <- new_link(scale)
    centre <- link_inverse(link, estimate[rows])
    reach <- margin[rows] / core_curve(link, centre, 1L)
    ends[rows, ] <- core_curve(link, c(centre - reach, centre + reach), 0L)
  }
  ends
}

# Wilson's interval for each risk. A comparison recovers the variances from the ends of two such
# intervals: Newcombe (1998) for a difference, and Donner and Zou (2012) for a ratio.
score_intervals <- function(bounds, critical) {
  risk <- wilson_interval(bounds$risk, bounds$size, critical)
  base <- wilson_interval(bounds$base_risk, bounds$base_size, critical)
  odds <- function(risks) lapply(risks, function(risk) risk / (1 - risk))
  by_measure <- list(
    risk = cbind(risk$lower, risk$upper),
    `risk difference` = cbind(least_difference(risk, base), -least_difference(base, risk)),
    `risk ratio` = cbind(least_ratio(risk, base), 1 / least_ratio(base, risk)),
    `odds ratio` = cbind(
      least_ratio(odds(risk), odds(base)),
      1 / least_ratio(odds(base), odds(risk))
    )
  )
  t(vapply(seq_along(critical), function(k) by_measure[[bounds$measure[k]]][k, ], numeric(2L)))
}

wilson_interval <- function(risk, size, critical) {
  risk[risk < 0 | risk > 1 | size <= 0] <- NA
  lower <- function(risk) {
    pull <- critical^2 / size
    risk^2 / (risk + pull / 2 + sqrt(pull * risk * (1 - risk) + pull^2 / 4))
  }
  list(value = risk, lower = lower(risk), upper = 1 - lower(1 - risk))
}

least_difference <- function(to, from) {
  to$value - from$value - sqrt((to$value - to$lower)^2 + (from$upper - from$value)^2)
}

least_ratio <- function(to, from) {
  product <- to$value * from$value
  top <- to$lower * (2 * to$value - to$lower)
  least <- top /
    (product + sqrt(pmax(product^2 - top * from$upper * (2 * from$value - from$upper), 0)))
  # With a zero on top, or infinite odds, the formula has no value and the ends themselves serve.
  ifelse(is.nan(least), to$lower / from$upper, least)
}
