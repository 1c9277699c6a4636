logit <- list(
  glm_fast(lfp ~ log(age) + school + kids5, binomial, women),
  tight_glm(lfp ~ log(age) + school + kids5, binomial, women)
)
twins <- c(list(logit), make_twins())
clustered <- glm_fast(lfp ~ log(age) + school + kids5, binomial, women, vcov = ~id)

test_that("broom augments a fit as it does a glm", {
  skip_if_not_installed("broom")
  columns <- c(".fitted", ".se.fit", ".resid", ".hat", ".sigma", ".cooksd", ".std.resid")
  expect_twins(function(fit) broom::augment(fit, se_fit = TRUE)[columns], fits = twins[-2])
  expect_twins(function(fit) {
    broom::augment(fit, newdata = women[5:9, ], type.predict = "response")$.fitted
  })
})

test_that("emmeans uses the fit's own errors and degrees of freedom", {
  skip_if_not_installed("emmeans")
  means <- function(fit, ...) {
    as.data.frame(emmeans::emmeans(fit, "school", type = "response", ...))[2:6]
  }
  expect_twins(function(fit) unlist(means(fit)), fits = twins[-2])
  expect_close(means(clustered), means(logit[[2]], vcov. = vcov(clustered), df = 39), 1e-7)
  empty <- glm_fast(lfp ~ school * place, data = women, subset = school != "low" | city == 1)
  expect_identical(is.na(suppressMessages(means(empty))$prob), c(TRUE, FALSE, FALSE))
})

test_that("marginaleffects gives our effects, with no option set", {
  skip_if_not_installed("marginaleffects")
  for (fit in list(logit[[1]], clustered)) {
    theirs <- marginaleffects::avg_slopes(fit, variables = "kids5")
    ours <- margins_fast(fit, variables = "kids5")
    expect_close(theirs[c("estimate", "std.error")], ours[c("AME", "SE")], 1e-4)
  }
  for (type in c("response", "link")) {
    lower <- function(fit) marginaleffects::predictions(fit, type = type)$conf.low
    expect_twins(lower, fits = list(logit), tolerance = 1e-5)
  }
  expect_twins(
    function(fit) marginaleffects::avg_comparisons(fit, variables = "school")$estimate,
    fits = twins[c(1, 5)]
  )
  expect_null(getOption("marginaleffects_model_classes"))
})

test_that("ggeffects predicts as it does for a glm", {
  skip_if_not_installed("ggeffects", "2.0.0")
  predicted <- function(fit) {
    table <- suppressMessages(ggeffects::ggpredict(fit, "school"))
    unlist(as.list(table)[c("predicted", "std.error", "conf.low", "conf.high")])
  }
  expect_twins(predicted, fits = twins[c(1, 5)], tolerance = 1e-6)
  expect_twins(
    function(fit) ggeffects::ggpredict(fit, "school", ci_level = 0.8, vcov = "HC1")$conf.low,
    fits = list(logit)
  )
  rows <- data.frame(
    school = levels(women$school),
    age = mean(women$age),
    kids5 = mean(women$kids5)
  )
  table <- ggeffects::ggpredict(clustered, "school", condition = unlist(rows[1, -1]))
  index <- predict(clustered, rows, se.fit = TRUE)
  expect_close(table$conf.low, plogis(index$fit - qt(0.975, 39) * index$se.fit), 1e-6)
})

test_that("parameters gives the fit's own table", {
  skip_if_not_installed("parameters")
  columns <- c("Coefficient", "SE", "p", "CI_low", "CI_high")
  for (fit in list(logit[[1]], clustered, twins[[5]][[1]])) {
    table <- parameters::model_parameters(fit)
    expect_close(as.list(table)[columns], cbind(coef(summary(fit))[, -3], confint(fit)))
    expect_equal(unique(table$df_error), fit$df)
    expect_close(parameters::p_value(fit)$p, coef(summary(fit))[, 4])
    expect_close(parameters::ci(fit, 0.9)$CI_low, confint(fit, level = 0.9)[, 1])
  }
  odds <- parameters::model_parameters(logit[[1]], exponentiate = TRUE)
  expect_close(odds$Coefficient, exp(coef(logit[[2]])), 1e-7)
  expect_output(suppressMessages(print(odds)), "Odds Ratio")
})

test_that("performance measures a fit as it does a glm", {
  skip_if_not_installed("performance")
  fits <- twins[c(1, 5)]
  # An R with no `sigma()` method for a glm takes a logit's from its deviance, not its dispersion.
  older <- is.null(utils::getS3method("sigma", "glm", optional = TRUE))
  measures <- function(fit) {
    found <- unlist(performance::model_performance(fit))
    if (older && family(fit)$family == "binomial") found[names(found) != "Sigma"] else found
  }
  expect_twins(measures, fits = fits)
  expect_identical(sigma(fits[[1]][[1]]), 1)
  expect_twins(function(fit) unlist(performance::r2(fit)), fits = fits)
  expect_twins(function(fit) performance::check_collinearity(fit)$VIF, fits = fits)
})

test_that("gtsummary heads odds ratios as such", {
  skip_if_not_installed("gtsummary")
  skip_if_not_installed("broom.helpers")
  table <- gtsummary::tbl_regression(clustered, exponentiate = TRUE)
  header <- table$table_styling$header
  expect_identical(header$label[header$column == "estimate"], "**OR**")
  expect_close(na.omit(table$table_body$conf.low), exp(confint(clustered)[-1, 1]))
  expected <- gtsummary::tbl_regression(logit[[2]], exponentiate = TRUE, conf.int = FALSE)
  columns <- c("label", "n_obs", "n_event", "estimate")
  expect_equal(table$table_body[columns], expected$table_body[columns], tolerance = 1e-7)
})
