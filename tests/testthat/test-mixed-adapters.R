# `spread(parameters)` is the covariance of the columns of `random`, whose parameters follow the
# coefficients.
with_slopes <- function(fixed, random, spread, link) {
  function(data) {
    x <- model.matrix(fixed, data)
    z <- model.matrix(random, data)
    function(parameters) {
      own <- seq_len(ncol(x))
      variance <- rowSums((z %*% spread(parameters[-own])) * z)
      reference_mixture(drop(x %*% parameters[own]), variance, link)
    }
  }
}

lower_square <- function(theta) {
  root <- diag(floor(sqrt(2 * length(theta))))
  root[lower.tri(root, TRUE)] <- theta
  tcrossprod(root)
}

glmer <- function(formula, data, link = "logit", ..., derivatives = TRUE) {
  control <- lme4::glmerControl("bobyqa", calc.derivs = derivatives, tolPwrss = 1e-12)
  arguments <- list(formula, data, binomial(link), control = control, ...)
  suppressMessages(do.call(lme4::glmer, arguments))
}

lme4_reference <- function(fit, quantity, data) {
  order <- c(length(fit@theta) + seq_along(fit@beta), seq_along(fit@theta))
  covariance <- 2 * solve(fit@optinfo$derivs$Hessian)[order, order]
  reference_delta(quantity, data, c(fit@beta, fit@theta), covariance)
}

test_that("a Hessian that lme4 did not keep is worked out once for each fit", {
  skip_if_not_installed("lme4")
  withr::local_seed(1)
  data <- data.frame(x = rnorm(300), id = gl(30, 10), year = gl(10, 1, 300))
  data$y <- rbinom(300, 1, plogis(data$x + rnorm(30)[data$id] + rnorm(10)[data$year]))
  fits <- lapply(list(data, data[-1L, ]), function(rows) {
    glmer(y ~ x + (1 | id) + (1 | year), rows, derivatives = FALSE)
  })
  session$curvatures <- NULL
  errors <- vapply(fits[c(1L, 2L, 1L)], function(fit) margins_fast(fit)$SE, 0)
  expect_identical(utils::numhash(session$curvatures), 2L)
  expect_identical(errors == errors[1L], c(TRUE, FALSE, TRUE))
})

test_that("a random slope moves the variance along with its variable", {
  skip_if_not_installed("lme4")
  for (link in c("logit", "probit", "cloglog", "cauchit")) {
    data <- mixed_data(30, 12, link = link, slope = 0.8)
    fit <- glmer(y ~ x + between + (1 + x | id), data, link)
    risk <- with_slopes(~ x + between, ~x, lower_square, link)
    slope <- reference_slope(risk, "x")
    agrees <- function(table, quantity) {
      expect_equal(estimate_and_error(table), lme4_reference(fit, quantity, data), tolerance = 1e-4)
    }
    agrees(predictions_fast(fit), risk)
    agrees(margins_fast(fit, variables = "x"), slope)
    agrees(
      margins_fast(fit, variables = "x", change = list(x = 0:1)),
      reference_change(risk, "x", 0, 1)
    )
    agrees(
      interaction_effects(fit, variables = c("x", "between")),
      reference_slope(slope, "between")
    )
  }
})

test_that("cross-derivatives hold when both variables have random slopes", {
  skip_if_not_installed("lme4")
  for (link in c("logit", "probit", "cloglog", "cauchit")) {
    data <- transform(mixed_data(25, 16, link = link, slope = 1.2), z = wave / 12)
    fit <- glmer(y ~ x + (1 | id) + (0 + x:z | id), data, link)
    risk <- with_slopes(~x, ~ x:z, function(theta) diag(theta^2), link)
    expect_equal(
      estimate_and_error(interaction_effects(fit, variables = c("x", "z"))),
      lme4_reference(fit, reference_slope(reference_slope(risk, "x"), "z"), data),
      tolerance = 1e-4
    )
  }
})

