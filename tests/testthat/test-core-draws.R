resample <- function(outcome, weights = NULL, seed = 4e9) {
  units <- !is.null(weights)
  scheme <- list(
    outcome = outcome,
    weights = weights,
    clusters = NULL,
    frequencies = units,
    trials = units,
    seeds = seed
  )
  draw <- core_resample(scheme, length(outcome))
  counts <- round(draw$times * (weights %||% 1))
  list(counts = counts, successes = round(counts * draw$outcome))
}

# A point drawn evenly from within each count's step of the distribution function is uniform.
expect_binomial <- function(counts, trials, chance) {
  spread <- withr::with_seed(1, runif(length(counts)))
  positions <- pbinom(counts - 1, trials, chance) + spread * dbinom(counts, trials, chance)
  testthat::expect_gt(chisq.test(tabulate(ceiling(50 * positions), 50))$p.value, 1e-4)
}

test_that("a seed draws the same rows, units and successes on every platform", {
  shares <- c(0.5, 0.1, 0.9, 0.3, 0.25)
  expect_identical(resample(shares)$counts, c(2, 0, 2, 0, 1))
  draw <- resample(shares, c(4, 30, 500, 6e4, 7e9))
  expect_identical(draw$counts, c(4, 37, 464, 60170, 6999999859))
  expect_identical(draw$successes, c(1, 1, 409, 17993, 1750006621))
})

test_that("set.seed() gives the same bootstrap errors on every platform", {
  error <- function(...) {
    withr::with_seed(1, margins_fast(..., vce = "bootstrap", iterations = 50))$SE
  }
  cells <- data.frame(dose = 1:4, yes = c(3, 40, 500, 9000), no = c(9, 70, 400, 5000))
  expect_close(error(lfp ~ educ, women), 0.00905235166, 1e-6)
  expect_close(error(lfp ~ educ, women, vcov = ~age), 0.00565866588, 1e-6)
  expect_close(error(cbind(yes, no) ~ dose, cells, weight_type = "frequency"), 0.01210978673, 1e-6)
})

test_that("rows, units and successes have their exact distributions", {
  rows <- 1e5
  counts <- resample(numeric(rows))$counts
  expect_identical(sum(counts), rows)
  expect_binomial(counts, rows, 1 / rows)

  shares <- rep_len(c(0.01, 0.3, 0.5, 0.9), rows)
  for (size in c(1, 12, 100, 1e4, 1e9)) {
    draw <- resample(shares, rep(size, rows), seed = size)
    expect_identical(sum(draw$counts), rows * size)
    expect_binomial(draw$counts, rows * size, 1 / rows)
    expect_binomial(draw$successes, draw$counts, shares)
  }
})
