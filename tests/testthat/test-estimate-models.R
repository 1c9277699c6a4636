data <- sampled_women
base <- tight_glm(lfp ~ educ, binomial(), data)
full <- tight_glm(lfp ~ educ + age + I(age^2) + place, binomial("probit"), data)

# Each row of `data`'s influence on the effect of `educ`, through the coefficients alone.
educ_influence <- function(fit, own = FALSE) {
  rows <- match(names(fitted(fit)), row.names(data))
  slope <- reference_slope(reference_prediction(fit), "educ")
  influence <- if (own) {
    reference_influence(fit, slope, data[rows, ])
  } else {
    coefficient_influence(fit) %*% reference_average(fit, slope, data[rows, ])$jacobian
  }
  replace(numeric(nrow(data)), rows, influence * sqrt(length(rows) / (length(rows) - 1)))
}

test_that("a list gives one table, with the covariance of stacked influence values", {
  table <- margins_fast(list(Base = base, Full = full))
  expect_identical(names(table)[1:3], c("factor", "model", "AME"))
  expect_identical(table$model, c("Base", "Full", "Full", "Full"))
  expect_same_numbers(table[-1, ], margins_fast(full, vcov = "robust"))
  influence <- cbind(educ_influence(base), educ_influence(full))
  expect_close(vcov(table[1:2, ]), crossprod(influence), 1e-7)
  expect_close(vcov(table[2:1, ]), crossprod(influence[, 2:1]), 1e-7)
  difference <- test_effects(table[1:2, ])
  expect_close(difference$SE, sqrt(sum((influence[, 2] - influence[, 1])^2)), 1e-7)
  expect_output(print(difference), "odels Base and Full")
})

test_that("rows may overlap, be apart, or come in another order", {
  fits <- list(
    Old = update(full, subset = age > 38),
    Young = update(base, subset = age <= 38),
    Gappy = update(base, data = transform(data, lfp = replace(lfp, id < 9, NA))[753:1, ])
  )
  for (own in c(FALSE, TRUE)) {
    table <- margins_fast(fits, variables = "educ", vce = if (own) "unconditional" else "delta")
    expect_equal(
      unname(vcov(table)),
      unname(crossprod(sapply(fits, educ_influence, own))),
      tolerance = 1e-7
    )
  }
})

test_that("clusters are summed across the models", {
  fits <- list(Old = update(full, subset = age > 38), Young = update(base, subset = age <= 38))
  totals <- sapply(fits, function(fit) {
    rowsum(educ_influence(fit), data$id) * sqrt((1 - 1 / nobs(fit)) * 40 / 39)
  })
  table <- margins_fast(fits, variables = "educ", vcov = ~id, cluster_type = "conventional")
  expect_close(vcov(table), crossprod(totals), 1e-7)
  expect_close(test_effects(table)$p, 2 * pt(-abs(test_effects(table)$z), 39))

  linear <- list(Base = lm(lfp ~ educ, data), Part = lm(lfp ~ educ + age, data, id > 4))
  steps <- sapply(linear, function(fit) {
    deleted <- sapply(0:39, function(left) coef(update(fit, data = data[data$id != left, ]))[2])
    (coef(fit)[2] - deleted) * sqrt(1 - 1 / length(unique(data[names(fitted(fit)), "id"])))
  })
  expect_close(vcov(margins_fast(linear, variables = "educ", vcov = ~id)), crossprod(steps), 1e-7)
})

test_that("a list of formulas is fitted, and the other functions take lists too", {
  formulas <- list(Base = lfp ~ place, Full = lfp ~ place * educ)
  fits <- lapply(formulas, tight_glm, binomial, data)
  expect_same_numbers(margins_fast(formulas, data), margins_fast(fits))
  risks <- risk_table(fits, "place", by = "young")
  expect_same_numbers(
    risks[risks$model == "Full", ],
    risk_table(fits$Full, "place", by = "young", vcov = "robust")
  )
  expect_identical(predictions_fast(fits)$model, names(fits))
  expect_identical(nrow(interaction_effects(list(A = full, B = fits$Full), c("educ", "place"))), 2L)
  # Two fits of one model do not differ.
  expect_identical(test_effects(margins_fast(list(A = base, B = base)))$SE, 0)
})

