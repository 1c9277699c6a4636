skip_if_not_installed("survey")

data <- transform(sampled_women, raw = weight * 31234.5, educ = replace(educ, c(3, 50, 600), NA))
stratified <- survey::svydesign(~id, strata = ~stratum, weights = ~raw, data = data)
calibrated <- survey::calibrate(stratified, ~city, c(3e7, 2e7))
jackknife <- survey::as.svrepdesign(stratified, "JKn")
designs <- list(
  stratified,
  calibrated,
  jackknife,
  subset(stratified, age > 35 & id != 7),
  subset(calibrated, age > 35),
  subset(jackknife, age > 35)
)

# survey warns of rows without weight, and `binomial()` of weights that are not whole.
survey_fit <- function(formula, design, family = quasibinomial()) {
  control <- list(epsilon = 1e-14, maxit = 50)
  suppressWarnings(do.call(
    survey::svyglm,
    list(formula, design, family = family, control = control)
  ))
}

design_weights <- function(design) as.vector(as.matrix(weights(design, type = "sampling")))

test_that("a linear model's effects are the rows of its summary", {
  for (design in designs) {
    fit <- survey_fit(lfp ~ age + educ + place, design, gaussian())
    expected <- coef(suppressWarnings(summary(fit, df.resid = survey::degf(fit$survey.design))))[
      -1,
    ]
    for (vce in c("delta", if (!inherits(design, "svyrep.design")) "unconditional")) {
      expect_close(margins_fast(fit, vce = vce)[c("AME", "SE", "z", "p")], expected)
    }
  }
})

test_that("averages take the design's weights, and errors its covariance", {
  for (design in designs) {
    for (family in list(binomial("probit"), quasibinomial())) {
      fit <- survey_fit(lfp ~ log(age) + educ, design, family)
      complete <- !is.na(design$variables$educ)
      rows <- design$variables[complete, ]
      table <- margins_fast(fit, variables = "age", by = "place")
      slope <- reference_slope(reference_prediction(fit), "age")
      weights <- design_weights(design)[complete] * (rows$place == "town")
      expect_reference(table[2, ], fit, slope, rows, weights)
    }
  }
})

test_that("unconditional predictions of a saturated model are the design's own means", {
  for (design in designs[c(1, 2, 4, 5)]) {
    fit <- survey_fit(I(educ > 12) ~ place, design)
    complete <- subset(design, !is.na(educ))
    expected <- survey::svymean(~ as.numeric(educ > 12), complete, na.rm = TRUE)
    table <- predictions_fast(fit, vce = "unconditional")
    expect_close(table[c("Prediction", "SE")], c(coef(expected), survey::SE(expected)), 1e-6)
  }
})

test_that("unconditional errors are close to the jackknife of the whole estimate", {
  effects <- function(weights, data) {
    data$replicate <- weights / mean(weights)
    fit <- glm(lfp ~ age * place + kids5, quasibinomial(), data, replicate)
    changes <- reference_change(reference_prediction(fit), "place", "country", "town")
    c(weighted.mean(changes(data)(coef(fit)), weights), weighted.mean(fitted(fit), weights))
  }
  expected <- survey::SE(survey::withReplicates(jackknife, effects))
  for (design in list(stratified, jackknife)) {
    fit <- survey_fit(lfp ~ age * place + kids5, design)
    errors <- c(
      margins_fast(fit, variables = "place", vce = "unconditional")$SE,
      predictions_fast(fit, vce = "unconditional")$SE
    )
    # Linearisation and the jackknife agree to first order in one over the 40 sampling units.
    expect_close(errors, expected, 1 / 40)
  }
})

test_that("a design's weights are not counts, even if they are whole and not rescaled", {
  design <- survey::svydesign(~id, weights = ~count, data = data)
  effects <- function(rescale) {
    fit <- survey::svyglm(hours ~ nwifeinc, design, rescale = rescale)
    margins_fast(fit, change = "sd")
  }
  expect_same_numbers(effects(FALSE), effects(TRUE))
})

test_that("errors that would ignore the design are refused", {
  fit <- survey_fit(lfp ~ age, stratified)
  expect_refusal(margins_fast(fit, vcov = "robust"), "design")
  expect_refusal(margins_fast(fit, vce = "bootstrap"), "replicate design")
  expect_refusal(margins_fast(fit, weight_type = "frequency"), "sampling weights")
  expect_refusal(margins_fast(fit, information = "observed"), "svyglm")
  expect_refusal(margins_fast(fit, data), "`weighted`")
  expect_same_numbers(margins_fast(fit, data, weighted = data$raw), margins_fast(fit))
})
