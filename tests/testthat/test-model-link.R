user_family <- function(linkinv, slope, name = "own") {
  linkfun <- function(mu) {
    vapply(mu, function(p) uniroot(function(x) linkinv(x) - p, c(-9, 9), tol = 1e-13)$root, 0)
  }
  link <- list(linkfun = linkfun, linkinv = linkinv, mu.eta = slope, name = name)
  binomial(structure(c(link, valideta = function(eta) TRUE), class = "link-glm"))
}

# The curve, and its first three derivatives by R's own algebra.
derivatives_of <- function(curve) {
  lapply(Reduce(function(code, k) D(code, "x"), 1:3, curve, accumulate = TRUE), function(code) {
    function(x) eval(code)
  })
}

user_curves <- lapply(
  expression(
    guessing = 0.98 / (1 + exp(-x)) + 0.01,
    loglog = exp(-exp(-x)),
    aranda_ordaz = 1 - (1 + 0.5 * exp(x))^-2,
    t2 = 0.5 + x / (2 * sqrt(2 + x^2))
  ),
  derivatives_of
)

test_that("a link is known by its curve, whatever its name", {
  for (kind in probability_links) {
    family <- replace(binomial(kind), "link", "identity")
    expect_identical(read_link(family), new_link(kind, bounded = TRUE))
  }
  family <- user_family(function(x) pnorm(x), function(x) dnorm(x), "logit")
  expect_identical(read_link(family)$kind, "probit")
  expect_true(is_fittable(family))
  expected <- tight_glm(lfp ~ age + school, binomial("probit"), women)
  fast <- glm_fast(lfp ~ age + school, family, women)
  expect_identical(fast$family$link, "probit")
  expect_close(coef(fast), coef(expected), 1e-7)
  expect_same_numbers(
    margins_fast(tight_glm(lfp ~ age + school, family, women)),
    margins_fast(expected)
  )
  expect_false(is_least_squares(replace(gaussian("log"), "link", "identity")))
  expect_true(is_least_squares(replace(gaussian(), "link", "mu^1")))
  clamped <- user_family(
    function(x) plogis(pmin(x, 7)),
    function(x) dlogis(x) * (x < 7),
    "logit"
  )
  expect_identical(read_link(clamped)$kind, "table")
  expect_refusal(glm_fast(lfp ~ age, clamped, women), "curve of its own")
  skip_if_not_installed("statmod")
  expect_identical(read_link(statmod::tweedie(1.5, 0)), new_link("log", bounded = FALSE))
  expect_identical(read_link(statmod::tweedie(1.5, 0.5)), new_link("power", 2))
})

test_that("a tabulated link has the derivatives of the user's curve", {
  index <- c(seq(-5, 30, by = 0.0137), 100)
  for (curve in user_curves) {
    link <- read_link(user_family(curve[[1]], curve[[2]]))
    expect_identical(link[c("kind", "bounded")], list(kind = "table", bounded = TRUE))
    for_each_target({
      for (order in 0:3) {
        gaps <- core_curve(link, index, order) - curve[[order + 1]](index)
        expect_lt(max(abs(gaps)), c(1e-11, 1e-11, 1e-9, 1e-7)[order + 1])
      }
    })
    expect_close(core_curve(link, c(-Inf, Inf, NA), 0L), c(curve[[1]](c(-1e15, 1e15)), NA))
  }
  link <- read_link(user_family(user_curves$loglog[[1]], user_curves$loglog[[2]]))
  index <- seq(-2, 3, by = 0.1)
  for (order in 0:3) {
    expect_close(core_curve(link, index, order, TRUE), -(-1)^order * exp(-index), 1e-6)
  }
})

test_that("a tabulated link may have a kink, noise, no bound or a limited domain", {
  index <- seq(-6.001, 6, by = 0.01)
  laplace <- function(x) ifelse(x < 0.3, exp(x - 0.3) / 2, 1 - exp(0.3 - x) / 2)
  softplus <- function(x) pmax(x, 0) + log1p(exp(-abs(x)))
  guessing <- user_curves$guessing[[1]]
  cases <- list(
    list(laplace, function(x) exp(-abs(x - 0.3)) / 2, TRUE),
    list(guessing, function(x) (guessing(x + 1e-5) - guessing(x - 1e-5)) / 2e-5, TRUE),
    list(softplus, plogis, FALSE),
    list(function(x) sqrt(x + 2.5), function(x) 0.5 / sqrt(x + 2.5), FALSE)
  )
  for (case in cases) {
    link <- read_link(list(link = "own", linkinv = case[[1]], mu.eta = case[[2]]))
    expect_identical(link$bounded, case[[3]])
    for (order in 0:1) {
      expected <- suppressWarnings(case[[order + 1]](index))
      expect_equal(core_curve(link, index, order), expected, tolerance = 1e-9)
    }
  }
})

test_that("a link that the user wrote gives the effects of its own functions", {
  for (curve in user_curves) {
    family <- user_family(curve[[1]], curve[[2]])
    fit <- tight_glm(lfp ~ age * educ + school, family, women)
    expect_all_effects(fit, women, c("age", "educ", "school"))
    x <- model.matrix(fit)
    b <- coef(fit)
    index <- fit$linear.predictors
    by_age <- b[["age"]] + b[["age:educ"]] * women$educ
    by_educ <- b[["educ"]] + b[["age:educ"]] * women$age
    expect_close(
      interaction_effects(fit, c("age", "educ"))$AME,
      mean(curve[[3]](index) * by_age * by_educ + curve[[2]](index) * b[["age:educ"]])
    )
    expect_close(
      margins_fast(fit, variables = "age", slope = "eyex")$AME,
      mean(women$age * by_age * curve[[2]](index) / curve[[1]](index))
    )
    expect_close(unit_effects(fit, variables = "age")$dydx_age, by_age * curve[[2]](index))
    score <- function(b) {
      mean <- curve[[1]](c(x %*% b))
      colSums(x * (women$lfp - mean) * curve[[2]](c(x %*% b)) / (mean * (1 - mean)))
    }
    hessian <- vapply(seq_along(b), function(k) Im(score(b + 1e-30i * (seq_along(b) == k))), b)
    expect_same_numbers(
      margins_fast(fit, information = "observed"),
      margins_fast(fit, vcov = solve(-1e30 * hessian)),
      1e-6
    )
  }
})

test_that("a link that is no single smooth curve is refused by name", {
  guessing <- user_curves$guessing[[1]]
  expect_refusal(read_link(user_family(guessing, dlogis, "guess")), "\"guess\".*not the derivative")
  expect_refusal(read_link(user_family(plogis, dnorm, "logit")), "not the derivative")
  exposure <- rep(1:3, 251)
  nests <- user_family(function(x) plogis(x)^exposure, dlogis, "logexp")
  expect_refusal(read_link(nests), "\"logexp\" differs from row to row")
  rough <- user_family(function(x) round(plogis(x), 5), dlogis)
  expect_refusal(read_link(rough), "cannot be followed")
})
