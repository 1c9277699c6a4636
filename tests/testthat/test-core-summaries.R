# Long enough to be sampled, and shaped to mislead a sample.
awkward <- withr::with_seed(1, {
  rows <- 30001
  list(
    smooth = rnorm(rows),
    sorted = sort(rexp(rows)),
    tied = sample(5L, rows, replace = TRUE),
    halves = rep_len(c(0.1, 0.7), rows),
    constant = rep(0.1, rows),
    # The sample's stride divides this period, so it sees only the spikes.
    periodic = ifelse(seq_len(rows) %% 63 == 1, 100, 0) + runif(rows),
    gappy = replace(rnorm(rows), sample(rows, 9000), NA),
    gappy_counts = replace(rpois(rows, 40), sample(rows, 9000), NA),
    infinite = replace(rnorm(rows), 1:50, c(-Inf, Inf))
  )
})
counts <- withr::with_seed(2, as.double(rpois(30001, 1)))
groups <- withr::with_seed(3, sample(4L, 30001, replace = TRUE, prob = c(80, 18, 1.9, 0.1)))

# `summary` of each column in each group, with each row repeated by its count.
by_repeating <- function(summary, weights, codes) {
  rows <- rep(seq_len(30001), weights %||% 1)
  parts <- split(rows, if (is.null(codes)) 1 else codes[rows])
  unlist(lapply(awkward, function(x) lapply(parts, function(part) summary(x[part]))))
}

test_that("quantiles are those of quantile(), by weight and within groups", {
  probabilities <- c(0, 0.01, 0.25, 1 / 3, 0.5, 0.75, 1)
  for (weights in list(NULL, counts)) {
    for (codes in list(NULL, groups)) {
      found <- core_quantiles(awkward, 30001, weights, codes, probabilities, 1L)
      summary <- function(x) quantile(x, probabilities, na.rm = TRUE)
      expect_close(found, by_repeating(summary, weights, codes), 1e-9)
      expect_identical(core_quantiles(awkward, 30001, weights, codes, probabilities, 3L), found)
    }
  }
  expect_identical(core_quantiles(awkward["constant"], 30001, counts / 7, NULL, 0.3, 1L)[1], 0.1)
  expect_true(is.na(core_quantiles(list(c(NA, NaN)), 2, NULL, NULL, 0.5, 1L)))
})

test_that("modes are the first of the commonest in table(), by weight and within groups", {
  summary <- function(x) {
    values <- sort(unique(x), na.last = TRUE)
    values[which.max(table(match(x, values)))]
  }
  for (weights in list(NULL, counts)) {
    for (codes in list(NULL, groups)) {
      found <- core_modes(awkward, 30001, weights, codes, 2L)
      expect_close(found, by_repeating(summary, weights, codes), 1e-15)
    }
  }
  expect_identical(core_modes(list(c(1, 1, 0, -0, 0, -0, 1)), 7, NULL, NULL, 1L)[1], 0)
})

test_that("spreads are those of sd() and range(), even beside a large mean", {
  for (x in c(awkward[c("smooth", "tied", "gappy", "gappy_counts")], list(awkward$smooth + 1e7))) {
    for (weights in list(NULL, counts)) {
      all <- na.omit(rep(x, weights %||% 1))
      count <- sum(!is.na(x) & (weights %||% 1) > 0)
      expected <- c(count, length(all), sum(all), var(all) * (length(all) - 1), range(all))
      expect_close(core_dispersion(x, weights), expected, 1e-10)
    }
  }
})

test_that("values are numbered as match() numbers them", {
  accent <- c("caf\u00e9", iconv("caf\u00e9", "UTF-8", "latin1"), NA, "NA", "cafe")
  others <- list(c(NA, NaN, 0, -0, NA + 1), accent, paste(awkward$gappy_counts), 1i * (1:4 %% 2))
  largest <- .Machine$integer.max
  ids <- list(c(2L, -1L, 2L, 0L), largest - c(0L, 1L, 0L), c(-largest, NA, NA), integer())
  for (x in c(awkward, others, ids)) {
    expect_identical(
      number_values(x),
      list(codes = match(x, unique(x)), first = which(!duplicated(x)))
    )
  }
})

test_that("text is sorted by the locale", {
  text <- c("b", "B", "a10", "A2", "_z", "\u00e9", "f")
  for (locale in c("C", Sys.getenv("LANG", "C"))) {
    withr::with_collate(locale, expect_identical(sort_text(text), sort(text)))
  }
})