test_that("nested, crossed, uncorrelated and categorical effects are read", {
  skip_if_not_installed("lme4")
  data <- transform(mixed_data(40, 25, slope = 0.8), g = factor(x > 0.3 * sin(wave)))
  data$y[data$wave == 1 | (data$id %% 3 == 0 & data$f == "a")] <- 1
  data$w <- exp(data$x)
  agrees <- function(
    fit,
    fixed,
    random,
    spread,
    quantity = function(risk) reference_slope(risk, "x"),
    name = "x"
  ) {
    expect_equal(
      estimate_and_error(margins_fast(fit, variables = name)),
      lme4_reference(fit, quantity(with_slopes(fixed, random, spread, "logit")), data),
      tolerance = 1e-4
    )
  }
  total <- function(theta) matrix(sum(theta^2))
  apart <- function(theta) diag(theta^2)
  agrees(glmer(y ~ x + (1 | id) + (1 | wave), data), ~x, ~1, total)
  agrees(glmer(y ~ x + (1 | id / f), data), ~x, ~1, total)
  agrees(glmer(y ~ x + (x || id), data), ~x, ~x, apart)
  agrees(glmer(y ~ 0 + f + (1 | id) + (0 + x | id), data), ~ 0 + f, ~x, apart)
  agrees(
    glmer(y ~ log(w) + (log(w) | id), data),
    ~ log(w),
    ~ log(w),
    lower_square,
    function(risk) reference_slope(risk, "w", step = 1e-4),
    "w"
  )
  agrees(
    glmer(y ~ g + (g | id), data, contrasts = list(g = "contr.sum")),
    ~ I(1 - 2 * (g == "TRUE")),
    ~g,
    lower_square,
    function(risk) reference_change(risk, "g", "FALSE", "TRUE"),
    "g"
  )
})

test_that("errors do not need lme4's Hessian, and the fit is left as it was", {
  skip_if_not_installed("lme4")
  data <- mixed_data(40, 15, slope = 0.8)
  for (formula in c(y ~ x + between + (1 | id), y ~ x + between + (x | id))) {
    fit <- glmer(formula, data, derivatives = FALSE)
    state <- function() lme4::getME(fit, c("theta", "beta", "u", "mu", "Lambdat", "offset", "RX"))
    before <- serialize(state(), NULL)
    expect_equal(margins_fast(fit)$SE, margins_fast(glmer(formula, data))$SE, tolerance = 0.01)
    expect_identical(serialize(state(), NULL), before)
    expect_equal(
      margins_fast(glmer(formula, data, nAGQ = 0))$SE,
      margins_fast(fit)$SE,
      tolerance = 0.05
    )
  }
})

test_that("lme4's counts, offsets and aliased columns give the effects of our own fit", {
  skip_if_not_installed("lme4")
  data <- transform(lme4::cbpp, shift = log(size) / 5, again = 2 * size)
  formula <- cbind(incidence, size - incidence) ~ period + offset(shift) + (1 | herd)
  for (random in c("integrate", "zero")) {
    own <- margins_fast(glm_fast(formula, data = data), random = random)
    fit <- glmer(
      incidence / size ~ period + (1 | herd),
      data,
      nAGQ = 20,
      weights = data$size,
      offset = data$shift
    )
    for (fit in list(fit, glmer(formula, data, nAGQ = 20))) {
      effects <- margins_fast(fit, random = random)
      expect_equal(effects$AME, own$AME, tolerance = 1e-4)
      expect_equal(effects$SE, own$SE, tolerance = 1e-3)
    }
  }
  aliased <- glmer(update(formula, ~ . + size + again), data, nAGQ = 20)
  expect_warning(effects <- margins_fast(aliased), "cannot identify")
  own <- margins_fast(update(formula, ~ . + size), data, variables = "period")
  expect_equal(effects$SE[startsWith(effects$factor, "period")], own$SE, tolerance = 1e-3)
  expect_true(all(is.na(effects$AME[effects$factor %in% c("size", "again")])))
})

test_that("singular, separated and unconverged lme4 fits are named", {
  skip_if_not_installed("lme4")
  data <- mixed_data()
  data$even <- rep(1:60, 6)[rank(data$y, ties.method = "first")]
  pooled <- margins_fast(glmer(y ~ x + (1 | even), data))
  expect_equal(pooled$SE, margins_fast(y ~ x, data)$SE, tolerance = 1e-3)
  expect_output(print(pooled), "estimated\\s+at\\s+zero")
  expect_equal(
    margins_fast(glmer(y ~ x + (1 | id) + (1 | even), data))$SE,
    margins_fast(glmer(y ~ x + (1 | id), data))$SE,
    tolerance = 0.01
  )
  refused <- function(fit, pattern) {
    expect_error(margins_fast(suppressWarnings(fit)), pattern, class = "marginsfast_error")
  }
  refused(glmer(I(y * (f != "c")) ~ x + f + (1 | id), data), "quasi-complete separation")
  short <- lme4::glmerControl("Nelder_Mead", optCtrl = list(maxfun = 8), nAGQ0initStep = FALSE)
  refused(lme4::glmer(y ~ x + f + (1 | id), data, binomial(), control = short), "did not converge")
  refused(suppressMessages(lme4::glmer(wave ~ x + (1 | id), data, poisson())), "poisson")
  refused(lme4::lmer(y ~ x + (1 | id), data), "lmer")
})

