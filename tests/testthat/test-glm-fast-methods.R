gappy <- gappy_women()
twins <- make_twins()

test_that("the usual questions get the answers of glm()", {
  for (method in list(fitted, vcov, nobs, AIC, hatvalues, model.matrix, weights)) {
    expect_twins(method)
  }
  expect_twins(function(fit) coef(summary(fit)))
  expect_twins(function(fit) deparse(formula(fit)))
  expect_twins(weights, type = "working")
  for (type in c("deviance", "pearson", "working", "response")) {
    expect_twins(residuals, type = type)
  }
  expect_equal(confint(twins[[1]][[1]], 2:3, 0.9), confint.default(twins[[1]][[2]], 2:3, 0.9))
  expect_equal(confint(twins[[4]][[1]]), confint(lm(hours ~ age + school, gappy, weights = count)))
})

test_that("predictions and their errors are those of glm()", {
  rows <- gappy[c(700, 1, 3, 41), ]
  for (type in c("link", "response")) {
    expect_twins(predict, type = type)
    expect_twins(predict, type = type, se.fit = TRUE)
    expect_twins(predict, rows, type = type, se.fit = TRUE)
  }
  expect_twins(predict, list(age = 40, educ = 12, exper = 3, place = "town", school = "high"))
  fit <- twins[[3]][[1]]
  expect_refusal(predict(fit, data.frame(age = 40)), "no column `school`")
  expect_refusal(predict(fit, data.frame(age = 40, school = "top")), "\"top\"")
  expect_refusal(predict(fit, type = "terms"), "`type`")
})

test_that("a prediction keeps the fit's statistics, and is NA if not identified", {
  fit <- glm_fast(lfp ~ I(age - mean(age)), data = women)
  expect_equal(predict(fit, women[1:3, ]), predict(fit)[1:3])
  fit <- glm_fast(lfp ~ age + twice, data = transform(women, twice = 2 * age))
  expect_caution(index <- predict(fit, data.frame(age = 40, twice = 80:81)), "1 row")
  expect_close(index, c(sum(coef(fit)[1:2] * c(1, 40)), NA))
})

test_that("what diverges, or rests on one cluster, has no standard error", {
  lost <- function(fit, rows) {
    unname(is.na(c(diag(vcov(fit)), predict(fit, rows, se.fit = TRUE)$se.fit)))
  }
  fit <- suppressWarnings(glm_fast(lfp ~ age + I(kids5 == 3), data = women))
  rows <- data.frame(age = 40, kids5 = 2:3, id = 2:3)
  expect_identical(lost(fit, rows), c(FALSE, FALSE, TRUE, FALSE, TRUE))
  fit <- glm_fast(lfp ~ age + I(id == 3), data = women, vcov = ~id)
  expect_identical(lost(fit, rows), c(FALSE, FALSE, TRUE, FALSE, TRUE))
})

test_that("each row has the influence that it has on a glm", {
  for (method in list(cooks.distance, rstandard, rstudent)) {
    expect_twins(method)
  }
  expect_twins(rstandard, type = "pearson")
})

test_that("simulated outcomes have the form and the mean of the fit", {
  expect_twins(function(fit) unname(unlist(simulate(fit, 2, seed = 1))), fits = twins[3:4])
  withr::local_seed(1)
  state <- .Random.seed
  fit <- glm_fast(place ~ educ, data = women)
  draws <- simulate(fit, 50, seed = 2)
  expect_identical(.Random.seed, state)
  expect_identical(levels(draws$sim_1), c("country", "town"))
  expect_lt(abs(mean(draws == "town") - mean(women$city)), 0.01)
})

test_that("printing shows the model, the sample and what is not identified", {
  fit <- glm_fast(lfp ~ age + I(2 * age), binomial("probit"), gappy)
  expect_output(print(fit), "Probit.*N = 734 \\(19 rows dropped.*Not identified.*`I\\(2")
  expect_output(print(summary(fit)), "z value.*Log-likelihood")
})

