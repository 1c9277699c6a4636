gappy <- gappy_women()
twins <- make_twins()

test_that("likelihood-ratio tests are those of glm()", {
  for (pair in twins) {
    test <- if (family(pair[[1]])$family == "gaussian") "F" else "LRT"
    expected <- suppressWarnings(anova(pair[[2]], test = test))
    expect_close(anova(pair[[1]])[names(expected)], expected, 1e-6)
  }
  small <- glm_fast(lfp ~ age, data = women)
  expect_close(
    anova(small, update(small, ~ . + school)),
    anova(glm(lfp ~ age, binomial, women), glm(lfp ~ age + school, binomial, women), test = "LRT"),
    1e-7
  )
  expect_refusal(anova(small, update(small, data = gappy)), "rows")
  expect_refusal(anova(small, update(small, family = binomial("probit"))), "links")
})

test_that("terms are dropped as they are from a glm", {
  formula <- lfp ~ age + school + id
  expect_close(
    drop1(glm_fast(formula, data = women), test = "Chisq")[c("AIC", "LRT")],
    drop1(glm(formula, binomial, women), test = "Chisq")[c("AIC", "LRT")],
    1e-7
  )
})

test_that("single terms get the F tests of lm(), on the fit's own rows", {
  formula <- hours ~ age + school
  fast <- glm_fast(formula, gaussian, gappy)
  expected <- drop1(lm(formula, gappy), test = "F")
  expect_close(drop1(fast, test = "F")[c("F", "Pr(>F)")], expected[c("F value", "Pr(>F)")])
})

wald_by_hand <- function(fit, pattern) {
  chosen <- grep(pattern, names(coef(fit)))
  estimates <- coef(fit)[chosen]
  chisq <- sum(estimates * solve(vcov(fit)[chosen, chosen], estimates))
  pf(chisq / length(chosen), length(chosen), fit$df, lower.tail = FALSE)
}

p_values <- function(table) table[[ncol(table)]]

test_that("other errors give Wald tests with the fit's own covariance", {
  formula <- lfp ~ age + school
  fits <- list(
    glm_fast(formula, data = women, vcov = ~id),
    glm_fast(formula, data = women, vcov = "robust"),
    glm_fast(formula, data = women, weights = count / 2),
    glm_fast(formula, data = women, vcov = function(fit) 2 * vcov(fit)),
    glm_fast(formula, data = women, penalty = "firth"),
    glm_fast(formula, gaussian, women)
  )
  for (fit in fits) {
    expected <- c(wald_by_hand(fit, "age"), wald_by_hand(fit, "school"))
    small <- update(fit, ~ . - school)
    expect_close(p_values(anova(fit)), expected)
    expect_close(p_values(drop1(fit, test = "Chisq")), c(NA, expected))
    expect_close(p_values(add1(small, ~ . + school)), c(NA, expected[2]))
    expect_close(p_values(anova(small, fit)), c(NA, expected[2]))
    expect_output(print(anova(fit)), "Wald tests. Standard errors: ")
  }
})

test_that("terms are dropped under a matrix that fits only the whole model", {
  given <- unname(2 * vcov(glm(lfp ~ age + school, binomial, women)))
  fit <- glm_fast(lfp ~ age + school, data = women, vcov = given)
  expect_close(p_values(drop1(fit)), c(NA, wald_by_hand(fit, "age"), wald_by_hand(fit, "school")))
})

test_that("a term is tested apart from those that contain it, as car does", {
  skip_if_not_installed("car")
  formula <- lfp ~ age * school + kids5
  fit <- glm_fast(formula, data = women, vcov = "robust")
  expected <- car::Anova(tight_glm(formula, binomial, women), test = "Wald", vcov. = vcov(fit))
  expect_close(anova(fit), expected, 1e-7)
})

test_that("fits are nested by what they can fit, and not by their names", {
  robust <- function(formula) glm_fast(formula, data = women, vcov = "robust")
  expect_close(
    p_values(anova(robust(lfp ~ age), robust(lfp ~ poly(age, 3)))),
    c(NA, wald_by_hand(robust(lfp ~ poly(age, 3)), "[23]$"))
  )
  expect_refusal(anova(robust(lfp ~ age), robust(lfp ~ educ + exper)), "not nested")
})

