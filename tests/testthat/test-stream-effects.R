claims <- claims_data()
usual <- y ~ x + I(x^2) + log(income) + treated * urban + region + plan
graded <- grade ~ x + treated + region

test_that("effects of pieces are those worked out by hand", {
  fit <- glm(y ~ x + treated, binomial("probit"), claims, control = list(epsilon = 1e-14))
  at <- function(value) predict(fit, transform(claims, treated = value), type = "response")
  found <- margins_fast(y ~ x + treated, in_pieces(claims), family = binomial("probit"))
  expected <- c(mean(dnorm(predict(fit))) * coef(fit)[["x"]], mean(at(1) - at(0)))
  expect_equal(found$AME, expected, tolerance = 1e-8)
})

test_that("each question has the same answer on pieces", {
  for (family in list(binomial("probit"), gaussian())) {
    ask <- function(estimator, ...) expect_streams(estimator, usual, claims, family = family, ...)
    ask(margins_fast)
    ask(margins_fast, at = list(x = c(-1, 1), region = c("east", "west")), by = "year")
    ask(margins_fast, by = c("plan", "treated"), weights = w)
    ask(margins_fast, among = ~ treated == 1 & region %in% c("east", "west"), by = "region")
    ask(margins_fast, weights = w, weighted = FALSE, variables = "income", slope = "dyex")
    ask(margins_fast, where = "means", by = "year", weights = w)
    ask(margins_fast, where = "outcome_mean", by = "urban")
    ask(margins_fast, change = "sd", weights = w, variables = c("x", "plan"))
    ask(margins_fast, change = list(x = "minmax", income = 5), among = ~ age > 60)
    ask(margins_fast, change = list(x = "sd"), weights = count, weight_type = "frequency")
    ask(margins_fast, type = "link", dummies = "slope", vce = "none")
    ask(predictions_fast, at = list(treated = 0:1), by = "family")
    ask(interaction_effects, variables = c("x", "treated"), by = "year")
    ask(risk_table, variable = "region", by = "urban")
    ask(risk_table, variable = "x", values = 0:1, weights = count, weight_type = "frequency")
  }
  expect_streams(margins_fast, usual, claims, slope = "eyex")
  expect_streams(margins_fast, y ~ x + cut(age, 3) + I(income > 20), claims, where = "means")
})

test_that("so it has for ordered and multinomial outcomes", {
  for (family in list(ordered_probit(), multinomial_logit())) {
    ask <- function(estimator, ...) expect_streams(estimator, graded, claims, family = family, ...)
    ask(margins_fast, by = "year", at = list(x = 0:1))
    ask(margins_fast, weights = w, outcomes = "a", where = "means")
    ask(margins_fast, vcov = ~family)
    ask(margins_fast, vcov = ~clinic)
    ask(margins_fast, information = "expected")
    ask(predictions_fast, by = "plan", vcov = "robust")
    ask(risk_table, variable = "treated")
    ask(interaction_effects, variables = c("x", "region"))
  }
})

test_that("each kind of error is the same on pieces", {
  for (family in list(binomial("probit"), gaussian())) {
    ask <- function(...) expect_streams(margins_fast, usual, claims, family = family, ...)
    for (vcov in list("model", "robust", "HC1", "HC3", ~clinic, ~family, ~ family + year)) {
      ask(vcov = vcov)
      ask(vcov = vcov, weights = w)
    }
    ask(vcov = ~ clinic:year, cluster_type = "conventional")
    ask(vcov = ~family, cluster_type = "jackknife")
    ask(vcov = "robust", weights = count, weight_type = "frequency")
    ask(information = "observed", vcov = ~clinic)
  }
  draw <- function(data) {
    withr::with_seed(1, margins_fast(usual, data, vce = "simulation", by = "urban"))
  }
  expect_same_table(draw(in_pieces(claims)), draw(claims))
})

test_that("clustered errors of pieces are those of sandwich", {
  skip_if_not_installed("sandwich")
  expected <- glm(usual, binomial(), claims, control = list(epsilon = 1e-14))
  found <- glm_fast(usual, binomial(), in_pieces(claims), vcov = ~family)
  expect_equal(vcov(found), sandwich::vcovCL(expected, claims$family), tolerance = 1e-7)
})

test_that("effects nested in clusters, and those that rest on one, are found in pieces", {
  nested <- y ~ x + factor(clinic)
  for (type in list(NULL, "conventional")) {
    ask <- function(...) expect_streams(margins_fast, nested, claims, ..., cluster_type = type)
    ask(family = gaussian(), vcov = ~clinic, variables = "x")
    ask(family = gaussian(), vcov = ~year, variables = "x")
  }
  data <- transform(claims, first = clinic == 1L, lone = seq_along(x) == 800L)
  for (errors in list(list(y ~ x + first, ~clinic), list(y ~ x + lone, "robust"))) {
    ask <- function(data) margins_fast(errors[[1L]], data, family = gaussian(), vcov = errors[[2L]])
    expect_warning(found <- ask(in_pieces(data)), "rests on a single")
    expect_same_table(found, suppressWarnings(ask(data)))
    expect_identical(is.na(found$SE), c(FALSE, TRUE))
  }
})

