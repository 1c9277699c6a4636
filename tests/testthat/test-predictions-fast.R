test_that("the gap in denials at a ratio of 0.3 is the textbook's", {
  fit <- probit(deny ~ pirat + afam, hmda)
  table <- predictions_fast(fit, at = list(afam = c("no", "yes"), pirat = 0.3))
  expect_named(table, c("afam", "pirat", "Prediction", "SE", "z", "p", "lower", "upper"))
  expect_equal(round(diff(table$Prediction), 5), 0.15781)
})

test_that("a prediction for one row is that of `predict()`, with its interval on the link", {
  for (link in c("logit", "probit", "cloglog", "cauchit")) {
    fit <- tight_glm(lfp ~ age + kids5, binomial(link), women)
    row <- data.frame(age = 60, kids5 = 3)
    index <- predict(fit, row, se.fit = TRUE)
    on_link <- predictions_fast(fit, row, type = "link")
    expect_close(on_link[c("Prediction", "SE")], index[1:2])
    table <- predictions_fast(fit, row, level = 0.9)
    ends <- index$fit + qnorm(c(0.5, 0.05, 0.95)) * index$se.fit
    expect_close(table[c("Prediction", "lower", "upper")], family(fit)$linkinv(ends))
  }
})

test_that("intervals stay inside 0 and 1 far into the tails, except for a linear model", {
  fit <- probit(lfp ~ age)
  table <- suppressMessages(predictions_fast(fit, at = list(age = c(-1e4, -600, 600, 2e3, 1e4))))
  expect_true(all(table$lower >= 0 & table$lower <= table$Prediction))
  expect_true(all(table$upper <= 1 & table$upper >= table$Prediction))
  linear <- lm(lfp ~ kids5, women)
  expect_close(
    predictions_fast(linear, at = list(kids5 = 3), vcov = "model")[c("lower", "upper")],
    predict(linear, data.frame(kids5 = 3), interval = "confidence")[2:3]
  )
})

test_that("a model with only an intercept predicts its mean", {
  table <- predictions_fast(lfp ~ 1, women, vce = "unconditional")
  expect_close(table[c("Prediction", "SE")], c(mean(women$lfp), sd(women$lfp) / sqrt(753)))
})
