formula <- lfp ~ educ + age

test_that("whole weights on a 0/1 outcome must be explained", {
  both <- "weight_type = \"sampling\".*weight_type = \"frequency\""
  expect_refusal(glm_fast(formula, data = women, weights = count), both)
  expect_refusal(margins_fast(formula, women, weights = count), both)
  expect_refusal(margins_fast(cbind(lfp, 1 - lfp) ~ educ, women, weights = count), both)
  for (fit in list(glm(formula, binomial, women, count), lm(formula, women, weights = count))) {
    expect_refusal(margins_fast(fit), both)
    expect_refusal(predictions_fast(fit, vce = "bootstrap"), both)
    expect_refusal(unit_effects(fit, se = TRUE), both)
    expect_close(margins_fast(fit, vce = "none")$AME, margins_counted(fit)$AME)
  }
  expect_close(
    margins_fast(formula, women, weights = count, vce = "none")$AME,
    margins_counted(formula, women, weights = count)$AME
  )
})

test_that("weights that cannot be mistaken need no explanation", {
  expect_same_numbers(
    margins_fast(formula, women, weights = city),
    margins_fast(formula, women[women$city == 1, ])
  )
  trials <- tight_glm(cbind(lfp * count, (1 - lfp) * count) ~ educ + age, binomial, women)
  expect_errors_from(margins_fast(trials), trials, vcov(trials))
  hours <- lm(hours ~ educ, women, weights = count)
  expect_close(margins_fast(hours)$SE, coef(summary(hours))[2, 2])
})

test_that("a sandwich takes each row as one unit, unless its weight is stated to be a count", {
  data <- transform(women, census = 50 + 7 * (seq_along(lfp) %% 29))
  linear <- lm(formula, data, weights = census)
  by_hand <- crossprod(coefficient_influence(linear)) * 753 / 750
  expect_close(margins_fast(linear, vcov = "robust")$SE, sqrt(diag(by_hand))[-1])
  for (family in list(gaussian(), binomial())) {
    for (vcov in list("robust", ~id, ~ I(seq_along(id) %/% 2))) {
      expect_same_numbers(
        margins_fast(formula, data, family = family, weights = census, vcov = vcov),
        margins_fast(formula, data, family = family, weights = census / pi, vcov = vcov)
      )
    }
  }
  counts <- glm(kids618 ~ age, poisson, data, census)
  by_hand <- crossprod(coefficient_influence(counts)) * 753 / 752
  expect_errors_from(margins_fast(counts, vcov = "robust"), counts, by_hand)
})

test_that("shares, and 0/1 outcomes outside the binomial, get robust errors", {
  fits <- suppressWarnings(list(
    glm(I(hours / 5000) ~ educ + age, binomial, women),
    glm(I(hours / 5000) ~ educ + age, quasibinomial("probit"), women, count),
    glm(cbind(hours / 7, 800 - hours / 7) ~ educ + age, binomial, women),
    glm(formula, poisson, women),
    glm(formula, quasipoisson, women),
    glm(formula, quasibinomial, women),
    glm(formula, gaussian("log"), women, start = c(-1, 0, 0))
  ))
  for (fit in fits) {
    expect_errors_from(margins_fast(fit), fit, crossprod(coefficient_influence(fit)) * 753 / 752)
  }
  expect_same_numbers(
    margins_fast(I(hours / 5000) ~ educ + age, women),
    margins_fast(fits[[1]]),
    1e-4
  )
})

test_that("successes out of trials, and counts, keep the model's errors", {
  fits <- list(
    glm(cbind(kids618, 9 - kids618) ~ age, binomial, women),
    glm(I(kids618 / 9) ~ age, quasibinomial, women, rep(9, 753)),
    glm(kids618 ~ age, poisson, women)
  )
  for (fit in fits) {
    expect_errors_from(margins_fast(fit), fit, vcov(fit))
  }
})

test_that("`df` overrides every rule, and a fit passes it on", {
  fit <- glm_fast(formula, data = women, vcov = ~id)
  tables <- list(
    margins_fast(lm(formula, women), df = 5),
    margins_fast(fit, df = 5),
    margins_fast(fit, df = 5, vce = "unconditional"),
    margins_fast(fit, df = 5, vce = "simulation", iterations = 20),
    margins_fast(update(fit, df = 5)),
    margins_fast(formula, women, df = 5)
  )
  for (table in tables) {
    expect_close(table$p, 2 * pt(-abs(table$z), 5))
  }
  expect_same_numbers(tables[[2]], margins_fast(fit))
  normal <- margins_fast(fit, df = Inf)
  expect_close(normal$p, 2 * pnorm(-abs(normal$z)))
  for (df in list(0, NA, "5", 1:2)) {
    expect_refusal(margins_fast(fit, df = df), "`df` must be")
  }
})

test_that("a function in `vcov` can use the errors of a fit that is being made", {
  doubled <- margins_fast(formula, women, vcov = function(fit) 4 * vcov(fit))
  expect_close(doubled$SE, 2 * margins_fast(formula, women)$SE)
})
