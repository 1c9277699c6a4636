test_that("opaque functions are differentiated numerically", {
  expect_hand_slope(pnorm(age, 40, 5), dnorm(age, 40, 5))
  expect_hand_slope(atan2(age, educ), educ / (age^2 + educ^2))
  expect_hand_slope(outer(age, 1:2, `^`), cbind(1, 2 * age))
  expect_hand_slope(rowMeans(cbind(age, husage)), 0.5)
  by_row <- Vectorize(function(x) log(x + 1e-4))
  expect_hand_slope(by_row(exper), 1 / (exper + 1e-4), "exper")
})

test_that("opaque kinks and jumps are treated as exact ones are", {
  tent <- approxfun(c(30, 45, 60), c(0, 15, 0))
  expect_hand_slope(tent(age), ifelse(age < 45, 1, -1))
  expect_hand_slope(sapply(age, function(x) max(x - 40, 0)), age >= 40)
  expect_hand_slope(sapply(age, function(x) if (x > 40) x else 0), age > 40)
})

test_that("a numerical slope does not stride over a period", {
  expect_hand_slope(sapply(age, function(x) x + sinpi(2 * x)), 1 + 2 * pi)
})

test_that("a slope in a few rows is not taken for a step", {
  hinge <- Vectorize(function(x) max(x - 58, 0))
  data <- women
  data$age <- pmin(data$age, 57)
  data$age[c(2, 3, 751, 752)] <- c(59, 61, 60, 62)
  expect_hand_slope(hinge(age), age > 58, data = data)
})

test_that("a function that only standardises is held at its line", {
  centred <- function(x) {
    for (pass in 1:2) {
      x <- (x - mean(x)) / sd(x)
    }
    x
  }
  expect_same_model(lfp ~ centred(age) + I(centred(age)^2), lfp ~ age + I(age^2))
})

test_that("functions that mix rows are refused by name", {
  data <- transform(women, order = seq_along(age) * 7 %% 753)
  for (term in c(
    "rank(age)", "cumsum(age)", "rev(age)", "resid(lm(age ~ educ))", "rank(order)",
    'lowess(age)[["y"]]'
  )) {
    fit <- lm(reformulate(c("kids5", term), "lfp"), data)
    expect_error(margins_fast(fit), term, fixed = TRUE, class = "marginsfast_not_rowwise")
    expect_close(margins_fast(fit, variables = "kids5")$AME, coef(fit)[["kids5"]])
  }
})

test_that("the name after a dollar is no variable", {
  expect_refusal(margins_fast(probit(lfp ~ lowess(age)$y)), "does not treat each row")
})

test_that("a derivative that cannot be found is refused", {
  root <- Vectorize(function(x) sqrt(x))
  expect_refusal(margins_fast(probit(lfp ~ root(exper))), "no derivative in `exper`.*= 0")
})

test_that("a list with an element for each row is not a set of categories", {
  expect_hand_slope(unlist(lapply(age, sqrt)), 0.5 / sqrt(age))
})

test_that("a constant that is recycled along the rows is refused", {
  fit <- probit(lfp ~ educ + I(age * 1:3))
  expect_refusal(margins_fast(fit), "`age \\* 1:3` does not treat each row")
})

test_that("the lag of a rare logical does not pass for a function of each row", {
  data <- transform(women, rare = seq_along(lfp) %in% c(5, 6, 111, 202, 303, 505, 606))
  last <- function(x) c(FALSE, x[-length(x)])
  expect_refusal(margins_fast(lm(exper ~ rare + last(rare), data)), "each row on its own")
})
