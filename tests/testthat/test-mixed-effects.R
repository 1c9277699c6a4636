integrated <- function(formula, link, transform = identity, scale = 1) {
  function(data) {
    matrix <- model.matrix(formula, data)
    function(parameters) {
      mean <- drop(matrix %*% head(parameters, -1))
      transform(reference_mixture(mean, scale * tail(parameters, 1), link))
    }
  }
}

test_that("effects are averaged over the intercepts, with their variance in the errors", {
  for (link in c("logit", "probit", "cloglog", "cauchit")) {
    data <- mixed_data(30, 5, link = link)
    fit <- glm_fast(y ~ x * f + I(x^2) + (1 | id), binomial(link), data)
    agrees <- function(table, quantity, row = 1) {
      expected <- reference_delta(
        quantity,
        data,
        c(coef(fit), fit$random$variance),
        vcov(fit, full = TRUE)
      )
      expect_equal(estimate_and_error(table, row), expected, tolerance = 1e-6)
    }
    risk <- function(...) integrated(~ x * f + I(x^2), link, ...)
    slope <- reference_slope(risk(), "x")
    agrees(predictions_fast(fit), risk())
    agrees(margins_fast(fit, variables = "x"), slope)
    agrees(margins_fast(fit, variables = "f"), reference_change(risk(), "f", "a", "c"), 2)
    agrees(margins_fast(fit, variables = "x", slope = "eydx"), reference_slope(risk(log), "x"))
    agrees(
      margins_fast(fit, variables = "x", random = "zero"),
      reference_slope(risk(scale = 0), "x")
    )
    agrees(
      interaction_effects(fit, variables = c("x", "f")),
      reference_change(slope, "f", "a", "b")
    )
  }
})

test_that("the averaged probability is accurate at any variance, and in the tails", {
  curves <- list(
    logit = plogis,
    probit = pnorm,
    cloglog = function(x) -expm1(-exp(x)),
    cauchit = pcauchy
  )
  grid <- seq(-16, 16, by = 0.001)
  for (link in names(curves)) {
    for (variance in c(0, 1e-8, 0.3, 4, 100, 1e4)) {
      means <- c(-12, -3, 0.4, 6)
      expected <- vapply(
        means,
        function(mean) sum(curves[[link]](mean + sqrt(variance) * grid) * dnorm(grid)) * 0.001,
        0
      )
      found <- choice_probabilities(list(
        design = columns_design(means, 4L),
        response = new_response("mixture", new_link(link), constants = 1L),
        coefficients = c(1, variance),
        threads = 1L
      ))[, 1L]
      expect_equal(found / expected, rep(1, 4), tolerance = 1e-9)
    }
  }
})

test_that("every estimating function takes the fit, or refuses by name", {
  data <- mixed_data()
  fit <- glm_fast(y ~ x + f + (1 | id), data = data)
  effects <- margins_fast(fit)
  expect_output(print(effects), "random\\s+intercepts\\s+for\\s+id,\\s+integrated")
  expect_output(print(margins_fast(fit, random = "zero")), "set\\s+to\\s+zero")
  expect_equal(margins_fast(y ~ x + f + (1 | id), data)$SE, effects$SE)
  expect_equal(
    estimate_and_error(margins_fast(fit, variables = "x", type = "link")),
    unname(summary(fit)$coefficients["x", 1:2])
  )
  units <- unit_effects(fit, se = TRUE)
  predictions <- predict(fit, type = "response", se.fit = TRUE)
  expect_equal(mean(units$dydx_x), effects$AME[effects$factor == "x"])
  expect_equal(units$fitted, unname(fitted(fit)))
  expect_equal(units$SE_fitted, unname(predictions$se.fit))
  expect_equal(
    estimate_and_error(risk_table(fit, "f")),
    estimate_and_error(predictions_fast(fit, at = list(f = "a")))
  )
  expect_equal(
    tidy(predictions_fast(fit, by = "id"))$estimate,
    as.vector(tapply(fitted(fit), data$id, mean))
  )
  withr::local_seed(1)
  expect_equal(margins_fast(fit, vce = "simulation")$SE, effects$SE, tolerance = 0.1)
  refused <- function(pattern, ...) {
    expect_error(margins_fast(fit, ...), pattern, class = "marginsfast_error")
  }
  refused("bootstrap", vce = "bootstrap")
  refused("nconditional", vce = "unconditional")
  refused("Robust and clustered", vcov = "robust")
  refused("information", information = "expected")
  refused("outcome_mean", where = "outcome_mean")
  refused("(Variance)", vcov = vcov(fit))
})

