# The logarithms of each link's two tails and density, from R's distribution functions.
symmetric_link <- function(distribution, density, reach) {
  list(
    reach = reach,
    mean = distribution,
    density = density,
    log_success = function(x) distribution(x, log.p = TRUE),
    log_failure = function(x) distribution(-x, log.p = TRUE)
  )
}

exact_links <- list(
  logit = symmetric_link(plogis, dlogis, c(-700, 700)),
  probit = symmetric_link(pnorm, dnorm, c(-37, 37)),
  cauchit = symmetric_link(pcauchy, dcauchy, c(-1e6, 1e6)),
  cloglog = list(
    reach = c(-700, 5),
    mean = function(x) -expm1(-exp(x)),
    density = function(x) exp(x) * exp(-exp(x)),
    log_success = function(x) pexp(exp(x), log.p = TRUE),
    log_failure = function(x) -exp(x)
  )
)

contributions <- function(what, name, x, outcome) {
  core_contributions(what, new_link(name), x, rep(outcome, length(x)), NULL, 1L)
}

test_that("the vector math is within 1e-13 on every target, tails included", {
  for_each_target(
    for (name in names(exact_links)) {
      exact <- exact_links[[name]]
      x <- c(
        0, seq(exact$reach[1], exact$reach[2], length.out = 4001), seq(-5, 5, by = 0.003),
        10^-(1:20)
      )
      expect_close(core_curve(new_link(name), x, 0L), exact$mean(x), 1e-13)
      expect_close(core_curve(new_link(name), x, 1L), exact$density(x), 1e-13)
      expect_close(contributions("log_likelihood", name, x, 1), exact$log_success(x), 1e-13)
      expect_close(contributions("log_likelihood", name, x, 0), exact$log_failure(x), 1e-13)
      expect_close(contributions("score", name, x, 1), exact$density(x) / exact$mean(x), 1e-13)
    }
  )
})

test_that("log-probabilities and scores hold where the probability underflows", {
  for_each_target({
    x <- -c(40, 1e3, 1e8)
    expect_close(contributions("log_likelihood", "probit", x, 1), pnorm(x, log.p = TRUE), 1e-13)
    mills_series <- (1 - 1 / x^2 + 3 / x^4 - 15 / x^6 + 105 / x^8 - 945 / x^10) / -x
    expect_close(contributions("score", "probit", x, 1), 1 / mills_series, 1e-13)
    expect_identical(contributions("log_likelihood", "logit", c(-1e4, 1e4), 1), c(-1e4, 0))
    expect_identical(contributions("log_likelihood", "cloglog", c(-1e4, 1e4), 1), c(-1e4, 0))
    expect_identical(core_curve(new_link("probit"), c(-1e200, 1e200), 0L), c(0, 1))
    expect_close(core_curve(new_link("log"), -700:700, 0L), exp(-700:700), 1e-13)
  })
})

test_that("each derivative of a link is the slope of the one before", {
  links <- c(
    lapply(c(names(exact_links), "identity", "log"), new_link), list(new_link("power", -0.5))
  )
  x <- c(0.3, 0.77, 1.9)
  for_each_target(
    for (link in links) {
      for (logarithm in c(FALSE, TRUE)) {
        curves <- function(x, orders) sapply(orders, function(k) core_curve(link, x, k, logarithm))
        expect_equal(
          curves(x, 1:3),
          central_difference(function(h) curves(x + h, 0:2), 1e-3),
          tolerance = 1e-9
        )
      }
    }
  )
})

test_that("observed and expected information follow from the score", {
  x <- c(-3, -0.4, 0.2, 1.5)
  for_each_target(
    for (name in names(exact_links)) {
      observed <- central_difference(function(h) -contributions("score", name, x + h, 0.3), 1e-3)
      expect_close(contributions("observed", name, x, 0.3), observed)
      mean <- exact_links[[name]]$mean(x)
      expect_close(
        contributions("expected", name, x, 1),
        exact_links[[name]]$density(x)^2 / (mean * (1 - mean)),
        1e-12
      )
    }
  )
})

test_that("fits and effects agree with plain R on every target", {
  # One row more than two blocks, so that the last block is almost all padding.
  data <- mixed_rows(1025)
  fit <- tight_glm(mixed_formula, binomial("probit"), data, weights = weight)
  quantities <- reference_quantities(
    reference_prediction(fit),
    data,
    c("x", "count", "z", "group", "side")
  )
  expected <- function(rows) {
    averages <- lapply(quantities, function(quantity) {
      reference_average(fit, quantity, data, data$weight * rows)
    })
    rbind(vapply(averages, `[[`, 0, "estimate"), vapply(averages, `[[`, 0, "error"))
  }
  overall <- expected(TRUE)
  in_third <- expected(data$cluster == 3)
  for_each_target({
    fast <- glm_fast(mixed_formula, binomial("probit"), data, weight, weight_type = "frequency")
    expect_close(coef(fast), coef(fit))
    expect_close(diag(vcov(fast)), diag(vcov(fit)))
    expect_close(hatvalues(fast), hatvalues(fit), 1e-7)
    table <- margins_fast(fit, weight_type = "frequency")
    expect_close(rbind(table$AME, table$SE), overall)
    table <- subset(margins_fast(fit, by = "cluster", weight_type = "frequency"), cluster == 3)
    expect_close(rbind(table$AME, table$SE), in_third)
  })
})

test_that("sums are right for every count of columns and rows that a tile can leave over", {
  withr::local_seed(1)
  for_each_target(
    for (columns in 1:11) {
      data <- as.data.frame(matrix(rnorm((20 + columns) * (columns + 1)), ncol = columns + 1))
      fast <- glm_fast(V1 ~ ., gaussian(), data)
      expect_close(coef(summary(fast))[, 1:2], coef(summary(lm(V1 ~ ., data)))[, 1:2], 1e-9)
    }
  )
})

test_that("products of matrices are R's, for any shape and number of threads", {
  withr::local_seed(1)
  for (size in list(c(1, 1, 1), c(3, 0, 2), c(0, 4, 2), c(97, 515, 200), c(200, 9, 5))) {
    left <- matrix(rnorm(size[1] * size[2]), size[1], size[2])
    right <- matrix(rnorm(size[2] * size[3]), size[2], size[3])
    for_each_target({
      product <- core_product(left, right)
      expect_equal(product, left %*% right, tolerance = 1e-13)
      expect_identical(core_product(t(left), t(right), TRUE, TRUE, threads = 3), product)
      square <- core_product(right, right, transpose_left = TRUE, symmetric = TRUE)
      expect_equal(square, crossprod(right), tolerance = 1e-13)
    })
  }
})

test_that("a triangle that ends in an identity is solved as any other", {
  triangle <- diag(5)
  triangle[1:2, 1:3] <- c(2, 0, 3, 4, 5, 6)
  right <- matrix(sin(1:15), 5)
  for (transpose in c(FALSE, TRUE)) {
    expect_close(
      solve_upper(triangle, right, transpose),
      backsolve(triangle, right, 5, TRUE, transpose)
    )
  }
})
