# The simulation behind the defaults for fixed effects: the bias of each correction, and how often
# 95% intervals hold the truth.
set.seed(2027)
samples <- as.integer(Sys.getenv("SAMPLES", 400))
people <- 500

# A probit with person and year effects, and a regressor that is correlated with the first. `spread`
# is their standard deviation. `carry` is the coefficient of the last outcome, and `persistence` the
# autocorrelation of the regressor and of the error.
draw_panel <- function(years, spread, carry = 0, persistence = 0, count = people) {
  person <- rnorm(count, sd = spread)
  last <- error <- own <- 0
  waves <- lapply(seq(-9, years), function(year) {
    next_value <- function(value) persistence * value + sqrt(1 - persistence^2) * rnorm(count)
    own <<- next_value(own)
    error <<- next_value(error)
    x <- 0.8 * own + 0.3 * person / spread
    base <- 0.6 * x + person + 0.2 * sin(year) - 0.3
    wave <- list(id = seq_len(count), year = rep(year, count), x = x, last = rep_len(last, count))
    last <<- as.integer(base + carry * wave$last + error > 0)
    effect <- if (carry == 0) 0.6 * dnorm(base) else pnorm(base + carry) - pnorm(base)
    c(wave, list(y = last, effect = effect))
  })
  list2DF(do.call(Map, c(c, tail(waves, years))))
}

covers <- function(table, truth) table$lower[1] <= truth && truth <= table$upper[1]
percent <- function(shares) sprintf("%.0f%%", 100 * shares)
off_by <- function(ratios) sprintf("%+.1f%%", 100 * (ratios - 1))

# Effects are judged against the average in the population.
simulate_design <- function(years, spread, carry = 0) {
  population <- mean(draw_panel(years, spread, carry, count = 1e5)$effect)
  formula <- if (carry == 0) y ~ x | id + year else y ~ last + x | id + year
  slope <- if (carry == 0) 0.6 else carry
  means <- rowMeans(replicate(samples, {
    data <- draw_panel(years, spread, carry)
    fit <- function(...) glm_fast(formula, probit, data, ...)
    plain <- fit(correction = if (carry == 0) "coefficients" else "none")
    corrected <- fit(correction = "analytical", lags = as.integer(carry != 0))
    tables <- lapply(list(plain, corrected), margins_fast, vcov = "model")
    default <- if (carry == 0) 1L else 2L
    chosen <- list(plain, corrected)[[default]]
    ends <- confint(chosen)[1, ]
    c(
      never = mean(ave(data$y, data$id) %in% 0:1),
      plain$index_coefficients[[1]] / slope,
      coef(corrected)[[1]] / slope,
      ends[[1]] <= slope && slope <= ends[[2]],
      vapply(tables, function(table) table$AME[1], 0) / population,
      covers(tables[[default]], population),
      covers(margins_fast(chosen), population)
    )
  }))
  row <- data.frame(
    years,
    percent(means[1]),
    t(c(off_by(means[2:3]), percent(means[4]), off_by(means[5:6]), percent(means[7:8])))
  )
  message(paste(row, collapse = " | "))
  `names<-`(
    row,
    c(
      "T", "People who never vary", "Coefficient: bias", "Corrected coefficient: bias",
      "Its coverage", "Effect: bias", "Corrected effect: bias",
      "Effect's coverage, model-based", "Effect's coverage, default"
    )
  )
}

designs <- function(years, spread, ...) do.call(rbind, Map(simulate_design, years, spread, ...))
static <- designs(c(2, 3, 4, 8, 8, 12, 20), c(0.7, 0.7, 0.7, 0.7, 1.6, 1.9, 2.2))
publish("panel-static", static, "vignettes/panels.Rmd")
publish("panel-dynamic", designs(c(8, 12, 20, 60), 0.7, 0.5), "vignettes/panels.Rmd")

# The LPM, against its own value in a large sample, when shocks persist.
linear_row <- function(years) {
  effect <- function(data, ...) margins_fast(y ~ x | id + year, data, family = gaussian(), ...)
  truth <- effect(draw_panel(years, 0.7, persistence = 0.7, count = 1e5))$AME
  covered <- rowMeans(replicate(samples, {
    data <- draw_panel(years, 0.7, persistence = 0.7)
    c(covers(effect(data, vcov = "robust"), truth), covers(effect(data), truth))
  }))
  data.frame(T = years, Robust = percent(covered[1]), Clustered = percent(covered[2]))
}
publish("panel-linear", rbind(linear_row(4), linear_row(12)))
