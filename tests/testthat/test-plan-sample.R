data <- hard_fit$data
names <- c("educ", "place", "city")
quantities <- reference_quantities(reference_prediction(hard_fit), data, names)

test_that("other rows are averaged with their own weights, less the incomplete ones", {
  rows <- data[seq(700, 1, by = -9), ]
  rows$age[2] <- rows$count[5] <- NA
  kept <- rows[-c(2, 5), ]
  table <- margins_counted(hard_fit, rows, names, list(exper = 9), by = "young")
  moved <- with_values(kept, c(exper = 9))
  expect_reference(table[table$young, ], hard_fit, quantities, moved, kept$count * kept$young)
  expect_identical(table_details(table)[[1]][c("rows", "dropped")], list(rows = 76L, dropped = 2L))
})

test_that("`weighted` replaces the weights of the average alone", {
  expect_reference(
    margins_counted(hard_fit, NULL, names, weighted = FALSE),
    hard_fit,
    quantities,
    data
  )
  table <- margins_counted(hard_fit, NULL, names, weighted = data$unem)
  expect_reference(table, hard_fit, quantities, data, data$unem)
})

test_that("a weight for each row of the data is lined up with the rows used", {
  gappy <- transform(women, age = replace(age, 1:20, NA))
  fit <- probit(lfp ~ age, gappy)
  expected <- margins_fast(fit, weighted = women$unem[-(1:20)])
  expect_same_numbers(margins_fast(fit, weighted = women$unem), expected)
  expect_same_numbers(margins_fast(fit, gappy, weighted = women$unem), expected)
})

test_that("rows of trials equal the rows that they stand for", {
  cells <- aggregate(cbind(yes = lfp, no = 1 - lfp) ~ educ + place, women, sum)
  counts <- tight_glm(cbind(yes, no) ~ educ + place, binomial(), cells)
  rows <- tight_glm(lfp ~ educ + place, binomial(), women)
  for (where in c("observed", "means", "medians", "modes", "outcome_mean")) {
    expected <- margins_fast(rows, where = where, change = "sd")
    expect_same_numbers(margins_fast(counts, where = where, change = "sd"), expected)
    expect_same_numbers(margins_fast(counts, cells, where = where, change = "sd"), expected)
  }
})

test_that("bad rows and weights are refused", {
  expect_refusal(margins_counted(hard_fit, data[names(data) != "count"]), "weighted = FALSE")
  expect_refusal(margins_counted(hard_fit, data[names(data) != "educ"]), "no column `educ`")
  expect_refusal(margins_counted(hard_fit, data[0, ]), "no rows")
  expect_refusal(margins_counted(hard_fit, as.list(data)), "data frame")
  expect_refusal(margins_counted(hard_fit, transform(data, place = "east")), "east")
  expect_refusal(margins_counted(hard_fit, transform(data, age = NA_real_)), "complete")
  for (weighted in list(NA, 1:3, "count", -data$count, 0 * data$count, data$place, mean)) {
    expect_refusal(margins_counted(hard_fit, weighted = weighted), "`weighted`")
  }
})

test_that("other rows may hold a variable as a one-dimensional array, or in a nested column", {
  data <- women
  data$usual <- tapply(data$faminc, data$id, mean)[data$id + 1]
  data$nested <- data.frame(years = data$educ)
  plain <- transform(women, usual = as.vector(data$usual))
  expect_same_numbers(
    margins_fast(probit(lfp ~ log(usual) + nested$years, data), data = data[1:50, ]),
    margins_fast(probit(lfp ~ log(usual) + educ, plain), data = plain[1:50, ])
  )
})

test_that("an offset that other rows cannot supply is named", {
  fit <- glm(lfp ~ age, binomial(), women, offset = rep(0.1, 753))
  expect_refusal(margins_fast(fit, data = women[1:9, ]), "no column `rep")
})

