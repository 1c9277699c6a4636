test_that("a linear programme finds the same separated rows, for any link, start or weights", {
  skip_if_not_installed("lpSolve")
  shares <- vapply(1:60, FUN.VALUE = 0, function(seed) {
    case <- sparse_case(seed)
    x <- model.matrix(case$formula, case$data)
    expected <- separated_by_lp(x, case$data$y)
    start <- withr::with_seed(seed, rnorm(ncol(x), sd = 3))
    order <- rev(seq_along(expected))
    turned <- transform(case$data, a = relevel(a, "4"), b = relevel(b, "2"))[order, ]
    for (link in probability_links) {
      fits <- list(
        core_verdict(case$formula, case$data, link),
        core_verdict(case$formula, case$data, link, weights = case$data$w),
        core_verdict(case$formula, case$data, link, start = start),
        core_verdict(case$formula, turned, link)
      )
      expect_identical(
        lapply(fits, `[[`, "separated"),
        list(expected, expected, expected, expected[order])
      )
    }
    if (!all(expected)) {
      expect_identical(ncol(fits[[1]]$diverging), qr(x)$rank - qr(x[!expected, ])$rank)
    }
    mean(expected)
  })
  expect_true(any(shares == 0) && any(shares == 1) && sum(shares > 0 & shares < 1) > 20)
})

steep_rows <- function(slope, link) {
  withr::local_seed(1)
  x <- rnorm(2000)
  rbind(
    data.frame(x, g = "a", y = rbinom(2000, 1, make.link(link)$linkinv(slope * x))),
    data.frame(x = c(-4, -4, 2), g = "b", y = c(0, 0, 1))
  )
}

test_that("a level with both outcomes far in the tails has a finite maximum", {
  log_hazards <- list(
    logit = function(index) plogis(-index, log.p = TRUE),
    probit = function(index) dnorm(index, log = TRUE) - pnorm(index, log.p = TRUE)
  )
  for (link in names(log_hazards)) {
    data <- steep_rows(10, link)
    rest <- coef(suppressWarnings(tight_glm(y ~ x, binomial(link), data[1:2000, ])))
    hazard <- log_hazards[[link]]
    score <- function(shift) {
      index <- rest[[1]] + rest[[2]] * c(-4, 2) + shift
      hazard(index[2]) - log(2) - hazard(-index[1])
    }
    expected <- c(rest, uniroot(score, c(0, 30), tol = 1e-12)$root)
    expect_silent(fit <- glm_fast(y ~ x + g, binomial(link), data))
    expect_close(coef(fit), expected, 1e-6)
    # Another level that is separated changes nothing.
    more <- rbind(data, data.frame(x = 0, g = "c", y = c(0, 0)))
    fit <- core_verdict(y ~ x + g, more, link)
    expect_identical(fit$separated, more$g == "c")
    expect_close(fit$coefficients[1:3], expected, 1e-6)
  }
})

test_that("a level beyond the reach of doubles is not separated, and spoils no other effect", {
  for (link in c("logit", "probit", "cloglog")) {
    data <- steep_rows(20, link)
    alone <- margins_fast(glm_fast(y ~ x, binomial(link), data[1:2000, ]))
    for (base in c("a", "b")) {
      data$g <- relevel(factor(data$g), base)
      expect_silent(fit <- glm_fast(y ~ x + g, binomial(link), data))
      expect_length(fit$diverging, 0)
      effect <- margins_fast(fit, variables = "x")
      expect_close(c(effect$AME, effect$SE), c(alone$AME, alone$SE) * 2000 / 2003, 1e-4)
    }
  }
})

test_that("a separated level is found however little it weighs, and whatever its offset", {
  data <- transform(women, light = ifelse(kids5 == 3, 1e-12, 1), far = -30 * (kids5 == 3))
  data$y <- data$lfp
  for (link in probability_links) {
    fit <- core_verdict(y ~ factor(kids5) + age, data, link, weights = data$light)
    expect_identical(fit$separated, data$kids5 == 3)
    expect_lt(max(fit$mean[data$kids5 == 3]), 1e-6)
    fit <- core_verdict(
      I(1 - y) ~ factor(kids5) + offset(-far / 5),
      transform(data, y = 1 - y),
      link
    )
    expect_identical(fit$separated, data$kids5 == 3)
  }
})

test_that("separation by the powers of a calendar year is that by the powers of its distance", {
  skip_if_not_installed("lpSolve")
  formula <- y ~ a + x + I(x^2) + I(x^3)
  for (seed in c(25, 102, 119, 231, 283, 357)) {
    data <- transform(sparse_case(seed)$data, x = round(5 * x))
    x <- model.matrix(formula, data)
    separated <- separated_by_lp(x, data$y)
    for (link in probability_links) {
      fit <- core_verdict(formula, transform(data, x = x + 2000), link)
      expect_identical(ncol(fit$diverging), qr(x)$rank - qr(x[!separated, ])$rank)
    }
  }
})