test_that("glmmTMB fits agree with lme4's, and their other parts are refused by name", {
  skip_if_not_installed("lme4")
  suppressWarnings(skip_if_not_installed("glmmTMB"))
  data <- mixed_data(40, 25, slope = 0.8)
  data$y[data$wave == 1 | (data$id %% 3 == 0 & data$f == "a")] <- 1
  tmb <- function(formula, ...) glmmTMB::glmmTMB(formula, data, binomial(), ...)
  formulas <- c(
    y ~ x + f + offset(between / 2) + (1 | id) + (1 | wave),
    y ~ poly(x, 2) + (x || id),
    y ~ x + f + (x + I(f == "a") | id)
  )
  for (formula in formulas) {
    effects <- margins_fast(tmb(formula))
    peer <- margins_fast(glmer(formula, data, derivatives = FALSE))
    expect_equal(effects$AME, peer$AME, tolerance = 1e-3)
    expect_equal(effects$SE, peer$SE, tolerance = 1e-3)
  }
  # These data have no random slope, so the fits end on a boundary.
  for (seed in c(1, 6, 11)) {
    flat <- mixed_data(30, 8, sd = seed %% 2, seed = seed)
    fit <- suppressWarnings(glmmTMB::glmmTMB(y ~ x + (x | id), flat, binomial()))
    peer <- margins_fast(glmer(y ~ x + (x | id), flat))
    expect_equal(margins_fast(fit)$SE, peer$SE, tolerance = 0.01)
  }
  short <- glmmTMB::glmmTMBControl(optCtrl = list(iter.max = 2))
  refused <- function(fit, pattern) {
    expect_error(margins_fast(suppressWarnings(fit)), pattern, class = "marginsfast_error")
  }
  refused(tmb(y ~ x + (x | id), control = short), "did not converge")
  refused(tmb(y ~ x + (1 | id), ziformula = ~1), "zero-inflation")
  refused(tmb(y ~ x + (1 | id), dispformula = ~f), "dispersion model")
  refused(tmb(y ~ x + ar1(0 + f | id)), "ar1")
  refused(tmb(y ~ x), "no random effects")
})

test_that("a glmer fit that scaled its columns has the errors of one that did not", {
  skip_if_not_installed("lme4", "1.1-38")
  data <- transform(mixed_data(slope = 1), between = 40 + 10 * between)
  for (derivatives in c(TRUE, FALSE)) {
    effects <- function(autoscale) {
      control <- lme4::glmerControl("bobyqa", calc.derivs = derivatives, autoscale = autoscale)
      fit <- lme4::glmer(y ~ x + between + (1 + x | id), data, binomial(), control = control)
      c(margins_fast(fit)$SE, predictions_fast(fit)$SE)
    }
    expect_equal(effects(TRUE) / effects(FALSE), rep(1, 3), tolerance = 0.01)
  }
})

test_that("a random slope in large units is not taken for none", {
  skip_if_not_installed("lme4")
  data <- transform(mixed_data(size = 20, sd = 0, slope = 1), large = 2e4 * x)
  plain <- glmer(y ~ between + (0 + x | id), data, derivatives = FALSE)
  # lme4 can stop short in large units, so it starts from the answer.
  start <- list(theta = plain@theta / 2e4, fixef = plain@beta)
  fit <- suppressWarnings(
    glmer(y ~ between + (0 + large | id), data, start = start, derivatives = FALSE)
  )
  index <- predict(fit, re.form = NA)
  expected <- mean(reference_mixture(index, (fit@theta * data$large)^2, "logit"))
  expect_equal(predictions_fast(fit)$Prediction, expected)
  effect <- function(fit) margins_fast(fit, variables = "between")
  expect_same_numbers(effect(fit), effect(plain), 0.01)
  error <- effect(glmer(y ~ between + (0 + x | id), data))$SE
  expect_equal(effect(fit)$SE / error, 1, tolerance = 0.01)
})
