renamed_effects <- function(names) {
  data <- setNames(women[c("lfp", "age", "school", "educ")], names)
  symbols <- setNames(lapply(names, as.name), c("y", "a", "b", "c"))
  formula <- eval(do.call(substitute, list(quote(y ~ a * b + I(a^2) + c + log(c)), symbols)))
  fits <- probit_routes(formula, data)
  expect_identical(names(coef(fits$glm_fast)), names(coef(fits$glm)))
  at <- setNames(list(40), names[2])
  c(lapply(fits, margins_fast), lapply(fits, margins_fast, data = data[1:50, ], at = at))
}

expect_only_labels_change <- function(names) {
  tables <- renamed_effects(names)
  Map(expect_same_numbers, tables, renamed_effects(c("y", "x1", "x2", "x3")))
  expect_identical(tables[[2]]$factor, paste0(names[c(2, 3, 3, 4)], c("", "middle", "high", "")))
}

test_that("renaming changes only labels", {
  expect_only_labels_change(c("in work", "age (years)", "a:b", "2nd `x`"))
  expect_only_labels_change(c("term", "group", "factor", "p"))
  expect_only_labels_change(c("u", "log", "g", "gmiddle"))
  expect_only_labels_change(c("code", "name", "pick", "c"))
})

test_that("names can be Japanese or Korean", {
  skip_if_not(l10n_info()[["UTF-8"]])
  expect_only_labels_change(c(
    "\u5c31\u696d", "\u5e74\u9f62", "\ud559\ub825", "\u6559\u80b2 \u5e74"
  ))
})

test_that("characters, logicals and any contrasts equal the plain factor", {
  data <- transform(women, town = factor(place), small = factor(young), rank = ordered(school))
  data$summed <- C(data$school, contr.sum)
  plain <- lfp ~ town * age + small + school
  expect_same_model(lfp ~ place * age + young + rank, plain, data)
  expect_same_model(lfp ~ town * age + as.numeric(young) + summed, plain, data)
  expect_both_routes(lfp ~ 0 + place * age + young * school, c("place", "age", "young", "school"))
})

test_that("dates, times and durations have effects in their own units", {
  start <- as.Date("2020-01-01")
  data <- transform(
    women,
    day = start + age,
    time = as.POSIXct("2020-01-01", tz = "UTC") + age,
    span = as.difftime(age, units = "weeks")
  )
  at <- list(kids5 = 1)
  plain <- lfp ~ age + kids5
  expect_same_model(lfp ~ day + kids5, plain, data, at)
  expect_same_model(lfp ~ span + kids5, plain, data, at)
  expect_same_model(lfp ~ as.numeric(span, units = "days") + kids5, plain, data, at)
  expect_same_model(lfp ~ log(as.numeric(day - start)) + kids5, lfp ~ log(age) + kids5, data, at)
  expect_same_model(lfp ~ poly(day, 2) + kids5, lfp ~ poly(age, 2) + kids5, data, at)
  expect_same_numbers(
    margins_fast(probit(lfp ~ poly(day, 2), data), at = list(day = start + 40)),
    margins_fast(probit(lfp ~ poly(age, 2), data), at = list(age = 40))
  )
  data$wave <- start + data$count
  expect_same_model(lfp ~ factor(wave) + kids5, lfp ~ factor(count) + kids5, data, at)
})

test_that("a difference of times keeps the units that it had in the fit", {
  start <- as.POSIXct("2020-01-01", tz = "UTC")
  data <- transform(women, seconds = (age - 30) * 86400)
  data$time <- start + data$seconds
  expect_same_numbers(
    margins_fast(probit(lfp ~ educ + I(time - start), data), at = list(time = start + 9e5)),
    margins_fast(probit(lfp ~ educ + seconds, data), at = list(seconds = 9e5))
  )
})

test_that("labelled columns count as their numbers", {
  skip_if_not_installed("haven")
  data <- women
  data$work <- haven::labelled(data$lfp, c(no = 0, yes = 1))
  data$years <- haven::labelled(data$educ, c(school = 12))
  data$size <- haven::labelled(data$count, c(small = 1, medium = 2, large = 3))
  expect_same_model(work ~ years + I(years^2) + age, lfp ~ educ + I(educ^2) + age, data)
  expect_same_model(work ~ haven::as_factor(size) + age, lfp ~ factor(count) + age, data)
  expect_same_model(work ~ factor(size) + age, lfp ~ factor(count) + age, data)
})

