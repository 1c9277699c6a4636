test_that("an infinite slope is NA, with its cause", {
  for (fit in probit_routes(lfp ~ sqrt(exper) + age)) {
    expect_caution(effects <- margins_fast(fit), "`sqrt\\(exper\\)` has an infinite slope")
    expect_identical(c(effects$AME[1], effects$SE[1]), c(NA_real_, NA_real_))
    expect_close(c(effects$AME[2], effects$SE[2]), hand_slope(fit, 1))
    expect_silent(margins_fast(fit, at = list(exper = 4)))
  }
})

test_that("only the effects of collinear variables are NA", {
  data <- transform(women, twice = 2 * age, tiny = (age + exper) * 1e-9, never = 0)
  plain <- probit_routes(lfp ~ age + exper + educ)
  for (extra in c("twice", "tiny", "never")) {
    fits <- probit_routes(reformulate(c("age", "exper", extra, "educ"), "lfp"), data)
    lost <- list(twice = c(1, 3), tiny = 1:3, never = 3)[[extra]]
    for (route in 1:2) {
      expect_caution(effects <- margins_fast(fits[[route]]), paste0("identify `", extra, "`"))
      expect_equal(which(is.na(effects$AME)), lost)
      expect_same_numbers(effects[4, ], margins_fast(plain[[route]])[3, ])
    }
  }
  expect_caution(margins_fast(lm(lfp ~ age + twice + educ, data)), "`NA` for `age` and `twice`")
})

test_that("redundant coding loses nothing", {
  expect_same_model(lfp ~ school:place + age, lfp ~ school * place + age)
  expect_same_model(lfp ~ age + poly(age, 2), lfp ~ age + I(age^2))
  expect_same_model(lfp ~ city + I(city^2) + age, lfp ~ city + age)
})

test_that("an empty cell takes out the same effects whatever the coding", {
  data <- women[!(women$school == "high" & women$place == "town"), ]
  data$cell <- droplevels(interaction(data$school, data$place))
  age <- margins_fast(lfp ~ cell + age, data, variables = "age")
  formulas <- c(
    lfp ~ school * place + age, lfp ~ ordered(school) * relevel(factor(place), "town") + age,
    lfp ~ interaction(school, place) + age
  )
  middle <- lapply(formulas, function(formula) {
    expect_caution(effects <- margins_fast(formula, data), "`schoolhigh` and `place")
    expect_identical(is.na(effects$AME), c(FALSE, TRUE, TRUE, FALSE))
    expect_same_numbers(effects[4, ], age)
    effects[1, ]
  })
  expect_same_numbers(middle[[2]], middle[[1]])
  expect_same_numbers(middle[[3]], middle[[1]])
  expect_silent(margins_fast(
    formulas[[1]],
    data,
    variables = "school",
    at = list(place = "country")
  ))
})

test_that("a limit that depends on the path is not reported", {
  data <- transform(women, none = id == 1 & lfp == 0, all = id == 2 & lfp == 1)
  data$over <- pmax(data$hours - 3000, 0)
  for (formula in c(lfp ~ none + all + age, lfp ~ none + over + age)) {
    expect_caution(effects <- margins_fast(formula, data), "no estimate for `none`")
    expect_identical(is.na(effects$AME), c(TRUE, TRUE, FALSE))
  }
  data$group <- factor(data$none + 2 * data$all)
  expect_caution(effects <- margins_fast(lfp ~ group, data), "is a limit")
  expect_close(effects$AME, 0:1 - mean(data$lfp[data$group == 0]))
})

test_that("separation does not hide an empty cell, or invent one", {
  data <- transform(women, alone = seq_along(lfp) == 1)
  for (fit in suppressWarnings(probit_routes(lfp ~ alone * age, data))) {
    expect_caution(expect_caution(effects <- margins_fast(fit), "cannot identify"), "separation")
    expect_identical(is.na(effects$AME), c(TRUE, FALSE))
  }
})

test_that("rows that diverge in opposite senses do not cancel", {
  data <- expand.grid(x = -2:2, copy = 1:6, g = c("a", "b"))
  data$y <- ifelse(data$g == "b" & data$x != 0, data$x > 0, data$copy > 3)
  expect_caution(effects <- margins_fast(y ~ x * g, data), "separation")
  # At each value of `x`, both groups have a known probability, and both average one half.
  expect_equal(effects$AME, c(NA, 0))
  expect_identical(effects$SE, c(NA_real_, NA_real_))
})

test_that("an effect taken where the index diverges does not exist", {
  formula <- lfp ~ educ + factor(kids5)
  for (fit in list(
    probit(formula),
    suppressWarnings(glm_fast(formula, binomial("probit"), women))
  )) {
    expect_caution(typical <- margins_fast(fit, where = "means"), "no estimate for `educ`")
    beta <- coef(fit)
    expect_identical(is.na(typical$SE), c(TRUE, FALSE, FALSE, TRUE))
    expect_close(typical$AME[c(1, 4)], c(NA, -pnorm(beta[1] + beta[2] * mean(women$educ))))
    expect_caution(elastic <- margins_fast(fit, slope = "eyex"), "no estimate for `educ`")
    expect_true(is.na(elastic$AME[1]))
    expect_caution(
      childless <- margins_fast(fit, "educ", data = NULL, at = list(kids5 = 0), where = "means"),
      "perfectly"
    )
    expect_close(childless$AME, dnorm(beta[1] + beta[2] * mean(women$educ)) * beta[2])
  }
})

test_that("predictions that are no probabilities come with a warning", {
  fit <- suppressWarnings(glm(lfp ~ kids5 + educ, binomial("log"), women, start = c(-0.9, 0, 0)))
  expect_caution(
    table <- suppressMessages(predictions_fast(fit, at = list(kids5 = 0, educ = 20))),
    "above 1"
  )
  expect_close(table$upper, table$Prediction + qnorm(0.975) * table$SE)
  expect_caution(
    margins_fast(lm(lfp ~ educ + kids5 + age + exper, women), slope = "eyex"),
    "in 13 rows"
  )
})

test_that("a separating dummy has limits at its own values, and none between them", {
  data <- transform(women, long = +(hours > 2000))
  fit <- suppressWarnings(probit(lfp ~ educ + long, data))
  expect_caution(table <- predictions_fast(fit, at = list(long = c(0, 0.1, 1))), "no estimate")
  at_zero <- mean(pnorm(coef(fit)[1] + coef(fit)[2] * data$educ))
  expect_close(table$Prediction, c(at_zero, NA, 1), 1e-6)
  expect_identical(is.na(table$SE), c(FALSE, TRUE, TRUE))
})

test_that("a linear prediction of zero has no logarithm", {
  fit <- lm(y ~ school, transform(women, y = lfp * (school != "middle")))
  expect_identical(suppressWarnings(margins_fast(fit, slope = "eydx"))$AME, c(NA_real_, NA_real_))
})

test_that("a prediction of zero spoils the proportional slopes of its own average alone", {
  data <- transform(women, age = age * (school != "low"))
  fit <- lm(age ~ school * exper, data)
  slopes <- function(...) margins_fast(fit, variables = "exper", slope = "eydx", ...)$AME
  expected <- mean((sum(coef(fit)[c("exper", "schoolhigh:exper")]) / fitted(fit))[
    data$school == "high"
  ])
  expect_equal(slopes(among = ~ school == "high"), expected)
  expect_equal(suppressWarnings(slopes(by = "school", data = data))[c(1, 3)], c(NA, expected))
})
