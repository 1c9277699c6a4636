fit <- probit(lfp ~ age + educ)
slope <- reference_slope(reference_prediction(fit), "age")

test_that("groups of any type keep their type, sort, and put missing values last", {
  columns <- list(
    women$young,
    women$place,
    factor(women$school, c("none", "high", "middle", "low")),
    as.integer(women$kids5) - 2L,
    as.integer(women$city * 1e9),
    women$unem / 3,
    as.Date("2000-01-01") + women$kids5
  )
  for (column in c(columns, lapply(columns, replace, 1:9, NA))) {
    data <- transform(women, group = column)
    table <- margins_fast(probit(lfp ~ age + educ, data), variables = "age", by = "group")
    groups <- sort(unique(column), na.last = TRUE)
    expect_identical(table$group, groups)
    expect_rows(table, length(groups), fit, slope, women, column %in% groups[length(groups)])
  }
})

test_that("crossed groups are those that occur", {
  table <- margins_fast(fit, variables = "age", by = ~ school + kids5)
  expect_identical(nrow(table), nrow(unique(women[c("school", "kids5")])))
  for (k in c(2, nrow(table))) {
    rows <- women$school == table$school[k] & women$kids5 == table$kids5[k]
    expect_rows(table, k, fit, slope, women, rows)
  }
})

test_that("groups line up after a subset and missing values, and need some weight", {
  data <- transform(women, age = replace(age, 1:20, NA), weight = count * (school != "middle"))
  gappy <- glm(lfp ~ age + educ, binomial(), data, weight, subset = exper > 3)
  kept <- subset(data, !is.na(age) & exper > 3 & weight > 0)
  expect_same_numbers(
    margins_counted(gappy, by = "school"),
    margins_counted(glm(lfp ~ age + educ, binomial(), kept, weight), by = "school")
  )
})

test_that("bad groups are refused", {
  expect_refusal(margins_fast(fit, by = "scool"), "Did you mean `school`")
  expect_refusal(margins_fast(fit, women[c("age", "educ")], by = "school"), "not a column of")
  expect_refusal(margins_fast(fit, by = ~ I(age > 40)), "takes columns")
  expect_refusal(margins_fast(fit, by = TRUE), "character vector")
  expect_refusal(margins_fast(fit, transform(women, id = I(as.list(id))), by = "id"), "simple")
})
