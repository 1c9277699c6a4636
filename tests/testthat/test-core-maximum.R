# Both likelihoods are worked out here, since that of glm() is clamped in the tails.
expect_as_high_as_glm <- function(formula, link, data, w = rep(1, nrow(data))) {
  environment(formula) <- environment()
  reference <- suppressWarnings(glm(formula, binomial(link), data, weights = w))
  fit <- glm_fast(formula, binomial(link), data, weights = w, weight_type = "sampling")
  log_likelihood <- function(index) {
    tails <- switch(
      link,
      logit = plogis((2 * data$y - 1) * index, log.p = TRUE),
      probit = pnorm((2 * data$y - 1) * index, log.p = TRUE),
      cauchit = pcauchy((2 * data$y - 1) * index, log.p = TRUE),
      cloglog = ifelse(data$y == 1, log(-expm1(-exp(index))), -exp(index))
    )
    sum(w * tails)
  }
  expect_gte(
    log_likelihood(fit$linear.predictors),
    log_likelihood(reference$linear.predictors) * (1 + 1e-10)
  )
}

test_that("an outlier that the starting subsample misses does not stop the fit", {
  withr::local_seed(1)
  data <- data.frame(x = rnorm(30000))
  data$y <- rbinom(30000, 1, plogis(data$x))
  for (link in probability_links) {
    for (outlier in list(c(999, 0), c(-9999, 1), c(1e7, 0), c(1e7, 1))) {
      data[1000, ] <- outlier
      expect_as_high_as_glm(y ~ x, link, data)
    }
  }
})

test_that("large and uneven weights reach the maximum", {
  withr::local_seed(2)
  data <- data.frame(x = rnorm(400), g = gl(4, 100))
  data$y <- rbinom(400, 1, plogis(data$x))
  for (link in probability_links) {
    plain <- coef(tight_glm(y ~ x + g, binomial(link), data))
    heavy <- glm_fast(y ~ x + g, binomial(link), data, rep(1e7, 400), weight_type = "frequency")
    expect_close(coef(heavy), plain, 1e-7)
    # With a slope for each level, weights that are constant within levels change nothing.
    weights <- 10^c(7, 0, -5, 3)[data$g]
    uneven <- glm_fast(y ~ 0 + g / x, binomial(link), data, weights, weight_type = "sampling")
    expect_close(coef(uneven), coef(tight_glm(y ~ 0 + g / x, binomial(link), data)), 1e-5)
    expect_as_high_as_glm(y ~ x + g, link, data, 10^runif(400, -3, 7))
  }
})

test_that("a model that fits its counts exactly converges", {
  for (link in probability_links) {
    for (size in c(100, 1e9)) {
      data <- data.frame(arm = c("A", "B"), s = c(0.3, 0.45) * size)
      effect <- margins_fast(glm_fast(cbind(s, size - s) ~ arm, binomial(link), data))
      expect_close(c(effect$AME, effect$SE), c(0.15, sqrt((0.3 * 0.7 + 0.45 * 0.55) / size)))
    }
  }
})

test_that("a cauchit with rare events ends no lower than in glm()", {
  for (seed in 1:12) {
    withr::local_seed(seed)
    data <- data.frame(x = rnorm(30000), z = rnorm(30000))
    data$y <- rbinom(30000, 1, plogis(-5.55 + 0.2 * data$x))
    expect_as_high_as_glm(y ~ x + z, "cauchit", data)
  }
})
