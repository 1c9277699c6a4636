test_that("other families and links match the reference", {
  fits <- list(
    glm(kids618 ~ age + school + offset(log(educ)), poisson, women),
    glm(kids618 ~ age + school, quasipoisson, women),
    glm(faminc ~ age + school, Gamma, women),
    glm(faminc ~ age + school, Gamma("log"), women),
    glm(faminc ~ age + school, inverse.gaussian, women),
    glm(faminc ~ age + school, quasi(stats::power(1 / 3), "mu"), women),
    glm(exper ~ age + school, poisson("sqrt"), women),
    glm(lfp ~ age + school, binomial("log"), women, start = c(-1, 0, 0, 0))
  )
  for (fit in fits) {
    expect_all_effects(fit, women, c("age", "school"))
  }
})

test_that("a share gets robust errors by default", {
  skip_if_not_installed("sandwich")
  fit <- glm(I(hours / 5000) ~ age + school, quasibinomial("probit"), women)
  quantities <- reference_quantities(reference_prediction(fit), women, c("age", "school"))
  robust <- sandwich::sandwich(fit) * 753 / 752
  expect_reference(margins_fast(fit), fit, quantities, women, covariance = robust)
})

test_that("subclasses are used if their index can be reproduced", {
  skip_if_not_installed("MASS")
  expect_all_effects(MASS::glm.nb(exper ~ age + school, women), women, c("age", "school"))
  robust <- MASS::rlm(faminc ~ age, women)
  effect <- margins_fast(robust)
  expect_close(c(effect$AME, effect$SE), coef(summary(robust))["age", 1:2])
})

test_that("other classes are refused by name", {
  expect_refusal(margins_fast(lm(cbind(lfp, city) ~ age, women)), "\"mlm\"")
  expect_refusal(margins_fast(loess(lfp ~ age, women)), "\"loess\"")
  expect_refusal(margins_fast(women), "\"data.frame\"")
  skip_if_not_installed("mgcv")
  expect_refusal(margins_fast(mgcv::gam(lfp ~ s(age), binomial, women)), "\"gam\"")
})

test_that("a fit that was edited is refused", {
  for (fit in probit_routes(lfp ~ age + educ)) {
    edited <- fit
    edited$coefficients[2] <- 0
    expect_refusal(margins_fast(edited), "no longer give its linear predictor")
    fit$model$age[5] <- 0
    expect_refusal(margins_fast(fit), "no longer give its linear predictor")
  }
})

test_that("a fit that has not converged is refused", {
  stopped <- suppressWarnings(glm(lfp ~ age, binomial, women, maxit = 1))
  expect_refusal(margins_fast(stopped), "did not converge in 1 iteration")
  expect_refusal(glm_fast(lfp ~ age, data = women, maxit = 1), "did not converge")
  expect_refusal(margins_fast(lfp ~ age, women, control = list(maxit = 1)), "did not converge")
})

test_that("a constant outcome is refused", {
  working <- women[women$lfp == 1, ]
  expect_refusal(margins_fast(lfp ~ age, working), "`lfp` is 1 in every row")
  expect_refusal(margins_fast(suppressWarnings(probit(lfp ~ age, working))), "`lfp` is 1 in every")
  expect_refusal(margins_fast(lm(lfp ~ age, working)), "`lfp` is 1 in every row")
  expect_refusal(margins_fast(lfp ~ age, women, weights = lfp), "`lfp` is 1 in every row")
})
