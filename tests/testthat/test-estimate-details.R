details <- function(...) table_details(margins_fast(...))[[1]]

test_that("a table says which errors it has", {
  fit <- probit(lfp ~ age, sampled_women)
  cases <- list(
    `model-based` = list(),
    `robust, observed information` = list(vcov = "robust", information = "observed"),
    `robust (HC3)` = list(vcov = "HC3"),
    `clustered by id (40 clusters) and wave (7 clusters)` = list(vcov = ~ id + wave),
    `clustered by id (40 clusters), jackknife` = list(vcov = ~id),
    `supplied by the user` = list(vcov = vcov),
    `unconditional, robust` = list(vce = "unconditional"),
    `simulated from 9 draws, model-based` = list(vce = "simulation", iterations = 9),
    `bootstrap over rows, 9 replicates` = list(vce = "bootstrap", iterations = 9)
  )
  for (text in names(cases)) {
    expect_identical(do.call(details, c(list(fit), cases[[text]]))$errors, text)
  }
})

test_that("a table says how its weights were read", {
  expect_match(
    details(lfp ~ age, women, weights = count, weight_type = "frequency")$weighting,
    "frequency.*1,506 units"
  )
  expect_match(details(lfp ~ age, women, weights = count / 7)$weighting, "sampling")
  expect_match(details(hard_fit, vcov = "model", weighted = FALSE)$weighting, "none in the average")
})

test_that("the point of `where` is kept, less what `at` sets", {
  point <- details(lfp ~ age + educ + place, women, where = "means", at = list(educ = 12))$point
  expect_equal(point, list(age = mean(women$age), placetown = mean(women$city)))
})

test_that("McFadden's measure is the same for counts as for single trials", {
  counts <- aggregate(cbind(yes = lfp, no = 1 - lfp) ~ educ + city, women, sum)
  single <- probit(lfp ~ educ + city)
  expected <- 1 - logLik(single) / logLik(probit(lfp ~ 1))
  formula <- cbind(yes, no) ~ educ + city
  expect_close(glance(margins_fast(probit(formula, counts)))$pseudo.r.squared, expected)
  expect_close(glance(glm_fast(formula, binomial("probit"), counts))$pseudo.r.squared, expected)
})
