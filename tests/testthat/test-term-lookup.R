test_that("a categorical expression gives contrasts of its variable", {
  expect_both_routes(
    lfp ~ factor(count) + age,
    c("count", "age"),
    transform(women, count = factor(count))
  )
  expect_both_routes(lfp ~ interaction(school, place) + age, c("school", "place", "age"))
  expect_both_routes(lfp ~ as.numeric(school) * age, c("school", "age"))
  scores <- c(low = 1, middle = 2, high = 5)
  expect_both_routes(lfp ~ I(scores[as.character(school)]), "school")
  expect_same_model(lfp ~ factor(count, labels = letters[1:3]) + age, lfp ~ factor(count) + age)
  expect_same_model(lfp ~ paste(school, place) + age, lfp ~ school * place + age)
  expect_same_model(lfp ~ C(school, sum) + age, lfp ~ school + age)
})

test_that("levels that a comparison does not tell apart have no effect", {
  fit <- probit(lfp ~ I(school == "high") + age)
  effects <- margins_fast(fit, variables = "school")
  expect_identical(effects$factor, c("schoolmiddle", "schoolhigh"))
  expect_identical(effects$AME[1], 0)
  change <- reference_change(reference_prediction(fit), "school", "low", "high")
  expect_reference(effects[2, ], fit, change, women)
})

test_that("a number used as a factor is set in every term", {
  fit <- probit(lfp ~ factor(count) + count:age)
  effects <- margins_fast(fit, variables = "count")
  expect_identical(effects$factor, c("count2", "count3"))
  changes <- lapply(2:3, function(to) reference_change(reference_prediction(fit), "count", 1, to))
  expect_reference(effects, fit, changes, women)
})

test_that("reordering the levels chooses the base", {
  data <- transform(women, moved = relevel(school, "high"), sorted = reorder(school, -educ))
  expect_same_model(lfp ~ relevel(school, "high") + age, lfp ~ moved + age, data)
  expect_same_model(lfp ~ reorder(school, -educ) + age, lfp ~ sorted + age, data)
})

test_that("a step gets a contrast, and is held in the slope", {
  data <- transform(women, old = age >= 45, band = cut(age, 3), decade = age %/% 10)
  expect_steps <- function(formula, plain) {
    Map(
      function(fit, twin) expect_same_numbers(margins_fast(fit), margins_fast(twin)),
      probit_routes(formula, data),
      probit_routes(plain, data)
    )
  }
  expect_steps(lfp ~ I(age >= 45), lfp ~ old)
  expect_steps(lfp ~ ifelse(age >= 45, 1, 0), lfp ~ old)
  expect_steps(lfp ~ cut(age, 3), lfp ~ band)
  expect_steps(lfp ~ age * I(age >= 45), lfp ~ age * old)
  expect_steps(lfp ~ age + I(age >= 45) + I(age * (age >= 45)), lfp ~ age * old)
  expect_steps(lfp ~ age + I(age >= 45) + ifelse(age >= 45, age, 0), lfp ~ age * old)
  expect_steps(lfp ~ factor(age %/% 10), lfp ~ factor(decade))
  expect_refusal(margins_fast(probit(lfp ~ round(faminc))), "too many steps")
})

test_that("set values and other rows move a variable through the steps of the fit", {
  fit <- probit(lfp ~ educ + cut(age, 3))
  twin <- probit(lfp ~ educ + cut(age, c(29, 40, 50, 61)))
  rows <- women[women$age < 45, ]
  expect_same_numbers(margins_fast(fit, data = rows), margins_fast(twin, data = rows))
  expect_reference(
    margins_fast(fit, variables = "educ", at = list(age = 55)),
    twin,
    reference_slope(reference_prediction(twin), "educ"),
    with_values(women, age = 55)
  )
})