test_that("the fit's methods know of the intercept", {
  data <- mixed_data()
  fit <- glm_fast(y ~ x + f + (1 | id), data = data)
  small <- update(fit, ~ . - f)
  expect_s3_class(small, "glm_fast_mixed")
  ratio <- 2 * as.numeric(logLik(fit) - logLik(small))
  expect_equal(anova(small, fit)$Deviance[2], ratio)
  expect_equal(drop1(fit, test = "LRT")["f", "LRT"], ratio)
  expect_equal(add1(small, ~ . + f, test = "LRT")["f", "LRT"], ratio)
  stepped <- step(small, ~ . + between, trace = 0)
  expect_s3_class(update(stepped, data = data[-1, ]), "glm_fast_mixed")
  expect_s3_class(update(step(small, trace = 0), data = data[-1, ]), "glm_fast_mixed")
  pooled <- glm_fast(y ~ x + f, data = data)
  expect_equal(anova(pooled, fit)$Deviance[2], fit$random$likelihood_ratio)
  wald <- drop(coef(fit)[3:4] %*% solve(vcov(fit)[3:4, 3:4], coef(fit)[3:4]))
  expect_equal(anova(fit)["f", "Chisq"], wald)
  expect_equal(drop1(fit, test = "F")["f", "Chisq"], wald)
  expect_equal(vcov(fit), vcov(fit, full = TRUE)[1:4, 1:4])
  expect_equal(tidy(fit)$std.error, unname(sqrt(diag(vcov(fit)))))
  expect_equal(AIC(fit), 10 - 2 * as.numeric(logLik(fit)))
  expect_equal(glance(fit)$AIC, AIC(fit))
  expect_equal(glance(margins_fast(fit))$BIC, BIC(fit))
  expect_equal(glance(fit)$variance, fit$random$variance)
  expect_equal(
    fit$random$likelihood_ratio,
    2 * as.numeric(logLik(fit) - logLik(glm(y ~ x + f, binomial(), data)))
  )
  expect_output(print(fit), "Variance of the intercepts")

  new <- data.frame(x = c(1, NA, -1), f = "b")
  index <- sum(coef(fit)[c(1, 3)]) + coef(fit)[[2]] * new$x
  expect_equal(unname(predict(fit, new, "response", random = "zero")), plogis(index))
  expect_equal(
    unname(predict(fit, new, "response"))[-2],
    reference_mixture(index[-2], fit$random$variance, "logit")
  )
  expect_equal(residuals(fit), data$y - fitted(fit))

  # Draws that share an intercept are correlated, and others are not.
  draws <- as.matrix(simulate(fit, 2000, seed = 1))
  together <- cor(t(draws[1:60, ]))[lower.tri(diag(60))]
  same <- outer(data$id[1:60], data$id[1:60], `==`)[lower.tri(diag(60))]
  expect_gt(mean(together[same]), 0.05)
  expect_lt(abs(mean(together[!same])), 0.01)
  expect_equal(mean(draws), mean(fitted(fit)), tolerance = 0.01)

  for (method in c(hatvalues, influence, cooks.distance, rstandard, rstudent)) {
    expect_error(method(fit), "random intercept", class = "marginsfast_error")
  }
  expect_error(residuals(fit, "deviance"), "random intercept", class = "marginsfast_error")
  copy <- unserialize(serialize(fit, NULL))
  expect_identical(margins_fast(copy)$SE, margins_fast(fit)$SE)
})
