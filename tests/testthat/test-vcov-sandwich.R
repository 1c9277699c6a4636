formula <- lfp ~ age + I(age^2) + school + nwifeinc
data <- sampled_women

test_that("HC0 to HC3 and clusters equal sandwich's, for every kind of fit", {
  skip_if_not_installed("sandwich")
  fits <- list(
    probit(formula, data),
    glm(formula, quasibinomial("cloglog"), data, weight),
    glm(formula, binomial(), data, count),
    glm(cbind(kids618, 9 - kids618) ~ age + school, binomial("probit"), data),
    glm(kids618 ~ age + school, poisson(), data),
    glm(faminc ~ age + school, Gamma("log"), data),
    glm(formula, gaussian(), data),
    lm(formula, data),
    lm(hours ~ age + school, data, weights = weight),
    glm_fast(formula, binomial("probit"), data, weight),
    glm_fast(formula, gaussian(), data)
  )
  for (fit in fits) {
    for (type in paste0("HC", 0:3)) {
      expect_errors_from(margins_fast(fit, vcov = type), fit, sandwich::vcovHC(fit, type))
    }
    least_squares <- family(fit)$family == "gaussian"
    for (clusters in list(~id, ~ id + wave)) {
      covariance <- sandwich::vcovCL(
        fit,
        data[all.vars(clusters)],
        if (least_squares) "HC1" else "HC0"
      )
      table <- margins_fast(fit, vcov = clusters, cluster_type = "conventional")
      expect_errors_from(table, fit, covariance)
    }
  }
})

test_that("\"robust\" has Stata's factors, and is the default for a linear probability model", {
  fit <- probit(formula)
  covariance <- crossprod(coefficient_influence(fit)) * 753 / 752
  expect_errors_from(margins_fast(fit, vcov = "robust"), fit, covariance)
  linear <- lm(formula, women)
  covariance <- crossprod(coefficient_influence(linear)) * 753 / 747
  expect_errors_from(margins_fast(linear), linear, covariance)
  continuous <- lm(hours ~ age + educ, women)
  expect_close(margins_fast(continuous)[c("AME", "SE", "z", "p")], coef(summary(continuous))[-1, ])
})

test_that("observed information is the curvature of the likelihood", {
  families <- list(binomial("probit"), binomial("cloglog"), binomial("cauchit"), poisson("sqrt"))
  for (family in families) {
    fit <- tight_glm(lfp ~ kids5 + city, family, women, count)
    design <- model.matrix(fit)
    score <- function(index) {
      mean <- family$linkinv(index)
      women$count * (women$lfp - mean) * family$mu.eta(index) / family$variance(mean)
    }
    index <- fit$linear.predictors
    curvature <- -central_difference(function(shift) score(index + shift), 1e-3)
    bread <- solve(crossprod(design, design * curvature))
    expect_errors_from(margins_fast(fit, vcov = "model", information = "observed"), fit, bread)
    expect_errors_from(
      margins_fast(fit, information = "observed", vcov = "HC0"),
      fit,
      bread %*% crossprod(design * score(index)) %*% bread
    )
  }
})

test_that("an aliased column changes no error", {
  data <- transform(women, twice = 2 * age)
  aliased <- tight_glm(lfp ~ age + educ, binomial("probit"), data)
  fit <- glm(
    lfp ~ age + twice + educ,
    binomial("probit"),
    data,
    start = c(coef(aliased), 0)[c(1, 2, 4, 3)]
  )
  for (options in list(
    list(vcov = "HC3"),
    list(vcov = ~id),
    list(vce = "unconditional"),
    list(information = "observed"),
    list(vce = "bootstrap", iterations = 20),
    list(vce = "simulation")
  )) {
    effect <- function(fit) {
      withr::with_seed(1, do.call(margins_fast, c(list(fit, variables = "educ"), options)))
    }
    expect_same_numbers(effect(fit), effect(aliased), 1e-6)
  }
})

test_that("a leverage of 1 is refused where it divides", {
  fit <- lm(lfp ~ age + first, transform(women, first = seq_along(age) == 1))
  expect_refusal(margins_fast(fit, vcov = "HC3"), "Row 1 has a leverage of 1")
})
