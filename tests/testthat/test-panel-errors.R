panel <- make_panel()
covariates <- c("x", "treated")
probits <- panel_twins("x * treated + I(x^2)", c("id", "year"), binomial("probit"), panel)
linear <- panel_twins("x * treated", c("id", "year"), gaussian(), panel)

test_that("every kind of error equals that of the fit with dummies", {
  choices <- list(
    list(),
    list(vcov = "model"),
    list(vcov = "robust"),
    list(vcov = "HC1"),
    list(information = "observed"),
    list(vcov = ~id, information = "observed"),
    list(vcov = ~id, cluster_type = "conventional"),
    list(vcov = ~state, cluster_type = "conventional"),
    list(vcov = ~ id + year),
    list(vcov = ~state),
    list(vcov = ~year),
    list(vcov = ~shift),
    list(vce = "unconditional"),
    list(vce = "unconditional", vcov = ~state),
    list(vce = "unconditional", vcov = ~id, cluster_type = "conventional")
  )
  for (twins in list(probits, linear)) {
    for (choice in choices) {
      do.call(expect_as_dummies, c(list(twins, margins_fast, variables = covariates), choice))
      do.call(expect_as_dummies, c(list(twins, predictions_fast, at = list(treated = 0:1)), choice))
    }
  }
})

test_that("the errors include the fixed effects' own, by the delta method written out", {
  dummies <- glm(y ~ x + factor(id), binomial(), panel, control = list(epsilon = 1e-14))
  risk <- fitted(dummies)
  slope <- coef(dummies)[["x"]]
  gradient <- colMeans(model.matrix(dummies) * slope * risk * (1 - risk) * (1 - 2 * risk))
  gradient["x"] <- gradient["x"] + mean(risk * (1 - risk))
  expect_equal(
    table_numbers(margins_fast(y ~ x | id, panel)),
    cbind(slope * mean(risk * (1 - risk)), sqrt(drop(gradient %*% vcov(dummies) %*% gradient))),
    tolerance = 1e-7
  )
})

test_that("every question gets the answer of the fit with dummies", {
  for (twins in list(probits, linear)) {
    expect_as_dummies(twins, variables = covariates, by = "year", vcov = "robust")
    expect_as_dummies(twins, variables = "x", at = list(treated = 0:1), among = ~ year > 3)
    expect_as_dummies(twins, variables = "x", change = "sd")
    expect_as_dummies(twins, variables = "x", slope = "dyex")
    expect_as_dummies(twins, variables = "x", type = "link")
    expect_as_dummies(twins, variables = "x", where = "outcome_mean")
    expect_as_dummies(twins, variables = covariates, data = panel[1:50, ])
    expect_as_dummies(twins, interaction_effects, variables = covariates)
    expect_as_dummies(twins, function(fit) risk_table(fit, "treated"))
    expect_as_dummies(twins, function(fit) test_effects(margins_fast(fit, variables = covariates)))
    units <- lapply(twins, function(fit) c(unit_effects(fit, variables = covariates)))
    expect_equal(units$absorbed, units$dummies, tolerance = 1e-6)
  }
  expect_as_dummies(probits, variables = "x", slope = "eydx")
})

test_that("models are compared with their joint covariance", {
  compare <- function(fit) {
    test_effects(margins_fast(list(Pooled = pooled, Within = fit), variables = "x", vcov = ~state))
  }
  pooled <- glm_fast(y ~ x, binomial("probit"), panel)
  expect_as_dummies(probits, compare)
  links <- compare_links(y ~ x | id, panel, links = c("lpm", "logit"))
  expect_equal(
    links$AME,
    compare_links(y ~ x + factor(id), panel, "x", links = c("lpm", "logit"))$AME
  )
})

test_that("weights of each kind give the errors of the fit with dummies", {
  data <- transform(panel, count = ceiling(3 * w) - 1, some = w * (id > 3))
  for (family in list(binomial(), gaussian())) {
    for (kind in list(c("w", "sampling"), c("some", "sampling"), c("count", "frequency"))) {
      data$weight <- data[[kind[1]]]
      fit <- function(formula, ...) {
        glm_fast(formula, family, data, weight, weight_type = kind[2], ...)
      }
      twins <- list(
        absorbed = fit(y ~ x + treated | id + year, correction = "none"),
        dummies = fit(y ~ x + treated + factor(id) + factor(year))
      )
      expect_as_dummies(twins, variables = covariates)
      expect_as_dummies(twins, variables = covariates, vcov = ~state)
    }
  }
})

