data <- hard_fit$data
response <- reference_prediction(hard_fit)

test_that("each row has the reference's values and errors", {
  names <- c("educ", "place", "exper", "young")
  units <- unit_effects(
    hard_fit,
    variables = names,
    at = list(age = c(35, 50)),
    se = TRUE,
    vcov = "model"
  )
  columns <- c("fitted", paste0("dydx_", c("educ", "placesouth", "exper", "young")))
  expect_named(units, c("age", columns, paste0("SE_", columns)))
  quantities <- c(response, reference_quantities(response, data, names))
  moved <- with_values(data, c(age = 50))
  for (k in seq_along(columns)) {
    expect_close(units[units$age == 50, columns[k]], quantities[[k]](moved)(coef(hard_fit)))
    row <- reference_average(hard_fit, quantities[[k]], moved, seq_len(753) == 99)
    expect_close(units[753 + 99, paste0("SE_", columns[k])], row$error)
  }
})

test_that("weighted column means are the table", {
  for (options in list(list(), list(slope = "eyex"), list(change = "iqr"), list(type = "link"))) {
    units <- do.call(unit_effects, c(list(hard_fit), options))
    table <- do.call(margins_counted, c(list(hard_fit), options))
    expect_close(lapply(units[-1], weighted.mean, data$count), table$AME)
  }
  units <- unit_effects(hard_fit, where = "means", by = "school", se = TRUE, vcov = ~id)
  table <- margins_fast(hard_fit, NULL, "age", where = "means", by = "school", vcov = ~id)
  expect_identical(units$school, table$school)
  expect_close(units[c("dydx_age", "SE_dydx_age")], table[c("AME", "SE")])
})

test_that("rows line up with the user's under `na.exclude` and in `data`", {
  gappy <- transform(women, age = replace(age, c(2, 700), NA))
  row.names(gappy) <- paste0("w", seq_len(753))
  fit <- glm(lfp ~ age, binomial(), gappy, count, na.action = na.exclude)
  units <- unit_effects(fit, by = "school")
  expect_identical(row.names(units), row.names(gappy))
  expect_close(units$fitted, fitted(fit))
  expect_identical(units$school[-c(2, 700)], gappy$school[-c(2, 700)])
  expect_close(unit_effects(fit, gappy["age"]), units[-1])
  expect_close(
    unit_effects(lfp ~ age, gappy, weights = count, na.action = na.exclude),
    units[-1],
    1e-6
  )
  expect_identical(row.names(unit_effects(probit(lfp ~ age, gappy))), row.names(gappy)[-c(2, 700)])
  expect_identical(
    which(is.na(unit_effects(fit, at = list(age = 30:31))$fitted)),
    c(2L, 700L, 755L, 1453L)
  )
})

test_that("an infinite slope spoils its own rows alone", {
  fit <- glm(lfp ~ sqrt(exper), binomial(), women, count - 1)
  expect_caution(units <- unit_effects(fit), "infinite slope")
  slopes <- dlogis(predict(fit)) * coef(fit)[[2]] / (2 * sqrt(women$exper))
  expect_close(units$dydx_exper, replace(slopes, women$exper == 0, NA))
})

test_that("a prediction for an empty cell is missing", {
  data <- subset(women, school != "high" | place != "town")
  fit <- probit(lfp ~ school * place + age, data)
  expect_caution(
    units <- unit_effects(fit, NULL, "age", list(place = "town"), se = TRUE, type = "link"),
    "`fitted`"
  )
  expect_identical(is.na(units$fitted), data$school == "high")
  expect_identical(is.na(units$SE_fitted), data$school == "high")
})

test_that("what has no effect for each row is refused", {
  expect_refusal(unit_effects(hard_fit, where = "outcome_mean"), "each row")
  expect_refusal(unit_effects(hard_fit, se = "yes"), "`se`")
})
