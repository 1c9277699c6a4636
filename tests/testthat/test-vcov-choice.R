formula <- lfp ~ age + school

error_options <- list(
  list(),
  list(vcov = "robust", information = "observed"),
  list(vcov = ~id),
  list(vce = "unconditional", by = "place"),
  list(vce = "unconditional", vcov = ~id),
  list(vce = "simulation", iterations = 50),
  list(vce = "bootstrap", vcov = ~id, iterations = 20),
  list(where = "medians", change = "sd")
)

expect_same_inference <- function(actual, expected, options, ...) {
  effects <- function(fit, ...) {
    table <- withr::with_seed(1, do.call(margins_fast, c(list(fit, ...), options)))
    table[c("AME", "SE", "lower")]
  }
  expect_close(effects(actual, ...), effects(expected), 1e-7)
}

test_that("frequency weights give the errors of the expanded data", {
  data <- transform(women, count = count - (id < 3) * count)
  stated <- lapply(c("model", paste0("HC", 0:3)), function(type) list(vcov = type))
  for (family in list(binomial("probit"), gaussian())) {
    for (fit_with in list(tight_glm, glm_fast)) {
      weighted <- if (identical(fit_with, glm_fast)) {
        glm_fast(formula, family, data, count, weight_type = "frequency")
      } else {
        tight_glm(formula, family, data, count)
      }
      expanded <- fit_with(formula, family, expand_rows(data))
      for (options in c(error_options, stated)) {
        expect_same_inference(weighted, expanded, options, weight_type = "frequency")
      }
    }
  }
})

test_that("trials stated as frequencies give the errors of single rows", {
  cells <- aggregate(cbind(yes = lfp, no = 1 - lfp) ~ school + city + place, women, sum)
  rows <- glm_fast(lfp ~ school + city, binomial("probit"), women)
  counts <- glm_fast(cbind(yes, no) ~ school + city, binomial("probit"), cells)
  for (options in c(error_options[c(1, 2, 4)], list(list(vcov = "HC3")))) {
    expect_same_inference(counts, rows, options, weight_type = "frequency")
  }
})

test_that("sampling weights give the same at any scale", {
  data <- transform(sampled_women, raw = weight * 31234.5, whole = round(weight * 3e4))
  more <- list(list(vcov = "HC3"), list(vce = "bootstrap", iterations = 20))
  for (family in list(binomial("probit"), gaussian())) {
    unit <- tight_glm(formula, family, data, weight)
    for (options in c(error_options, more)) {
      expect_same_inference(glm_fast(formula, family, data, raw), unit, options)
    }
    whole <- glm_fast(formula, family, data, whole, weight_type = "sampling")
    small <- glm_fast(formula, family, data, weight, weight_type = "sampling")
    for (options in c(error_options, list(list(vcov = "model")))) {
      expect_same_inference(whole, small, options)
    }
    expect_same_numbers(margins_fast(unit), margins_fast(unit, vcov = "robust"))
  }
})

test_that("later calls inherit the errors of `glm_fast()`, one choice at a time", {
  plain <- glm_fast(formula, binomial("probit"), women)
  fit <- glm_fast(formula, binomial("probit"), women, vcov = ~id, information = "observed")
  expect_errors_from(margins_fast(fit), plain, vcov(fit))
  expect_same_inference(fit, plain, list(vcov = ~id), information = "expected")
  expect_same_inference(plain, fit, list(vcov = "HC1"), information = "observed")
  for (vce in c("delta", "unconditional", "simulation", "bootstrap")) {
    options <- list(vce = vce, iterations = 20)
    expect_same_inference(plain, fit, options, vcov = ~id, information = "observed")
  }
  expect_same_numbers(
    margins_fast(formula, women, family = binomial("probit"), vcov = ~id, information = "observed"),
    margins_fast(fit)
  )
})

test_that("choices that cannot hold are refused", {
  fit <- glm(formula, quasibinomial(), sampled_women, weight)
  expect_refusal(margins_fast(fit, weight_type = "frequency"), "whole numbers")
  expect_refusal(margins_fast(fit, weight_type = "survey"), "`weight_type`")
  expect_refusal(margins_fast(fit, information = "hessian"), "`information`")
  for (vcov in list("HC4", TRUE, NA, women$id, c("HC0", "HC1"))) {
    expect_refusal(margins_fast(fit, vcov = vcov), "`vcov` must be")
  }
  expect_refusal(margins_fast(lm(hours ~ age, women[1:2, ])), "as many coefficients")
})

test_that("frequency weights on a share repeat its rows, and do not count its trials", {
  data <- transform(women, share = plogis(nwifeinc / 20 - 1))
  expanded <- data[rep(seq_len(nrow(data)), data$count), ]
  errors <- function(...) {
    set.seed(1)
    weighted <- margins_fast(share ~ educ, data, weights = count, weight_type = "frequency", ...)
    weighted$SE / margins_fast(share ~ educ, expanded, ...)$SE
  }
  expect_equal(c(errors(), errors(vcov = "HC3"), errors(vce = "unconditional")), rep(1, 3))
  expect_equal(errors(vce = "bootstrap", iterations = 400), 1, tolerance = 0.15)
  fit <- glm(cbind(kids5, 3 - kids5) ~ age, quasibinomial(), women)
  expect_refusal(margins_fast(fit, weight_type = "frequency"), "dispersion")
})
