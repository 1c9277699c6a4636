# How often 95% intervals hold the true average effect, each on a design that suits the method.
set.seed(2027)
samples <- 4000
rows <- 1000

# `tables` makes one sample, and gives a list of one-row tables. An interval that is missing covers
# nothing.
coverage <- function(truth, tables) {
  covered <- replicate(samples, {
    covers <- function(table) isTRUE(table$lower <= truth && truth <= table$upper)
    vapply(suppressWarnings(tables()), covers, NA)
  })
  sprintf("%.1f%%", 100 * rowMeans(rbind(covered)))
}

method_row <- function(method, design, truth, table) {
  row <- data.frame(Errors = method, Design = design, Covered = coverage(truth, \() list(table())))
  message(paste(row, collapse = " | "))
  row
}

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
fixed_risk <- pnorm(0.3 + 0.5 * fixed_x)
fixed_effect <- 0.5 * mean(dnorm(0.3 + 0.5 * fixed_x))
census_weights <- sample(50:250, rows, TRUE)

# A control that carries part of the effect of x.
two_models <- function() {
  data <- data.frame(x = rnorm(rows))
  data$z <- 0.6 * data$x + 0.8 * rnorm(rows)
  data$y <- draw_outcome(0.3 + 0.3 * data$x + 0.5 * data$z)
  models <- list(Base = y ~ x, Full = y ~ x + z)
  test_effects(margins_fast(models, data, "x", family = probit, vce = "unconditional"))
}
shrinkage <- -0.3 * dnorm(0.3 / sqrt(1.52)) / sqrt(1.52)

# The control arm is at lower risk than the sample, and has no events in about half the samples.
rare <- data.frame(arm = rep(0:1, each = 80), x = qnorm(ppoints(80)) + rep(0:1, each = 80) / 2)
rare_risk <- function(arm) plogis(-5 + 2.2 * arm + 0.6 * rare$x)
rare_events <- function() {
  data <- transform(rare, y = rbinom(160, 1, rare_risk(arm)))
  tryCatch(
    risk_table(y ~ arm + x, "arm", data, measures = "risk difference"),
    marginsfast_error = function(error) NULL
  )
}

publish(
  "coverage",
  rbind(
    method_row("Model-based", "Probit, fixed x", fixed_effect, function() {
      margins_fast(y ~ x, independent(fixed_x), family = probit)
    }),
    method_row("Robust", "LPM, fixed x", cov(fixed_x, fixed_risk) / var(fixed_x), function() {
      margins_fast(y ~ x, independent(fixed_x), family = gaussian())
    }),
    method_row("Robust", "Probit of a share", fixed_effect, function() {
      shares <- data.frame(x = fixed_x, y = rbeta(rows, 4 * fixed_risk, 4 * (1 - fixed_risk)))
      margins_fast(y ~ x, shares, family = probit)
    }),
    method_row("Robust", "Poisson model of a 0/1 outcome", 1.5, function() {
      data <- data.frame(x = 0:1, y = rbinom(rows, 1, c(0.4, 0.6)))
      risk_table(glm(y ~ x, poisson, data), "x", measures = "risk ratio")
    }),
    method_row("Robust", "Probit, census weights", fixed_effect, function() {
      data <- cbind(independent(fixed_x), w = census_weights)
      margins_fast(
        y ~ x,
        data,
        family = probit,
        weights = w,
        weight_type = "sampling",
        weighted = FALSE
      )
    }),
    method_row("Clustered", "Probit, 200 clusters", population_effect(0.3, 0.5), function() {
      margins_fast(y ~ x, clustered(), family = probit, vcov = ~id)
    }),
    method_row("Unconditional", "Steep probit, sampled x", population_effect(0.3, 2), function() {
      margins_fast(y ~ x, independent(b = 2), family = probit, vce = "unconditional")
    }),
    method_row("Bootstrap", "Steep probit, sampled x", population_effect(0.3, 2), function() {
      margins_fast(y ~ x, independent(b = 2), family = probit, vce = "bootstrap")
    }),
    method_row("Across models", "Probits with and without a control", shrinkage, two_models),
    method_row(
      "Score interval",
      "Adjusted risk difference, 160 rows, often an arm with no events",
      mean(rare_risk(1) - rare_risk(0)),
      rare_events
    )
  )
)

# Whole clusters are treated, and a fifth of the error's variance is shared within each. Unequal
# sizes run from 15 to 150 rows, and the treated clusters are drawn afresh in each sample.
few_clusters <- function(count, equal) {
  sizes <- if (equal) rep(50, count) else round(15 * 10^seq(0, 1, length.out = count))
  id <- rep(seq_len(count), sizes)
  shares <- coverage(pnorm(0.2 / sqrt(1.25)) - pnorm(-0.3 / sqrt(1.25)), function() {
    treated <- sample(seq_len(count) <= count * if (equal) 0.5 else 0.25)
    data <- data.frame(id, treated = treated[id], x = rnorm(length(id)))
    error <- sqrt(0.2) * rnorm(count)[id] + sqrt(0.8) * rnorm(length(id))
    data$y <- as.integer(-0.3 + 0.5 * data$treated + 0.5 * data$x + error > 0)
    effect <- function(family, ...) {
      margins_fast(y ~ treated + x, data, "treated", family = family, vcov = ~id, ...)
    }
    list(
      effect(probit),
      effect(gaussian()),
      effect(probit, cluster_type = "conventional", df = Inf)
    )
  })
  row <- data.frame(
    count,
    if (equal) "Equal, half treated" else "Unequal, a quarter treated",
    t(shares)
  )
  message(paste(row, collapse = " | "))
  `names<-`(row, c("Clusters", "Sizes", "Probit", "LPM", "Probit, conventional with z"))
}

publish(
  "few-clusters",
  do.call(rbind, Map(few_clusters, c(6, 12, 24, 50, 12, 24, 50), rep(c(TRUE, FALSE), c(4, 3))))
)

# Predictions whose clusters hold whole people, against the mean risk of the people at hand.
people <- expand.grid(year = 1:12, id = 1:440)
people$region <- (people$id - 1) %/% 4
people$x <- rnorm(nrow(people))
people_risk <- plogis(0.3 * people$x + rnorm(440, sd = 0.5)[people$id])

nested_row <- function(prediction, rows, ...) {
  covered <- coverage(mean(people_risk[rows]), function() {
    data <- transform(people, y = rbinom(length(x), 1, people_risk))
    lapply(list(binomial(), gaussian()), function(family) {
      predictions_fast(glm_fast(y ~ x | id + year, family, data), ...)
    })
  })
  data.frame(Prediction = prediction, Logit = covered[1], LPM = covered[2])
}

publish(
  "nested-coverage",
  rbind(
    nested_row("Within one cluster", people$region == 0, among = ~ region == 0, vcov = ~region),
    nested_row("For rows given as `data`", TRUE, data = people, vcov = ~id)
  )
)