test_that("statistics in weights and offsets stay at their values from the fit", {
  rows <- women$educ > 12
  scale <- 3
  fits <- list(
    glm_fast(lfp ~ educ, data = women, weights = ifelse(lfp == 1, 1 / mean(lfp), scale)),
    lm(lfp ~ educ, women, weights = 1 / ave(age, city), offset = age / max(exper) / 9)
  )
  for (fit in fits) {
    expect_close(
      coef(predictions_fast(fit, women[rows, ])),
      weighted.mean(fitted(fit)[rows], weights(fit)[rows])
    )
  }
})

test_that("`among` averages over the rows that it chooses", {
  least <- 3
  chosen <- data$kids618 >= least | data$young
  table <- margins_counted(hard_fit, NULL, names, among = ~ kids618 >= least | young)
  expect_reference(table, hard_fit, quantities, data, data$count * chosen)
  fit <- probit(lfp ~ log(age) + school)
  cases <- list(
    list(by = "young"),
    list(where = "means"),
    list(where = "medians", by = "school"),
    list(change = "sd"),
    list(change = "iqr", at = list(age = median))
  )
  for (case in cases) {
    expected <- do.call(margins_fast, c(list(fit, women[women$city == 1, ]), case))
    for (rows in list(NULL, women)) {
      table <- do.call(margins_fast, c(list(fit, rows, among = ~ city == 1), case))
      expect_same_numbers(table, expected)
    }
  }
})

test_that("`among` has the errors of the same group of `by`", {
  skip_if_not_installed("survey")
  expect_group <- function(fit, ...) {
    expect_same_numbers(
      withr::with_seed(1, margins_fast(fit, among = ~ city == 1, ...)),
      withr::with_seed(1, margins_fast(fit, by = "city", ...))[2, ]
    )
  }
  design <- survey::svydesign(~id, weights = ~weight, data = sampled_women)
  expect_group(survey::svyglm(lfp ~ age, design, family = quasibinomial), vce = "unconditional")
  counted <- glm_fast(lfp ~ age, data = women, weights = count, weight_type = "frequency")
  for (fit in list(probit(lfp ~ age), counted)) {
    expect_group(fit, vce = "unconditional")
    expect_group(fit, vce = "bootstrap", iterations = 20)
  }
})

test_that("a bad `among` is refused", {
  fit <- probit(lfp ~ age, transform(women, gap = replace(city, 1:3, NA)))
  expect_refusal(margins_fast(fit, among = ~ gap == 1), "`NA` in 3 rows")
  expect_refusal(margins_fast(fit, among = ~ age > 99), "No row")
  expect_refusal(margins_fast(fit, among = ~city), "`TRUE` or `FALSE`")
  expect_refusal(margins_fast(fit, among = ~ cty == 1), "Did you mean `city`")
  expect_refusal(margins_fast(fit, among = "city"), "one-sided formula")
})

test_that("whole weights under a sandwich give spreads that ignore their scale", {
  spread <- function(scale) {
    fit <- glm_fast(lfp ~ age, data = women, weights = count * scale, vcov = "robust")
    margins_fast(fit, change = "sd")
  }
  expect_same_numbers(spread(100), spread(0.37))
})

test_that("a term that is not defined outside `among` leaves the average as it is", {
  fit <- glm(lfp ~ log(exper + 1) + I(sqrt(educ + exper - 4)), binomial(), mroz87)
  rows <- mroz87[mroz87$exper > 5, ]
  for (ask in list(list(change = list(exper = -3)), list(at = list(educ = 0)))) {
    effects <- function(...) suppressMessages(do.call(margins_fast, c(list(fit, ...), ask)))
    expect_same_numbers(effects(among = ~ exper > 5), effects(data = rows))
    expect_false(anyNA(effects(among = ~ exper > 5)$SE))
  }
})

