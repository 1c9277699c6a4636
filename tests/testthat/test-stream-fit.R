claims <- claims_data()
usual <- y ~ x + I(x^2) + log(income) + treated * urban + region + plan

expect_same_fit <- function(formula, family, data = claims, ...) {
  found <- glm_fast(formula, family, in_pieces(data), ...)
  expected <- glm_fast(formula, family, data, ...)
  expect_equal(coef(found), coef(expected), tolerance = 1e-8)
  expect_equal(vcov(found), vcov(expected), tolerance = 1e-8)
  fields <- c("deviance", "null.deviance", "df.residual", "dispersion", "log_likelihood", "df")
  expect_equal(found[fields], expected[fields], tolerance = 1e-10)
  expect_equal(glance(found), glance(expected), tolerance = 1e-10)
  expect_identical(capture.output(summary(found)), capture.output(summary(expected)))
  rows <- data[c(1L, 700L, 1400L), ]
  expect_equal(
    predict(found, rows, se.fit = TRUE),
    predict(expected, rows, se.fit = TRUE),
    tolerance = 1e-8
  )
}

test_that("a fit to pieces is that of glm() to all the rows", {
  found <- glm_fast(usual, binomial("probit"), in_pieces(claims))
  expected <- glm(usual, binomial("probit"), claims, control = list(epsilon = 1e-14))
  expect_equal(coef(found), coef(expected), tolerance = 1e-7)
  expect_equal(vcov(found), vcov(expected), tolerance = 1e-7)
  expect_equal(logLik(found), logLik(expected), ignore_attr = TRUE)
  expect_equal(found$null.deviance, expected$null.deviance)
})

test_that("every family fits pieces as it fits the whole", {
  for (family in list(binomial(), binomial("probit"), binomial("cloglog"), gaussian())) {
    expect_same_fit(usual, family)
    expect_same_fit(usual, family, weights = w, vcov = ~clinic)
  }
  for (family in list(ordered_logit(), ordered_probit(), multinomial_logit())) {
    expect_same_fit(update(usual, grade ~ .), family)
    expect_same_fit(count ~ x + region, family, weights = w)
  }
})

test_that("outcomes, offsets, subsets and missing values are read as in memory", {
  data <- transform(claims, answer = c("no", "yes")[y + 1L], hits = pmin(count, year - 2001L))
  data$x[c(1:300, 900)] <- NA
  data$region[1000] <- NA
  data$y[1200] <- NA
  expect_same_fit(answer ~ x + region, binomial(), data)
  expect_same_fit(I(income > 20) ~ x + plan, binomial(), data, subset = age > 30 & year != 2002)
  expect_same_fit(cbind(hits, count - hits) ~ x + plan, binomial(), data)
  expect_same_fit(hits / count ~ x + plan, binomial(), data, weights = count)
  expect_same_fit(y ~ x + offset(age / 100), binomial(), data, offset = w / 10)
  expect_same_fit(income ~ 0 + plan + x, gaussian(), data)
  expect_same_fit(I(income + 1e6) ~ x, gaussian(), data, weights = w)
  expect_same_fit(y ~ . - family, binomial(), data[c("y", "x", "plan", "family")])
  expect_same_fit(y ~ x + plan, binomial(), data, contrasts = list(plan = "contr.sum"))
  expect_same_fit(y ~ born + I(born^2) + I(born^3), binomial(), transform(data, born = 2000 - age))
})

test_that("the search reaches the maximum from a small sample of many rows", {
  data <- claims_data(40000, 2)
  for (family in list(binomial("probit"), gaussian())) {
    expect_same_fit(usual, family, data)
  }
  expect_same_fit(grade ~ x + region, ordered_probit(), data)
  expect_same_fit(grade ~ x + region, multinomial_logit(), data)
})

test_that("pieces that are alike are fitted in fewer passes, to the same result", {
  data <- claims_data(200000, 6)
  for (case in list(
    list(y ~ x + region, binomial("probit")),
    list(grade ~ x + region, ordered_logit())
  )) {
    expected <- glm_fast(case[[1L]], case[[2L]], data)
    passes <- function(piece_of) {
      reads <- 0L
      read <- function(piece) {
        reads <<- reads + (piece == 2L)
        data[piece_of == piece, ]
      }
      found <- glm_fast(case[[1L]], case[[2L]], data_chunks(1:8, read))
      expect_equal(tidy(found), tidy(expected), tolerance = 1e-8)
      reads
    }
    mixed <- rep_len(1:8, nrow(data))
    expect_lt(passes(mixed), passes(sort(mixed)))
    passes(ceiling(8 * rank(data$x) / nrow(data)))
  }
})

test_that("a fit holds no rows, and does not grow with them", {
  size <- function(n) {
    pieces <- in_pieces(claims_data(n))
    length(serialize(glm_fast(y ~ x + income + region, data = pieces), NULL))
  }
  expect_lt(size(50000), 1.2 * size(1000))
  fit <- glm_fast(y ~ x + income, data = in_pieces(claims))
  kept <- fit$stream$data
  expect_lt(nrow(kept), 100L)
  expect_lt(nrow(merge(unique(kept[c("x", "income")]), claims)), 5L)
})

