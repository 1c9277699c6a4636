test_that("predictions, residuals and scores are those of the model matrix", {
  for (family in choice_families) {
    fit <- glm_fast(work ~ educ + factor(city) + log(age), family, workers, weight)
    shares <- reference_shares(fit)(workers)
    expect_equal(fitted(fit), shares(coef(fit)), ignore_attr = TRUE)
    expect_equal(predict(fit), fitted(fit))
    expect_equal(predict(fit, workers[3, ]), fitted(fit)[3, , drop = FALSE])
    expect_equal(as.integer(predict(fit, type = "class")), max.col(shares(coef(fit)), "first"))
    expect_equal(sum(residuals(fit, "deviance")^2), deviance(fit))
    expect_equal(max.col(residuals(fit) + fitted(fit)), as.integer(workers$work))
    expect_equal(
      c(predict(fit, workers[3, ], se.fit = TRUE)$se.fit),
      predictions_fast(fit, workers[3, ])$SE
    )
    jackknifed <- update(fit, vcov = ~age)
    expect_equal(
      c(predict(jackknifed, workers[3, ], se.fit = TRUE)$se.fit),
      predictions_fast(jackknifed, workers[3, ], weighted = FALSE)$SE
    )
    link <- predict(fit, type = "link")
    if (family$family == "ordered") {
      expect_equal(link, drop(model.matrix(fit)[, -1] %*% coef(fit)[1:3]))
    } else {
      expect_equal(link, log(fitted(fit)[, -1] / fitted(fit)[, 1]))
    }
    skip_if_not_installed("sandwich")
    scores <- reference_scores(fit, workers)(coef(fit))
    expect_equal(sandwich::estfun(fit), scores, ignore_attr = TRUE, tolerance = 1e-6)
    expect_equal(sandwich::vcovHC(fit), vcov(update(fit, vcov = "HC0")))
    clustered <- update(fit, vcov = ~age, cluster_type = "conventional")
    expect_equal(sandwich::vcovCL(fit, workers$age), vcov(clustered))
  }
})

test_that("rows with missing values are padded, and unidentified ones are missing", {
  data <- transform(workers, educ = replace(educ, 2, NA), twice = 2 * age)
  for (family in choice_families) {
    fit <- glm_fast(work ~ educ + age + twice, family, data, na.action = na.exclude)
    for (values in list(fitted(fit), residuals(fit), predict(fit), predict(fit, data))) {
      expect_equal(unname(is.na(values[, 1])), is.na(data$educ))
    }
    expect_equal(unname(is.na(predict(fit, type = "class"))), is.na(data$educ))
    expect_warning(lost <- predict(fit, transform(data[1, ], twice = 0)), "cannot identify")
    expect_true(all(is.na(lost)))
    expect_output(print(summary(fit)), "Not identified")
    expect_equal(is.na(confint(fit)[, 1]), is.na(coef(fit)))
  }
})

test_that("terms are tested by their likelihood ratio, or by Wald under other errors", {
  for (family in choice_families) {
    small <- glm_fast(work ~ educ, family, workers)
    large <- update(small, ~ . + factor(kids618 > 0))
    ratio <- 2 * c(logLik(large) - logLik(small))
    added <- setdiff(names(coef(large)), names(coef(small)))
    expect_equal(anova(small, large)$Deviance[2], ratio)
    expect_equal(anova(large)$Deviance[3], ratio)
    expect_equal(anova(large)$`Resid. Dev`[1], large$null.deviance)
    expect_equal(anova(large)$Df[3], length(added))
    expect_equal(drop1(large, test = "LRT")$LRT[3], ratio)
    expect_equal(add1(small, ~ . + factor(kids618 > 0), test = "LRT")$LRT[2], ratio)
    robust <- update(large, vcov = "robust")
    wald <- sum(coef(robust)[added] * solve(vcov(robust)[added, added], coef(robust)[added]))
    expect_equal(anova(robust)$Chisq[2], wald)
    expect_equal(drop1(robust)$Chisq[3], wald)
    expect_equal(anova(small, robust)$Chisq[2], wald)
    skip_if_not_installed("car")
    expect_equal(car::Anova(robust)$Chisq[2], wald)
  }
})

test_that("tidy(), glance() and simulate() know the levels", {
  ordered <- glm_fast(work ~ educ, ordered_probit(), workers)
  expect_equal(tidy(ordered)$coef.type, c("coefficient", "scale", "scale", "scale"))
  fit <- glm_fast(work ~ educ, multinomial_logit(), workers)
  table <- tidy(fit, conf.int = TRUE)
  expect_equal(paste0(table$y.level, ":", table$term), names(coef(fit)))
  expect_equal(table$conf.low, unname(confint(fit)[, 1]))
  expect_equal(glance(fit)$AIC, deviance(fit) + 12)
  draws <- unlist(simulate(fit, 100, seed = 1))
  expect_equal(c(prop.table(table(draws))), colMeans(fitted(fit)), tolerance = 0.02)
})

test_that("methods that need one index refuse", {
  fit <- glm_fast(work ~ educ, ordered_logit(), workers)
  refuses <- function(code) {
    expect_error(code, "ordered or multinomial", class = "marginsfast_error")
  }
  for (method in list(hatvalues, influence, cooks.distance, rstandard, rstudent)) {
    refuses(method(fit))
  }
  refuses(weights(fit, "working"))
  for (package in c("sandwich", "emmeans", "parameters", "performance")) {
    skip_if_not_installed(package)
  }
  refuses(sandwich::vcovBS(fit))
  refuses(emmeans::emmeans(fit, "educ"))
  refuses(parameters::model_parameters(fit))
  refuses(performance::r2(fit))
})

test_that("separated rows have no standard error", {
  fit <- suppressWarnings(glm_fast(work ~ educ + factor(kids5), multinomial_logit(), workers))
  lacks_level <- ave(as.integer(workers$work), workers$kids5, FUN = function(x) length(unique(x))) <
    4
  expect_equal(unname(is.na(predict(fit, se.fit = TRUE)$se.fit[, 1])), lacks_level)
})