test_that("a test that the errors cannot support is named", {
  fit <- glm_fast(lfp ~ age + poly(exper, 7), data = women, vcov = ~unem)
  expect_caution(table <- anova(fit), "7 coefficients with only 7 clusters")
  expect_close(p_values(table), c(wald_by_hand(fit, "age"), NA))
  fit <- suppressWarnings(glm_fast(lfp ~ age + factor(kids5), data = women, vcov = "robust"))
  expect_caution(table <- anova(fit), "has no standard error")
  expect_identical(is.na(p_values(table)), c(FALSE, TRUE))
})

test_that("step() chooses the terms that it does for a glm", {
  scope <- ~ age + school + id + kids5
  expect_identical(
    labels(terms(step(glm_fast(lfp ~ id + age, data = women, vcov = ~id), scope, trace = 0))),
    labels(terms(step(glm(lfp ~ id + age, binomial, women), scope, trace = 0)))
  )
})

test_that("deviances can test fixed effects, and a Wald test cannot", {
  pooled <- glm_fast(hours ~ age, gaussian, women)
  within <- glm_fast(hours ~ age | school, gaussian, women)
  expected <- anova(lm(hours ~ age, women), lm(hours ~ age + school, women))
  expect_close(p_values(anova(pooled, within)), p_values(expected))
  expect_refusal(anova(update(pooled, vcov = "robust"), within), "same fixed effects")
})

test_that("refits use the fit's own data, rows and family, whatever the workspace now holds", {
  data <- transform(women, educ = replace(educ, 1:9, NA))
  link <- "probit"
  least <- 35
  expected <- drop1(
    tight_glm(lfp ~ educ + school, binomial(link), na.omit(data), subset = age > least),
    test = "LRT"
  )
  fit <- glm_fast(
    lfp ~ educ + school,
    binomial(link),
    data,
    subset = age > least,
    start = numeric(4),
    contrasts = list(school = "contr.sum")
  )
  added <- add1(fit, "exper")
  data$educ <- rev(data$educ)
  link <- "cloglog"
  least <- 45
  expect_equal(drop1(fit, test = "LRT")$LRT, expected$LRT)
  expect_equal(add1(fit, "exper"), added)
  later <- glm_fast(lfp ~ age, data = data)
  data$time <- data$exper
  expect_equal(add1(later, "time")$AIC, add1(later, "exper")$AIC)
  repeated <- glm_fast(lfp ~ educ + age, data = data, subset = c(1:753, 1:300))
  expect_equal(
    drop1(repeated),
    drop1(glm_fast(lfp ~ educ + age, data = na.omit(data[c(1:753, 1:300), ])))
  )
})

test_that("a Wald test does not take a recoded variable for the one that had its name", {
  data <- transform(women, kids = factor(pmin(kids618, 3)))
  large <- glm_fast(lfp ~ age + kids, data = data, vcov = "robust")
  levels(data$kids) <- c("0", "1", "1", "3")
  data$merged <- data$kids
  expected <- anova(update(large, . ~ age + merged), large)
  expect_equal(anova(update(large), large)$Chisq, expected$Chisq)
})

test_that("deviances never test a binary model's fixed effects, in either order", {
  pooled <- glm_fast(lfp ~ age, data = women)
  within <- glm_fast(lfp ~ age | id, data = women)
  expect_refusal(anova(pooled, within), "same fixed effects")
  expect_refusal(anova(within, pooled), "same fixed effects")
})

test_that("fits with fixed effects are nested up to a constant", {
  test <- function(formula, family = gaussian()) {
    fit <- glm_fast(formula, family, women, vcov = "HC0")
    anova(update(fit, . ~ . - factor(count) + count), fit)$F
  }
  expect_equal(test(hours ~ factor(count) | id), test(hours ~ factor(count) + factor(id)))
})