test_that("the bootstrap draws whole units, as it would with dummies", {
  draw <- function(fit, ...) {
    set.seed(1)
    margins_fast(fit, variables = covariates, vce = "bootstrap", iterations = 20, ...)
  }
  expect_as_dummies(probits, draw, vcov = ~id, tolerance = 1e-5)
  expect_as_dummies(linear, draw, vcov = ~state)
  expect_equal(draw(probits$absorbed)$SE, draw(probits$absorbed, vcov = ~id)$SE)
  expect_refusal(draw(probits$absorbed, vcov = ~year), "keep each level of `id` whole")
})

test_that("a variable that changes in one cluster alone has no jackknife error", {
  data <- transform(panel, policy = (state == 1) * (year > 4))
  twins <- panel_twins("x + policy", c("id", "year"), gaussian(), data, vcov = ~state)
  expect_warning(expect_as_dummies(twins, variables = c("x", "policy")), "single cluster")
  expect_identical(is.na(diag(vcov(twins$absorbed))), c(x = FALSE, policy = TRUE))
})

test_that("a linear model of many units clusters on them by default", {
  data <- make_panel(150)
  expect_equal(
    vcov(glm_fast(y ~ x | year + id, gaussian(), data)),
    vcov(glm_fast(y ~ x + factor(year) + factor(id), gaussian(), data, vcov = ~id))[
      2,
      2,
      drop = FALSE
    ]
  )
})

test_that("the effects of many units have unconditional errors by default", {
  fit <- glm_fast(y ~ x | id + year, data = make_panel(150, varying = FALSE))
  expect_equal(margins_fast(fit)$SE, margins_fast(fit, vce = "unconditional", vcov = ~id)$SE)
  expect_output(print(margins_fast(fit)), "unconditional")
  expect_equal(margins_fast(fit, type = "link")$SE, sqrt(c(vcov(fit))))
  few <- function(...) margins_fast(fit, among = ~ id <= 20, ...)$SE
  expect_equal(few(), few(vcov = "model"))
})

test_that("a linear prediction has the error of a mean over units", {
  data <- make_panel(150, varying = FALSE)
  fit <- glm_fast(y ~ x | id, gaussian(), data)
  totals <- rowsum(data$y - mean(data$y), data$id)
  expect_equal(predictions_fast(fit)$SE, sqrt(sum(totals^2)) / nrow(data), tolerance = 0.01)
  few <- function(...) predictions_fast(fit, among = ~ id <= 20, ...)$SE
  expect_equal(few(), few(vcov = "robust"))
})

test_that("what needs the effects' whole covariance, or a typical unit, is refused", {
  fit <- probits$absorbed
  expect_refusal(margins_fast(fit, vcov = "HC3"), "\"HC1\"")
  expect_refusal(margins_fast(fit, vce = "simulation"), "bootstrap")
  expect_refusal(unit_effects(fit, se = TRUE), "margins_fast")
  expect_refusal(margins_fast(fit, vcov = vcov(fit)), "depend on the fixed effects")
  expect_refusal(margins_fast(fit, where = "means"), "typical unit")
  expect_refusal(margins_fast(fit, at = list(year = 1)), "use `by`")
  fit <- linear$absorbed
  expect_equal(margins_fast(fit, vcov = 4 * vcov(fit))$SE, 2 * margins_fast(fit)$SE)
  expect_identical(margins_fast(y ~ x:factor(year) | id + year, panel)$factor, "x")
})

test_that("a jackknife of many units is that of the fit with dummies, with any number of years", {
  for (periods in c(6, 40)) {
    data <- transform(make_panel(30, periods), policy = x * (id == 3), pair = (id + 1) %/% 2)
    for (family in list(gaussian(), binomial("cloglog"))) {
      twins <- panel_twins("x + treated", c("id", "year"), family, data)
      expect_as_dummies(twins, variables = covariates, vcov = ~id, by = "shift")
      expect_as_dummies(twins, predictions_fast, vcov = ~pair, at = list(treated = 0:1))
    }
    fit <- glm_fast(y ~ x + policy | id + year, gaussian(), data, vcov = ~id)
    expect_identical(is.na(diag(vcov(fit))), c(x = FALSE, policy = TRUE))
  }
})

