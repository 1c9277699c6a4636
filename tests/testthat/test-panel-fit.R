panel <- make_panel()
certain <- make_panel(varying = FALSE)
covariates <- c("x", "treated")

test_that("coefficients, fitted values and measures of fit are those of glm() with dummies", {
  families <- list(binomial(), binomial("probit"), gaussian())
  for (family in families) {
    for (ways in list("id", c("id", "year"), c("year", "shift", "id"), c("id", "state", "year"))) {
      right <- paste("y ~ x * treated + g + offset(w / 4)", c("|", "+"))
      fit <- glm_fast(
        as.formula(paste(right[1], paste(ways, collapse = "+"))),
        family,
        panel,
        correction = "none",
        vcov = "model"
      )
      dummies <- glm(
        as.formula(paste(right[2], paste0("factor(", setdiff(ways, "state"), ")", collapse = "+"))),
        family,
        panel,
        control = list(epsilon = 1e-14, maxit = 100)
      )
      names <- names(coef(fit))
      expect_equal(coef(fit), coef(dummies)[names], tolerance = 1e-5)
      expect_equal(vcov(fit), vcov(dummies)[names, names], tolerance = 1e-5)
      expect_equal(fitted(fit), fitted(dummies), tolerance = 1e-5)
      expect_equal(c(AIC(fit), BIC(fit)), c(AIC(dummies), BIC(dummies)))
      expect_identical(nobs(fit), nobs(dummies))
    }
  }
})

test_that("the cloglog and the cauchit reach their maxima", {
  twins <- panel_twins("x + treated", c("id", "year"), binomial("cloglog"), panel)
  expect_as_dummies(twins, variables = covariates)
  fit <- glm_fast(y ~ x | id, binomial("cauchit"), certain, correction = "none")
  risk <- fitted(fit)
  scores <- ifelse(risk %in% 0:1, 0, (certain$y - risk) * dcauchy(predict(fit)) / risk / (1 - risk))
  scores[is.infinite(predict(fit))] <- 0
  expect_lt(max(abs(c(rowsum(scores, certain$id), sum(scores * certain$x)))), 1e-5)
  twins <- panel_twins("x + treated", c("state", "year"), binomial("cauchit"), panel)
  expect_as_dummies(twins, variables = covariates)
})

test_that("units whose outcome never varies count, with an effect of zero", {
  varies <- ave(certain$y + 0, certain$id, FUN = var) > 0
  expect_gt(mean(!varies), 0.25)
  for (link in c("logit", "probit", "cloglog")) {
    fit <- function(data) glm_fast(y ~ x + treated | id, binomial(link), data, correction = "none")
    whole <- fit(certain)
    expect_equal(
      table_numbers(margins_fast(whole)),
      table_numbers(margins_fast(fit(certain[varies, ]))) * mean(varies)
    )
    expect_equal(unname(fitted(whole))[!varies], certain$y[!varies])
    expect_identical(unname(predict(whole))[!varies], ifelse(certain$y[!varies] == 1, Inf, -Inf))
    expect_identical(nobs(whole), nrow(certain))
    expect_true(all(is.finite(residuals(whole))))
  }
  expect_output(print(whole), "never varies")
  expect_refusal(margins_fast(whole, slope = "eydx"), "no proportional change")
  expect_refusal(predictions_fast(whole, type = "link"), "index is infinite")
  expect_warning(table <- margins_fast(whole, variables = "x", among = ~ !varies), "never varies")
  expect_identical(table_numbers(table), cbind(0, NA))
})

test_that("setting a level aside can leave others that never vary", {
  data <- panel
  data$y[data$year == 1] <- 1L
  data$y[data$id %in% 1:5 & data$year > 1] <- 0L
  fit <- glm_fast(y ~ x | id + year, binomial(), data, correction = "none")
  rest <- data[data$year > 1, ]
  rest <- rest[ave(rest$y + 0, rest$id, FUN = var) > 0, ]
  dummies <- glm(y ~ x + factor(id) + factor(year), binomial(), rest)
  expect_equal(coef(fit), coef(dummies)["x"], tolerance = 1e-7)
  aside <- setdiff(row.names(data), row.names(rest))
  expect_equal(unname(fitted(fit)[aside]), data[aside, "y"])
})

