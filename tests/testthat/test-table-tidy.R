model <- lfp ~ educ + age + school
reference <- tight_glm(model, binomial("probit"), women)
fit <- glm_fast(model, binomial("probit"), women)
effects <- margins_fast(fit)

test_that("tidy() renames a table's columns, at any level", {
  tidied <- tidy(effects)
  expect_identical(class(tidied), "data.frame")
  expect_named(
    tidied,
    c(
      "term", "estimate", "std.error", "statistic", "p.value", "conf.low", "conf.high", "variable",
      "contrast"
    )
  )
  expect_equal(tidied, as.data.frame(effects), ignore_attr = TRUE)
  expect_equal(tidy(effects, conf.level = 0.8)$conf.low, effects$AME - qnorm(0.9) * effects$SE)
  expect_identical(tidy(margins_fast(fit, level = 0.8)), tidy(effects, conf.level = 0.8))
  expect_null(tidy(effects, conf.int = FALSE)$conf.low)
  expect_error(tidy(effects, conf.level = 95), "`conf.level`", class = "marginsfast_error")
  expect_error(tidy(effects, vcov = "robust"), "cannot be changed", class = "marginsfast_error")
})

test_that("terms are unique in every kind of table", {
  tables <- list(
    margins_fast(fit, at = list(age = c(30, 50)), by = "city"),
    predictions_fast(fit, by = "school"),
    interaction_effects(fit, c("educ", "school")),
    risk_table(fit, "school"),
    test_effects(effects),
    compare_links(model, women),
    rbind(effects, effects)
  )
  for (table in tables) {
    expect_length(unique(tidy(table)$term), nrow(table))
    expect_identical(tidy(table)$std.error, table$SE)
    expect_identical(unique(glance(table)$nobs), 753L)
  }
  expect_identical(tidy(tables[[1]])$term[2], "educ (age = 30, city = 1)")
  women$term <- women$place
  expect_identical(tidy(predictions_fast(model, women, by = "term"))$term_by, c("country", "town"))
})

test_that("joint tests and unit effects are tidied", {
  joint <- test_effects(effects, "joint")
  expect_equal(tidy(joint)[-1], data.frame(statistic = joint$chisq, df = 4, p.value = joint$p))
  expect_identical(glance(joint), glance(effects))

  units <- unit_effects(fit, se = TRUE, by = "city")
  age <- subset(tidy(units), term == "age")
  expect_identical(age$estimate, units$dydx_age)
  expect_identical(age$std.error, units$SE_dydx_age)
  expect_identical(age$city, units$city)
})

test_that("tidy() of a fit agrees with glm(), and honours vcov", {
  expect_equal(
    as.matrix(tidy(fit)[-1]),
    coef(summary(reference)),
    ignore_attr = TRUE,
    tolerance = 1e-6
  )
  odds <- tidy(fit, conf.int = TRUE, conf.level = 0.9, exponentiate = TRUE)
  expect_equal(
    odds$conf.high,
    unname(exp(confint.default(reference, level = 0.9)[, 2])),
    tolerance = 1e-6
  )
  expect_equal(tidy(fit, vcov = 4 * vcov(fit))$std.error, 2 * tidy(fit)$std.error)
  expect_equal(
    tidy(fit, TRUE, vcov = ~id),
    tidy(glm_fast(model, binomial("probit"), women, vcov = ~id), TRUE)
  )
  aliased <- tidy(glm_fast(lfp ~ educ + I(2 * educ) + age, data = women))
  expect_identical(is.na(aliased$estimate), c(FALSE, FALSE, TRUE, FALSE))
})

test_that("glance() gives the model's fit", {
  expected <- data.frame(
    nobs = 753L,
    logLik = c(logLik(reference)),
    AIC = AIC(reference),
    BIC = BIC(reference),
    pseudo.r.squared = 1 - reference$deviance / reference$null.deviance,
    share.correct = mean((fitted(reference) > 0.5) == women$lfp),
    vcov.type = "model-based"
  )
  expect_equal(glance(fit)[names(expected)], expected)
  expect_equal(
    glance(margins_fast(reference)),
    cbind(expected, df.residual = 748, outcome = "Pr(lfp)", outcome.mean = 428 / 753)
  )
  expect_identical(glance(margins_fast(deny ~ pirat, hmda))$outcome, "Pr(deny = \"yes\")")
  expect_identical(glance(margins_fast(list(A = fit, B = reference)))$model, c("A", "B"))
  expect_identical(glance(fit, vcov = "robust")$vcov.type, "robust")

  links <- glance(compare_links(model, women))
  expect_identical(links$link, c("lpm", "logit", "probit"))
  expect_equal(links$AIC[c(1, 3)], c(AIC(lm(model, women)), AIC(reference)))
  expect_equal(links$outside, c(sum(abs(fitted(lm(model, women)) - 0.5) > 0.5), 0, 0))
})

test_that("results survive saving and binding, without the data", {
  file <- tempfile()
  on.exit(unlink(file))
  saveRDS(effects, file, compress = FALSE)
  expect_lt(file.size(file), 5000)
  expect_identical(tidy(readRDS(file), conf.level = 0.9), tidy(effects, conf.level = 0.9))

  robust <- margins_fast(fit, vcov = "robust", level = 0.9)
  both <- rbind(effects, robust)
  expect_identical(glance(both)$vcov.type, c("model-based", "robust"))
  expect_identical(glance(both[5:8, ]), glance(robust))
  expect_equal(tidy(both, conf.level = 0.95)$conf.high, both$AME + qnorm(0.975) * both$SE)
})

