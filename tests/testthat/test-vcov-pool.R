skip_if_not_installed("mice")

gappy <- women[c("lfp", "age", "educ", "school", "city", "id")]
gappy$age[seq(1, 753, by = 4)] <- NA
gappy$city[seq(2, 753, by = 9)] <- NA
imputed <- withr::with_seed(1, mice::mice(gappy, m = 3, maxit = 1, printFlag = FALSE))
fits <- with(imputed, glm(lfp ~ log(age) + school + city, binomial("probit")))

by_hand <- function(tables, transform = identity, slope = function(x) 1) {
  values <- sapply(tables, function(table) transform(coef(table)))
  within <- Reduce(
    `+`,
    lapply(tables, function(table) {
      vcov(table) * tcrossprod(rep_len(slope(coef(table)), nrow(table)))
    })
  )
  list(estimate = rowMeans(values), covariance = within / 3 + (1 + 1 / 3) * cov(t(values)))
}

test_that("effects that are coefficients are pooled as mice pools them", {
  columns <- c("estimate", "std.error", "statistic", "p.value", "2.5 %", "97.5 %")
  for (fits in list(
    with(imputed, lm(educ ~ age + city)),
    with(imputed, glm(lfp ~ age + city, binomial))
  )) {
    expected <- summary(mice::pool(fits), conf.int = TRUE)[-1, columns]
    expect_close(margins_fast(fits, type = "link")[2:7], expected)
  }
})

test_that("the whole covariance follows Rubin's rules, for every kind of error", {
  for (options in list(
    list(),
    list(vcov = ~id, by = c("city", "school")),
    list(vce = "unconditional")
  )) {
    effects <- function(fit) do.call(margins_fast, c(list(fit), options))
    expected <- by_hand(lapply(fits$analyses, effects))
    expect_close(coef(effects(fits)), expected$estimate)
    expect_close(vcov(effects(fits)), expected$covariance)
  }
  table <- withr::with_seed(1, margins_fast(fits, vce = "bootstrap", iterations = 20))
  tables <- withr::with_seed(
    1,
    lapply(fits$analyses, margins_fast, vce = "bootstrap", iterations = 20)
  )
  expect_close(vcov(table), by_hand(tables)$covariance)
  expect_close(margins_fast(fits, vce = "none")$AME, table$AME)
})

test_that("ratios are pooled as logarithms", {
  ratios <- function(fit) subset(risk_table(fit, "school"), measure == "risk ratio")
  expected <- by_hand(lapply(fits$analyses, ratios), log, function(x) 1 / x)
  table <- ratios(fits)
  expect_close(log(table$AME), expected$estimate)
  expect_close(table$SE / table$AME, sqrt(diag(expected$covariance)))
})

test_that("rules and functions are settled by the first imputation", {
  ages <- mice::complete(imputed, 1)$age
  expect_same_numbers(
    margins_fast(fits, change = "sd"),
    margins_fast(fits, change = mean(ages) + c(-1, 1) * sd(ages))
  )
  expect_same_numbers(
    predictions_fast(fits, at = list(age = mean, city = 0:1)),
    predictions_fast(fits, at = list(age = mean(ages), city = 0:1))
  )
  ends <- function(x) mean(x) + 0:1
  expect_same_numbers(
    risk_table(fits, "age", values = ends),
    risk_table(fits, "age", values = ends(ages))
  )
})

test_that("tests on pooled rows use t and F", {
  table <- margins_fast(fits)
  expect_close(test_effects(table, "age")$p, table$p[1])
  expect_close(test_effects(table[1, ], "joint")$p, table$p[1])
})

test_that("an estimate that never varies, or does not exist, is pooled without fuss", {
  linear <- with(imputed, lm(educ ~ age + city))
  table <- interaction_effects(linear, c("age", "city"))
  expect_identical(c(table$AME, table$SE, table$lower), c(0, 0, 0))
  roots <- with(imputed, glm(lfp ~ age + sqrt(id), binomial))
  for (vcov in c("model", "robust")) {
    expect_caution(table <- margins_fast(roots, vcov = vcov), "infinite slope")
    expect_identical(is.na(table$SE), c(FALSE, TRUE))
  }
})

test_that("imputed surveys keep their design's degrees of freedom", {
  skip_if_not_installed("survey")
  fits <- mice::as.mira(lapply(mice::complete(imputed, "all"), function(data) {
    survey::svyglm(lfp ~ age, survey::svydesign(~id, weights = ~educ, data = data))
  }))
  rules <- mice::pool.scalar(
    sapply(fits$analyses, function(fit) coef(fit)[2]),
    sapply(fits$analyses, function(fit) vcov(fit)[2, 2]),
    n = 40,
    k = 1
  )
  expect_close(margins_fast(fits)$p, 2 * pt(-abs(rules$qbar) / sqrt(rules$t), rules$df))
})

test_that("what cannot be pooled is refused", {
  expect_refusal(margins_fast(mice::as.mira(fits$analyses[1])), "at least two")
  mixed <- mice::as.mira(list(probit(lfp ~ age), probit(lfp ~ educ)))
  expect_refusal(margins_fast(mixed), "Imputations 1 and 2")
  expect_refusal(unit_effects(fits), "each imputation")
})

test_that("mice pools a list of tables as the package pools their fits", {
  tables <- lapply(fits$analyses, margins_fast)
  expect_identical(df.residual(tables[[1]]), as.double(df.residual(fits$analyses[[1]])))
  pooled <- summary(mice::pool(tables))
  expect_close(
    pooled[c("estimate", "std.error", "p.value")],
    margins_fast(fits)[c("AME", "SE", "p")],
    1e-6
  )
})

test_that("`df` overrides the pooled degrees of freedom", {
  table <- margins_fast(fits, df = 5)
  expect_close(table$p, 2 * pt(-abs(table$z), 5))
})

test_that("a report does not show one imputation's counts as observed", {
  risks <- risk_table(fits, "city")
  expect_false("Events/N" %in% colnames(report_cells(risks)))
  expect_true("Events/N" %in% colnames(report_cells(risk_table(fits, "school"))))
})