test_that("survey fits share their design", {
  skip_if_not_installed("survey")
  gappy <- transform(data, age = replace(age, 1:30, NA))
  design <- survey::svydesign(~id, strata = ~stratum, weights = ~weight, data = gappy)
  fits <- list(
    Base = survey::svyglm(lfp ~ educ, design),
    Full = survey::svyglm(lfp ~ educ + age, design)
  )
  influence <- cbind(
    coefficient_influence(fits$Base)[, 2],
    c(numeric(30), coefficient_influence(fits$Full)[, 2])
  )
  expected <- vcov(survey::svytotal(influence / data$weight, design))
  expect_close(vcov(margins_fast(fits, variables = "educ")), expected, 1e-7)
  expect_refusal(margins_fast(list(A = fits$Base, B = base)), "no design")
  simple <- survey::svyglm(lfp ~ educ, survey::svydesign(~1, weights = ~weight, data = gappy))
  expect_refusal(margins_fast(list(A = simple, B = fits$Full)), "survey design")
})

test_that("errors that cannot be stacked leave the models apart", {
  table <- margins_fast(list(Base = base, Full = full), variables = "educ", vcov = "model")
  expect_same_numbers(table[2, ], margins_fast(full, variables = "educ"))
  expect_refusal(test_effects(table), "\"robust\" or clusters")
})

test_that("lists that cannot be read, and rows that cannot be matched, are refused", {
  expect_refusal(margins_fast(list(base, full)), "a name.*mice::as.mira")
  expect_refusal(margins_fast(list(A = base, A = full)), "Two models")
  expect_refusal(margins_fast(list(A = base, B = lfp ~ age)), "all fits or all formulas")
  expect_refusal(margins_fast(list(A = base, B = full), variables = "age"), "model \"A\".*`age`")
  expect_refusal(unit_effects(list(A = base)), "one fit")
  renumbered <- `row.names<-`(data[data$age > 38, ], NULL)
  expect_refusal(
    margins_fast(list(A = base, B = probit(lfp ~ educ, renumbered))),
    "cannot be matched"
  )
  expect_refusal(
    margins_fast(list(A = base, B = probit(city ~ log(age), renumbered))),
    "cannot be matched"
  )
  clustered <- glm_fast(lfp ~ educ, data = data, vcov = ~id)
  expect_refusal(margins_fast(list(A = base, B = clustered)), "different clusters")
})

test_that("rules and functions stand for the same values in every model", {
  fits <- list(All = base, Town = update(full, . ~ . - place, subset = city == 1, start = NULL))
  table <- margins_fast(fits, change = "iqr")
  expect_identical(table$contrast[1:2], c("13 - 12", "13 - 12"))
  ends <- quantile(data$age[data$city == 1], c(0.25, 0.75), names = FALSE)
  expect_same_numbers(
    table[3, ],
    margins_fast(fits$Town, NULL, "age", change = ends, vcov = "robust")
  )
  expect_identical(predictions_fast(fits, at = list(educ = mean))$educ, rep(mean(data$educ), 2))
})

test_that("a column may be recoded between fits, but two samples are not one", {
  rescaled <- update(base, data = transform(data, educ = educ / 10))
  expect_close(cov2cor(vcov(margins_fast(list(A = base, B = rescaled)))), rep(1, 4))
  trial <- function(name) setNames(data.frame(rep(0:1, each = 30), rep(0:1, 30)), c("arm", name))
  fits <- list(A = lm(died ~ arm, trial("died")), B = glm(death ~ arm, binomial, trial("death")))
  expect_refusal(margins_fast(fits), "other's outcome")
})

test_that("a named vector in `change` asks each model what it would ask it alone", {
  fits <- list(
    Base = glm_fast(lfp ~ age + city, data = mroz87),
    Full = glm_fast(lfp ~ age + city + kids5, data = mroz87)
  )
  change <- c(age = "sd", city = "dydx")
  both <- margins_fast(fits, change = change)
  expect_equal(both$AME[both$model == "Full"], margins_fast(fits$Full, change = change)$AME)
})

test_that("models are matched under any names, and without data, but not on renamed rows", {
  small <- glm(women$lfp ~ women$educ, binomial())
  large <- glm(women$lfp ~ women$educ + women$age, binomial())
  expected <- margins_fast(list(m = lfp ~ educ, f = lfp ~ educ + age), women, vcov = ~id)
  expect_same_numbers(margins_fast(list(m = small, f = large), vcov = ~ women$id), expected, 1e-4)
  town <- women[women$city == 1, ]
  renamed <- `row.names<-`(town, 1000 + seq_len(nrow(town)))
  fits <- list(
    a = glm_fast(lfp ~ educ, data = town),
    b = glm_fast(lfp ~ educ + age, data = renamed)
  )
  expect_refusal(margins_fast(fits), "same rows under other names")
})