test_that("a jackknife of thousands of units is near the conventional errors, on any threads", {
  data <- make_panel(3000, varying = FALSE)
  errors <- function(...) margins_fast(y ~ x + treated | id + year, data, vcov = ~id, ...)$SE
  jackknife <- errors(cluster_type = "jackknife", threads = 1)
  expect_identical(errors(cluster_type = "jackknife", threads = 2), jackknife)
  expect_equal(jackknife, errors(), tolerance = 0.01)
})

test_that("work that would outgrow the data is refused at once", {
  set.seed(1)
  data <- data.frame(id = rep(1:20000, 3), firm = sample(400, 6e4, TRUE), x = rnorm(6e4))
  data$y <- data$x + rnorm(6e4)
  fit <- glm_fast(y ~ x | id + firm, gaussian(), data)
  expect_refusal(margins_fast(fit, vcov = ~id, cluster_type = "jackknife"), "up to 16,666 clusters")
  expect_refusal(margins_fast(fit, by = "id"), "`by` can have up to 980 groups")
})

test_that("slopes that are multiples of each other share their fixed effects' error", {
  data <- transform(panel, z = sin(seq_along(x)), twice = 2 * x)
  twins <- panel_twins("x + twice + z + w + treated", c("id", "year"), binomial(), data)
  for (vce in c("delta", "unconditional")) {
    suppressWarnings(expect_as_dummies(
      twins,
      variables = c("x", "z", "treated", "w"),
      at = list(treated = 0:1),
      by = "shift",
      vce = vce
    ))
  }
})

test_that("a prediction keeps its noise where clusters cannot show it, or has no error", {
  data <- make_panel(130, 8)
  data$region <- data$id %/% 4
  fit <- glm_fast(y ~ x | id + year, gaussian(), data)
  errors <- function(...) mean(predictions_fast(fit, ...)$SE)
  by_region <- errors(by = "region", vcov = "robust")
  expect_equal(errors(by = "region", vcov = ~region) / by_region, 1, tolerance = 0.1)
  expect_equal(errors(data = data, vcov = ~id) / errors(vcov = "robust"), 1, tolerance = 0.1)
  by_year <- errors(by = "year", vcov = "robust")
  expect_equal(errors(by = "year", vcov = ~ id + year) / by_year, 1, tolerance = 0.15)
  expect_warning(
    expect_true(is.na(errors(by = "region", vcov = ~region, vce = "unconditional"))),
    "single cluster"
  )
  dummies <- lm(y ~ x + factor(id), data)
  expect_warning(
    table <- predictions_fast(dummies, by = "region", vcov = ~region),
    "single cluster"
  )
  expect_true(all(is.na(table$SE)))
})

test_that("default clusters serve a pooled model beside a panel, and repeated rows", {
  data <- make_panel(130, 8)
  for (family in list(gaussian(), binomial())) {
    table <- margins_fast(list(Pooled = y ~ x, Within = y ~ x | id), data, family = family)
    expect_equal(table$SE[1], margins_fast(y ~ x, data, family = family, vcov = ~id)$SE)
    expect_gt(test_effects(table)$SE, 0)
  }
  data$count <- 1 + data$year %% 3
  counted <- glm_fast(y ~ x | id, gaussian(), data, weights = count, weight_type = "frequency")
  repeated <- glm_fast(y ~ x | id, gaussian(), data[rep(seq_len(nrow(data)), data$count), ])
  expect_same_numbers(margins_fast(counted), margins_fast(repeated))
})

test_that("a row with no level, or of a level with no weight, is not averaged", {
  data <- make_panel()
  data$id[5] <- NA
  fit <- glm_fast(y ~ x | id, data = data)
  expect_equal(margins_fast(fit, data = data)$AME, margins_fast(fit)$AME)
  fit <- glm_fast(y ~ x | id, gaussian(), data[-5, ], weights = w * (id != 9))
  expect_refusal(predictions_fast(fit, weighted = data$w[-5]), "no fixed effect")
})
