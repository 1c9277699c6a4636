fit <- tight_glm(lfp ~ age + educ + exper + kids5, binomial("probit"), women)
table <- margins_fast(fit)

expect_combination <- function(tests, weights, estimate = crossprod(weights, coef(table))) {
  expect_close(tests$AME, estimate)
  expect_close(vcov(tests), crossprod(weights, vcov(table) %*% weights), 1e-7)
}

test_that("named comparisons subtract earlier rows", {
  rows <- diag(4)
  expect_combination(test_effects(table, "reference"), rows[, 2:4] - rows[, 1])
  expect_combination(test_effects(table, "sequential"), rows[, 2:4] - rows[, 1:3])
  tests <- test_effects(table[c(4, 1, 2), ])
  expect_combination(tests, rows[, c(1, 2, 2)] - rows[, c(4, 4, 1)])
  expect_identical(tests$factor, c("age - kids5", "educ - kids5", "educ - age"))
})

test_that("a difference of predictions is the effect of the factor", {
  fit <- probit(lfp ~ age * place)
  expect_same_numbers(
    test_effects(predictions_fast(fit, at = list(place = c("country", "town")))),
    margins_fast(fit, variables = "place")
  )
})

test_that("equations, weights and functions agree", {
  weights <- c(0, 1, -2, 0)
  hypotheses <- list(
    "educ = 2 * exper",
    "b2 - b3 == exper",
    weights,
    c(exper = -2, educ = 1),
    cbind(c(exper = -2, age = 0, kids5 = 0, educ = 1)),
    function(b) b[["educ"]] - 2 * b[["exper"]],
    function(b) weights %*% b
  )
  for (hypothesis in hypotheses) {
    expect_combination(test_effects(table, hypothesis), weights)
  }
  b <- unname(coef(table))
  gradient <- cbind(c(0, 1 / b[3], -b[2] / b[3]^2, 0), c(exp(b[1]), 0, 0, 0))
  estimate <- c(b[2] / b[3] - 1, exp(b[1]))
  tests <- test_effects(table, c(ratio = "educ / exper = 1", "exp(age)"))
  expect_combination(tests, gradient, estimate)
  expect_identical(tests$factor, c("ratio", "exp(age)"))
  tests <- test_effects(table, function(b) c(b[[2]] / b[[3]] - 1, exp(b[[1]])))
  expect_combination(tests, gradient, estimate)
})

test_that("joint tests are Wald's, and repeated restrictions cost nothing", {
  wald <- function(estimate, covariance) sum(estimate * solve(covariance, estimate))
  joint <- test_effects(table, "joint")
  expect_close(joint[c("chisq", "df")], c(wald(coef(table), vcov(table)), 4))
  expect_close(joint$p, pchisq(joint$chisq, 4, lower.tail = FALSE))
  steps <- test_effects(table, "sequential")
  expect_close(test_effects(table, joint = TRUE)[2:3], c(wald(coef(steps), vcov(steps)), 3))
  linear <- lm(hours ~ age + school, women)
  expect_close(test_effects(margins_fast(linear), "joint")[2:4], summary(linear)$fstatistic)
})

test_that("rows called `b1` and `b2` keep their own names", {
  table <- margins_fast(lfp ~ b2 + b1 + b4, transform(women, b2 = age, b1 = educ, b4 = exper))
  expect_same_numbers(test_effects(table, "b1"), table[2, ])
  expect_close(test_effects(table[1:2, ], "joint")$df, 2)
  expect_close(test_effects(table[c(3, 1), ], "joint")$df, 2)
})

test_that("rows that are equal by construction do not differ by their rounding", {
  linear <- lm(lfp ~ place + age, sampled_women, weights = weight)
  for (vce in c("delta", "unconditional", "bootstrap")) {
    groups <- margins_fast(linear, NULL, "place", by = "school", vce = vce, iterations = 20)
    tests <- test_effects(groups)
    expect_identical(c(tests$AME, tests$SE, tests$p), rep(c(0, 0, NA), each = 3))
  }
})

test_that("a row without an estimate spoils only the tests that use it", {
  table <- suppressWarnings(margins_fast(probit(lfp ~ sqrt(exper) + age + educ)))
  for (hypothesis in list("sequential", c("age - exper", "educ - age"), function(b) diff(b))) {
    tests <- test_effects(table, hypothesis)
    expect_identical(is.na(c(tests$AME, tests$SE)), c(TRUE, FALSE, TRUE, FALSE))
  }
  expect_refusal(test_effects(table, "joint"), "`exper`")
})

test_that("a hypothesis with no finite value is missing, with a warning", {
  expect_caution(tests <- test_effects(table, c("log(age)", "1 / (b1 - b1)", "educ")), "log\\(age")
  expect_close(tests[c("AME", "SE")], c(NA, NA, table$AME[2], NA, NA, table$SE[2]))
})

test_that("tests without names are labelled by their weights", {
  weights <- cbind(first = c(1, 0, 0, 0), c(0, -1, 2.5, 0), 0)
  expect_identical(test_effects(table, weights)$factor, c("first", "- educ + 2.5 * exper", "0"))
})

test_that("bad hypotheses are refused", {
  refuse <- function(hypothesis, message) expect_refusal(test_effects(table, hypothesis), message)
  refuse("edu = 0", "Did you mean `educ`")
  refuse("pairwse", "Did you mean `pairwise`")
  refuse("b5", "not a row")
  refuse("age >= 0", "one equation")
  refuse("age = educ = 0", "one equation")
  refuse("1 = 1", "one equation")
  refuse("age +", "cannot be read")
  refuse("", "cannot be read")
  refuse("nothing(age)", "cannot be evaluated")
  refuse("mean(c(age, educ))", "arithmetic")
  refuse("paste(age)", "paste")
  refuse(1:3, "4 rows")
  refuse(c(1, NA, 0, 0), "finite")
  refuse(list(), "must be")
  refuse(function(b) "a", "numbers")
  refuse(function(b) as.numeric(b[2] > table$AME[2]), "no slope in `educ`")
  refuse(function(b) stop("no"), "failed: no")
  expect_refusal(test_effects(table[1, ]), "only one")
  expect_refusal(test_effects(fit), "table of estimates")
  expect_refusal(test_effects(), "table of estimates")
  expect_refusal(test_effects(margins_fast(fit, vce = "none")), "no standard errors")
  expect_refusal(test_effects(table, "joint", level = 2), "`level`")
})

test_that("a joint test needs more clusters than restrictions", {
  fit <- probit(update(six_regressors, . ~ . + huseduc))
  for (vce in c("delta", "unconditional", "simulation")) {
    table <- margins_fast(fit, vcov = ~unem, vce = vce)
    expect_refusal(test_effects(table, "joint"), "more than 7 clusters")
    expect_identical(test_effects(table[1:5, ], "pairwise", joint = TRUE)$df, 4L)
  }
})