test_that("a variable that the effects absorb is NA, with the cause, and harms no other", {
  data <- transform(certain, age = 2000 + year - born, twice = 2 * x, odd = id %% 2)
  for (family in list(binomial("probit"), gaussian())) {
    plain <- margins_fast(glm_fast(y ~ x + treated | id + year, family, data))
    for (name in c("born", "age", "odd")) {
      fit <- glm_fast(as.formula(paste("y ~", name, "+ x + treated | id + year")), family, data)
      expect_true(is.na(coef(fit)[[name]]))
      expect_output(print(fit), "absorb")
      expect_warning(table <- margins_fast(fit), "fixed effects .* absorb it")
      expect_equal(table_numbers(table), rbind(NA, table_numbers(plain)), tolerance = 1e-7)
    }
    fit <- glm_fast(y ~ x + twice + treated | id + year, family, data)
    expect_warning(table <- margins_fast(fit), "collinear")
    expect_equal(table$AME, c(NA, NA, plain$AME[2]))
  }
  expect_refusal(glm_fast(y ~ born | id, data = data), "absorb `born`")
})

test_that("an absorbed variable still has its interactions", {
  twins <- panel_twins("x * born", "id", binomial(), panel)
  expect_as_dummies(twins, variables = "x")
})

test_that("columns that are large beside their variation lose no digits", {
  data <- transform(panel, far = x + 1e7 + 1e5 * id, time = 2000 + year + treated / 3)
  for (family in list(binomial(), gaussian())) {
    fit <- function(formula) glm_fast(formula, family, data, correction = "none")
    expect_equal(
      table_numbers(margins_fast(fit(y ~ far + time + I(time^2) | id + shift))),
      table_numbers(margins_fast(fit(y ~ x + poly(time, 2) | id + shift))),
      tolerance = 1e-5
    )
  }
})

test_that("weakly linked and unlinked ways converge, and count their parameters", {
  set.seed(2)
  data <- data.frame(worker = rep(1:150, each = 6), x = rnorm(900))
  data$firm <- (data$worker + rbinom(900, 1, 0.5)) %/% 2 + 100 * (data$worker > 70)
  data$y <- data$x + sin(data$firm) + cos(data$worker) + rnorm(900)
  fit <- glm_fast(y ~ x | worker + firm, gaussian(), data, vcov = "model")
  dummies <- lm(y ~ x + factor(worker) + factor(firm), data)
  expect_equal(coef(summary(fit)), coef(summary(dummies))["x", , drop = FALSE])
  expect_equal(df.residual(fit), df.residual(dummies))
  expect_refusal(predict(fit, transform(data[1, ], firm = max(data$firm))), "not identified")
})

test_that("ways can be crossed, and hold any kind of value", {
  data <- transform(
    panel,
    name = paste0("\u00e9", id),
    day = as.Date("2020-01-01") + year,
    half = id / 2,
    cell = paste(state, year)
  )
  effects <- function(formula) table_numbers(margins_fast(formula, data, family = gaussian()))
  expected <- effects(y ~ x | id + year)
  expect_equal(effects(y ~ x | name + day), expected)
  expect_equal(effects(y ~ 0 + x | factor(year) + half), expected)
  expect_equal(effects(y ~ x | id + state^year), effects(y ~ x | id + cell))
  data$id[1:3] <- NA
  expect_identical(nobs(glm_fast(y ~ x | id, data = data)), nrow(data) - 3L)
  expect_refusal(glm_fast(y ~ x | id[year], data = data), "Varying slopes")
})

test_that("a level with no weight has no fitted values", {
  fit <- glm_fast(y ~ x | id, data = panel, weights = w * (id > 3))
  for (values in list(fitted(fit), predict(fit), unit_effects(fit)$dydx_x)) {
    expect_identical(unname(is.na(values)), panel$id <= 3)
  }
})

test_that("results do not depend on the number of threads", {
  data <- make_panel(8000, varying = FALSE)
  tables <- lapply(1:2, function(threads) {
    table_numbers(margins_fast(y ~ x + treated | id + year, data, threads = threads))
  })
  expect_identical(tables[[1]], tables[[2]])
})

test_that("separation is refused by name", {
  data <- transform(panel, sure = y * (id <= 5))
  for (link in c("logit", "probit")) {
    expect_refusal(glm_fast(y ~ x + sure | id, binomial(link), data), "finite estimate of `sure`")
  }
  expect_refusal(glm_fast(I(id > 9) ~ x | id, data = data), "never varies")
})

