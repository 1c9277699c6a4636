# How often 95% intervals hold the true average effect, in models with random effects.
set.seed(2027)
samples <- as.integer(Sys.getenv("SAMPLES", 2000))

# The average over a normal random effect, on a fine grid.
averaged <- function(curve, index, sd) {
  nodes <- seq(-8, 8, by = 0.05)
  drop(curve(index + outer(rep_len(sd, length(index)), nodes)) %*% dnorm(nodes)) * 0.05
}

# `x` varies within groups, and `treated` only between them. They are the same in every sample.
design_row <- function(name, groups, size, sd, link, fit, slope = 0, count = samples) {
  id <- rep(seq_len(groups), each = size)
  data <- data.frame(id, x = rnorm(length(id)), treated = id %% 2)
  curve <- make.link(link)$linkinv
  index <- function(x, treated) -0.5 + 0.6 * x + 0.5 * treated
  risk <- function(x, treated) mean(averaged(curve, index(x, treated), sqrt(sd^2 + (slope * x)^2)))
  truth <- c(
    x = (risk(data$x + 1e-4, data$treated) - risk(data$x - 1e-4, data$treated)) / 2e-4,
    treated = risk(data$x, 1) - risk(data$x, 0)
  )
  covered <- replicate(count, {
    random <- sd * rnorm(groups)[id] + slope * rnorm(groups)[id] * data$x
    data$y <- rbinom(length(id), 1, curve(index(data$x, data$treated) + random))
    # A refusal covers nothing.
    tryCatch(
      {
        table <- suppressWarnings(suppressMessages(margins_fast(fit(data, binomial(link)))))
        table$lower <= truth[table$factor] & truth[table$factor] <= table$upper
      },
      marginsfast_error = function(error) c(x = FALSE, treated = FALSE)
    )[names(truth)]
  })
  shares <- sprintf("%.1f%%", 100 * rowMeans(covered))
  row <- data.frame(
    Fit = paste(name, link),
    Design = sprintf("%d groups of %d, sd %g", groups, size, sd),
    Samples = count,
    Within = shares[1],
    Between = shares[2]
  )
  message(paste(row, collapse = " | "))
  row
}

own <- function(data, family) glm_fast(y ~ x + treated + (1 | id), family, data)
sloped <- function(data, family) lme4::glmer(y ~ x + treated + (1 + x | id), data, family)

publish(
  "mixed-coverage",
  rbind(
    design_row("glm_fast", 200, 5, 1, "probit", own),
    design_row("glm_fast", 300, 2, 1.5, "logit", own),
    design_row("glm_fast", 100, 10, 4, "logit", own),
    design_row("glm_fast", 100, 10, 0, "logit", own),
    design_row("glm_fast", 15, 50, 1, "logit", own),
    design_row("glmer with a slope,", 60, 15, 1, "logit", sloped, 0.7, samples %/% 4)
  )
)
