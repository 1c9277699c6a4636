test_that("risks and their comparisons agree with the reference, within scenarios", {
  data <- with_values(hard_fit$data, c(age = 40))
  weights <- data$count * data$young
  table <- risk_table(
    hard_fit,
    "educ",
    weight_type = "frequency",
    at = list(age = 39:40),
    values = c(12, 9, 16),
    by = "young"
  )
  table <- table[table$age == 40 & table$young, ]
  risk <- function(value) {
    rows <- reference_prediction(hard_fit)(with_values(data, c(educ = value)))
    function(coefficients) weighted.mean(rows(coefficients), weights)
  }
  odds <- function(p) p / (1 - p)
  measures <- list(`-`, `/`, function(to, from) odds(to) / odds(from))
  compared <- lapply(measures, function(measure) {
    lapply(lapply(c(9, 16), risk), function(to) {
      from <- risk(12)
      function(coefficients) measure(to(coefficients), from(coefficients))
    })
  })
  quantities <- lapply(c(lapply(c(12, 9, 16), risk), unlist(compared)), function(f) {
    function(data) f
  })
  expect_reference(table, hard_fit, quantities, data[1, ])
  expect_identical(table$contrast[c(1, 5, 6)], c("12", "16 - 12", "9 / 12"))
})

test_that("ratios are tested on the log scale, as a logit's coefficient is", {
  fit <- tight_glm(lfp ~ place, binomial(), women)
  table <- risk_table(fit, "place")
  ratio <- table[table$measure == "odds ratio", ]
  expect_close(ratio[c("z", "p")], coef(summary(fit))[2, 3:4])
  expect_close(ratio[c("lower", "upper")], exp(confint.default(fit)[2, ]))
  expect_close(confint(ratio, level = 0.8), exp(confint.default(fit, level = 0.8)[2, ]))
  expect_close(test_effects(ratio, "joint")$p, ratio$p)
})

test_that("a step or a 0/1 variable can be the exposure", {
  expected <- risk_table(probit(lfp ~ young + age), "young")
  expect_same_numbers(risk_table(probit(lfp ~ I(kids5 > 0) + age), "kids5"), expected)
  expect_same_numbers(
    risk_table(probit(lfp ~ young + age, transform(women, young = +young)), "young"),
    expected
  )
})

test_that("risks outside 0 and 1 have no ratios", {
  fit <- lm(lfp ~ kids5 + age, women)
  expect_caution(table <- risk_table(fit, "kids5", values = c(0, 3)), "not between")
  expect_identical(is.na(table$AME), c(FALSE, FALSE, FALSE, TRUE, TRUE))
  expect_identical(is.na(table$upper), is.na(table$AME))
})

test_that("a bad exposure is refused", {
  expect_refusal(risk_table(hard_fit), "exposure")
  expect_refusal(risk_table(hard_fit, "age", weight_type = "frequency"), "continuous")
  expect_refusal(
    risk_table(hard_fit, "age", weight_type = "frequency", values = 40),
    "two different"
  )
  expect_refusal(
    risk_table(hard_fit, "age", weight_type = "frequency", values = c(40, NA)),
    "`values` gives"
  )
  expect_refusal(
    risk_table(hard_fit, "place", weight_type = "frequency", at = list(place = "north")),
    "exposure"
  )
  expect_refusal(risk_table(lm(age ~ place, women), "place"), "binary")
  expect_message(
    risk_table(hard_fit, "age", weight_type = "frequency", values = c(40, 70)),
    "outside"
  )
})

arms <- function(events, size = 60) {
  data.frame(
    arm = rep(c("control", "treated"), each = size),
    y = c(outer(seq_len(size), events, `<=`)) + 0
  )
}

test_that("an arm with no events has infinite ratios, and Newcombe's interval for the difference", {
  wilson <- function(events, level = 0.95) {
    suppressWarnings(prop.test(events, 60, conf.level = level, correct = FALSE))$conf.int
  }
  newcombe <- function(level) {
    treated <- wilson(3, level)
    c(0.05 - sqrt((0.05 - treated[1])^2 + wilson(0, level)[2]^2), treated[2])
  }
  data <- arms(c(0, 3))
  cells <- data.frame(arm = c("control", "treated"), s = c(0, 3))
  fits <- suppressWarnings(list(
    glm_fast(y ~ arm, data = data),
    glm(y ~ arm, binomial("probit"), data),
    glm(cbind(s, 60 - s) ~ arm, binomial("cloglog"), cells)
  ))
  for (fit in fits) {
    expect_caution(table <- risk_table(fit, "arm"), "limit")
    expect_close(table$AME, c(0, 0.05, 0.05, Inf, Inf), 1e-6)
    expect_close(table[1, c("lower", "upper")], wilson(0), 1e-3)
    expect_close(table[3, c("lower", "upper")], newcombe(0.95), 1e-3)
    expect_close(confint(table[3, ], level = 0.8), newcombe(0.8), 1e-3)
    expect_true(all(table$lower[4:5] > 0.5 & table$lower[4:5] < 1 & table$upper[4:5] == Inf))
  }
  for (fit in list(lm(y ~ arm, data), glm(y ~ arm, poisson, data))) {
    table <- suppressWarnings(risk_table(fit, "arm", vcov = "HC0", df = Inf))
    expect_identical(table$AME[c(1, 4)], c(0, Inf))
    expect_close(table[3, c("lower", "upper")], newcombe(0.95), 1e-3)
  }
})

