test_that("logit effects are the published ones", {
  published <- c(-0.003663443, 0.041130581, 0.021699206, -0.016506190, -0.260833293, 0.010541658)
  expect_close(margins_fast(glm(six_regressors, binomial, mroz87))$AME, published, 2e-7)
  expect_close(margins_fast(six_regressors, mroz87)$AME, published, 2e-7)
})

test_that("probit effects are the published ones", {
  effects <- margins_fast(probit(six_regressors))
  expect_identical(effects$factor, all.vars(six_regressors)[-1])
  expect_equal(signif(effects$AME, 4), c(-0.003532, 0.04083, 0.02144, -0.01697, -0.267, 0.01055))
  expect_equal(signif(c(effects$AME[4], effects$SE[4]), 7), c(-0.01696685, 0.002314315))
  converged <- margins_fast(six_regressors, mroz87, family = binomial("probit"))
  expect_equal(signif(converged$AME[4], 7), -0.01696690)
})

test_that("a variable with a square has one row", {
  fit <- glm_fast(update(six_regressors, ~ . + I(exper^2)), binomial("probit"), mroz87)
  expect_equal(round(c(logLik(fit)), 5), -401.30219)
  effects <- margins_fast(fit)
  expect_equal(signif(effects$AME[effects$variable == "exper"], 5), 0.025583)
})

test_that("the mortgage example is the published one", {
  fit <- probit(deny ~ pirat + afam, hmda)
  expect_equal(round(unname(coef(fit)), 4), c(-2.2588, 2.7418, 0.7082))
  effect <- margins_fast(fit, variables = "afam")
  expect_identical(c(effect$factor, effect$contrast), c("afamyes", "yes - no"))
  expect_equal(round(effect$AME, 5), 0.16959)
  # The published figures are from a default `glm()`, which stops short in the fifth digit.
  expect_same_numbers(
    margins_fast(deny ~ pirat + afam, hmda, family = binomial("probit")),
    margins_fast(tight_glm(deny ~ pirat + afam, binomial("probit"), hmda))
  )
})

test_that("effects match the reference for every link and for least squares", {
  formula <- lfp ~ log(faminc) + age * school + I(age^2) + young + city
  variables <- c("faminc", "age", "school", "young", "city")
  rich <- women[women$faminc > 9000, ]
  for (link in c("logit", "probit", "cloglog", "cauchit")) {
    expect_all_effects(glm(formula, binomial(link), rich), rich, variables)
    expect_all_effects(glm_fast(formula, binomial(link), rich), rich, variables)
  }
  expect_all_effects(lm(update(formula, hours ~ .), rich), rich, variables)
})

test_that("units rescale the effect and leave z alone", {
  formula <- lfp ~ age + educ
  plain <- margins_fast(tight_glm(formula, binomial("probit"), women))
  for (unit in list(c(1e-9, 0), c(1e9, 0), c(1, 1e6))) {
    data <- transform(women, age = age * unit[1] + unit[2])
    for (fit in list(
      tight_glm(formula, binomial("probit"), data),
      probit_routes(formula, data)[[2]]
    )) {
      effects <- margins_fast(fit)
      expect_close(effects$AME * c(unit[1], 1), plain$AME)
      expect_close(effects$z, plain$z)
    }
  }
})

test_that("raw powers of a calendar year equal an orthogonal polynomial", {
  data <- transform(women, born = 1975 - age)
  raw <- lfp ~ born + I(born^2) + I(born^3)
  expected <- margins_fast(tight_glm(lfp ~ poly(born, 3), binomial("probit"), data))
  expect_same_numbers(margins_fast(raw, data, family = binomial("probit")), expected)
  # `glm()` loses digits of its own coefficients here.
  expect_same_numbers(margins_fast(tight_glm(raw, binomial("probit"), data)), expected, 1e-6)
  expect_same_numbers(
    margins_fast(raw, data, family = gaussian()),
    margins_fast(lm(lfp ~ poly(born, 3), data))
  )
})

test_that("one huge value does not disturb a slope", {
  data <- women
  data$exper[1] <- 99999
  suppressWarnings(expect_hand_slope(exper, 1, "exper", data))
})

test_that("a covariance matrix is matched by name", {
  for (fit in probit_routes(six_regressors)) {
    expect_same_numbers(margins_fast(fit, vcov = vcov(fit)[7:1, 7:1]), margins_fast(fit))
  }
})

test_that("a square that is not one gets a message", {
  hint <- function(code) {
    expect_message(code, "I(exper^2)", fixed = TRUE, class = "marginsfast_message")
  }
  hint(effects <- margins_fast(probit(lfp ~ exper + exper^2)))
  expect_same_numbers(effects, margins_fast(probit(lfp ~ exper)))
  hint(margins_fast(lfp ~ age * (educ + exper^2), women))
  expect_silent(margins_fast(lfp ~ (age + exper)^2 + I(educ^2), women))
})

test_that("a step inside a product gets the contrast that it would as a term", {
  expected <- margins_fast(probit(lfp ~ educ + educ:old, transform(women, old = +(age > 40))))
  for (formula in c(lfp ~ educ + I(educ * (age > 40)), lfp ~ educ + ifelse(age > 40, educ, 0))) {
    table <- margins_fast(probit(formula))
    expect_same_numbers(table, expected)
    expect_identical(table$factor, c("educ", "age > 40"))
  }
  expect_refusal(margins_fast(probit(formula), cluster = ~id), "Did you mean `vcov`")
})
