fit <- probit(lfp ~ age + place)

test_that("a bad option is refused by name", {
  bad <- list(
    where = "mean",
    where = c("means", "modes"),
    slope = NA_character_,
    dummies = TRUE,
    type = "terms",
    vce = "jackknife",
    level = 95,
    level = NA,
    iterations = 1,
    iterations = 2.5,
    threads = 0,
    threads = "2",
    variables = 1,
    variables = character(),
    by = NA_character_
  )
  for (k in seq_along(bad)) {
    expect_refusal(do.call(margins_fast, c(list(fit), bad[k])), paste0("`", names(bad)[k], "`"))
  }
})

test_that("an argument that does not belong is refused, with the nearest that does", {
  expect_refusal(margins_fast(fit, vcv = "HC1"), "Did you mean `vcov`")
  expect_refusal(margins_fast(lfp ~ age, women, famly = binomial()), "Did you mean `family`")
  expect_refusal(margins_fast(fit, weights = women$count), "use `weighted`")
  expect_refusal(margins_fast(fit, NULL, NULL, NULL, "means"), "by name")
  expect_refusal(predictions_fast(fit, slope = "eyex"), "no argument `slope`")
  expect_refusal(margins_fast(), "`model` is missing")
  expect_refusal(unit_effects(), "`model` is missing")
})

test_that("the random state moves only when draws are asked for", {
  withr::local_seed(1)
  state <- .Random.seed
  for (vce in c("delta", "unconditional", "none")) {
    margins_fast(fit, by = "school", vcov = ~id, vce = vce)
  }
  unit_effects(fit, where = "modes", se = TRUE)
  test_effects(risk_table(fit, "place"), function(b) b[1] / b[2])
  compare_links(lfp ~ age, women)
  expect_identical(.Random.seed, state)
  for (vce in c("bootstrap", "simulation")) {
    errors <- replicate(2, margins_fast(fit, vce = vce, iterations = 5)$SE)
    expect_true(all(errors[, 1] != errors[, 2]))
  }
})

test_that("without errors, the estimates stand alone", {
  table <- risk_table(fit, "place", vce = "none")
  expect_identical(table$AME, risk_table(fit, "place")$AME)
  expect_true(all(is.na(table[c("SE", "z", "p", "lower", "upper")])))
})

test_that("a column that is named without quotes or a tilde gets advice", {
  expect_refusal(margins_fast(lfp ~ age, women, among = city == 1), "in quotes, or in a formula")
})
