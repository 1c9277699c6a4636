claims <- claims_data(6000, 5)

# The same numbers, missing ones included, and the same warnings.
expect_same_verdicts <- function(estimator, formula, data, ..., warns = TRUE) {
  ask <- function(data) estimator(formula, data = data, ...)
  warnings <- capture_warnings(expected <- ask(data))
  expect_identical(length(warnings) > 0L, warns)
  expect_identical(capture_warnings(found <- ask(in_pieces(data))), warnings)
  columns <- intersect(c("AME", "Prediction", "estimate", "SE", "lower", "upper"), names(expected))
  expect_equal(as.list(found)[columns], as.list(expected)[columns], tolerance = 1e-7)
}

test_that("what is aliased in the whole is aliased in its pieces", {
  data <- transform(claims, twice = 2 * x + 1)
  for (family in list(binomial(), gaussian())) {
    expect_same_verdicts(margins_fast, y ~ x + twice + treated, data, family = family)
  }
  expect_same_verdicts(margins_fast, grade ~ x + twice + treated, data, family = ordered_logit())
  gap <- subset(claims, region != "east" | plan != "high")
  expect_same_verdicts(margins_fast, y ~ x + region * plan, gap, by = "region")
})

test_that("one row that a sample misses can identify a coefficient or undo a separation", {
  data <- transform(claims, twin = x, sign = x > 0)
  rare <- which(abs(data$x) < 1 & data$y == 0)[c(301L, 302L)]
  both <- c(rare, rare[1L] + which(data$y[rare[1L] + 1:9] == 1)[1L])
  data$twin[both] <- data$x[both] + 1
  expect_same_verdicts(margins_fast, y ~ x + twin, data, warns = FALSE)
  data$sign[rare] <- !data$sign[rare]
  expect_same_verdicts(margins_fast, sign ~ x, data, warns = FALSE)
})

test_that("separation in the whole is found in its pieces", {
  data <- claims
  data$y[data$region == "south"] <- 0L
  for (family in list(binomial(), binomial("probit"))) {
    expect_same_verdicts(margins_fast, y ~ x + region, data, family = family, by = "year")
  }
  expect_same_verdicts(margins_fast, y ~ x * region, data)
  expect_same_verdicts(margins_fast, y ~ x + region, data, type = "link", vcov = ~family)
  expect_same_verdicts(predictions_fast, y ~ x + region, data, by = "region")
  expect_same_verdicts(risk_table, y ~ x + region, data, variable = "region")
  data$y <- ifelse(data$age == 45, claims$y, data$age > 45)
  expect_same_verdicts(margins_fast, y ~ x + age, data)
  expect_error(
    glm_fast(I(x > 0.3) ~ x + age, data = in_pieces(claims)),
    "`x` predicts .* \\(complete separation\\)"
  )
})

test_that("a risk of 0 or 1 has the score interval that it has in memory", {
  data <- transform(claims, y = y * (region != "south"), twice = 2 * x)
  ask <- function(...) expect_same_verdicts(risk_table, data = data, variable = "region", ...)
  ask(y ~ x + region, family = binomial("probit"), by = "urban")
  ask(y ~ x + twice + region, weights = w, vcov = ~family)
  ask(y ~ region + offset(x), weights = count, weight_type = "frequency")
  ask(y ~ region, family = gaussian(), warns = FALSE)
  table <- suppressWarnings(risk_table(y ~ region, "region", in_pieces(data), measures = "risk"))
  size <- sum(data$region == "south")
  expect_equal(table$upper[3L], qnorm(0.975)^2 / (size + qnorm(0.975)^2), tolerance = 1e-6)
  upper <- function(data) {
    suppressWarnings(risk_table(y ~ x * region, "region", data, by = "urban"))$upper
  }
  expect_identical(is.na(upper(in_pieces(data))), is.na(upper(data)))
})

test_that("a level that some rows of a multinomial never take is found in pieces", {
  data <- claims
  data$grade[data$region == "south" & data$grade == "a"] <- "b"
  expect_same_verdicts(margins_fast, grade ~ x + region, data, family = multinomial_logit())
  data$grade[data$region == "south"] <- "d"
  expect_same_verdicts(margins_fast, grade ~ x + region, data, family = ordered_logit())
})

test_that("small sparse designs give the same verdicts however they are split", {
  for (seed in 1:25) {
    withr::local_seed(seed)
    data <- data.frame(
      a = sample(letters[1:3], 24, TRUE),
      b = rbinom(24, 1, 0.5),
      x = sample(5, 24, TRUE)
    )
    data$y <- rbinom(24, 1, ifelse(data$a == "c", 0.05, 0.5))
    ask <- function(data) {
      tryCatch(suppressWarnings(margins_fast(y ~ a * b + x, data)), error = conditionMessage)
    }
    expected <- ask(data)
    found <- ask(in_pieces(data, 5L))
    if (is.character(expected)) {
      expect_match(found, "complete separation")
    } else {
      expect_equal(list(found$AME, found$SE), list(expected$AME, expected$SE), tolerance = 1e-6)
    }
  }
})
