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
  expect_close(bootstrap(lfp ~ place, counts, weights = Freq)$SE, expected, noise)
})

test_that("ratios and hypotheses get the percentiles of their own replicates", {
  table <- bootstrap(fit, "place", with = risk_table, iterations = 199)
  ends <- sort(draws(table)[, 2] / draws(table)[, 1])[c(5, 195)]
  expect_close(table[4, c("lower", "upper")], ends)
  expect_close(test_effects(table, "b2 / b1")[c("lower", "upper")], ends)
  expect_close(test_effects(table, function(b) b[2] / b[1])[c("lower", "upper")], ends)
  expect_close(test_effects(table[1:2, ])[c("lower", "upper")], table[3, c("lower", "upper")])
})

test_that("failed replicates are counted, by cause", {
  data <- transform(women, rare = seq_along(lfp) %in% c(1, 753), alone = seq_along(lfp) == 1)
  expect_caution(
    table <- bootstrap(lfp ~ rare, data),
    "lost a level or column and [0-9]+ separated"
  )
  # A replicate stands only if it has both of the two rare rows.
  expect_equal(nrow(draws(table)) / 999, (1 - exp(-1))^2, tolerance = 0.12)
  expect_match(table_details(table)[[1]]$errors, paste(999 - nrow(draws(table)), "of 999 left out"))
  expect_caution(bootstrap(lfp ~ age, data, by = "alone", iterations = 20), "lost a group")
  expect_refusal(bootstrap(lfp ~ age, data, by = "faminc", iterations = 20), "Too few")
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
