fit <- glm_fast(work ~ educ + kids5 + factor(city), ordered_logit(), workers)
free <- update(fit, family = multinomial_logit())

laid_out <- function(x, ...) {
  tables <- if (is.data.frame(x)) list(x) else x
  report_layout(report_content(tables, TRUE), list(digits = 3L, ...))
}

test_that("the console gives each level a column, if they fit", {
  local_reproducible_output(width = 80)
  effects <- margins_fast(fit)
  display <- display_table(effects, 4L, 50L)
  expect_named(display$columns, c("factor", "contrast", levels(workers$work)))
  expect_equal(
    as.numeric(display$columns$part[c(1, 3, 5)]),
    effects$AME[effects$outcome == "part"],
    tolerance = 1e-3
  )
  expect_equal(display$title, "Average marginal effects on the probabilities of work")
  expect_output(print(margins_fast(list(A = fit, B = free))), "model +none +few +part +full")
  expect_output(print(predictions_fast(fit)), "outcome +Prediction")
  local_reproducible_output(width = 40)
  expect_true("outcome" %in% names(display_table(effects, 4L, 50L)$columns))
})

test_that("reports give each level a column, with groups and models down the page", {
  effects <- margins_fast(fit, variables = "educ", by = "wifecoll")
  columns <- laid_out(effects, statistic = "std.error")$columns
  expect_named(columns, c(" ", "wifecoll", "N", levels(workers$work)))
  expect_equal(columns$N, as.character(table(workers$wifecoll)))
  expect_equal(as.numeric(sub("\n.*", "", columns$full)), effects$AME[7:8], tolerance = 0.01)
  models <- laid_out(list(A = margins_fast(fit), B = margins_fast(free)), statistic = "std.error")
  expect_named(models$columns, c(" ", "Model", levels(workers$work)))
  one <- laid_out(margins_fast(list(A = fit, B = free), outcomes = "full"))
  expect_true(all(c("A", "B") %in% names(one$columns)))
  risks <- laid_out(risk_table(fit, "city"))
  expect_equal(risks$columns[[1]][c(1, 4)], c("work: none", "work: few"))
})

test_that("the outcome's value labels name its levels, and none is taken for the event", {
  data <- workers
  data$work <- structure(
    as.integer(workers$work),
    label = "Hours",
    labels = c(None = 1L, Few = 2L, Part = 3L, Full = 4L)
  )
  labelled <- glm_fast(work ~ educ, ordered_logit(), data)
  layout <- laid_out(margins_fast(labelled), statistic = "std.error")
  expect_named(layout$columns, c(" ", "None", "Few", "Part", "Full"))
  expect_match(layout$title, "probabilities of Hours$")
  expect_match(laid_out(margins_fast(labelled, type = "link"))$title, "index of Hours$")
})

test_that("plots colour the levels, or give them panels if there are groups", {
  skip_if_not_installed("ggplot2")
  expect_equal(levels(plot(margins_fast(fit))$data$group), levels(workers$work))
  expect_equal(levels(plot(unit_effects(fit))$data$group), levels(workers$work))
  grouped <- plot(margins_fast(fit, by = "wifecoll"))$data
  expect_equal(tolower(levels(grouped$measure)), levels(workers$work))
  expect_equal(levels(grouped$group), c("FALSE", "TRUE"))
})

test_that("a joint test over the levels drops the restriction that repeats the others", {
  effects <- margins_fast(free)
  joint <- test_effects(effects, "joint", by = "factor")
  wald <- sum(effects$AME[1:3] * solve(vcov(effects)[1:3, 1:3], effects$AME[1:3]))
  expect_equal(joint$chisq[1], wald)
  expect_equal(joint$df, c(3, 3, 3))
  expect_equal(test_effects(risk_table(free, "city"), "joint")$df, c(3, 3, 3))
  expect_equal(test_effects(margins_fast(free, variables = "educ", slope = "eydx"), "joint")$df, 3)
  expect_output(print(joint), "Multinomial logit model")
  expect_output(print(test_effects(effects, "joint", by = "outcome")), "Standard errors")
  both <- margins_fast(list(A = fit, B = free), variables = "educ")
  differences <- test_effects(both, "pairwise", by = "outcome")
  expect_equal(differences$AME, both$AME[both$model == "B"] - both$AME[both$model == "A"])
  expect_error(
    test_effects(predictions_fast(fit), "joint"),
    "sum to 1",
    class = "marginsfast_error"
  )
})

test_that("Stata's margins of the housing data are reproduced", {
  skip_if_not_installed("MASS")
  # Stata's ologit and mlogit, as recorded in the tests of marginaleffects.
  check <- function(formula, family, estimates, errors) {
    fit <- glm_fast(formula, family, MASS::housing, Freq, weight_type = "frequency")
    shares <- predictions_fast(fit)
    effects <- margins_fast(fit, variables = "Cont")
    expect_equal(c(shares$Prediction, effects$AME), estimates, tolerance = 1e-5)
    expect_equal(c(shares$SE, effects$SE), errors, tolerance = 1e-4)
  }
  check(
    Sat ~ Infl * Type + Cont,
    ordered_logit(),
    c(0.33697908, 0.26525299, 0.39776793, -0.07616532, -0.00476041, 0.08092573),
    c(0.01094920, 0.01074684, 0.01136900, 0.01962382, 0.00194129, 0.02054578)
  )
  check(
    Sat ~ Infl * Cont + Type,
    multinomial_logit(),
    c(0.33729923, 0.26531826, 0.39738251, -0.08883029, 0.02039037, 0.06843992),
    c(0.01108946, 0.01072211, 0.01144249, 0.02294072, 0.02195731, 0.02324163)
  )
})
