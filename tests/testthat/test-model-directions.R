cell <- function(a, b, n, events) data.frame(a, b, y = rep(1:0, c(events, n - events)))

quietly <- function(code) suppressWarnings(suppressMessages(code))

# Estimates, standard errors and what is missing, to within what `glm()` reaches.
expect_same_verdicts <- function(actual, expected, tolerance = 1e-4) {
  for (column in c(estimate_column(expected), "SE")) {
    testthat::expect_identical(is.finite(actual[[column]]), is.finite(expected[[column]]))
    testthat::expect_equal(actual[[column]], expected[[column]], tolerance = tolerance)
  }
}

test_that("an empty cell is not estimable, however far in a tail its index would lie", {
  data <- rbind(cell("0", "0", 1000, 20), cell("1", "0", 1000, 600), cell("0", "1", 1000, 600))
  for (link in probability_links) {
    for (fit in list(
      glm(y ~ a * b, binomial(link), data),
      glm_fast(y ~ a * b, binomial(link), data)
    )) {
      expect_caution(table <- margins_fast(fit, by = "b"), "cannot identify")
      expect_close(table$AME, c(0.58, NA, NA, 0.58), 1e-6)
      expect_caution(table <- predictions_fast(fit, at = list(a = "1", b = 0:1)), "cannot identify")
      expect_close(table$Prediction, c(0.6, NA), 1e-6)
    }
  }
})

test_that("a level that occurs only among separated rows has no effect", {
  data <- rbind(
    cell("a", "p", 30, 0),
    cell("a", "r", 20, 0),
    cell("b", "p", 30, 12),
    cell("c", "p", 30, 20)
  )
  expect_caution(table <- margins_fast(y ~ a + b, data), "no estimate for `ab`, `ac` and `br`")
  expect_identical(table$AME, rep(NA_real_, 3))
  expect_identical(quietly(interaction_effects(y ~ a + b, c("a", "b"), data))$AME, rep(NA_real_, 2))
  table <- quietly(predictions_fast(y ~ a + b, data, at = list(a = c("a", "b"), b = c("p", "r"))))
  expect_close(table$Prediction, c(0, 0.4, 0, NA))
  expect_close(table$SE, c(NA, sqrt(0.4 * 0.6 / 30), NA, NA))
  units <- quietly(unit_effects(y ~ a + b, data, "a"))
  expect_close(units$dydx_ab, ifelse(data$b == "r", NA, 0.4))
})

test_that("a slope that runs off in a group has no average", {
  withr::local_seed(4)
  data <- data.frame(x = rnorm(200), g = c("a", "b"))
  data$y <- ifelse(data$g == "b", data$x > 0, runif(200) < plogis(data$x))
  alone <- margins_fast(y ~ x, data[data$g == "a", ])
  for (fit in quietly(list(glm(y ~ x * g, binomial, data), glm_fast(y ~ x * g, data = data)))) {
    expect_identical(quietly(margins_fast(fit, variables = "x"))$AME, NA_real_)
    table <- quietly(margins_fast(fit, variables = "x", by = "g"))
    expect_close(table[c("AME", "SE")], c(alone$AME, NA, alone$SE, NA), 1e-4)
    expect_identical(quietly(margins_fast(fit, NULL, "x", by = "g", type = "link"))$AME[2], Inf)
  }
})

test_that("a separated level is infinite on the scales of the index and the logarithm", {
  fit <- quietly(glm(lfp ~ age + factor(kids5), binomial("probit"), women))
  expect_caution(table <- margins_fast(fit, type = "link"), "infinite for `kids53`")
  expect_close(table$AME, c(coef(fit)[2:4], -Inf))
  expect_identical(quietly(margins_fast(fit, NULL, "kids5", slope = "eydx"))$AME[3], -Inf)
})

test_that("a limit is exact, even for rows that the search left short of it", {
  withr::local_seed(6)
  data <- data.frame(x = c(rnorm(300, sd = 3), rep(-5, 4)), g = rep(c("a", "b"), c(300, 4)))
  data$y <- (data$x + rnorm(304) > 0) * (data$g == "a")
  fit <- quietly(glm(y ~ x + g, binomial("probit"), data))
  expect_gt(mean(predict(fit, transform(data, g = "b"), "response")), 0.1)
  expect_identical(quietly(predictions_fast(fit, at = list(g = "b")))$Prediction, 0)
})

test_that("columns that agree only to single precision spoil no other estimate", {
  data <- transform(women, third = faminc / 3e3, total = signif(nwifeinc + faminc / 3e3, 8))
  fit <- lm(hours ~ nwifeinc + third + total + educ, data)
  expect_true(is.na(coef(fit)[["total"]]))
  expect_identical(is.na(quietly(margins_fast(fit))$AME), c(TRUE, TRUE, TRUE, FALSE))
  expect_close(predictions_fast(fit)$Prediction, mean(data$hours))
})

sparse_design <- function() {
  cells <- expand.grid(a = c("a", "b", "c"), b = c("p", "q", "r"), stringsAsFactors = FALSE)
  cells$n <- sample(c(0, 2, 6, 12), 9, TRUE, c(2, 1, 3, 4))
  cells$share <- sample(c(0, 0.5, 1), 9, TRUE, c(3, 5, 1))
  data <- do.call(rbind, with(cells[cells$n > 0, ], Map(cell, a, b, n, n * share)))
  transform(data, a = factor(a), b = factor(b), x = sample(-2:2, nrow(data), TRUE))
}

test_that("what exists does not depend on base levels, start, row order, route or link", {
  withr::local_seed(10)
  seen <- NULL
  for (round in 1:40) {
    data <- sparse_design()
    formula <- sample(c(y ~ a + b, y ~ a * b, y ~ a + b + x, y ~ a * x + b), 1)[[1]]
    fit <- tryCatch(quietly(glm_fast(formula, data = data)), marginsfast_error = function(e) NULL)
    if (is.null(fit)) {
      next
    }
    questions <- function(fit) {
      quietly(list(
        predictions_fast(fit, at = list(a = levels(data$a), b = levels(data$b))),
        predictions_fast(fit, at = list(b = levels(data$b))),
        margins_fast(fit, variables = "a", change = list(a = levels(data$a)[1:2])),
        if ("x" %in% all.vars(formula)) margins_fast(fit, variables = "x")
      ))
    }
    expected <- Filter(length, questions(fit))
    rebased <- transform(data, a = factor(a, rev(levels(a))), b = ordered(b))
    twins <- quietly(list(
      glm_fast(formula, data = rebased[sample(nrow(data)), ]),
      glm_fast(formula, data = data, start = rnorm(length(coef(fit)))),
      glm(formula, binomial, rebased)
    ))
    for (twin in twins) {
      Map(expect_same_verdicts, Filter(length, questions(twin)), expected)
    }
    for (link in c("probit", "cloglog")) {
      other <- Filter(length, questions(quietly(glm_fast(formula, binomial(link), data))))
      missing <- function(tables) lapply(tables, function(x) is.na(c(coef(x), x$SE)))
      expect_identical(missing(other), missing(expected))
    }
    seen <- c(seen, with(expected[[1]], paste(is.na(Prediction), is.na(SE))))
  }
  expect_gt(min(table(seen)[c("TRUE TRUE", "FALSE TRUE", "FALSE FALSE")]), 20)
})