test_that("swapping the arms, or the outcomes, mirrors the score intervals", {
  table <- function(data, ...) suppressWarnings(risk_table(y ~ arm, "arm", data, ...))
  plain <- table(arms(c(0, 3)))
  swapped <- table(arms(c(3, 0)))
  expect_close(swapped[3, c("lower", "upper")], -plain[3, c("upper", "lower")], 1e-6)
  expect_close(
    swapped[4:5, c("AME", "lower", "upper")],
    1 / plain[4:5, c("AME", "upper", "lower")],
    1e-6
  )
  flipped <- table(transform(arms(c(0, 3)), y = 1 - y))
  expect_close(flipped[3, c("lower", "upper")], -plain[3, c("upper", "lower")], 1e-6)
  expect_true(flipped$AME[5] == 0 && flipped$lower[5] == 0 && flipped$upper[5] > 1)
})

test_that("the number needed to treat inverts the difference and its interval", {
  measures <- c("number needed to treat", "risk difference")
  for (events in list(c(10, 30), c(10, 12), c(10, 10), c(0, 9))) {
    table <- suppressWarnings(risk_table(y ~ arm, "arm", arms(events), measures = measures))
    expect_identical(table$measure, measures)
    expect_close(table$AME[1], 60 / diff(events))
    expect_close(table[1, c("lower", "upper")], 1 / table[2, c("upper", "lower")])
    expect_close(confint(table, level = 0.5)[1, ], 1 / confint(table, level = 0.5)[2, 2:1])
    expect_equal(table$p[1], table$p[2])
  }
  expect_refusal(risk_table(y ~ arm, "arm", arms(1:2), measures = "nnt"), "`measures` must be")
})

test_that("a risk is not tested, and the observed events are counted", {
  table <- risk_table(lfp ~ school + age, "school", women, by = "place")
  expect_identical(is.na(table$p), table$measure == "risk")
  counts <- table_details(table)[[1]]$counts
  expect_equal(counts$total, c(table(women$place, women$school)))
  expect_equal(counts$events, c(xtabs(lfp ~ place + school, women)))
})

test_that("an arm with only events is a limit under the log link too", {
  for (size in c(20, 30)) {
    table <- risk_table(glm(y ~ arm, poisson, arms(c(8, size), size)), "arm", vcov = "HC0")
    expect_close(table$AME, c(8 / size, 1, 1 - 8 / size, size / 8, Inf), 1e-6)
    expect_close(table$lower[2], size / (size + qnorm(0.975)^2), 1e-3)
  }
})

test_that("equal risks need infinitely many to be treated", {
  withr::local_seed(1)
  fit <- glm(y ~ arm, binomial(), arms(c(20, 20)))
  for (vce in c("delta", "simulation", "bootstrap")) {
    table <- risk_table(fit, "arm", measures = "number needed to treat", vce = vce)
    expect_identical(c(table$AME, table$SE), c(Inf, NA))
  }
})

test_that("trials are counted however the risks are averaged", {
  cells <- aggregate(cbind(yes = lfp, no = 1 - lfp) ~ city + educ, women, sum)
  fit <- glm(cbind(yes, no) ~ city + educ, binomial(), cells)
  counts <- table_details(risk_table(fit, "city", weighted = FALSE))[[1]]$counts
  expect_equal(counts$events, c(xtabs(lfp ~ city, women)), ignore_attr = TRUE)
  expect_equal(counts$total, c(table(women$city)), ignore_attr = TRUE)
})

test_that("risks that are equal by construction have ratios of exactly 1, and no test", {
  table <- risk_table(lfp ~ educ + sin(age), "age", women, values = 40 + 0:2 * 2 * pi)[-(1:3), ]
  expect_identical(table$AME, rep(c(0, 1, 1), each = 2))
  expect_identical(c(table$SE, table$p), rep(c(0, NA), each = 6))
})
