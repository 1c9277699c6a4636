data <- hard_fit$data
response <- reference_prediction(hard_fit)

test_that("every kind of change agrees with the reference, with frequencies expanded", {
  ages <- rep(data$age, data$count)
  cases <- list(
    list(-2.5, identity, function(age) age - 2.5),
    list(c(35, 50), 35, 50),
    list(c(from = 35, to = 50), 35, 50),
    list(quantile(ages, c(0.1, 0.9)), quantile(ages, 0.1), quantile(ages, 0.9)),
    list("sd", mean(ages) - sd(ages), mean(ages) + sd(ages)),
    list("iqr", quantile(ages, 0.25), quantile(ages, 0.75)),
    list("minmax", 30, 60)
  )
  for (case in cases) {
    table <- margins_counted(hard_fit, variables = "age", change = case[[1]])
    expect_rows(table, 1, hard_fit, reference_change(response, "age", case[[2]], case[[3]]), data)
  }
})

test_that("a named change leaves the other variables, and starts from `at`", {
  table <- margins_counted(
    hard_fit,
    variables = c("age", "educ"),
    change = list(age = 10),
    at = list(age = 40),
    by = "young"
  )
  expect_identical(unique(table$contrast), c("(x + 10) - x", "dy/dx"))
  quantities <- c(reference_change(response, "age", 40, 50), reference_slope(response, "educ"))
  expect_rows(table, table$young, hard_fit, quantities, with_values(data, c(age = 40)), data$young)
})

test_that("a change crosses steps", {
  fit <- probit(lfp ~ age + I(age > 45) + cut(educ, c(0, 11, 12, 20)))
  quantities <- lapply(c("age", "educ"), function(name) {
    reference_change(reference_prediction(fit), name, identity, function(x) x + 2)
  })
  expect_reference(margins_fast(fit, change = 2), fit, quantities, women)
})

test_that("durations are converted to the variable's own units", {
  data <- transform(
    women,
    day = as.Date("2000-01-01") + age,
    time = as.POSIXct("2000-01-01", "UTC") + 3600 * educ,
    spell = as.difftime(exper, units = "weeks")
  )
  fit <- probit(lfp ~ day + time + spell, data)
  twin <- probit(lfp ~ age + educ + exper)
  days <- function(count) as.difftime(count, units = "days")
  steps <- list(day = as.difftime(1, units = "weeks"), time = days(0.125), spell = days(14))
  expect_same_numbers(
    margins_fast(fit, change = steps),
    margins_fast(twin, change = list(age = 7, educ = 3, exper = 2)),
    1e-7
  )
  ends <- list(day = as.Date("2000-01-01") + c(35, 50), time = "iqr", spell = days(c(7, 70)))
  expect_same_numbers(
    margins_fast(fit, change = ends),
    margins_fast(twin, change = list(age = c(35, 50), educ = "iqr", exper = c(1, 10))),
    1e-7
  )
  expect_refusal(margins_fast(fit, change = list(day = as.Date("2000-02-01"))), "difftime")
  expect_refusal(margins_fast(fit, change = list(time = ends$day)), "POSIXct")
  expect_refusal(margins_fast(twin, change = days(1)), "numeric")
})

test_that("a bad change is refused", {
  fit <- probit(lfp ~ age + school)
  expect_refusal(margins_fast(fit, change = c(agee = 10)), "Did you mean `age`")
  expect_refusal(margins_fast(fit, change = list(school = 1)), "categorical")
  expect_refusal(margins_fast(fit, change = list(10)), "name each")
  expect_refusal(margins_fast(fit, change = "SD"), "\"sd\"")
  for (change in list(1:3, NA, Inf, TRUE, mean, factor(1), list(age = NULL))) {
    expect_refusal(margins_fast(fit, change = change), "`change")
  }
  expect_refusal(margins_fast(fit, women[1, ], change = "sd"), "more than one value")
})

test_that("`change` chooses one pair of levels", {
  fit <- probit(lfp ~ school * age)
  rebased <- probit(lfp ~ school * age, transform(women, school = relevel(school, "high")))
  pair <- list(school = c("high", "middle"))
  table <- margins_fast(fit, variables = "school", change = pair)
  expect_identical(table$contrast, "middle - high")
  change <- reference_change(reference_prediction(fit), "school", "high", "middle")
  expect_reference(table, fit, change, women)
  expect_close(mean(unit_effects(fit, change = pair)$dydx_schoolmiddle), coef(table))
  expect_same_numbers(
    interaction_effects(fit, c("school", "age"), change = pair),
    interaction_effects(rebased, c("school", "age"))[2, ]
  )
  for (bad in list("low", c("low", "low"), c("low", "hihg"))) {
    expect_refusal(margins_fast(fit, change = list(school = bad)), "Its levels are")
  }
  skip_if_not_installed("mice")
  pooled <- margins_fast(mice::as.mira(list(fit, rebased)), variables = "school", change = pair)
  expect_close(coef(pooled), coef(table))
})

test_that("a change that moves nothing is zero, and no rounding passes for an effect", {
  withr::local_seed(1)
  data <- data.frame(k = sample(6, 3000, TRUE), x = rnorm(3000), g = sample(20, 3000, TRUE))
  data$y <- rbinom(3000, 1, plogis(0.3 * pmin(data$k, 3) + data$x - 1))
  data$high <- data$k >= 3
  fit <- glm_fast(y ~ x * pmin(k, 3) + I(x^2), data = data)
  table <- margins_fast(fit, variables = "k", change = 1, by = c("high", "g"))
  expect_identical(unique(c(table$AME[table$high], table$SE[table$high])), 0)
  expect_false(any(table$p[table$high] < 0.05, na.rm = TRUE))
  expect_gt(min(table$AME[!table$high]), 0.01)
})
