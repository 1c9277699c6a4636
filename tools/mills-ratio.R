# Prints the polynomial behind `mills_ratio()` in src/simd-math.h.
#
# With m(t) = pnorm(-t) / dnorm(t) and u = (t - centre) / (t + centre), the function
# m(t) * (t + centre) is smooth on -1 <= u <= 1, so one Chebyshev interpolant serves every t >= 0.
centre <- 4
terms <- 22

mills_ratio <- function(t) {
  fraction <- t
  for (k in 2000:1) {
    fraction <- t + k / fraction
  }
  ifelse(t < 2, pnorm(-t) / dnorm(t), 1 / fraction)
}

turns <- (seq_len(400) - 0.5) / 400
t <- centre * (1 + cospi(turns)) / (1 - cospi(turns))
values <- mills_ratio(t) * (t + centre)
chebyshev <- vapply(seq_len(terms) - 1, \(k) mean(values * cospi(k * turns)) * (1 + (k > 0)), 0)

# Column k holds the powers of u in the Chebyshev polynomial of degree k - 1.
powers <- diag(terms)
for (k in 3:terms) {
  powers[, k] <- 2 * c(0, powers[-terms, k - 1]) - powers[, k - 2]
}
coefficients <- drop(powers %*% chebyshev)

t <- c(0, exp(seq(-10, 10, by = 0.001)))
fitted <- outer((t - centre) / (t + centre), seq_len(terms) - 1, `^`) %*% coefficients
cat(sprintf("%.17g,", coefficients), sep = "\n")
message("Largest relative error: ", signif(max(abs(fitted / (t + centre) / mills_ratio(t) - 1)), 2))
