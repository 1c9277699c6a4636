# How often 95% intervals hold the true average effect of `x`, each on a design that suits the
# method.
set.seed(2027)
samples <- 4000
rows <- 1000

# With x ~ N(0, 1) and P(y = 1) = pnorm(a + b * x), the mean of dnorm(a + b * x) * b has a closed
# form.
population_effect <- function(a, b) b * dnorm(a / sqrt(1 + b^2)) / sqrt(1 + b^2)

independent <- function(x = rnorm(rows), b = 0.5) data.frame(x, y = draw_outcome(0.3 + b * x))

# Half the variance of x, and of the error, is shared within each of 200 clusters.
clustered <- function() {
  id <- rep(1:200, length.out = rows)
  shared <- function() (rnorm(200)[id] + rnorm(rows)) / sqrt(2)
  x <- shared()
  data.frame(id, x, y = as.integer(0.3 + 0.5 * x + shared() > 0))
}

fixed_x <- rnorm(rows)
fixed_probability <- pnorm(0.3 + 0.5 * fixed_x)
designs <- list(
  list("Delta", "Probit, fixed x", 0.5 * mean(dnorm(0.3 + 0.5 * fixed_x)), function() {
    margins_fast(y ~ x, independent(fixed_x), family = probit)
  }),
  list(
    "Robust",
    "Linear probability model, fixed x",
    cov(fixed_x, fixed_probability) / var(fixed_x),
    function() {
      margins_fast(y ~ x, independent(fixed_x), family = gaussian())
    }
  ),
  list("Cluster", "Probit, 200 correlated clusters", population_effect(0.3, 0.5), function() {
    margins_fast(y ~ x, clustered(), family = probit, vcov = ~id)
  }),
  list("Unconditional", "Steep probit, sampled x", population_effect(0.3, 2), function() {
    margins_fast(y ~ x, independent(b = 2), family = probit, vce = "unconditional")
  }),
  list("Bootstrap", "Steep probit, sampled x", population_effect(0.3, 2), function() {
    margins_fast(y ~ x, independent(b = 2), family = probit, vce = "bootstrap")
  })
)

publish(
  "coverage",
  do.call(
    rbind,
    lapply(designs, function(design) {
      names(design) <- c("method", "design", "truth", "estimate")
      share <- 100 *
        mean(replicate(samples, {
          table <- design$estimate()
          table$lower <= design$truth && design$truth <= table$upper
        }))
      row <- bounded(
        design$method,
        sprintf("%.1f%%", share),
        "93.5% to 96.5%:",
        abs(share - 95) <= 1.5
      )
      cbind(row[1], Design = design$design, row[-1])
    })
  )
)
