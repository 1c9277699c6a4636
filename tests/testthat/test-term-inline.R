test_that("a user's function is differentiated exactly", {
  cube <- function(x) x^3
  expect_hand_slope(cube(log(age)), 3 * log(age)^2 / age)
  box_cox <- function(x, power = 0.5) if (power == 0) log(x) else (x^power - 1) / power
  expect_hand_slope(box_cox(age), age^-0.5)
  expect_hand_slope(box_cox(power = 0, cube(age)), 3 / age)
  waves <- function(x) cbind(sin(x / 5), cos(x / 5))
  expect_hand_slope(waves(age), cbind(cos(age / 5), -sin(age / 5)) / 5)
})

test_that("statistics inside a user's function are held", {
  spread <- function(x, ...) {
    if (!is.numeric(x)) {
      stop("Numbers only.")
    }
    centre <- mean(x, ...)
    (x - centre)^2
  }
  expect_hand_slope(spread(age), 2 * (age - mean(age)))
  expect_hand_slope(spread(age, trim = 0.2), 2 * (age - mean(age, trim = 0.2)))
  winsorise <- function(x) {
    ends <- quantile(x, c(0.1, 0.9))
    x[x < ends[1]] <- ends[1]
    x[x > ends[2]] <- ends[2]
    x
  }
  ends <- quantile(women$age, c(0.1, 0.9), names = FALSE)
  expect_same_model(lfp ~ winsorise(age), lfp ~ pmin(pmax(age, ends[1]), ends[2]))
  demean <- function(x, group) x - tapply(x, group, mean)[group]
  expect_hand_slope(demean(age, place), 1)
})

test_that("a function that finds rows for itself is refused", {
  hidden <- women$educ
  scaled <- function(x) x * hidden
  expect_refusal(
    margins_fast(probit(lfp ~ scaled(age))),
    "`scaled\\(age\\)` does not treat each row"
  )
})

test_that("a function's own names mean what they do in R", {
  listed <- function(x) {
    moments <- list(mean = mean(x), sd = sd(x))
    ((x - moments$mean) / moments$sd)^2
  }
  expect_hand_slope(listed(age), 2 * (age - mean(age)) / var(age))
  late <- function(x, centre = mean(x)) {
    x <- log(x)
    (x - centre)^2
  }
  expect_hand_slope(late(age), 2 * (log(age) - mean(log(age))) / age)
  enclosing <- function(x) {
    centre <- mean(x)
    vapply(x, function(x) (x - centre)^2, 0)
  }
  expect_hand_slope(enclosing(age), 2 * (age - mean(age)))
})
