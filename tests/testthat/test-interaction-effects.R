data <- hard_fit$data
interactions_counted <- function(...) interaction_effects(..., weight_type = "frequency")
response <- reference_prediction(hard_fit)
by_place <- function(quantity) reference_change(quantity, "place", "north", "south")

test_that("each pair of kinds agrees with the reference, in either order", {
  educ <- reference_slope(response, "educ", step = 0.05)
  cases <- list(
    list(c("educ", "exper"), reference_slope(educ, "exper", step = 0.1)),
    list(c("educ", "educ"), reference_slope(educ, "educ", step = 0.05)),
    list(c("educ", "place"), by_place(educ)),
    list(c("city", "place"), by_place(reference_change(response, "city", 0, 1)))
  )
  for (case in cases) {
    table <- interactions_counted(hard_fit, case[[1]], by = "young", at = list(age = 40))
    moved <- with_values(data, c(age = 40))
    expect_rows(table, 1, hard_fit, case[[2]], moved, !data$young, tolerance = 1e-7)
    expect_same_numbers(
      interactions_counted(hard_fit, rev(case[[1]]), by = "young", at = list(age = 40)),
      table
    )
  }
})

test_that("changes, elasticities and the index combine with interactions", {
  older <- reference_change(response, "age", identity, function(age) age + 5)
  table <- interactions_counted(hard_fit, c("age", "exper"), change = list(age = 5))
  expect_rows(table, 1, hard_fit, reference_slope(older, "exper"), data)

  logged <- reference_prediction(hard_fit, function(index) pnorm(index, log.p = TRUE))
  elasticity <- reference_slope(logged, "educ", elastic = TRUE)
  table <- interactions_counted(hard_fit, c("educ", "exper"), slope = "eyex")
  expect_rows(
    table,
    1,
    hard_fit,
    reference_slope(elasticity, "exper", TRUE, 0.2),
    data,
    tolerance = 1e-7
  )

  index <- reference_slope(reference_prediction(hard_fit, identity), "educ")
  table <- interactions_counted(hard_fit, c("educ", "place"), type = "link")
  expect_rows(table, 1, hard_fit, by_place(index), data)
})

test_that("every pair of levels gets its own row", {
  data <- transform(women, kids = factor(pmin(kids618, 2)))
  fit <- probit(lfp ~ school * kids + age, data)
  table <- interaction_effects(fit, c("school", "kids"))
  expect_identical(table$factor[3], "schoolhigh:kids1")
  quantities <- lapply(
    reference_quantities(reference_prediction(fit), data, "school"),
    reference_quantities,
    data,
    "kids"
  )
  expect_reference(table, fit, unlist(quantities), data)
})

test_that("a step interacts as its own column would", {
  step <- interaction_effects(probit(lfp ~ I(age > 40) * educ), c("age", "educ"), where = "medians")
  data <- transform(women, old = age > 40)
  column <- interaction_effects(probit(lfp ~ old * educ, data), c("old", "educ"), where = "medians")
  expect_same_numbers(step, column)
})

test_that("an additive index has no interaction, under any kind of error", {
  fit <- lm(lfp ~ school + place + age, sampled_women, weights = weight)
  for (vce in c("delta", "unconditional", "bootstrap", "simulation")) {
    table <- interaction_effects(fit, c("school", "place"), vce = vce, iterations = 20)
    expect_identical(c(table$AME, table$SE, table$p), c(0, 0, 0, 0, NA, NA))
  }
})

test_that("anything but a pair is refused", {
  expect_refusal(interactions_counted(hard_fit), "two variables")
  expect_refusal(interactions_counted(hard_fit, "age"), "two variables")
  expect_refusal(interactions_counted(hard_fit, c("age", "edu")), "Did you mean `educ`")
  expect_refusal(interactions_counted(hard_fit, c("place", "place")), "with itself")
  shared <- probit(lfp ~ I(age > 3 * educ))
  expect_refusal(interaction_effects(shared, c("age", "educ")), "with itself")
})