test_that("a fit to pieces answers later questions, with other errors too", {
  found <- glm_fast(usual, data = in_pieces(claims))
  expected <- glm_fast(usual, data = claims)
  expect_same_table(margins_fast(found, vcov = ~clinic), margins_fast(expected, vcov = ~clinic))
  expect_same_table(margins_fast(found, claims[1:50, ]), margins_fast(expected, claims[1:50, ]))
  expect_equal(
    unit_effects(found, claims[1:5, ])$dydx_x,
    unit_effects(expected, claims[1:5, ])$dydx_x
  )
  tested <- function(fit) test_effects(margins_fast(fit, by = "year", variables = "x"), "pairwise")
  expect_equal(tested(found)$p, tested(expected)$p, tolerance = 1e-8)
  both <- margins_fast(list(A = y ~ x, B = y ~ x + age), in_pieces(claims))
  joint <- margins_fast(list(A = y ~ x, B = y ~ x + age), claims)
  expect_equal(c(both$AME, both$SE), c(joint$AME, joint$SE), tolerance = 1e-8)
})

test_that("`among` sees the levels of the whole data, and may test text", {
  data <- transform(claims, plan = as.ordered(plan))[order(claims$plan), ]
  conditions <- c(~ plan > "low", ~ as.integer(plan) == 2L, ~ grepl("th$", region))
  for (among in conditions) {
    expect_streams(margins_fast, y ~ x, data, among = among)
  }
})

test_that("any fit can be averaged over other rows in pieces", {
  other <- claims_data(900, 3)
  other$x[1:200] <- NA
  for (fit in list(glm(usual, binomial(), claims), glm_fast(usual, data = claims, weights = w))) {
    ask <- function(data, ...) margins_fast(fit, data, ...)
    expect_same_table(ask(in_pieces(other)), ask(other))
    expect_same_table(ask(in_pieces(other), by = "year"), ask(other, by = "year"))
    expect_same_table(ask(in_pieces(other), where = "means"), ask(other, where = "means"))
  }
})

test_that("a piece of other rows with no weight counts as neither used nor incomplete", {
  fit <- glm_fast(y ~ x, data = claims, weights = w)
  other <- transform(claims, w = replace(w, 1:500, 0), x = replace(x, c(9L, 1400L), NA))
  for (among in list(NULL, ~ region == "south")) {
    ask <- function(data) margins_fast(fit, data, among = among)
    expect_same_table(ask(in_pieces(other)), ask(other))
  }
})

test_that("rows outside the sample do not spoil a proportional change", {
  data <- transform(claims, kept = w * (x > -1))
  fit <- lm(y ~ x + treated, data, weights = kept)
  expect_lt(min(predict(fit, transform(data, treated = 0))), 0)
  rows <- data[data$kept > 0, ]
  at <- function(value) log(predict(fit, transform(rows, treated = value)))
  ask <- function(...) {
    expect_streams(margins_fast, y ~ x + treated, data, family = gaussian(), slope = "eydx", ...)
  }
  expect_equal(ask(weights = kept)$AME[2L], weighted.mean(at(1) - at(0), rows$kept))
  expect_false(anyNA(suppressWarnings(ask(among = ~ x > 0))$SE))
})

test_that("a rule in `change` takes one pass for all variables", {
  reads <- 0L
  read <- function(piece) {
    reads <<- reads + 1L
    claims
  }
  fit <- glm_fast(y ~ x + age + income, data = data_chunks(1L, read))
  reads <- 0L
  margins_fast(fit, change = "sd")
  expect_identical(reads, 2L)
})

test_that("questions that need all rows at once are refused by name", {
  fit <- glm_fast(usual, data = in_pieces(claims))
  refuses <- function(pattern, ...) expect_error(margins_fast(fit, ...), pattern)
  refuses("bootstrap.* is not available for data that is not in memory", vce = "bootstrap")
  refuses("unconditional", vce = "unconditional")
  refuses("medians", where = "medians")
  refuses("iqr", change = "iqr")
  refuses("A function in `at`", at = list(x = mean))
  refuses("A vector in `weighted`", weighted = claims$w)
  refuses("may depend on other rows", among = ~ x > median(x))
  refuses("The computed cluster", vcov = ~ cut(x, 20))
  refuses("leaves none", among = ~ age > 99)
  refuses("Did you mean `year`", by = "yaer")
  refuses("Did you mean `clinic`", vcov = ~clinik)
  expect_error(unit_effects(fit), "An effect for each row")
  expect_error(compare_links(usual, in_pieces(claims)), "compare_links")
})

test_that("other rows in chunks have their means in the model's order", {
  data <- claims_data()
  fit <- glm(y ~ ave(x, clinic) + x + log(income), binomial(), data)
  means <- function(rows) margins_fast(fit, data = rows, where = "means")
  expect_same_numbers(means(in_pieces(data)), means(data))
})

test_that("factors that are compared, or chosen between, have the levels of the whole", {
  data <- transform(claims_data(), home = factor(region), work = factor(rev(region)))
  data$work[1:700] <- data$home[1:700]
  data$work[1500] <- data$home[1500]
  expect_streams(margins_fast, y ~ x, data, among = ~ home == work)
  expect_refusal(
    margins_fast(y ~ x, in_pieces(data), vcov = ~ ifelse(urban, home, 0)),
    "computed cluster"
  )
})