test_that("a factor with thousands of levels is absorbed", {
  data <- transform(make_panel(2100, 4, varying = FALSE), id = factor(id))
  expect_message(fit <- glm_fast(y ~ x + id + treated, gaussian(), data), "absorbed")
  within <- lapply(data[c("y", "x", "treated")], function(x) x - ave(x + 0, data$id))
  expect_equal(coef(fit), coef(lm(y ~ 0 + x + treated, within)))
  expect_message(fit <- glm_fast(y ~ x + factor(id), data = data), "absorbed")
  expect_equal(coef(fit), coef(glm_fast(y ~ x | id, data = data, correction = "none")))
  expect_message(larger <- update(fit, . ~ . + treated), "absorbed")
  expect_identical(larger$absorbed$correction, "none")
  expect_equal(coef(update(fit, . ~ . - factor(id))), coef(glm_fast(y ~ x, data = data)))
})

test_that("a fit's methods work, or refuse", {
  twins <- panel_twins("x + g", c("id", "year"), binomial(), panel)
  fit <- unserialize(serialize(twins$absorbed, NULL))
  rows <- transform(panel[20:1, ], x = replace(x + 1, 3, NA))
  expect_equal(predict(fit, rows, "response"), predict(twins$dummies, rows, "response"))
  expect_equal(residuals(fit, "pearson"), residuals(twins$dummies, "pearson"))
  expect_equal(glance(fit), glance(twins$dummies))
  expect_equal(
    tidy(fit, vcov = ~id)[1, -1],
    tidy(twins$dummies, vcov = ~id)[2, -1],
    ignore_attr = TRUE
  )
  expect_equal(anova(fit)["x", "Chisq"], coef(summary(fit))["x", "z value"]^2)
  small <- glm_fast(y ~ x | id + year, data = panel)
  large <- update(small, . ~ . + g)
  expect_equal(formula(large), y ~ x + g | id + year, ignore_attr = TRUE)
  expect_equal(
    formula(update(small, . ~ . | . + shift)),
    y ~ x | id + year + shift,
    ignore_attr = TRUE
  )
  expect_equal(anova(small, large)$Chisq[2], anova(large)["g", "Chisq"])
  expect_refusal(predict(fit, transform(rows, id = 1000)), "`id` = 1000")
  expect_refusal(predict(fit, se.fit = TRUE), "predictions_fast")
  for (method in list(hatvalues, cooks.distance, rstandard, model.matrix, drop1)) {
    expect_refusal(method(fit), "not available with absorbed")
  }
  expect_refusal(glm_fast(y ~ x | id, data = panel, penalty = "firth"), "neither `penalty`")
})

test_that("a computed fixed effect puts other rows in the levels of the fit, or refuses them", {
  panel <- make_panel(60, 8)
  early <- which(panel$year < 4)
  predict_early <- function(way) {
    fit <- glm_fast(as.formula(paste("y ~ x | id +", way)), gaussian(), panel)
    expect_equal(predict(fit, panel[early, ]), predict(fit)[early], label = way)
  }
  predict_early("I(year > median(year))")
  predict_early("cut(year, 3)")
  predict_early("as.integer(factor(9 - year))")
  predict_early("factor(9 - year, labels = letters[1:8])")
  predict_early("I(year %/% 2)")
  predict_early("interaction(year, shift)")
  expect_refusal(predict_early("ceiling(rank(w) / 100)"), "column of the data before fitting")
})

test_that("brackets after the bar group ways, and nothing there is taken for arithmetic", {
  data <- make_panel()
  fit <- function(formula) coef(glm_fast(formula, data = data))
  expect_equal(fit(y ~ x | (id + year)), fit(y ~ x | id + year))
  expect_equal(fit(y ~ x | id + (g^year)), fit(y ~ x | id + g:year))
  expect_refusal(fit(y ~ x | id + offset(w)), "offsets go before the bar")
  expect_refusal(fit(y ~ x | id:(state + year)), "cannot be absorbed")
})

test_that("`update()` adds fixed effects to a pooled fit, but not a random intercept to those", {
  data <- make_panel()
  absorbed <- glm_fast(y ~ x | id, data = data)
  pooled <- glm_fast(y ~ x, data = data)
  expect_equal(coef(update(pooled, . ~ . | id)), coef(absorbed))
  expect_identical(nobs(update(pooled, . ~ . + w, subset = year > 2)), sum(data$year > 2))
  expect_refusal(update(absorbed, . ~ . + (1 | state)), "not both")
})

test_that("`sigma()` counts the fixed effects, and other packages' arguments are let through", {
  data <- make_panel()
  fit <- glm_fast(w ~ x | id, gaussian(), data)
  expect_equal(sigma(fit), sigma(lm(w ~ x + factor(id), data)))
  expect_identical(predict(fit, re.form = NA), predict(fit))
})
