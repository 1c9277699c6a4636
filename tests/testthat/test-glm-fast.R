# Fits both ways with the same arguments.
expect_like_glm <- function(...) {
  call <- match.call()
  fast <- as.call(c(quote(glm_fast), as.list(call)[-1], vcov = "model"))
  fit <- eval(fast, parent.frame())
  expected <- eval(`[[<-`(call, 1, quote(tight_glm)), parent.frame())
  expect_identical(names(coef(fit)), names(coef(expected)))
  expect_close(coef(fit), coef(expected), 1e-7)
  errors <- function(fit) sqrt(diag(vcov(fit, complete = TRUE)))
  expect_close(errors(fit), errors(suppressWarnings(expected)), 1e-7)
  parts <- c("deviance", "null.deviance", "df.residual", "df.null", "rank", "fitted.values")
  expect_close(fit[parts], expected[parts], 1e-7)
  expect_identical(nobs(fit), nobs(expected))
  invisible(list(fit, expected))
}

test_that("every link fits as glm() does", {
  for (link in probability_links) {
    fits <- expect_like_glm(lfp ~ age * school + young + log(faminc), binomial(link), women)
    expect_close(c(logLik(fits[[1]]), BIC(fits[[1]])), c(logLik(fits[[2]]), BIC(fits[[2]])))
    expect_like_glm(
      lfp ~ age,
      binomial(link),
      women,
      count,
      educ > 9,
      offset = exper / 50,
      weight_type = "frequency"
    )
  }
})

test_that("least squares fits as lm() does", {
  fits <- expect_like_glm(hours ~ age * school + offset(exper), gaussian, women, count)
  expect_close(AIC(fits[[1]]), AIC(fits[[2]]))
  expect_like_glm(hours ~ 0 + age, "gaussian", women)
  skip_if_not_installed("sandwich")
  expect_close(
    vcov(glm_fast(lfp ~ age + educ, gaussian, women)),
    sandwich::vcovHC(lm(lfp ~ age + educ, women), "HC1")
  )
})

test_that("every form of outcome is read", {
  expected <- coef(tight_glm(lfp ~ age, binomial, women))
  for (outcome in c("lfp == 1", "factor(lfp)", "c('no', 'yes')[lfp + 1]", "cbind(lfp)")) {
    expect_close(coef(glm_fast(paste(outcome, "~ age"), data = women)), expected)
  }
  for (fits in list(
    expect_like_glm(cbind(kids5, kids618) ~ age, binomial, women),
    expect_like_glm(cbind(kids5, kids618 + 1) ~ age, binomial("probit"), women, count),
    expect_like_glm(kids5 / 3 ~ age, binomial, women, rep(3, 753))
  )) {
    expect_close(logLik(fits[[1]]), logLik(fits[[2]]))
  }
})

test_that("every coding has the columns of model.matrix()", {
  data <- transform(women, rank = ordered(school), twice = 2 * age)
  data$m <- cbind(data$age, data$exper)
  formulas <- c(
    lfp ~ 1, lfp ~ 0 + age, lfp ~ 0 + young + school, lfp ~ 0 + age:school + place,
    lfp ~ school:place, lfp ~ school / age + rank:young, lfp ~ (rank + place + age)^3,
    lfp ~ m * school + poly(educ, 2):young, lfp ~ age + twice + educ,
    lfp ~ scale(age) + C(school, helmert, 1)
  )
  for (formula in formulas) {
    fit <- glm_fast(formula, data = data)
    expected <- tight_glm(formula, binomial, data)
    expect_identical(names(coef(fit)), names(coef(expected)))
    expect_close(coef(fit), coef(expected), 1e-7)
  }
  chosen <- list(school = "contr.sum", place = contr.helmert, young = cbind(half = c(-1, 1) / 2))
  expect_like_glm(lfp ~ school * age + place + young, binomial, data, contrasts = chosen)
  withr::local_options(contrasts = c("contr.SAS", "contr.treatment"))
  expect_like_glm(lfp ~ rank + place + young, binomial, data)
})

test_that("subsets, missing values and zero weights choose the rows that glm() does", {
  data <- transform(women, age = replace(age, id == 1, NA), place = replace(place, id == 2, NA))
  expect_like_glm(lfp ~ age + place, binomial, data)
  expect_like_glm(lfp ~ educ, binomial, data, subset = age > 40)
  expect_like_glm(lfp ~ age, binomial, data, subset = -(1:50))
  expect_like_glm(lfp ~ age, binomial, data, subset = c(400:500, 420:440))
  expect_like_glm(lfp ~ age, binomial, data, weights = count - 1, weight_type = "frequency")
  expect_like_glm(lfp ~ age, binomial, as.list(data))
  expect_like_glm(lfp ~ age, binomial, list2env(data))
})

