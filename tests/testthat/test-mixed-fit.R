all_parameters <- function(fit) unname(c(coef(fit), fit$random$variance))

test_that("the fit is the maximum of the integrated likelihood, with its information", {
  for (link in c("logit", "probit", "cloglog", "cauchit")) {
    data <- mixed_data(40, 5, link = link, sd = 1.2)
    fit <- glm_fast(y ~ x + f + offset(between / 3) + (1 | id), binomial(link), data)
    groups <- reference_groups(y ~ x + f + offset(between / 3), data, link, 0.1)
    total <- function(parameters) sum(groups(parameters))
    at <- all_parameters(fit)
    expect_equal(as.numeric(logLik(fit)), total(at), tolerance = 1e-8)
    expect_lt(max(abs(reference_jacobian(total, at))), 1e-5)
    expect_equal(
      unname(vcov(fit, full = TRUE)),
      solve(-optimHess(at, total)),
      tolerance = 1e-4
    )
  }
})

test_that("the quadrature holds for large variances, and for large and tiny groups", {
  cases <- list(c(80, 3, 6), c(12, 300, 4), c(3, 1500, 1), c(300, 2, 2))
  for (link in c("logit", "probit")) {
    for (case in cases) {
      data <- mixed_data(case[1], case[2], case[3], link)
      fit <- glm_fast(y ~ x + (1 | id), binomial(link), data)
      groups <- reference_groups(y ~ x, data, link, 0.01)
      expect_equal(as.numeric(logLik(fit)), sum(groups(all_parameters(fit))), tolerance = 1e-8)
    }
  }
})

test_that("the fit agrees with lme4's quadrature", {
  skip_if_not_installed("lme4")
  data <- lme4::cbpp
  formula <- cbind(incidence, size - incidence) ~ period + (1 | herd)
  fit <- glm_fast(formula, binomial(), data)
  peer <- lme4::glmer(formula, data, binomial(), nAGQ = 25)
  expect_equal(coef(fit), lme4::fixef(peer), tolerance = 1e-4)
  expect_equal(sqrt(fit$random$variance), peer@theta, tolerance = 1e-3)
  expect_equal(vcov(fit), as.matrix(vcov(peer)), tolerance = 1e-3)
})

test_that("threads, row order, the groups' type and collinear columns change nothing", {
  data <- mixed_data(400, 8)
  fit <- glm_fast(y ~ x + I(x^2) + (1 | id), data = data, threads = 1)
  twice <- glm_fast(y ~ x + I(x^2) + (1 | id), data = data, threads = 2)
  expect_identical(all_parameters(twice), all_parameters(fit))
  data <- transform(data[order(data$x), ], name = paste0("é", id), a = id %/% 7, b = id %% 7)
  for (formula in c(y ~ x + I(x^2) + (1 | name), y ~ (1 | a:b) + x + I(x^2))) {
    expect_equal(all_parameters(glm_fast(formula, data = data)), all_parameters(fit))
  }
  data$year <- data$x + 2000
  raw <- glm_fast(y ~ year + I(year^2) + I(2 * year) + (1 | id), data = data)
  expect_equal(logLik(raw), logLik(fit))
  expect_true(is.na(coef(raw)[[4]]))
  expect_equal(
    estimate_and_error(margins_fast(raw)),
    estimate_and_error(margins_fast(fit)),
    tolerance = 1e-6
  )
})

test_that("missing groups drop their rows, and counts equal repeated rows", {
  data <- transform(mixed_data(), times = rep(0:2, 120))
  holes <- transform(data, id = replace(id, 1:9, NA))
  fit <- glm_fast(y ~ x + (1 | id), data = holes, na.action = na.exclude)
  expect_equal(coef(fit), coef(glm_fast(y ~ x + (1 | id), data = data[-(1:9), ])))
  expect_identical(nobs(fit), 351L)
  expect_length(predict(fit, type = "response", se.fit = TRUE)$se.fit, 360)
  counted <- glm_fast(y ~ x + (1 | id), data = data, weights = times, weight_type = "frequency")
  repeated <- glm_fast(y ~ x + (1 | id), data = data[rep(1:360, data$times), ])
  expect_equal(vcov(counted, full = TRUE), vcov(repeated, full = TRUE), tolerance = 1e-6)
  expect_equal(margins_fast(counted)$SE, margins_fast(repeated)$SE, tolerance = 1e-6)
})

