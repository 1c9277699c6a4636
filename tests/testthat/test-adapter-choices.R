formula <- work ~ educ + poly(age, 2) + factor(city) + kids5
environment(formula) <- environment()
tight <- list(reltol = 1e-14, maxit = 1000)

expect_same_effects <- function(fit, own, ..., tolerance = 1e-4) {
  columns <- c("factor", "outcome", "AME", "SE")
  expect_equal(
    as.list(margins_fast(fit, ...))[columns],
    as.list(margins_fast(own, ...))[columns],
    tolerance = tolerance
  )
}

expect_refusal <- function(fit, text, ...) {
  expect_error(margins_fast(fit, ...), text, class = "marginsfast_error")
}

# The average change in each level's probability, from the package's own `predict()`.
predicted_change <- function(predict) {
  unname(colMeans(predict(transform(workers, city = 1)) - predict(transform(workers, city = 0))))
}

test_that("polr, clm and multinom fits have the effects and errors of our own", {
  for (package in c("MASS", "ordinal", "nnet")) {
    skip_if_not_installed(package)
  }
  pairs <- list(
    list(MASS::polr(formula, workers, control = tight), ordered_logit()),
    list(
      MASS::polr(formula, workers, method = "probit", model = FALSE, control = tight),
      ordered_probit()
    ),
    list(ordinal::clm(formula, data = workers, link = "probit"), ordered_probit()),
    list(ordinal::clm(formula, data = workers, model = FALSE), ordered_logit()),
    list(nnet::multinom(formula, workers, trace = FALSE, reltol = 1e-14), multinomial_logit())
  )
  for (pair in pairs) {
    own <- glm_fast(formula, pair[[2]], workers)
    expect_same_effects(pair[[1]], own)
    expect_same_effects(pair[[1]], own, vcov = ~age, by = "wifecoll")
    expect_same_effects(pair[[1]], own, data = transform(workers, educ = 12))
    expect_equal(glance(margins_fast(pair[[1]]))$logLik, c(logLik(own)))
  }
})

test_that("weights, offsets, missing rows, empty levels and collinear columns are read", {
  for (package in c("MASS", "ordinal", "nnet")) {
    skip_if_not_installed(package)
  }
  data <- transform(workers, band = cut(age, c(0, 20, 40, 50, 99)), twice = 2 * kids5)
  data$educ[1:5] <- NA
  data$weight[6:9] <- 0
  same <- function(fit, formula, family) {
    own <- glm_fast(formula, family, data, weights = weight)
    expect_same_effects(fit, own, variables = c("educ", "band"), by = "city")
  }
  plain <- work ~ educ + band + kids5 + twice
  shifted <- update(plain, ~ . + offset(exper / 20))
  suppressWarnings({
    polr <- MASS::polr(shifted, data, weights = weight, control = tight)
  })
  same(polr, shifted, ordered_logit())
  same(ordinal::clm(shifted, data = data, weights = weight), shifted, ordered_logit())
  multinom <- nnet::multinom(plain, data, weight, trace = FALSE, reltol = 1e-14, maxit = 500)
  same(multinom, plain, multinomial_logit())
})

test_that("other links give the changes that the fit predicts, with its own errors", {
  for (package in c("MASS", "ordinal")) {
    skip_if_not_installed(package)
  }
  for (link in c("cloglog", "loglog", "cauchit")) {
    polr <- MASS::polr(work ~ educ + city, workers, method = link, Hess = TRUE)
    change <- function(values) {
      polr$coefficients[] <- values[1:2]
      polr$zeta[] <- values[-(1:2)]
      predicted_change(function(data) predict(polr, data, type = "probs"))
    }
    values <- c(coef(polr), polr$zeta)
    jacobian <- sapply(1:5, function(k) {
      (change(values + 1e-5 * (1:5 == k)) - change(values - 1e-5 * (1:5 == k))) / 2e-5
    })
    effects <- margins_fast(polr, variables = "city")
    expect_equal(effects$AME, change(values), tolerance = 1e-7)
    expect_equal(effects$SE, sqrt(diag(jacobian %*% vcov(polr) %*% t(jacobian))), tolerance = 1e-6)
    expect_refusal(polr, "not available", vcov = "robust")

    clm <- ordinal::clm(work ~ educ + city, data = workers, link = link)
    expected <- predicted_change(function(data) predict(clm, data[c("educ", "city")])$fit)
    expect_equal(margins_fast(clm, variables = "city")$AME, expected, tolerance = 1e-4)
  }
  expect_refusal(MASS::polr(work ~ educ, workers, method = "loglog"), "Hess = TRUE")
})

test_that("a multinom of two levels is the logit", {
  skip_if_not_installed("nnet")
  fit <- nnet::multinom(lfp ~ educ + kids5, workers, trace = FALSE, reltol = 1e-14)
  binary <- margins_fast(glm(lfp ~ educ + kids5, binomial, workers))
  effects <- margins_fast(fit, outcomes = 1)
  expect_equal(c(effects$AME, effects$SE), c(binary$AME, binary$SE), tolerance = 1e-4)
})

