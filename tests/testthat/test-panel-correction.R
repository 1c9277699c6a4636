panel <- make_panel(80, 10)
panel <- panel[order(panel$id, panel$year), ]

# The terms of Fernandez-Val and Weidner (2016) for a probit of `x`, at a glm with dummies.
probit_terms <- function(index, data, ways) {
  risk <- pnorm(index)
  weight <- dnorm(index)^2 / (risk * (1 - risk))
  dummies <- model.matrix(reformulate(paste0("factor(", ways, ")")), data)
  list(
    weight = weight,
    bend = -index * weight,
    score = (data$y - risk) * weight / dnorm(index),
    dummies = dummies,
    within = function(x) lm.wfit(dummies, x, weight)$residuals,
    over_levels = function(x, ways) {
      sum(vapply(data[ways], function(way) sum(rowsum(x, way) / rowsum(weight, way)), 0))
    }
  )
}

past <- function(x, id) {
  ave(x, id, FUN = function(own) c(0, head(own, -1)) * length(own) / (length(own) - 1))
}

test_that("corrected coefficients and effects follow the published formulas", {
  ways <- c("id", "year")
  tight <- list(epsilon = 1e-14, maxit = 100)
  dummies <- glm(y ~ x + factor(id) + factor(year), binomial("probit"), panel, control = tight)
  for (lags in 0:1) {
    at <- probit_terms(predict(dummies), panel, ways)
    x <- at$within(panel$x)
    bias <- at$over_levels(x * at$bend, ways) /
      2 +
      lags * at$over_levels(x * at$weight * past(at$score, panel$id), "id")
    slope <- coef(dummies)[["x"]] + bias / sum(at$weight * x^2)
    shuffled <- panel[sample.int(nrow(panel)), ]
    fit <- glm_fast(
      y ~ x | id + year,
      binomial("probit"),
      shuffled,
      correction = "analytical",
      lags = lags
    )
    expect_equal(coef(fit), c(x = slope), tolerance = 1e-6)

    again <- update(dummies, . ~ . - x + offset(slope * x))
    index <- predict(again)
    at <- probit_terms(index, panel, ways)
    by_index <- -slope * index * dnorm(index) / at$weight
    left <- at$within(by_index)
    curvature <- slope * (index^2 - 1) * dnorm(index)
    bias <- at$over_levels(curvature - (by_index - left) * at$bend, ways) /
      2 +
      lags * at$over_levels(left * at$weight * past(at$score, panel$id), "id")
    effect <- mean(slope * dnorm(index)) - bias / nrow(panel)
    expect_equal(margins_fast(fit)$AME, effect, tolerance = 1e-5)
    expect_equal(mean(unit_effects(fit)$dydx_x), effect, tolerance = 1e-5)
    expect_equal(c(vcov(fit)), 1 / sum(at$weight * at$within(panel$x)^2), tolerance = 1e-6)
  }
})

test_that("units that never vary scale a corrected effect, and do not add to its correction", {
  never <- transform(panel, id = id + 1000, y = id %% 2)
  effect <- function(data) margins_fast(y ~ x + treated | id, data, correction = "analytical")$AME
  expect_equal(effect(rbind(panel, never)), effect(panel) / 2, tolerance = 1e-6)
})

test_that("by default the coefficients are corrected, and the effects are not", {
  fit <- function(...) glm_fast(y ~ x + treated | id + year, binomial("probit"), panel, ...)
  expect_equal(coef(fit()), coef(fit(correction = "analytical")))
  expect_equal(margins_fast(fit())$AME, margins_fast(fit(correction = "none"))$AME)
  expect_equal(margins_fast(fit(), type = "link")$AME, unname(coef(fit())))
  expect_output(print(fit()), "Bias correction: coefficients.")
})

test_that("the defaults find the truth where many units never vary", {
  set.seed(3)
  data <- expand.grid(year = 1:8, id = 1:6000)
  data$x <- rnorm(nrow(data))
  index <- 0.6 * data$x + rnorm(6000, sd = 1.7)[data$id]
  data$y <- as.integer(index + rnorm(nrow(data)) > 0)
  fit <- glm_fast(y ~ x | id, binomial("probit"), data)
  expect_equal(coef(fit), c(x = 0.6), tolerance = 0.05)
  expect_equal(margins_fast(fit)$AME, 0.6 * mean(dnorm(index)), tolerance = 0.04)
})