test_that("a variance at zero gives the pooled answer, and says so", {
  data <- mixed_data()
  # Dealing the sorted outcomes out in turn makes the groups more alike than chance would.
  data$id <- rep(1:60, 6)[rank(data$y, ties.method = "first")]
  expect_message(
    fit <- glm_fast(y ~ x + (1 | id), binomial("probit"), data),
    "estimated at zero",
    class = "marginsfast_message"
  )
  pooled <- glm_fast(y ~ x, binomial("probit"), data)
  expect_equal(vcov(fit, full = TRUE), vcov(pooled))
  expect_equal(estimate_and_error(margins_fast(fit)), estimate_and_error(margins_fast(pooled)))
  expect_output(print(margins_fast(fit)), "estimated\\s+at\\s+zero")
  expect_output(print(summary(fit)), "estimated\\s+at\\s+zero")
})

test_that("what cannot be fitted is named", {
  data <- mixed_data()
  refused <- function(pattern, formula, ...) {
    expect_error(glm_fast(formula, data = data, ...), pattern, class = "marginsfast_error")
  }
  refused("lme4::glmer", y ~ x + (x | id))
  refused("lme4::glmer", y ~ x + (1 | id / f))
  refused("lme4::glmer", y ~ x + (1 | id) + (1 | wave))
  refused("binomial", y ~ x + (1 | id), family = gaussian())
  refused("firth", y ~ x + (1 | id), penalty = "firth")
  refused("observed information", y ~ x + (1 | id), information = "expected")
  refused("single group", y ~ x + (1 | I(id > 0)))
  refused("one observation", y ~ x + (1 | seq_along(id)))
  refused("successes out of trials", plogis(x) ~ f + (1 | id))
  refused("did not converge", y ~ 1 + (1 | id), maxit = 1)
  refused("grows without limit", I(id %% 2) ~ x + (1 | id))
  refused("grows without limit", I(x > between) ~ x + (1 | id))
  refused("complete separation.*Drop the rows", I(x > 0) ~ x + (1 | id))
  refused("`f` is \"c\".*Drop the rows", I(y * (f != "c")) ~ x + f + (1 | id))
  expect_error(glm_fast(y ~ x + (1 | id), data = data, weights = exp(x)), "not sampling weights")
  expect_error(glm_fast(y ~ x + (1 | id), data = data, weights = wave), "two things")
})

test_that("robust errors are a sandwich of the groups' scores", {
  data <- transform(mixed_data(), school = id %% 20)
  fit <- glm_fast(y ~ x + (1 | id), data = data)
  scores <- reference_jacobian(reference_groups(y ~ x, data, "logit"), all_parameters(fit))
  bread <- unname(vcov(fit, full = TRUE))
  with_errors <- function(...) {
    unname(vcov(glm_fast(y ~ x + (1 | id), data = data, ...), full = TRUE))
  }
  sandwich <- function(sums) bread %*% crossprod(sums) %*% bread * nrow(sums) / (nrow(sums) - 1)
  expect_equal(with_errors(vcov = "robust"), sandwich(scores), tolerance = 1e-6)
  expect_equal(with_errors(vcov = ~school), sandwich(rowsum(scores, 1:60 %% 20)), tolerance = 1e-6)
  expect_error(with_errors(vcov = ~wave), "within one cluster", class = "marginsfast_error")
  expect_error(with_errors(vcov = "HC1"), "random intercept", class = "marginsfast_error")
  robust <- margins_fast(y ~ x + (1 | id), data, vcov = "robust")
  expect_equal(robust$SE, margins_fast(fit, vcov = sandwich(scores))$SE, tolerance = 1e-6)
  expect_output(print(robust), "60\\s+clusters")
  skip_if_not_installed("sandwich")
  expect_equal(unname(sandwich::vcovCL(fit)), sandwich(scores), tolerance = 1e-6)
  supplied <- glm_fast(y ~ x + (1 | id), data = data, vcov = sandwich::vcovCL)
  expect_equal(unname(vcov(supplied, full = TRUE)), sandwich(scores), tolerance = 1e-6)
  expect_equal(unname(vcov(supplied)), sandwich(scores)[1:2, 1:2], tolerance = 1e-6)
  expect_equal(margins_fast(supplied)$SE, margins_fast(fit, vcov = sandwich::vcovCL)$SE)
})

test_that("a subtracted term is left out, and `^` crosses the groups", {
  data <- mixed_data()[c("y", "x", "id", "f")]
  fit <- function(formula) suppressMessages(coef(glm_fast(formula, data = data)))
  expect_equal(fit(y ~ . - id + (1 | id)), fit(y ~ x + f + (1 | id)))
  expect_equal(fit(y ~ x + f + (1 | id) - f - 1), fit(y ~ 0 + x + (1 | id)))
  expect_equal(fit(y ~ x + (1 | id^f)), fit(y ~ x + (1 | id:f)))
})
