gappy <- transform(
  mixed_rows(3000),
  x = replace(x, c(1, 40:60, 513, 3000), NA),
  count = replace(count, seq(7, 3000, by = 97), NA),
  text = replace(letters[cluster %% 3 + 1], 90, NA)
)
formula <- update(mixed_formula, ~ . + text + poly(z, 2, raw = TRUE) - z:x - side:z + offset(shift))

test_that("a fit that drops rows is the fit to a copy without them, with every kernel", {
  environment(formula) <- environment()
  for (rows in list(TRUE, gappy$z > 0.03, gappy$z > 0.6, gappy$z > 0.9, 3000:200, gappy$x > -1)) {
    copy <- na.omit(gappy[rows, ])
    for_each_target({
      fit <- glm_fast(formula, binomial("probit"), gappy, subset = rows, vcov = ~cluster)
      expected <- glm_fast(formula, binomial("probit"), copy, vcov = ~cluster)
      expect_identical(coef(summary(fit)), coef(summary(expected)))
    })
    expect_close(coef(fit), coef(tight_glm(formula, binomial("probit"), copy)), 1e-6)
    for (where in c("observed", "means", "medians", "modes")) {
      expect_same_numbers(
        margins_fast(fit, where = where, by = "side", change = "iqr"),
        margins_fast(expected, where = where, by = "side", change = "iqr")
      )
    }
  }
})

test_that("the model frame is that of glm(), before and after saving", {
  for (data in list(gappy, na.omit(gappy))) {
    fit <- glm_fast(y ~ x + count + log(z) + group, data = data, subset = cluster > 2)
    expected <- glm(y ~ x + count + log(z) + group, binomial, data, subset = cluster > 2)$model
    for (one in list(fit, unserialize(serialize(fit, NULL)))) {
      for (frame in list(one$model, one[["model"]], model.frame(one))) {
        expect_equal(frame, expected, ignore_attr = "terms")
      }
      for (rows in list(c(9L, 2L, 2L), c(1L, NA, 5000L), -(1:3), 2.5, integer())) {
        expect_identical(one$model$x[rows], expected$x[rows])
        expect_identical(one$model$count[rows], expected$count[rows])
      }
      expect_identical(one$data, data)
    }
  }
})

test_that("editing the frame changes neither the data nor the fit", {
  data <- unserialize(serialize(gappy, NULL))
  fit <- glm_fast(y ~ x + count, data = data)
  frame <- fit$model
  frame$x[1] <- frame$count[1] <- 99L
  expect_identical(data, gappy)
  expect_identical(as.list(fit$model[1, ]), as.list(gappy[2, names(frame)]), ignore_attr = TRUE)
  fit$data$x <- NULL
  expect_refusal(margins_fast(fit), "lost columns")
})

test_that("a saved fit holds each column once", {
  data <- withr::with_seed(1, data.frame(y = rbinom(2e4, 1, 0.5), matrix(rnorm(4e5), ncol = 20)))
  formula <- as.formula("y ~ .", globalenv())
  size <- function(x) length(serialize(x, NULL))
  expect_lt(size(glm_fast(formula, data = data)), 1.3 * size(data))
  data$X1[1:400] <- NA
  expect_lt(size(glm_fast(formula, data = data)), 1.3 * size(data))
})

test_that("a formula that was made along with its data does not save that again", {
  make <- function(cutoff) {
    data <- data.frame(y = rep(0:1, 1e4), x = sin(1:2e4), matrix(cos(seq_len(4e5)^2), ncol = 20))
    side <- rep(c("a", "a", "b", "b"), 5e3)
    formula <- y ~ . + I(x > cutoff)
    list(data = data, formula = formula)
  }
  environment(make) <- globalenv()
  made <- make(0.5)
  fit <- glm_fast(made$formula, data = made$data)
  expect_lt(length(serialize(fit, NULL)), 1.4 * length(serialize(made$data, NULL)))
  expected <- glm(made$formula, binomial, made$data, control = list(epsilon = 1e-14))
  expect_same_numbers(margins_fast(fit, by = "side"), margins_fast(expected, by = "side"))
  expect_true(exists("data", environment(made$formula), inherits = FALSE))
})

test_that("dropping rows copies no column of numbers", {
  data <- withr::with_seed(1, data.frame(y = rbinom(1e5, 1, 0.5), matrix(rnorm(2e6), ncol = 20)))
  data$X1[1:2000] <- NA
  megabytes <- function(code) {
    before <- gc(reset = TRUE)["Vcells", "used"]
    force(code)
    8e-6 * (gc()["Vcells", "max used"] - before)
  }
  margins_fast(y ~ ., data[2001:2100, ])
  # The columns take 16, and the fit's own vectors about a third of that.
  expect_lt(megabytes(margins_fast(y ~ ., data, subset = X1 > -2)), 10)
})

test_that("no column of a data.table can be changed under a fit", {
  skip_if_not_installed("data.table")
  data <- data.table::as.data.table(transform(gappy, day = as.Date("2000-01-01") + cluster))
  fit <- glm_fast(y ~ x + count + side + group + text, data = data)
  answers <- function() list(margins_fast(fit, by = c("text", "side"), vcov = ~cluster), fit$data)
  before <- unserialize(serialize(answers(), NULL))
  data.table::setorder(data, z)
  data.table::setattr(data$group, "levels", LETTERS[1:5])
  data.table::setnames(data, c("x", "count"), c("count", "x"))
  expect_identical(answers(), before)
})

test_that("shared columns survive a collection at every allocation", {
  skip_on_cran()
  columns <- list(real = sqrt(1:40), whole = 40:1 + 0L, text = letters)
  gctorture(TRUE)
  withr::defer(gctorture(FALSE))
  views <- core_row_views(core_row_views(core_copy_columns(columns, 1L)[1:2], 2:39), c(1L, 5L, 6L))
  found <- list(views[[1]][3:2], views[[2]] + 0L, core_number(views[[2]])$codes)
  gctorture(FALSE)
  expect_identical(found, list(sqrt(7:6), c(39L, 35L, 34L), 1:3))
})
