test_that("risks and their comparisons agree with the reference, within scenarios", {
  data <- with_values(hard_fit$data, c(age = 40))
  weights <- data$count * data$young
  table <- risk_table(hard_fit, "educ", at = list(age = 39:40), values = c(12, 9, 16), by = "young")
  table <- table[table$age == 40 & table$young, ]
  risk <- function(value) {
    rows <- reference_prediction(hard_fit)(with_values(data, c(educ = value)))
    function(coefficients) weighted.mean(rows(coefficients), weights)
  }
  odds <- function(p) p / (1 - p)
  measures <- list(`-`, `/`, function(to, from) odds(to) / odds(from))
  compared <- lapply(measures, function(measure) {
    lapply(lapply(c(9, 16), risk), function(to) {
      from <- risk(12)
      function(coefficients) measure(to(coefficients), from(coefficients))
    })
  })
  quantities <- lapply(c(lapply(c(12, 9, 16), risk), unlist(compared)), function(f) {
    function(data) f
  })
  expect_reference(table, hard_fit, quantities, data[1, ])
  expect_identical(table$contrast[c(1, 5, 6)], c("12", "16 - 12", "9 / 12"))
})

test_that("ratios are tested on the log scale, as a logit's coefficient is", {
  fit <- tight_glm(lfp ~ place, binomial(), women)
  table <- risk_table(fit, "place")
  ratio <- table[table$measure == "odds ratio", ]
  expect_close(ratio[c("z", "p")], coef(summary(fit))[2, 3:4])
  expect_close(ratio[c("lower", "upper")], exp(confint.default(fit)[2, ]))
  expect_close(confint(ratio, level = 0.8), exp(confint.default(fit, level = 0.8)[2, ]))
  expect_close(test_effects(ratio, "joint")$p, ratio$p)
})

test_that("a step or a 0/1 variable can be the exposure", {
  expected <- risk_table(probit(lfp ~ young + age), "young")
  expect_same_numbers(risk_table(probit(lfp ~ I(kids5 > 0) + age), "kids5"), expected)
  expect_same_numbers(
    risk_table(probit(lfp ~ young + age, transform(women, young = +young)), "young"),
    expected
  )
})

test_that("risks outside 0 and 1 have no ratios", {
  fit <- lm(lfp ~ kids5 + age, women)
  expect_caution(table <- risk_table(fit, "kids5", values = c(0, 3)), "not between")
  expect_identical(is.na(table$AME), c(FALSE, FALSE, FALSE, TRUE, TRUE))
  expect_identical(is.na(table$upper), is.na(table$AME))
})

test_that("a bad exposure is refused", {
  expect_refusal(risk_table(hard_fit), "exposure")
  expect_refusal(risk_table(hard_fit, "age"), "continuous")
  expect_refusal(risk_table(hard_fit, "age", values = 40), "two different")
  expect_refusal(risk_table(hard_fit, "age", values = c(40, NA)), "`values` gives")
  expect_refusal(risk_table(hard_fit, "place", at = list(place = "north")), "exposure")
  expect_refusal(risk_table(lm(age ~ place, women), "place"), "binary")
  expect_message(risk_table(hard_fit, "age", values = c(40, 70)), "outside")
})