test_that("a saved fit predicts in a fresh session, and takes effects once it has its data", {
  skip_if_not_installed("callr")
  skip_unless_installed()
  cutoff <- 40
  formula <- y ~ poly(x, 2) + splines::ns(age, 3) + I(age > cutoff) + factor(year) + region
  fit <- glm_fast(formula, binomial("probit"), in_pieces(claims), vcov = ~clinic)
  file <- withr::local_tempfile()
  saveRDS(fit, file)
  expect_lt(file.size(file), 5e4)
  fresh <- callr::r(args = list(file, claims), function(file, claims) {
    library(marginsfast)
    fit <- readRDS(file)
    list(
      predicted = predict(fit, claims[1:9, ], se.fit = TRUE),
      printed = capture.output(print(fit)),
      lost = tryCatch(margins_fast(fit), error = conditionMessage),
      frame = margins_fast(fit, claims),
      pieces = margins_fast(fit, data_chunks(split(claims, claims$plan), identity))
    )
  })
  expect_equal(fresh$predicted, predict(fit, claims[1:9, ], se.fit = TRUE))
  expect_identical(fresh$printed, capture.output(print(fit)))
  expect_match(fresh$lost, "not in this session. Give it as `data`")
  for (table in fresh[c("frame", "pieces")]) {
    expect_equal(table[c("AME", "SE")], margins_fast(fit)[c("AME", "SE")], ignore_attr = TRUE)
  }
})

test_that("methods that need rows refuse, and the others answer", {
  for (family in list(binomial(), ordered_logit())) {
    fit <- glm_fast(y ~ x + region, family, in_pieces(claims))
    for (method in c(
      fitted, residuals, predict, model.frame, model.matrix, weights, simulate, hatvalues,
      cooks.distance, rstandard, influence
    )) {
      expect_error(method(fit), "holds no rows")
    }
    expect_error(anova(fit), "term by term")
    expect_error(drop1(fit), "term by term")
    whole <- glm_fast(y ~ x + region, family, claims)
    for (method in c(tidy, confint, nobs, AIC, BIC)) {
      expect_equal(method(fit), method(whole), tolerance = 1e-8)
    }
  }
})

test_that("what cannot stream is refused by name", {
  pieces <- in_pieces(claims)
  expect_error(glm_fast(y ~ x | clinic, data = pieces), "fixed or random effects is not available")
  expect_error(glm_fast(y ~ x + (1 | clinic), data = pieces), "fixed or random effects")
  expect_error(glm_fast(y ~ x, data = pieces, penalty = "firth"), "firth")
  expect_error(glm_fast(y ~ x, binomial("cauchit"), pieces), "cauchit")
  expect_error(glm_fast(y ~ x, data = pieces, subset = 1:10), "must hold all variables")
  expect_error(glm_fast(y ~ x, data = pieces, weights = claims$w), "a chunk at a time")
  expect_error(glm_fast(y ~ x + incom, data = pieces), "Did you mean `income`")
  expect_error(glm_fast(y ~ log(x), data = pieces, na.action = na.fail), "missing values in 7")
  expect_error(glm_fast(y ~ log(age - 20), data = pieces), "In piece 2: .* is -Inf in row")
  expect_error(glm_fast(y ~ x, data = pieces, subset = age > 99), "no rows to fit")
  expect_error(glm_fast(y ~ x, data = pieces, weights = count), "whole numbers")
  expect_error(glm_fast(y ~ x, data = pieces, weights = x), "not negative")
  expect_error(glm_fast(age ~ x, data = pieces), "between 0 and 1")
  expect_error(glm_fast(region ~ x, ordered_logit(), pieces), "text, which has no order")
  ids <- data_chunks(1:3, function(k) data.frame(y = 0:1, id = paste(k, 1:6000)))
  expect_error(glm_fast(y ~ id, data = ids), "`id` has over 10,000 levels")
})

test_that("rare levels cost few passes", {
  withr::local_seed(1)
  data <- data.frame(x = rnorm(40000), town = factor(sample(60L, 40000, TRUE, 1 / 1:60)))
  data$y <- rbinom(40000, 1, plogis(data$x))
  pieces <- split(data, rep(1:4, 10000))
  reads <- 0L
  read <- function(k) {
    reads <<- reads + (k == 2L)
    pieces[[k]]
  }
  found <- glm_fast(y ~ x + town, data = data_chunks(1:4, read))
  expect_equal(coef(found), coef(glm_fast(y ~ x + town, data = data)), tolerance = 1e-8)
  expect_lte(reads, 6L)
})

test_that("a sample that has grown too large is thinned evenly", {
  parts <- lapply(1:4, function(k) draw_sample(data.frame(k = k, row = 1:1000), 1:1000, 500))
  sample <- thin_sample(parts, cells = 4 * 200)$parts[[1L]]
  expect_identical(c(table(sample$k, sample$row > 500)) %in% 24:26, rep(TRUE, 8L))
})