test_that("tibbles and data.tables are data frames", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  gappy <- transform(women, educ = replace(educ, id == 3, NA))
  formula <- lfp ~ log(age) + place * educ
  for (data in list(tibble::as_tibble(gappy), data.table::as.data.table(gappy))) {
    Map(
      function(fit, plain) {
        expect_same_numbers(margins_fast(fit), margins_fast(plain))
        expect_same_numbers(margins_fast(fit, data = data), margins_fast(plain))
      },
      probit_routes(formula, data),
      probit_routes(formula, gappy)
    )
  }
})

test_that("a matrix's columns are shared, and writing to one leaves the matrix alone", {
  matrix <- cbind(a = c(1, 2, 3), b = c(4, 5, 6))
  columns <- split_variable("x", matrix)
  expect_identical(columns, list(xa = c(1, 2, 3), xb = c(4, 5, 6)))
  columns$xb[2] <- 0
  matrix[1, 1] <- 9
  expect_identical(unserialize(serialize(columns, NULL)), list(xa = c(1, 2, 3), xb = c(4, 0, 6)))
  expect_identical(c(matrix), c(9, 2, 3, 4, 5, 6))
})

test_that("levels made in the formula go by the model's labels", {
  data <- transform(women, made = factor(count, labels = 0:2))
  for (fit in probit_routes(lfp ~ factor(count, labels = 0:2), data)) {
    shares <- c(tapply(fitted(fit), data$made, mean))
    expect_identical(margins_fast(fit)$contrast, c("1 - 0", "2 - 0"))
    expect_close(coef(predictions_fast(fit, at = list(count = "1"))), shares[2])
    expect_close(coef(predictions_fast(fit, at = list(count = 0:2))), shares)
    expect_close(coef(predictions_fast(fit, data[data$count == 1, ])), shares[1])
    expect_close(coef(predictions_fast(fit, among = ~ count == 1)), shares[1])
    expect_identical(as.character(predictions_fast(fit, by = "count")$count), c("0", "1", "2"))
    expect_refusal(predictions_fast(fit, at = list(count = 1)), "code of one level and the label")
  }
  formula <- lfp ~ factor(count, labels = c("a", "b", "c")) + count:age
  expect_same_model(formula, lfp ~ factor(count) + count:age)
  expect_same_numbers(
    margins_fast(probit(formula), at = list(count = "b")),
    margins_fast(probit(formula), at = list(count = 2))
  )
  merged <- lfp ~ factor(count, labels = c("few", "few", "many")) + age
  expect_same_model(merged, lfp ~ many + age, transform(women, many = count == 3))
  expect_identical(predictions_fast(probit(merged), by = "count")$count, c(1, 2, 3))
})

test_that("`at` and `change` take the labels of a step", {
  fit <- probit(lfp ~ cut(count, 0:3, labels = 0:2))
  table <- predictions_fast(fit, at = list(count = c("1", "2")))
  expect_identical(table$count, c("1", "2"))
  expect_close(coef(table), tapply(fitted(fit), women$count, mean)[2:3])
  expect_close(coef(margins_fast(fit, change = list(count = c("1", "2")))), diff(coef(table)))
  dummy <- probit(lfp ~ ifelse(city == 1, "town", "country"))
  expect_identical(margins_fast(dummy)$contrast, "town - country")
})

test_that("empty and padded levels can be seen", {
  data <- transform(women, g = factor(count, labels = c("", "a", "a ")))
  effects <- margins_fast(lfp ~ g, data)
  expect_identical(effects$factor, c("ga", "g\"a \""))
  expect_identical(effects$contrast, c("a - \"\"", "\"a \" - \"\""))
})

test_that("arithmetic on columns is taken as it stands only if it treats each row alike", {
  data <- transform(mroz87, rank = age)
  spliced <- eval(bquote(lfp ~ age + I(age * .(rep_len(1:3, nrow(data))))))
  for (formula in c(lfp ~ rank + I(rank * rank(rank)), spliced)) {
    expect_refusal(margins_fast(glm(formula, binomial(), data)), "each row on its own")
  }
  expect_same_numbers(
    margins_fast(glm(lfp ~ exper + I(-exper^2 / 2), binomial(), data)),
    margins_fast(glm(lfp ~ poly(exper, 2), binomial(), data))
  )
})
