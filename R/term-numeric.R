# Numerical derivatives, with a check on the error, for what has no exact one.

# Stands in frozen code for the derivative of an opaque function.
numeric_slope <- function(code, name) {
  inputs <- mget(all.vars(code), parent.frame())
  slope <- checked_slope(code, name, inputs)
  if (any(is.nan(slope))) {
    abort(
      "A function in the formula has no derivative in `", name,
      "` that can be found accurately at `", name, "` = ",
      quoted(rep_len(inputs[[name]], length(slope))[is.nan(slope)][1L]),
      ". Write the term with standard functions, or ask for a discrete `change`."
    )
  }
  slope
}

# The derivative from the right, or `NaN` if it cannot be found. Where the code jumps or ends just
# to the right, the derivative is that from the left.
checked_slope <- function(code, name, inputs) {
  x <- inputs[[name]]
  at <- function(x) {
    inputs[[name]] <- x
    unclass(suppressWarnings(run_code(code, inputs))) + 0
  }
  base <- at(x)
  # Spacings that are powers of two would stride over the periods and knots that people choose.
  spacing <- 2^floor(log2(typical_spread(x)) - 4) * 181 / 256
  slope <- one_sided_slope(at, x, base, spacing)
  slope[is.na(x)] <- 0
  if (anyNA(slope)) {
    gap <- function(share) abs(at(x + spacing * share) - base)
    jumps <- which(is.na(slope) & !holds(gap(2^-20) <= 0.9 * gap(2^-10)))
    if (length(jumps) > 0L) {
      slope[jumps] <- one_sided_slope(at, x, base, -spacing)[jumps]
    }
  }
  replace(slope, is.na(base), NA)
}

# Richardson's extrapolation over halving spacings. Each row keeps the estimate with the least
# error, since no one spacing suits both a logarithm near zero and a large value.
one_sided_slope <- function(at, x, base, first_spacing) {
  best <- base * NA
  least_error <- rep(Inf, length(base))
  earlier <- list()
  for (halvings in 0:44) {
    moved <- x + first_spacing / 2^halvings
    spacing <- as.numeric(moved) - as.numeric(x)
    estimates <- list((at(moved) - base) / spacing)
    size <- abs(base) + abs(estimates[[1L]] * as.numeric(x))
    rounding <- 8 * .Machine$double.eps * size / abs(spacing)
    for (order in seq_len(min(length(earlier), 6L))) {
      estimate <- estimates[[order]] + (estimates[[order]] - earlier[[order]]) / (2^order - 1)
      error <- abs(estimate - earlier[[order]]) + rounding
      better <- which(error < least_error)
      best[better] <- estimate[better]
      least_error[better] <- error[better]
      estimates[[order + 1L]] <- estimate
    }
    earlier <- estimates
    improvable <- rounding < least_error & least_error > 1e-11 * abs(best)
    if (!any(improvable, is.na(best) & !is.na(base + spacing), na.rm = TRUE)) {
      break
    }
  }
  settled <- which(least_error <= 1e-7 * abs(best))
  typical <- sum(abs(best[settled])) / max(length(settled), 1L)
  tolerance <- 1e-7 * (abs(best) + typical) + 1e-11 * abs(base / first_spacing)
  replace(best, is.na(best) | least_error > tolerance, NaN)
}

typical_spread <- function(x) {
  x <- as.numeric(x)
  spacings <- c(sd(x[is.finite(x)]), abs(x[1L]), 1)
  spacings[is.finite(spacings) & spacings > 0][1L]
}
