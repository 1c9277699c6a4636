quiet_routes <- function(formula, data = women, family = binomial(), weights = NULL) {
  data$.weights <- weights %||% 1
  suppressWarnings(list(
    glm(formula, family, data, weights = .weights),
    glm_fast(formula, family, data, weights = .weights, weight_type = "frequency")
  ))
}

test_that("complete separation is an error that names the terms and the remedy", {
  data <- transform(women, y = age + 2 * educ > 66.5)
  for (link in probability_links) {
    for (fit in list(glm, glm_fast)) {
      effects <- function(formula) {
        margins_fast(suppressWarnings(fit(formula, binomial(link), data)))
      }
      expect_refusal(effects(lfp ~ age + hours), "^`hours` predicts `lfp`.*penalty = \"firth\"")
      expect_refusal(effects(y ~ age + exper + educ), "combination of `age` and `educ` predicts")
    }
  }
})

test_that("a separated level keeps its limit, and the other effects are those of the other rows", {
  rest <- women[women$kids5 < 3, ]
  for (link in probability_links) {
    fit <- tight_glm(lfp ~ factor(kids5) + age, binomial(link), rest)
    base <- mean(predict(fit, with_values(women, kids5 = 0), type = "response"))
    slope <- margins_fast(fit, variables = "age")
    for (separated in quiet_routes(lfp ~ factor(kids5) + age, family = binomial(link))) {
      expect_caution(
        effects <- margins_fast(separated),
        "3 rows, where `factor\\(kids5\\)` is \"3\""
      )
      expect_identical(is.na(effects$SE), c(FALSE, FALSE, TRUE, FALSE))
      # `glm()` stops short of the limit, by most under the Cauchy's heavy tails.
      tolerance <- if (inherits(separated, "glm")) 1e-4 else 1e-8
      expect_close(effects$AME[3:4], c(-base, slope$AME * 750 / 753), tolerance)
      expect_close(effects$SE[4], slope$SE * 750 / 753, 10 * tolerance)
    }
  }
})

test_that("separation is found however it is coded", {
  data <- transform(women, y = lfp * !(school == "high" & city == 1), over = pmax(hours - 1000, 0))
  data$blend <- data$over + data$educ
  expect_lost <- function(formula, message, lost, ...) {
    for (fit in quiet_routes(formula, data, ...)) {
      expect_caution(effects <- margins_counted(fit), message)
      expect_identical(effects$factor[is.na(effects$SE)], lost)
    }
  }
  expect_lost(lfp ~ relevel(factor(kids5), "3") + age, "is \"3\"", paste0("kids5", 0:2))
  expect_lost(lfp ~ ordered(kids5) + age, "is \"3\"", "kids53")
  expect_lost(lfp ~ factor(kids5) * age, "is \"3\"", "kids53")
  expect_lost(lfp ~ factor(kids5) + age, "is \"3\"", "kids53", weights = women$count)
  expect_lost(y ~ school * place + age, "`school:place`", c("schoolhigh", "placetown"))
  expect_lost(lfp ~ over + age, "268 rows by `over`", "over")
  expect_lost(lfp ~ blend + educ + age, "by `blend` and `educ`", c("blend", "educ"))
  # Only rows without weight break this separation.
  spared <- as.numeric(!(women$kids5 > 1 & women$lfp == 1))
  expect_lost(lfp ~ I(kids5 > 1) + age, "TRUE", "I(kids5 > 1)", weights = spared)
})

test_that("a glm whose iterations blew up is refused", {
  fit <- suppressWarnings(glm(lfp ~ factor(kids5) + age, binomial, women, count * 100))
  skip_if(max(abs(coef(fit))) < 1e10)
  expect_refusal(margins_fast(fit), "separation.*had settled")
})

test_that("one separated row is found among many", {
  withr::local_seed(1)
  data <- data.frame(x = rnorm(6e4), rare = seq_len(6e4) == 31234)
  data$y <- rbinom(6e4, 1, plogis(data$x))
  for (fit in quiet_routes(y ~ x + rare, data)) {
    expect_caution(effects <- margins_fast(fit), "1 row, where `rare`")
    expect_identical(is.na(effects$SE), c(FALSE, TRUE))
  }
})

test_that("a level with only zero counts is separation too", {
  data <- transform(women, y = kids618 * (school != "high"))
  expect_caution(effects <- margins_fast(glm(y ~ school + age, poisson, data)), "\"high\"")
  expect_identical(is.na(effects$SE), c(FALSE, TRUE, FALSE))
})

test_that("glm_fast() warns of separation, and has no variance for what diverges", {
  expect_caution(fit <- glm_fast(lfp ~ factor(kids5) + age, data = women), "`factor\\(kids5\\)3`")
  rest <- tight_glm(lfp ~ factor(kids5) + age, binomial, women[women$kids5 < 3, ])
  expect_close(coef(fit)[-4], coef(rest))
  expect_close(vcov(fit)[-4, -4], vcov(rest))
  expect_true(all(is.na(vcov(fit)[4, ])))
})

test_that("extreme fits that exist raise no alarm", {
  withr::local_seed(2)
  x <- sort(runif(2000, -50, 50))
  cases <- list(
    steep = data.frame(x = x, y = rbinom(2000, 1, pnorm(x))),
    one_overlap = data.frame(x = x, y = replace(seq_along(x) > 1000, 1000:1001, c(TRUE, FALSE))),
    rare = data.frame(x = x, y = seq_along(x) %in% c(700, 1500)),
    outlier = data.frame(x = c(x[-1] / 50, 1e7), y = c(rbinom(1999, 1, plogis(x[-1] / 25)), 1)),
    skewed = data.frame(x = exp(x / 5), y = rbinom(2000, 1, plogis(exp(x / 5) - 1)))
  )
  for (data in cases) {
    for (link in c("logit", "probit")) {
      fit <- tight_glm(y ~ x, binomial(link), data)
      expect_silent(expected <- margins_fast(fit))
      expect_silent(effects <- margins_fast(y ~ x, data, family = binomial(link)))
      # Not the errors: `glm()` clamps the weight of an outlier, which inflates its information.
      expect_close(effects$AME, expected$AME, 1e-6)
      loose <- suppressWarnings(glm(y ~ x, binomial(link), data, maxit = 100))
      expect_silent(margins_fast(loose))
    }
  }
})

test_that("a cauchit reports the separation that a logit does", {
  withr::local_seed(3)
  verdict <- function(link, data) {
    tryCatch(
      {
        glm_fast(y ~ x * g, binomial(link), data)
        FALSE
      },
      condition = function(condition) grepl("separation", conditionMessage(condition))
    )
  }
  samples <- replicate(150, simplify = FALSE, {
    x <- round(rnorm(15), 2)
    data.frame(x, g = rep(c("a", "b", "c"), 5), y = as.integer(x + rlogis(15) > 0))
  })
  separated <- vapply(samples, verdict, NA, link = "logit")
  expect_gt(sum(separated), 50)
  expect_identical(vapply(samples, verdict, NA, link = "cauchit"), separated)
})

test_that("a converged glm with a large deviance and a few separated rows is accepted", {
  data <- transform(women, rare = seq_along(lfp) <= 5)
  data$pay <- round(1e4 * data$hours) * !data$rare
  fit <- glm(pay ~ educ + rare, quasipoisson(), data)
  expect_warning(table <- margins_fast(fit, variables = "educ"), "Merging rare levels")
  expect_equal(table$AME, coef(fit)[["educ"]] * mean(data$pay), tolerance = 1e-6)
})