test_that("what cannot be reproduced is refused by name", {
  for (package in c("MASS", "ordinal", "nnet")) {
    skip_if_not_installed(package)
  }
  clm <- function(...) ordinal::clm(work ~ educ, data = workers, ...)
  expect_refusal(clm(scale = ~city), "`scale`")
  expect_refusal(clm(nominal = ~city), "`nominal`")
  expect_refusal(clm(threshold = "equidistant"), "equidistant")
  expect_refusal(structure(list(), class = "clmm"), "random effects")
  expect_refusal(nnet::multinom(work ~ educ, workers, trace = FALSE, decay = 1), "`decay`")
  expect_refusal(
    nnet::multinom(cbind(kids5, kids618, educ) ~ age, workers, trace = FALSE),
    "counts"
  )
  capture.output(merged <- nnet::multinom(work ~ educ, workers, summ = 2))
  expect_refusal(merged, "`summ`")
  expect_refusal(nnet::multinom(formula, workers, trace = FALSE, maxit = 3), "did not converge")
  expect_refusal(MASS::polr(formula, workers, control = list(maxit = 2)), "did not converge")
  expect_refusal(nnet::multinom(work ~ hours, workers, trace = FALSE), "separat")
})

test_that("a change to any index, or to the outcome, is noticed", {
  skip_if_not_installed("nnet")
  data <- workers
  fit <- nnet::multinom(work ~ educ, data, trace = FALSE)
  expected <- margins_fast(fit)$AME
  edited <- fit
  edited$wts[length(fit$wts)] <- 0.3
  expect_refusal(edited, "changed")
  data$work <- rev(data$work)
  expect_refusal(fit, "changed")
  expect_equal(margins_fast(fit, data = workers)$AME, expected)
})

test_that("svyolr fits have their design's errors and degrees of freedom", {
  for (package in c("MASS", "survey")) {
    skip_if_not_installed(package)
  }
  data <- transform(workers, unit = seq_along(age) %% 40, weight = 10 * weight)
  data$educ[1:5] <- NA
  design <- survey::svydesign(~unit, weights = ~weight, data = data)
  own <- glm_fast(
    work ~ educ + city,
    ordered_logit(),
    data,
    weight,
    vcov = ~unit,
    cluster_type = "conventional",
    weight_type = "sampling"
  )
  fit <- survey::svyolr(work ~ educ + city, design, control = tight)
  expect_same_effects(fit, own, tolerance = 1e-3)
  expect_same_effects(fit, own, by = "wifecoll", vce = "unconditional", tolerance = 1e-3)
  effects <- margins_fast(fit)
  expect_equal(effects$p, 2 * pt(-abs(effects$z), 39))

  replicated <- survey::as.svrepdesign(design)
  jackknifed <- suppressWarnings(survey::svyolr(work ~ educ + city, replicated))
  expect_same_effects(jackknifed, own, tolerance = 0.05)
  skewed <- survey::svyolr(work ~ educ + city, design, method = "cloglog")
  shares <- apply(skewed$fitted.values, 2, weighted.mean, data$weight[-(1:5)])
  expect_equal(predictions_fast(skewed)$Prediction, unname(shares), tolerance = 1e-7)
  design <- subset(design, age > 35)
  expect_refusal(fit, "does not keep its design")
})

test_that("imputations of these fits are pooled", {
  for (package in c("MASS", "ordinal", "nnet", "mice")) {
    skip_if_not_installed(package)
  }
  data <- workers[c("work", "educ", "age")]
  data$educ[seq(1, 700, 9)] <- NA
  imputed <- mice::mice(data, m = 3, maxit = 1, seed = 1, printFlag = FALSE)
  ordered <- with(imputed, glm_fast(work ~ educ + age, ordered_logit()))
  expect_same_effects(with(imputed, MASS::polr(work ~ educ + age)), ordered, tolerance = 1e-3)
  expect_same_effects(with(imputed, ordinal::clm(work ~ educ + age)), ordered)
  expect_same_effects(
    with(imputed, nnet::multinom(work ~ educ + age, trace = FALSE)),
    with(imputed, glm_fast(work ~ educ + age, multinomial_logit())),
    tolerance = 1e-3
  )
})

test_that("a link whose errors are the fit's own takes weights only as counts", {
  skip_if_not_installed("ordinal")
  fit <- ordinal::clm(school ~ age, data = women, weights = count, link = "cloglog")
  expect_refusal(margins_fast(fit, weight_type = "sampling"), "for counts")
  expanded <- ordinal::clm(school ~ age, data = women[rep(1:753, women$count), ], link = "cloglog")
  expect_same_numbers(margins_fast(fit, weight_type = "frequency"), margins_fast(expanded), 1e-5)
})

test_that("svyolr is read on a calibrated design with gaps, but not beside a column `w`", {
  # Version 4.1 cannot make such a fit.
  skip_if_not_installed("survey", "4.4")
  data <- transform(women, age = replace(age, 1:4, NA))
  design <- survey::svydesign(~id, weights = ~count, data = data)
  calibrated <- survey::postStratify(design, ~city, data.frame(city = 0:1, Freq = 700))
  fit <- survey::svyolr(school ~ age, calibrated)
  expect_equal(margins_fast(fit, type = "link")$SE, sqrt(vcov(fit)[1, 1]))
  replicated <- survey::as.svrepdesign(update(design, w = 1, age = exper))
  expect_refusal(margins_fast(suppressWarnings(survey::svyolr(school ~ age, replicated))), "`w`")
})