test_that("sandwich works on a fit", {
  skip_if_not_installed("sandwich")
  for (type in c("HC0", "HC1", "HC3")) {
    expect_twins(sandwich::vcovHC, type = type)
  }
  expect_twins(sandwich::sandwich)
  expect_twins(sandwich::vcovCL, cluster = gappy$id, type = "HC0")
  expect_twins(sandwich::vcovCL, cluster = ~id, type = "HC0")
})

test_that("sandwich resamples the rows that it does for a glm", {
  skip_if_not_installed("sandwich")
  part <- list(
    glm_fast(lfp ~ age + school, binomial, gappy, subset = educ > 9),
    tight_glm(lfp ~ age + school, binomial, gappy, subset = educ > 9)
  )
  resampled <- function(fit, ...) {
    withr::with_seed(1, suppressWarnings(sandwich::vcovBS(fit, R = 5, ...)))
  }
  # `glm.fit()` takes the same steps in both only if it starts and stops alike.
  fits <- lapply(c(twins, list(part)), function(pair) {
    pair[[2]]$control <- list()
    pair
  })
  expect_twins(resampled, fits = fits)
  expect_twins(resampled, cluster = ~id, fits = fits)
  expect_twins(resampled, cluster = gappy$id, fits = fits[1:4])
  expect_twins(sandwich::vcovCL, cluster = ~ id + unem, type = "HC1", fits = fits)
  expect_twins(sandwich::vcovOPG, fits = fits[1:3])
  expect_twins(sandwich::NeweyWest, lag = 2, prewhite = FALSE, fits = fits)

  skip_if_not_installed("sandwich", "3.1.0")
  expect_twins(function(fit) suppressWarnings(sandwich::vcovJK(fit, ~unem)), fits = fits)
  firth <- glm_fast(lfp ~ age, data = gappy, penalty = "firth")
  without <- sapply(unique(gappy$unem), function(rate) {
    coef(glm_fast(lfp ~ age, data = gappy[gappy$unem != rate, ], penalty = "firth"))
  })
  expect_close(sandwich::vcovJK(firth, ~unem), cov(t(without)) * 36 / 7, 1e-6)
})

test_that("lmtest and car work on a fit", {
  skip_if_not_installed("lmtest")
  skip_if_not_installed("car")
  binary <- twins[1:3]
  expect_twins(function(fit) lmtest::coeftest(fit)[, 1:4], fits = binary)
  expect_twins(lmtest::coefci, fits = binary)
  expect_twins(function(fit) car::linearHypothesis(fit, "age = 0")$Chisq, fits = binary)
  expect_twins(function(fit) car::deltaMethod(fit, "exp(age)")$SE)
  expect_twins(function(fit) car::vif(fit), fits = twins[2:3])
  nested <- function(fitter) lapply(c(lfp ~ age, lfp ~ age + school), fitter)
  fast <- nested(function(formula) glm_fast(formula, data = women))
  slow <- nested(function(formula) tight_glm(formula, binomial, women))
  expect_close(do.call(lmtest::lrtest, fast), do.call(lmtest::lrtest, slow), 1e-7)
  expect_close(
    lmtest::waldtest(fast[[1]], fast[[2]], test = "Chisq"),
    lmtest::waldtest(slow[[1]], slow[[2]], test = "Chisq"),
    1e-7
  )
})

test_that("rows that are all incomplete are predicted as missing", {
  rows <- data.frame(age = c(NA_real_, NA), id = 1:2)
  expected <- c(`1` = NA_real_, `2` = NA)
  expect_identical(predict(glm_fast(lfp ~ age, data = women), rows, se.fit = TRUE)$se.fit, expected)
  expect_identical(predict(glm_fast(lfp ~ age | id, data = women), rows), expected)
  expect_true(all(is.na(predict(glm_fast(school ~ age, ordered_logit(), women), rows))))
})

test_that("a `subset` that is `NULL` chooses every row", {
  chosen <- NULL
  expect_identical(nobs(glm_fast(lfp ~ age, data = women, subset = chosen)), nrow(women))
})
