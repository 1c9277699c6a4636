test_that("clusters line up after a subset and missing values", {
  data <- transform(women, age = replace(age, 1:20, NA), id = replace(id, 5, NA))[753:1, ]
  kept <- subset(data, !is.na(age) & exper > 3)
  for (fit_with in list(glm, glm_fast)) {
    gappy <- fit_with(lfp ~ age, binomial(), data, subset = exper > 3, na.action = na.exclude)
    expected <- margins_fast(fit_with(lfp ~ age, binomial(), kept), vcov = ~id)
    expect_same_numbers(margins_fast(gappy, vcov = ~id), expected)
  }
})

test_that("clusters of any type, size or crossing are summed by hand", {
  data <- transform(sampled_women, name = paste0("n", id), pair = pmax(seq_along(id) %/% 2, 100))
  fit <- probit(lfp ~ age + school, data)
  by_hand <- function(...) {
    totals <- rowsum(coefficient_influence(fit), paste(...))
    crossprod(totals) * nrow(totals) / (nrow(totals) - 1)
  }
  conventional <- function(vcov) margins_fast(fit, vcov = vcov, cluster_type = "conventional")
  expect_errors_from(conventional(~name), fit, by_hand(data$id))
  expect_errors_from(conventional(~pair), fit, by_hand(data$pair))
  expect_errors_from(conventional(~ id:wave), fit, by_hand(data$id, data$wave))
  expect_errors_from(conventional(~ I(id %/% 2)), fit, by_hand(data$id %/% 2))
  expect_same_numbers(
    margins_fast(fit, vcov = ~ seq_along(id)),
    margins_fast(fit, vcov = "robust")
  )
})

test_that("`data` restores the clusters of a fit whose own data is gone", {
  lost <- women
  fit <- lm(lfp ~ age, lost)
  expected <- margins_fast(fit, vcov = ~id)
  rm(lost)
  expect_refusal(margins_fast(fit, vcov = ~id), "original data")
  expect_same_numbers(margins_fast(fit, women, vcov = ~id), expected)
})

test_that("a negative multi-way variance is reported", {
  data <- expand.grid(row = 1:4, column = 1:4)
  data$y <- (data$row + data$column) %% 2 + (data$row + data$column) / 100
  expect_caution(
    table <- predictions_fast(lm(y ~ 1, data), vcov = ~ row + column),
    "negative variance"
  )
  expect_identical(table$SE, NA_real_)
  expect_refusal(test_effects(table, "joint"), "multi-way")
})

test_that("bad clusters are refused", {
  fit <- probit(lfp ~ age, transform(women, one = 1, gap = replace(id, 7, NA)))
  expect_refusal(margins_fast(fit, vcov = ~gap), "`gap` is missing in 1 row.*row 7")
  expect_refusal(margins_fast(fit, vcov = ~one), "single cluster")
  expect_refusal(margins_fast(fit, vcov = ~idd), "Did you mean `id`")
  expect_refusal(margins_fast(fit, vcov = ~ cbind(id, age)), "simple column")
  expect_refusal(margins_fast(fit, vcov = lfp ~ id), "one-sided")
  expect_refusal(margins_fast(fit, vcov = ~1), "one-sided")
  expect_refusal(margins_fast(fit, vcov = ~.), "cannot be read")
  expect_refusal(margins_fast(fit, vcov = ~ id + age + educ + exper + city), "5 ways.*limit is 4")
})

test_that("clusters have one degree of freedom fewer than the fewest of them", {
  for (fit in list(probit(lfp ~ age, sampled_women), lm(hours ~ age, sampled_women))) {
    for (case in list(list(~id, 39), list(~ id + wave, 6), list(~ seq_along(id), 752))) {
      for (vce in c("delta", "unconditional")) {
        table <- margins_fast(fit, vcov = case[[1]], vce = vce)
        expect_close(table$p, 2 * pt(-abs(table$z), case[[2]]))
        expect_close(table$upper, table$AME + qt(0.975, case[[2]]) * table$SE)
      }
    }
  }
})

test_that("effects nested in the clusters do not count in n - k", {
  withr::local_seed(5)
  panel <- data.frame(id = rep(1:150, 2), year = rep(1:2, each = 150), x = rnorm(300))
  panel <- transform(panel, y = x + rnorm(300), firm = id %/% 3, odd = id %% 2)
  within <- function(values) residuals(lm(values ~ factor(id) + factor(year), panel))
  # With the slope, the intercept and one year, three coefficients count.
  by_hand <- function(cluster) {
    totals <- rowsum(within(panel$x) * residuals(lm(within(panel$y) ~ within(panel$x))), cluster)
    count <- nrow(totals)
    sqrt(sum(totals^2) * count / (count - 1) * 299 / 297) / sum(within(panel$x)^2)
  }
  formulas <- c(
    y ~ x + factor(id) + factor(year), y ~ 0 + factor(id) + factor(year) + x,
    y ~ odd + x + factor(firm) + ordered(year) + as.character(id)
  )
  for (formula in formulas) {
    fit <- lm(formula, panel)
    expect_close(margins_fast(fit, variables = "x", vcov = ~id)$SE, by_hand(panel$id))
    table <- margins_fast(fit, variables = "x", vcov = ~firm, cluster_type = "conventional")
    expect_close(table$SE, by_hand(panel$firm))
  }
})

test_that("a cluster formula means what it means where it was written", {
  column <- "age"
  formula <- lfp ~ educ + age
  fit <- glm(formula, binomial(), women)
  expected <- margins_fast(fit, vcov = ~id)
  by_name <- function(column) margins_fast(fit, vcov = ~ women[[column]])
  by_values <- function(groups) margins_fast(glm_fast(formula, data = women, vcov = ~groups))
  expect_same_numbers(by_name("id"), expected)
  expect_same_numbers(by_values(women$id), margins_fast(formula, women, vcov = ~id))
})
