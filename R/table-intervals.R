# Confidence intervals, as a matrix with a row for each estimate.

intervals <- function(estimates, error, level) {
  details <- estimates$details
  alternative <- details$alternative %||% "two.sided"
  coverage <- if (alternative == "two.sided") (1 + level) / 2 else level
  simultaneous <- !is.null(details$family_curve)
  critical <- if (simultaneous) {
    simultaneous_critical(estimates, level)
  } else {
    qt(coverage, estimates$df)
  }
  # A number needed to treat takes its interval from the difference that it is the inverse of.
  inverse <- which(estimates$scale == "inverse")
  if (length(inverse) > 0L) {
    estimates <- invert_estimates(estimates, inverse, "identity")
    error[inverse] <- estimates$bounds$error[inverse]
  }
  ends <- if (is.null(estimates$draws)) {
    wald_intervals(estimates$estimate, critical * error, estimates$scale)
  } else {
    # Few degrees of freedom, or many tests at once, move the percentiles out as they move a t.
    widened <- isTRUE(details$widened) || simultaneous
    percentile_intervals(estimates$draws, error, if (widened) pnorm(max(critical)) else coverage)
  }
  if (!is.null(estimates$bounds)) {
    scored <- !is.na(estimates$bounds$measure)
    ends[scored, ] <- score_intervals(estimates$bounds, critical)[scored, ]
    ends[inverse, ] <- 1 / ends[inverse, 2:1]
  }
  if (alternative == "less") {
    ends[!is.na(error), 1L] <- ifelse(has_scale(estimates, "log"), 0, -Inf)[!is.na(error)]
  } else if (alternative == "greater") {
    ends[!is.na(error), 2L] <- Inf
  }
  ends
}

# A replicate that lacked an estimate's rows is `NA`, and is passed over. One at which a hypothesis
# is not defined is `NaN`, and leaves no interval.
percentile_intervals <- function(draws, error, coverage) {
  tails <- c(1 - coverage, coverage)
  ends <- t(apply(draws, 2L, quantile, tails, names = FALSE, na.rm = TRUE, type = 6L))
  ends[is.na(error) | colSums(is.nan(draws)) > 0L, ] <- NA
  ends
}

# Symmetric on each estimate's scale, which is a link for a probability.
wald_intervals <- function(estimate, margin, scales) {
  ends <- cbind(estimate - margin, estimate + margin)
  for (scale in unique.default(scales[scales != "identity"])) {
    if (scale != "log") {
      inside <- which(scales == scale & estimate <= 1 + 1e-12)
      ends[inside, ] <- pmin.int(pmax.int(ends[inside, ], 0), 1)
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
  ratios <- function(to, from) cbind(least_ratio(to, from), 1 / least_ratio(from, to))
  by_measure <- rbind(
    cbind(risk$lower, risk$upper),
    cbind(least_difference(risk, base), -least_difference(base, risk)),
    ratios(risk, base),
    ratios(odds(risk), odds(base))
  )
  rows <- seq_len(nrow(bounds))
  by_measure[rows + length(rows) * (match(bounds$measure, measure_names) - 1L), , drop = FALSE]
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
