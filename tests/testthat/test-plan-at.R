data <- hard_fit$data
response <- reference_prediction(hard_fit)

test_that("`at` is crossed with itself and with groups, under weights and hard terms", {
  table <- margins_counted(
    hard_fit,
    variables = c("age", "educ", "place"),
    at = list(age = c(35, 50), city = 0:1),
    by = "school"
  )
  expect_identical(names(table)[1:5], c("factor", "age", "city", "school", "AME"))
  expect_identical(nrow(table), 36L)
  quantities <- reference_quantities(response, data, c("age", "educ", "place"))
  for (case in list(list(35, 1, "low"), list(50, 0, "high"))) {
    keep <- table$age == case[[1]] & table$city == case[[2]] & table$school == case[[3]]
    moved <- with_values(data, list(age = case[[1]], city = case[[2]]))
    expect_rows(
      table,
      keep,
      hard_fit,
      quantities,
      moved,
      data$school == case[[3]],
      tolerance = 1e-7
    )
  }
})

test_that("a data frame gives its own rows, and functions see the variable", {
  grid <- data.frame(age = c(50, 35), place = c("south", "north"))
  table <- predictions_counted(hard_fit, at = grid)
  expect_identical(table$place, grid$place)
  for (k in 1:2) {
    expect_rows(table, k, hard_fit, response, with_values(data, grid[k, ]))
  }
  expect_same_numbers(
    predictions_counted(hard_fit, at = list(age = range, educ = max, place = levels)),
    predictions_counted(
      hard_fit,
      at = list(age = c(30, 60), educ = 17, place = c("north", "south"))
    )
  )
})

test_that("`at` moves a variable through its steps, and sets matrix columns and dates", {
  data <- transform(women, born = as.Date("1975-01-01") - 365 * age)
  data$pair <- cbind(a = data$educ, b = data$exper)
  fit <- probit(lfp ~ born + pair + nwifeinc + I(nwifeinc > 20), data)
  twin <- probit(
    lfp ~ days + educ + exper + nwifeinc + I(nwifeinc > 20),
    transform(data, days = as.numeric(born))
  )
  table <- predictions_fast(fit, at = list(born = "1930-06-01", pairb = 7, nwifeinc = c(19, 21)))
  expect_identical(table$born, rep(as.Date("1930-06-01"), 2))
  for (k in 1:2) {
    values <- list(days = as.numeric(table$born[k]), exper = 7, nwifeinc = table$nwifeinc[k])
    expect_rows(table, k, twin, reference_prediction(twin), with_values(twin$data, values))
  }
})

test_that("a value outside the data gets a message, and a bad one an error", {
  fit <- probit(lfp ~ age + school)
  expect_message(
    margins_fast(fit, at = list(age = 90)),
    "90.*30 to 60",
    class = "marginsfast_message"
  )
  expect_refusal(margins_fast(fit, at = list(agee = 40)), "Did you mean `age`")
  expect_refusal(margins_fast(fit, at = list(school = "hihg")), "hihg")
  expect_refusal(margins_fast(fit, at = list(school = NA)), "school")
  expect_refusal(margins_fast(fit, at = list(age = NA)), "missing")
  expect_refusal(margins_fast(fit, at = list(age = Inf)), "infinite")
  expect_refusal(margins_fast(fit, at = list(age = "old")), "numeric")
  expect_refusal(margins_fast(fit, at = list(age = 1i)), "age")
  expect_refusal(margins_fast(fit, at = list(age = NULL)), "some values")
  expect_refusal(margins_fast(fit, at = list(age = list(1))), "some values")
  expect_refusal(margins_fast(fit, at = list(age = function(x) stop("no"))), "failed: no")
  expect_refusal(margins_fast(fit, at = list(age = 40, age = 50)), "once")
  expect_refusal(margins_fast(fit, at = list(40)), "names each")
  expect_refusal(margins_fast(fit, at = women[0, "age", drop = FALSE]), "some values")
  expect_refusal(margins_fast(fit, at = data.frame(age = I(matrix(40, 1, 2)))), "age")
})

test_that("a table past the limits is refused before any work", {
  fit <- probit(lfp ~ age + educ)
  ages <- seq(30, 60, length.out = 1e5)
  expect_refusal(margins_fast(fit, at = list(age = ages, educ = ages / 4)), "limit is 1,000,000")
  expect_refusal(margins_fast(fit, vce = "simulation", iterations = 1e9), "limit is 500,000,000")
  expect_refusal(margins_fast(fit, at = list(age = ages[1:2501]), vce = "unconditional"), "5,000")
  expect_refusal(unit_effects(fit, at = list(age = ages, educ = 9:12)), "limit is 500,000,000")
})

test_that("a function in `at` sees the numbers behind `factor()`", {
  fit <- lm(exper ~ age + factor(kids5), women)
  at <- function(value) predictions_fast(fit, at = list(kids5 = value))$Prediction
  expect_equal(at(max), at(3))
  expect_equal(at(function(x) median(as.numeric(x))), at(0))
  expect_equal(at(levels), at(0:3))
})

test_that("a date from data.table is a date", {
  data <- transform(women, day = as.Date("2020-01-01") + age)
  whole <- data
  whole$day <- structure(as.integer(data$day), class = c("IDate", "Date"))
  at <- list(day = as.Date("2020-02-10"))
  expected <- margins_fast(probit(lfp ~ day + educ, data), at = at)
  expect_same_numbers(margins_fast(probit(lfp ~ day + educ, whole), at = at), expected)
  expect_same_numbers(margins_fast(probit(lfp ~ as.integer(day) + educ, data), at = at), expected)
})

test_that("`at` finds round numbers among levels, and does not guess at a logical's meaning", {
  data <- transform(women, pay = 100000L * (1L + city))
  expected <- predictions_fast(probit(lfp ~ city), at = list(city = 0:1))
  fit <- probit(lfp ~ factor(pay), data)
  expect_same_numbers(predictions_fast(fit, at = list(pay = c(1e5, 2e5))), expected)
  expect_refusal(predictions_fast(probit(lfp ~ factor(!young)), at = list(young = TRUE)), "label")
})
