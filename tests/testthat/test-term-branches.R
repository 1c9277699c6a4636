test_that("base R's other conditions have their slopes", {
  expect_hand_slope(replace(age, age > 50, 50), age < 50)
  gappy <- transform(women, husage = replace(husage + 0.5, id == 1, NA))
  expect_hand_slope(pmax(age, husage, na.rm = TRUE), is.na(husage) | age > husage, data = gappy)
})

test_that("dplyr's conditions equal ifelse()", {
  skip_if_not_installed("dplyr")
  expect_same_model(lfp ~ dplyr::if_else(age > 40, age, 0L), lfp ~ ifelse(age > 40, age, 0))
  expect_hand_slope(
    dplyr::case_when(age <= 35 ~ 0, age < 50 ~ age - 35, TRUE ~ log(age)),
    ifelse(age >= 50, 1 / age, age >= 35)
  )
  expect_hand_slope(ifelse(dplyr::between(age, 30, 45), age, 45), age < 45)
  gappy <- transform(women, age = replace(age, id < 5, NA))
  expect_hand_slope(dplyr::coalesce(age, husage), !is.na(age), data = gappy)
})

test_that("data.table's conditions equal ifelse()", {
  skip_if_not_installed("data.table")
  plain <- lfp ~ ifelse(age > 40, age^2, 0)
  expect_same_model(lfp ~ data.table::fifelse(age > 40, age^2, 0), plain)
  # fmt: skip
  expect_same_model(lfp ~ data.table::fcase(age > 40, age^2, default = 0), plain)
})

test_that("a user's function is not mistaken for one of the same name", {
  coalesce <- function(x, y) pmax(x, y)
  expect_hand_slope(coalesce(age, 40), age >= 40)
})