test_that("a level that is unknown outside `among` leaves the average as it is", {
  rows <- mroz87[mroz87$exper > 5, ]
  formulas <- list(
    lfp ~ educ + cut(exper, c(-1, 5, 12, 50)),
    lfp ~ educ + exper + I(sqrt(exper) > 3),
    lfp ~ educ + factor(pmin(exper, 4))
  )
  for (formula in formulas) {
    fit <- glm(formula, binomial(), mroz87)
    effect <- function(...) margins_fast(fit, variables = "exper", change = -3, ...)
    moved <- predict(fit, transform(rows, exper = exper - 3), type = "response")
    expected <- mean(moved - predict(fit, rows, type = "response"))
    expect_equal(effect(among = ~ exper > 5)$AME, expected)
    expect_same_numbers(effect(among = ~ exper > 5), effect(data = rows))
    expect_warning(undefined <- effect(among = ~ exper > 1), "`NA`")
    expect_identical(undefined$AME, NA_real_)
  }
})

test_that("`among` reads a column as the data has it, and not as the fit coded it", {
  data <- transform(women, years = as.character(pmin(pmax(educ, 9), 13)))
  expected <- sum(data$educ >= 10)
  rows <- function(table) attr(table, "sources")[[1]]$details$rows
  for (source in list(data, in_pieces(data, 3))) {
    fit <- glm_fast(lfp ~ age + years, data = source)
    expect_equal(rows(margins_fast(fit, among = ~ as.numeric(years) >= 10)), expected)
    expect_equal(rows(margins_fast(fit, among = ~ startsWith(years, "1"))), expected)
  }
  fit <- glm(lfp ~ age + school, binomial(), data, subset = school != "low")
  expect_equal(rows(margins_fast(fit, among = ~ as.integer(school) == 3)), sum(data$educ > 12))
})

test_that("`among` and `by` find the fit's rows in data that has changed since", {
  data <- women
  fit <- glm(lfp ~ age * educ, binomial(), data)
  expected <- margins_fast(fit, among = ~ exper > 10)
  by_city <- margins_fast(fit, by = "city")
  data <- data[order(data$nwifeinc), ]
  expect_same_numbers(margins_fast(fit, among = ~ data$exper > 10), expected)
  data$group <- data$city
  group <- rep_len(0:1, nrow(data))
  expect_same_numbers(margins_fast(fit, by = "group"), by_city)
})

test_that("an outcome from `scale()` is not taken for counts of trials", {
  for (formula in list(scale(exper) ~ age + I(age^2), scale(exper, FALSE) ~ age + I(age^2))) {
    fit <- lm(formula, women, weights = nwifeinc + 1)
    expect_same_numbers(margins_fast(fit, data = women), margins_fast(fit))
    streamed <- glm_fast(formula, gaussian(), in_pieces(women, 3))
    expect_same_numbers(margins_fast(streamed), margins_fast(lm(formula, women)))
  }
})

test_that("a column of another frame, or inside a statistic, stays whole in `among`", {
  fit <- glm(lfp ~ age + educ, binomial(), women, subset = age > 40)
  chosen <- women[women$id < 10, ]
  among <- function(condition) predictions_fast(fit, among = condition)
  expect_same_numbers(among(~ age > median(women$age)), among(~ age > 43))
  expect_same_numbers(among(~ id %in% chosen$id), among(~ id < 10))
  expect_same_numbers(among(~ as.logical(women$city)), among(~ city == 1))
})

test_that("other rows may have a level that only their incomplete rows have", {
  data <- women
  data[1:5, c("place", "age")] <- list("abroad", NA)
  fit <- probit(lfp ~ age + place, data)
  expect_same_numbers(margins_fast(fit, data = data), margins_fast(fit))
  data$age[1] <- 40
  expect_refusal(margins_fast(fit, data = data), "\"abroad\"")
  filled <- probit(lfp ~ ifelse(is.na(age), 0, age) + school, data)
  data$school <- replace(as.character(data$school), 2, "none")
  expect_refusal(predictions_fast(filled, data = data), "\"none\"")
})
