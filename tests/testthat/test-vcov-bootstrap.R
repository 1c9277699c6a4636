fit <- glm_fast(lfp ~ age + educ + place, binomial("probit"), sampled_women)

bootstrap <- function(..., with = margins_fast, iterations = 999) {
  withr::with_seed(1, with(..., vce = "bootstrap", iterations = iterations))
}

draws <- function(table) table_estimates(table)$draws

# Three times the relative standard error of a standard deviation from 999 draws.
noise <- 3 / sqrt(2 * 999)

test_that("the seed fixes the result, for any threads and with or without a progress bar", {
  table <- bootstrap(fit, by = "young", threads = 1, iterations = 60)
  expect_identical(bootstrap(fit, by = "young", threads = 2, iterations = 60), table)
  withr::local_options(marginsfast.progress = TRUE)
  bar <- capture.output(shown <- bootstrap(fit, by = "young", iterations = 60), type = "message")
  expect_match(paste(bar, collapse = ""), "100%")
  expect_identical(shown, table)
})

test_that("each replicate is the estimate from some resample of whole clusters", {
  data <- transform(sampled_women, third = id %% 3)
  counts <- expand.grid(0:3, 0:3, 0:3)
  possible <- apply(counts[rowSums(counts) == 3, ], 1, function(times) {
    rows <- expand_rows(data, times[data$third + 1])
    refit <- tight_glm(lfp ~ age + educ, quasibinomial("probit"), rows, weight)
    weighted.mean((dnorm(predict(refit)) * coef(refit)[["educ"]]), rows$weight * rows$young)
  })
  fit <- glm_fast(lfp ~ age + educ, binomial("probit"), data, weight)
  table <- bootstrap(fit, variables = "educ", by = "young", vcov = ~third, iterations = 200)
  nearest <- vapply(draws(table)[, 2], function(x) which.min(abs(x - possible)), 0L)
  expect_close(draws(table)[, 2], possible[nearest], 1e-6)
  expect_setequal(nearest, seq_along(possible))
})

test_that("errors are near the unconditional ones, and intervals are percentiles", {
  table <- bootstrap(fit, iterations = NULL)
  expect_identical(nrow(draws(table)), 999L)
  expect_close(table$SE, margins_fast(fit, vce = "unconditional")$SE, noise)
  expect_close(table$SE, apply(draws(table), 2, sd))
  expect_close(table[c("lower", "upper")], t(apply(draws(table), 2, sort)[c(25, 975), ]))
  expect_close(confint(table, level = 0.9), t(apply(draws(table), 2, sort)[c(50, 950), ]))
})

test_that("the rows are resampled in the average, unless they are a fixed scenario", {
  linear <- lm(age ~ husage, women)
  predicted <- function(...) bootstrap(linear, ..., with = predictions_fast)$SE
  expect_close(predicted(), sd(women$age) / sqrt(753), noise)
  expect_close(predicted(women), sigma(linear) / sqrt(753), noise)
  expect_close(predicted(where = "means"), predicted(women))
})

test_that("frequencies and stated trials are resampled as units", {
  cells <- aggregate(cbind(yes = lfp, no = 1 - lfp) ~ place, women, sum)
  expected <- margins_fast(lfp ~ place, women)$SE
  expect_close(
    bootstrap(cbind(yes, no) ~ place, cells, weight_type = "frequency")$SE,
    expected,
    noise
  )
  counts <- as.data.frame(table(women[c("lfp", "place")]))
  expect_close(
    bootstrap(lfp ~ place, counts, weights = Freq, weight_type = "frequency")$SE,
    expected,
    noise
  )
})

test_that("ratios and hypotheses get the percentiles of their own replicates", {
  table <- bootstrap(fit, "place", with = risk_table, iterations = 199)
  ends <- sort(draws(table)[, 2] / draws(table)[, 1])[c(5, 195)]
  expect_close(table[4, c("lower", "upper")], ends)
  expect_close(test_effects(table, "b2 / b1")[c("lower", "upper")], ends)
  expect_close(test_effects(table, function(b) b[2] / b[1])[c("lower", "upper")], ends)
  expect_close(test_effects(table[1:2, ])[c("lower", "upper")], table[3, c("lower", "upper")])
})

test_that("a tiny group costs the other groups no replicates", {
  data <- transform(women, group = ifelse(id == 2 & age < 34, "few", "many"))
  data$group[1] <- "one"
  expect_caution(
    table <- bootstrap(lfp ~ age, data, by = "group", iterations = 199),
    "`age` in 1 row of the table, which rests on so few rows"
  )
  expect_identical(is.na(table$SE), table$group == "one")
  expect_identical(is.na(table$lower), table$group == "one")
  expect_same_numbers(
    table[table$group == "many", ],
    bootstrap(lfp ~ age, data, among = ~ group == "many", iterations = 199)
  )
})

test_that("a replicate that loses or separates a rare level still gives the other effects", {
  data <- transform(women, rare = seq_along(lfp) %in% c(1, 753))
  table <- bootstrap(lfp ~ age + rare, data)
  expect_false(anyNA(draws(table)[, 1]))
  expect_close(table$SE[1], bootstrap(lfp ~ age, data)$SE, 0.02)
  # Only a replicate without either rare row has no estimate for them.
  expect_equal(mean(is.na(draws(table)[, 2])), exp(-2), tolerance = 0.25)
  expect_close(range(draws(table)[, 2], na.rm = TRUE), c(-0.57, 0.43), 0.15)
})

test_that("clusters can be resampled along with their own dummies", {
  formula <- lfp ~ educ + factor(id)
  expect_caution(
    table <- bootstrap(formula, women, vcov = ~id, iterations = 199),
    "no standard error for `id1`"
  )
  expect_identical(is.na(table$SE), table$variable == "id")
  expect_close(table$SE[1], margins_fast(formula, women, "educ", vcov = ~id)$SE, 0.2)
})

test_that("a bootstrap in which many replicates have no fit is refused", {
  data <- data.frame(x = 1:20, y = replace(rep(0:1, each = 10), 10:11, 1:0))
  expect_refusal(bootstrap(y ~ x, data, iterations = 40), "replicates have no fit")
})

test_that("few clusters widen the percentiles as they widen a t", {
  table <- bootstrap(lfp ~ age, women, vcov = ~ I(id %% 8))
  tails <- pnorm(qt(c(0.025, 0.975), 7))
  expect_close(table[c("lower", "upper")], quantile(draws(table), tails, type = 6))
})

test_that("an effect that does not exist costs the others no replicates", {
  fit <- glm_fast(lfp ~ age + sqrt(wait), data = transform(women, wait = c(0, educ[-1])))
  expect_caution(table <- bootstrap(fit, iterations = 40), "infinite slope")
  expect_identical(is.na(table$lower), c(FALSE, TRUE))
  expect_same_numbers(table[1, ], bootstrap(fit, variables = "age", iterations = 40))
})

test_that("what cannot be resampled is refused", {
  expect_refusal(bootstrap(fit, vcov = ~ id + wave), "one variable")
  expect_refusal(bootstrap(fit, vcov = vcov(fit)), "matrix")
  expect_refusal(bootstrap(glm(kids5 ~ age, poisson(), women)), "simulation")
  expect_refusal(suppressWarnings(bootstrap(lfp ~ factor(kids5), women)), "firth")
})