test_that("weights that copy units, or count rows, correct as the copies would", {
  data <- transform(panel, copies = 1 + id %% 2, count = 1 + year %% 2)
  effect <- function(data, ...) {
    margins_fast(y ~ x | id, data, family = binomial("probit"), correction = "analytical", ...)$AME
  }
  copied <- rbind(data, transform(data[data$copies == 2, ], id = -id))
  expect_equal(
    effect(data, weights = copies, weight_type = "sampling"),
    effect(copied),
    tolerance = 1e-6
  )
  expanded <- rbind(data, data[data$count == 2, ])
  expect_equal(
    effect(data, weights = count, weight_type = "frequency"),
    effect(expanded),
    tolerance = 1e-6
  )
})

test_that("corrected effects have errors of every kind", {
  fit <- glm_fast(y ~ x | id + year, binomial("probit"), panel, correction = "analytical")
  errors <- c(
    margins_fast(fit, vcov = ~id)$SE,
    margins_fast(fit, vce = "unconditional")$SE,
    margins_fast(fit, vce = "bootstrap", iterations = 60)$SE
  )
  expect_true(all(abs(log(errors / margins_fast(fit)$SE)) < 0.4))
  expect_refusal(margins_fast(fit, data = panel[1:9, ]), "`among`")
})

test_that("a lagged outcome is found, in whatever order the rows and ways are", {
  panel <- make_panel(80, 14)
  panel <- panel[order(panel$id, panel$year), ]
  data <- transform(panel, last = ave(y, id, FUN = function(y) c(NA, head(y, -1))))
  data <- data[sample.int(nrow(data)), ]
  corrected <- function(formula, ...) glm_fast(formula, data = data, correction = "analytical", ...)
  expect_message(fit <- corrected(y ~ x + last | year + id), "`lags = 1`")
  expect_equal(coef(fit), coef(corrected(y ~ x + last | id + year, lags = 1)))
  expect_refusal(suppressMessages(glm_fast(y ~ last | id + year, data = data)), "too short")
  expect_refusal(glm_fast(y ~ last | id + year, data = data, lags = 1), "too short")
  expect_refusal(corrected(y ~ x | id + shift, lags = 1), "two rows at one time")
  expect_refusal(glm_fast(y ~ x | id, data = data, lags = 1, correction = "none"), "analytical")
})

test_that("a short panel is refused, unless a correction is chosen or the model is linear", {
  short <- make_panel(200, 3, varying = FALSE)
  expect_refusal(glm_fast(y ~ x | id, data = short), "too short.*linear probability.*Mundlak")
  expect_s3_class(glm_fast(y ~ x | id, data = short, correction = "none"), "glm_fast")
  expect_s3_class(glm_fast(y ~ x | id, gaussian(), short), "glm_fast")
})

test_that("a time that is text has the order of the numbers that it spells, or is refused", {
  panel <- make_panel(80, 14)
  corrected <- function(time, rows = seq_len(nrow(panel))) {
    data <- replace(panel, "year", list(time))[rows, ]
    coef(glm_fast(y ~ x | id + year, data = data, correction = "analytical", lags = 1))
  }
  expected <- corrected(panel$year)
  sorted <- order(panel$id, panel$year)
  expect_equal(corrected(as.character(panel$year)), expected)
  expect_equal(corrected(format(as.Date("2020-01-01") + panel$year)), expected)
  expect_equal(corrected(sprintf("wave %02d", panel$year), sorted), expected)
  expect_equal(corrected(factor(panel$year, labels = 14:1)), expected)
  expect_equal(corrected(factor(as.character(panel$year))), expected)
  expect_equal(corrected(sprintf("2020-01-01 %02d:00", panel$year)), expected)
  expect_refusal(corrected(format(as.Date("2020-01-25") + panel$year, "%d-%m-%Y"), sorted), "text")
  expect_refusal(corrected(paste("wave", panel$year), sorted), "`year` for the time.*text")
  expect_refusal(corrected(factor(paste("wave", panel$year)), sorted), "for the time.*text")
  data <- transform(panel[sorted, ], half = year %% 2, whole = year %/% 2)
  crossed <- function(formula) {
    coef(glm_fast(formula, data = data, correction = "analytical", lags = 1))
  }
  expect_equal(crossed(y ~ x | id + whole^half), expected)
  expect_refusal(crossed(y ~ x | id + half^whole), "a crossing")
})