test_that("results survive dplyr's verbs", {
  skip_if_not_installed("dplyr")
  rows <- dplyr::mutate(dplyr::arrange(dplyr::filter(effects, factor != "age"), AME), extra = 1)
  expect_equal(tidy(rows, conf.level = 0.8)$conf.low, rows$AME - qnorm(0.9) * rows$SE)
  expect_identical(glance(dplyr::select(rows, factor, AME)), glance(effects))

  points <- dplyr::mutate(effects, dplyr::across(c(AME, SE, lower, upper), function(x) 100 * x))
  expect_identical(tidy(points, conf.level = 0.95)$conf.low, 100 * effects$lower)
  expect_identical(glance(points)$vcov.type, NA_character_)
  expect_error(tidy(points, conf.level = 0.8), "edited", class = "marginsfast_error")
})

test_that("mice pools a list of tables on the fits' degrees of freedom", {
  skip_if_not_installed("mice")
  fits <- lapply(1:3, function(k) lm(hours ~ educ + age, women[seq(k, by = 20, length.out = 25), ]))
  pooled <- mice::pool(lapply(fits, margins_fast))$pooled
  expect_equal(pooled$dfcom, c(22, 22))
  expect_equal(pooled$df, mice::pool(fits)$pooled$df[-1])
})

summarise_models <- function(...) {
  table <- modelsummary::modelsummary(..., output = "data.frame")
  `rownames<-`(as.matrix(table[-(1:3)]), trimws(paste(table$term, table$statistic)))
}

test_that("modelsummary takes tables and fits in silence", {
  skip_if_not_installed("modelsummary", "2.0.0")
  skip_if_not_installed("broom")
  links <- compare_links(model, women)
  models <- list(a = effects, b = margins_fast(fit, vcov = "robust"), c = fit, d = links)
  expect_silent(table <- summarise_models(models))
  expect_equal(
    table["schoolhigh estimate", 1:3],
    sprintf("%.3f", c(effects$AME[c(4, 4)], coef(fit)[5])),
    ignore_attr = TRUE
  )
  expect_equal(
    table["Std.Errors", ],
    c(a = "model-based", b = "robust", c = "model-based", d = "robust")
  )
  expect_equal(table["Num.Obs.", ], rep("753", 4), ignore_attr = TRUE)
  expect_identical(table["Log.Lik.", "a"], sprintf("%.3f", logLik(fit)))
  expect_equal(as.numeric(table["share.correct", "a"]), round(glance(fit)$share.correct, 3))

  expect_silent(table <- summarise_models(split(links, links$link)))
  expect_equal(
    table["educ estimate", links$link[1:3]],
    sprintf("%.3f", links$AME[1:3]),
    ignore_attr = TRUE
  )

  skip_if_not_installed("ggplot2")
  expect_silent(figure <- modelsummary::modelplot(models[1:3], conf_level = 0.9))
  expect_equal(
    figure$data$conf.low[figure$data$model == "a"],
    tidy(effects, conf.level = 0.9)$conf.low
  )
})

test_that("modelsummary's vcov is used for a fit, and refused for a table", {
  skip_if_not_installed("modelsummary", "2.0.0")
  skip_if_not_installed("broom")
  skip_if_not_installed("sandwich")
  table <- summarise_models(fit, vcov = "HC3", fmt = 5)
  expected <- sqrt(sandwich::vcovHC(reference, "HC3")["educ", "educ"])
  expect_identical(table["educ std.error", ], sprintf("(%.5f)", expected))
  expect_identical(table["Std.Errors", ], "HC3")
  expect_error(summarise_models(effects, vcov = "HC3"))
  expect_error(summarise_models(effects, vcov = list(vcov(fit))))
})

test_that("modelsummary's footer never names errors that were not used", {
  skip_if_not_installed("modelsummary", "2.0.0")
  skip_if_not_installed("broom")
  robust <- glm_fast(model, binomial("probit"), women, vcov = "robust")
  for (name in c("iid", "classical", "constant")) {
    for (result in list(robust, margins_fast(robust))) {
      expect_error(summarise_models(result, vcov = name), "not model-based")
    }
  }
  expect_identical(summarise_models(effects, vcov = "iid")["Std.Errors", ], "IID")
})

test_that("modelsummary lines up groups, uses labels and gives the outcome's mean", {
  skip_if_not_installed("modelsummary", "2.0.0")
  skip_if_not_installed("broom")
  grouped <- margins_fast(lfp ~ educ + factor(kids), survey_file, by = "city")
  table <- summarise_models(grouped, shape = term + statistic ~ city, gof_map = NA)
  expect_identical(colnames(table), c("(1) / Rural", "(1) / Urban"))
  expect_equal(
    c(t(table[paste(unique(grouped$factor), "estimate"), ])),
    sprintf("%.3f", grouped$AME)
  )

  table <- summarise_models(grouped, shape = term + statistic ~ city, coef_rename = TRUE)
  expect_true(all(
    c("Years of schooling estimate", "Small children (One vs None) estimate") %in% rownames(table)
  ))
  table <- summarise_models(grouped)
  expect_identical(table["educ (city = 1) estimate", ], sprintf("%.3f", grouped$AME[2]))
  expect_identical(table["outcome.mean", ], sprintf("%.3f", 428 / 753))
})

test_that("mice is kept from pooling ratios as if they were differences", {
  skip_if_not_installed("mice")
  tables <- lapply(list(1:700, 54:753), function(rows) {
    risk_table(lfp ~ city, "city", women[rows, ])
  })
  expect_error(mice::pool(tables), "pooled as logarithms")
})
