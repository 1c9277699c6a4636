test_that("a step moves the products that hold its condition, however it is written", {
  product <- "I(educ * (age > 40))"
  effects <- function(step) margins_fast(probit(reformulate(c("educ", step, product), "lfp")))
  expected <- margins_fast(probit(lfp ~ educ * old, transform(women, old = age > 40)))
  steps <- c(
    "I(age > 40)", "ifelse(age > 40, 1, 0)", "as.integer(age > 40)", "factor(age > 40)",
    "I(2 * (age > 40))"
  )
  for (step in steps) {
    expect_same_numbers(effects(step), expected)
  }
  expect_equal(effects("ifelse(age > 40, 0, 1)")$AME, expected$AME * c(1, -1))
  both <- lfp ~ educ + ifelse(age > 40 & age < 50, 1, 0) + I(educ * (age > 40 & age < 50))
  middle <- probit(lfp ~ educ * middle, transform(women, middle = age > 40 & age < 50))
  expect_same_numbers(margins_fast(probit(both)), margins_fast(middle))
})

test_that("a condition inside a product gets a contrast, under the name that it was written with", {
  data <- transform(women, day = as.Date("2020-06-01") + 20 * age)
  conditions <- c("kids618 %in% 1:2", "format(day, \"%Y\") == \"2022\"", "scale(age) > 0")
  for (condition in conditions) {
    table <- margins_fast(probit(
      reformulate(c("educ", paste0("I(educ * (", condition, "))")), "lfp"),
      data
    ))
    data$holds <- c(eval(str2lang(condition), data)) + 0
    expect_same_numbers(table, margins_fast(probit(lfp ~ educ + educ:holds, data)))
    expect_identical(table$factor, c("educ", condition))
  }
})

test_that("at the means, both ends of an increment take a step at their own values", {
  fit <- probit(lfp ~ age + I(age > 50) + educ)
  moved <- function(change) margins_fast(fit, variables = "age", where = "means", change = change)
  expect_same_numbers(moved(1), moved(mean(women$age) + 0:1))
})

test_that("a step leaves alone a column that has no value on its other side", {
  for (step in c("I(exper > 0)", "ifelse(exper > 0, 1, 0)")) {
    fit <- probit(reformulate(c(step, "ifelse(exper > 0, log(exper), 0)"), "lfp"))
    index <- fit$linear.predictors - coef(fit)[[2]] * (women$exper > 0)
    expect_equal(margins_fast(fit)$AME[2], mean(pnorm(index + coef(fit)[[2]]) - pnorm(index)))
  }
})

test_that("a condition on two variables gets one row", {
  table <- margins_fast(probit(lfp ~ educ + I(educ * (age > exper + 30))))
  expect_identical(table$factor, c("educ", "age > exper + 30"))
})