test_that("the likelihood is accurate where R's links are clamped", {
  x <- c(seq(-3, 3, length.out = 20000), -12)
  y <- c(x[-20001] + 0.3 * qnorm((seq_len(20000) * 0.618034) %% 1) > 0, TRUE)
  fit <- glm_fast(y ~ x, binomial("probit"))
  signed <- (2 * y - 1) * (coef(fit)[[1]] + coef(fit)[[2]] * x)
  expect_lt(min(signed), -20)
  expect_close(logLik(fit), sum(pnorm(signed, log.p = TRUE)), 1e-12)
  scores <- (2 * y - 1) * exp(dnorm(signed, log = TRUE) - pnorm(signed, log.p = TRUE)) * cbind(1, x)
  expect_lt(max(abs(colSums(scores)) / colSums(abs(scores))), 1e-10)
  expect_close(sum(residuals(fit)^2), deviance(fit))
})

test_that("ill-conditioned columns fit at least as well as in glm()", {
  data <- transform(women, born = 1975 - age)
  exact <- fitted(tight_glm(lfp ~ poly(born, 4) + educ + exper, binomial, data))
  formula <- lfp ~ poly(born, 4, raw = TRUE) + I(educ * 1e9) + I(exper * 1e-9)
  error <- function(fit) max(abs(fitted(fit) - exact))
  expect_lte(
    error(glm_fast(formula, data = data)),
    error(suppressWarnings(glm(formula, binomial, data)))
  )
})

test_that("the search ends at the same place from any start", {
  for (link in probability_links) {
    expected <- coef(glm_fast(lfp ~ age, binomial(link), women))
    for (start in list(c(2, -0.1), c(-3, 0), c(0, 0.1))) {
      expect_close(coef(glm_fast(lfp ~ age, binomial(link), women, start = start)), expected, 1e-7)
    }
  }
})

test_that("Firth's estimates are those of brglm2", {
  skip_if_not_installed("brglm2")
  cases <- list(
    list(lfp ~ factor(kids5) + age, women),
    list(cbind(kids5, kids618 + 1) ~ school + offset(age / 50), women),
    list(lfp ~ I(hours > 0) + educ, women[seq(1, 753, by = 15), ])
  )
  for (link in probability_links) {
    for (case in cases) {
      expect_silent(fit <- glm_fast(case[[1]], binomial(link), case[[2]], penalty = "firth"))
      expected <- suppressWarnings(glm(
        case[[1]],
        binomial(link),
        case[[2]],
        method = brglm2::brglmFit,
        start = coef(fit) * 0.95,
        control = list(type = "AS_mean", epsilon = 1e-10, maxit = 2000, slowit = 0.5)
      ))
      expect_close(coef(fit), coef(expected), 1e-6)
      expect_same_numbers(margins_fast(fit), margins_fast(expected), 1e-6)
    }
  }
})

test_that("Firth's logit adds a half to each cell of a table", {
  cells <- table(women$kids5 == 3, women$lfp) + 0.5
  effect <- margins_fast(lfp ~ I(kids5 == 3), women, penalty = "firth")
  expect_close(effect$AME, diff(cells[, 2] / rowSums(cells)))
})

test_that("bad arguments are refused by name", {
  fit <- function(...) glm_fast(lfp ~ age + school, data = women, ...)
  expect_refusal(glm_fast(data = women), "`formula`")
  expect_refusal(glm_fast(women), "`formula`")
  expect_refusal(glm_fast(~age, data = women), "outcome")
  expect_refusal(glm_fast(lfp ~ 0, data = women), "no coefficients")
  expect_refusal(glm_fast(lfp ~ age + lfp, data = women), "also on the right")
  expect_refusal(glm_fast(lfp ~ age, women), "`family`")
  expect_refusal(glm_fast(lfp ~ age, data = as.matrix(women)), "`data`")
  expect_refusal(fit(family = poisson), "`glm\\(\\)`")
  expect_refusal(fit(family = "probit"), "binomial\\(\"probit\"\\)")
  expect_refusal(fit(family = mean), "`family`")
  expect_refusal(fit(weights = -count), "`weights`.*-2")
  expect_refusal(fit(weights = place), "`weights`")
  expect_refusal(fit(offset = school), "offset")
  expect_refusal(fit(subset = school), "`subset`")
  expect_refusal(fit(subset = c(TRUE, FALSE)), "`subset`")
  expect_refusal(fit(start = 1), "`start`")
  expect_refusal(fit(control = list(steps = 1)), "`control`")
  expect_refusal(fit(control = list(epsilon = -1)), "epsilon")
  expect_refusal(fit(contrasts = list(schol = "contr.sum")), "`school`")
  expect_refusal(fit(contrasts = list(school = diag(2))), "`school`")
  expect_refusal(fit(penalty = "ridge"), "`penalty`")
  expect_refusal(fit(family = gaussian, penalty = "firth"), "binomial")
  expect_refusal(fit(penalti = "firth"), "`penalty`")
})

test_that("a far start ends at the same fit", {
  for (link in c("logit", "probit", "cloglog")) {
    fit <- glm_fast(lfp ~ age, binomial(link), women, start = c(50, 50))
    expect_close(coef(fit), coef(tight_glm(lfp ~ age, binomial(link), women)))
  }
})
