fit <- tight_glm(lfp ~ age + educ + exper + kids5, binomial("probit"), women)
table <- margins_fast(fit)

expect_combination <- function(tests, weights, estimate = crossprod(weights, coef(table))) {
  expect_close(tests$AME, estimate)
  expect_close(vcov(tests), crossprod(weights, vcov(table) %*% weights), 1e-7)
}

test_that("named comparisons subtract earlier rows", {
  rows <- diag(4)
  expect_combination(test_effects(table, "reference"), rows[, 2:4] - rows[, 1])
  expect_combination(test_effects(table, "sequential"), rows[, 2:4] - rows[, 1:3])
  tests <- test_effects(table[c(4, 1, 2), ])
  expect_combination(tests, rows[, c(1, 2, 2)] - rows[, c(4, 4, 1)])
  expect_identical(tests$factor, c("age - kids5", "educ - kids5", "educ - age"))
})

test_that("a difference of predictions is the effect of the factor", {
  fit <- probit(lfp ~ age * place)
  expect_same_numbers(
    test_effects(predictions_fast(fit, at = list(place = c("country", "town")))),
    margins_fast(fit, variables = "place")
  )
})

test_that("equations, weights and functions agree", {
  weights <- c(0, 1, -2, 0)
  hypotheses <- list(
    "educ = 2 * exper",
    "b2 - b3 == exper",
    weights,
    c(exper = -2, educ = 1),
    cbind(c(exper = -2, age = 0, kids5 = 0, educ = 1)),
    function(b) b[["educ"]] - 2 * b[["exper"]],
    function(b) weights %*% b
  )
  for (hypothesis in hypotheses) {
    expect_combination(test_effects(table, hypothesis), weights)
  }
  b <- unname(coef(table))
  gradient <- cbind(c(0, 1 / b[3], -b[2] / b[3]^2, 0), c(exp(b[1]), 0, 0, 0))
  estimate <- c(b[2] / b[3] - 1, exp(b[1]))
  tests <- test_effects(table, c(ratio = "educ / exper = 1", "exp(age)"))
  expect_combination(tests, gradient, estimate)
  expect_identical(tests$factor, c("ratio", "exp(age)"))
  tests <- test_effects(table, function(b) c(b[[2]] / b[[3]] - 1, exp(b[[1]])))
  expect_combination(tests, gradient, estimate)
})

test_that("joint tests are Wald's, and repeated restrictions cost nothing", {
  wald <- function(estimate, covariance) sum(estimate * solve(covariance, estimate))
  joint <- test_effects(table, "joint")
  expect_close(joint[c("chisq", "df")], c(wald(coef(table), vcov(table)), 4))
  expect_close(joint$p, pchisq(joint$chisq, 4, lower.tail = FALSE))
  steps <- test_effects(table, "sequential")
  expect_close(test_effects(table, joint = TRUE)[2:3], c(wald(coef(steps), vcov(steps)), 3))
  linear <- lm(hours ~ age + school, women)
  expect_close(test_effects(margins_fast(linear), "joint")[2:4], summary(linear)$fstatistic)
})

test_that("rows called `b1` and `b2` keep their own names", {
  table <- margins_fast(lfp ~ b2 + b1 + b4, transform(women, b2 = age, b1 = educ, b4 = exper))
  expect_same_numbers(test_effects(table, "b1"), table[2, ])
  expect_close(test_effects(table[1:2, ], "joint")$df, 2)
  expect_close(test_effects(table[c(3, 1), ], "joint")$df, 2)
})

test_that("rows that are equal by construction do not differ by their rounding", {
  linear <- lm(lfp ~ place + age, sampled_women, weights = weight)
  for (vce in c("delta", "unconditional", "bootstrap")) {
    groups <- margins_fast(linear, NULL, "place", by = "school", vce = vce, iterations = 20)
    tests <- test_effects(groups)
    expect_identical(c(tests$AME, tests$SE, tests$p), rep(c(0, 0, NA), each = 3))
  }
})

test_that("a row without an estimate spoils only the tests that use it", {
  table <- suppressWarnings(margins_fast(probit(lfp ~ sqrt(exper) + age + educ)))
  for (hypothesis in list("sequential", c("age - exper", "educ - age"), function(b) diff(b))) {
    tests <- test_effects(table, hypothesis)
    expect_identical(is.na(c(tests$AME, tests$SE)), c(TRUE, FALSE, TRUE, FALSE))
  }
  expect_refusal(test_effects(table, "joint"), "`exper`")
})

test_that("a hypothesis with no finite value is missing, with a warning", {
  expect_caution(tests <- test_effects(table, c("log(age)", "1 / (b1 - b1)", "educ")), "log\\(age")
  expect_close(tests[c("AME", "SE")], c(NA, NA, table$AME[2], NA, NA, table$SE[2]))
  expect_caution(tests <- test_effects(table, function(b) b[1:2] / 0:1), "`age`")
  expect_close(tests$SE, c(NA, table$SE[2]))
})

test_that("tests without names are labelled by their weights", {
  weights <- cbind(first = c(1, 0, 0, 0), c(0, -1, 2.5, 0), 0)
  expect_identical(test_effects(table, weights)$factor, c("first", "- educ + 2.5 * exper", "0"))
})

test_that("bad hypotheses are refused", {
  refuse <- function(hypothesis, message) expect_refusal(test_effects(table, hypothesis), message)
  refuse("edu = 0", "Did you mean `educ`")
  refuse("pairwse", "Did you mean `pairwise`")
  refuse("b5", "not a row")
  refuse("age >= 0", "one equation")
  refuse("age = educ = 0", "one equation")
  refuse("1 = 1", "one equation")
  refuse("age +", "cannot be read")
  refuse("", "cannot be read")
  refuse("nothing(age)", "cannot be evaluated")
  refuse("mean(c(age, educ))", "arithmetic")
  refuse("paste(age)", "paste")
  refuse(1:3, "4 rows")
  refuse(c(1, NA, 0, 0), "finite")
  refuse(list(), "must be")
  refuse(function(b) "a", "numbers")
  refuse(function(b) as.numeric(b[2] > table$AME[2]), "no slope in `educ`")
  refuse(function(b) stop("no"), "failed: no")
  expect_refusal(test_effects(table[1, ]), "only one")
  expect_refusal(test_effects(fit), "table of estimates")
  expect_refusal(test_effects(), "table of estimates")
  expect_refusal(test_effects(margins_fast(fit, vce = "none")), "no standard errors")
  expect_refusal(test_effects(table, "joint", level = 2), "`level`")
})

test_that("a joint test needs more clusters than restrictions", {
  fit <- probit(update(six_regressors, . ~ . + huseduc))
  for (vce in c("delta", "unconditional", "simulation")) {
    table <- margins_fast(fit, vcov = ~unem, vce = vce)
    expect_refusal(test_effects(table, "joint"), "more than 7 clusters")
    expect_identical(test_effects(table[1:5, ], "pairwise", joint = TRUE)$df, 4L)
  }
})

by_school <- margins_fast(
  probit(lfp ~ (age + exper) * school),
  NULL,
  c("age", "exper"),
  by = "school"
)

test_that("`by` tests within groups of rows, and keeps their labels", {
  tests <- test_effects(by_school, by = "factor")
  for (name in c("age", "exper")) {
    rows <- by_school[by_school$factor == name, ]
    expect_same_numbers(tests[tests$factor == name, ], test_effects(rows))
  }
  expect_match(tests$hypothesis, "^\\[school = .*\\] - \\[school = .*\\]$")
  expect_identical(anyDuplicated(names(coef(tests))), 0L)
  tests <- test_effects(by_school, "exper = age", by = "school")
  expect_identical(tests$school, unique(by_school$school))
  weights <- outer(by_school$school, tests$school, `==`) * ifelse(by_school$factor == "age", -1, 1)
  expect_close(tests$AME, crossprod(weights, by_school$AME))
  expect_close(tests$SE^2, diag(crossprod(weights, vcov(by_school) %*% weights)))
  expect_identical(nrow(test_effects(by_school[1:4, ], by = "school")), 1L)
  expect_refusal(test_effects(table, by = "factor"), "only one in each group")
  expect_refusal(test_effects(by_school, by = "schol"), "Did you mean `school`")
  expect_refusal(test_effects(by_school, by = "AME"), "not a label column")
})

test_that("a joint test has a row for each group", {
  joint <- test_effects(by_school, "joint", by = "factor", adjust = "bonferroni")
  expect_identical(joint$factor, c("age", "exper"))
  wald <- vapply(joint$factor, FUN.VALUE = 0, function(name) {
    rows <- by_school[by_school$factor == name, ]
    sum(coef(rows) * solve(vcov(rows), coef(rows)))
  })
  expect_close(joint$chisq, wald)
  expect_close(joint$p, 2 * pchisq(wald, 3, lower.tail = FALSE))
  table <- suppressWarnings(margins_fast(probit(lfp ~ sqrt(exper) + age)))
  expect_caution(joint <- test_effects(table, "joint", by = "factor"), "no joint test")
  expect_close(joint$chisq, table$z^2)
})

test_that("hypotheses that contradict each other are refused, and repeats are not", {
  joint <- function(...) test_effects(table, c(...), joint = TRUE)
  expect_refusal(joint("educ = 0", "educ = 0.08"), "contradict")
  expect_refusal(joint("educ = age", "age = exper", "educ = exper + 0.01"), "contradict")
  expect_close(
    joint("educ = age + 0.01", "age = exper", "educ = exper + 0.01")[2:3],
    joint("educ = age + 0.01", "age = exper")[2:3]
  )
  # More rows than coefficients have a singular covariance, but do not contradict each other.
  many <- predictions_fast(probit(lfp ~ age), at = list(age = 3:6 * 10))
  expect_identical(test_effects(many, c("b1 = b2", "b2 = b3", "b3 = b4"), joint = TRUE)$df, 2L)
})

# In a saturated model, these have the textbook errors of a pair of two-by-two tables.
strata <- risk_table(tight_glm(lfp ~ young * place, binomial, women), "young", by = "place")
events <- tapply(women$lfp, women[c("young", "place")], sum)
totals <- tapply(women$lfp, women[c("young", "place")], length)
log_ratios <- log(events[2, ] / totals[2, ]) - log(events[1, ] / totals[1, ])
log_variances <- colSums(1 / events - 1 / totals)

test_that("ratios are compared by their ratio, and measures are kept apart", {
  tests <- test_effects(strata)
  expect_identical(unique(tests$measure), unique(strata$measure))
  expect_identical(nrow(tests), 6L + 3L)
  ratio <- tests[tests$measure == "risk ratio", ]
  gap <- unname(diff(log_ratios))
  error <- sqrt(sum(log_variances))
  expect_close(
    ratio[c("AME", "p", "lower", "upper")],
    c(exp(gap), 2 * pnorm(-abs(gap) / error), exp(gap + qnorm(c(0.025, 0.975)) * error))
  )
  rows <- strata[strata$measure == "risk ratio", ]
  expect_same_numbers(test_effects(rows), ratio)
  expect_close(test_effects(rows, joint = TRUE)$p, ratio$p)
  expect_close(test_effects(rows, "b2 - b1")$AME, diff(rows$AME))
  expect_close(
    test_effects(rows, equivalence = c(0.5, 2))$p,
    pnorm((abs(gap) - log(2)) / error)
  )
  expect_refusal(test_effects(rows, equivalence = c(-1, 1)), "negative")
  expect_refusal(test_effects(strata, equivalence = c(0.5, 2)), "one measure")
})

test_that("a risk is not tested against zero", {
  joint <- test_effects(strata, "joint")
  expect_identical(joint$measure, c("risk difference", "risk ratio", "odds ratio"))
  expect_close(joint$chisq[2], sum(log_ratios^2 / log_variances))
  expect_refusal(
    test_effects(strata[strata$measure == "risk", ], "joint"),
    "differences and ratios"
  )
})

test_that("an infinite row spoils only the tests that use it", {
  estimates <- table_estimates(table)
  estimates$estimate[2] <- Inf
  estimates$root[, 2] <- NA
  infinite <- new_table(estimates, 0.95)
  for (hypothesis in list("reference", c("b2 - b1", "b3 - b1", "b4 - b1"), function(b) {
    b[-1] - b[1]
  })) {
    expect_silent(tests <- test_effects(infinite, hypothesis, adjust = "holm"))
    expect_identical(tests$p[1], NA_real_)
    expect_close(tests$p[-1], p.adjust(test_effects(table[-2, ], "reference")$p, "holm"))
  }
})

test_that("one-sided and equivalence tests follow their formulas", {
  plain <- test_effects(table, "sequential")
  expect_close(test_effects(table, "sequential", alternative = "less")$p, pnorm(plain$z))
  expect_close(test_effects(table, "sequential", alternative = "greater")$p, pnorm(-plain$z))
  low <- pnorm((-0.02 - plain$AME) / plain$SE)
  high <- pnorm((plain$AME - 0.06) / plain$SE)
  expect_close(test_effects(table, "sequential", equivalence = c(-0.02, 0.06))$p, pmax(low, high))
  expect_close(test_effects(table, "sequential", equivalence = c(-0.02, Inf))$p, low)
  # A test of tests starts afresh.
  one_sided <- test_effects(table, "sequential", alternative = "less", adjust = "holm")
  expect_same_numbers(test_effects(one_sided, "b1"), plain[1, ])
  for (bounds in list(1, c(1, 0), c(0, NA), c(-Inf, Inf), 1:3, c("a", "b"))) {
    expect_refusal(test_effects(table, equivalence = bounds), "lower and a higher bound")
  }
  expect_refusal(test_effects(table, "joint", alternative = "less"), "cannot be combined")
  expect_refusal(test_effects(table, equivalence = 0:1, adjust = "single-step"), "combined")
  expect_refusal(test_effects(table, adjust = "tukey"), "single-step")
})

test_that("single-step tests of balanced means are Tukey's, and leave the random state alone", {
  skip_if_not_installed("mvtnorm")
  withr::local_seed(3)
  data <- data.frame(g = gl(5, 8), y = rnorm(40) + rep(1:5 / 2, each = 8))
  fit <- lm(y ~ g, data)
  means <- predictions_fast(fit, at = list(g = levels(data$g)), vcov = "model")
  seed <- .Random.seed
  tests <- test_effects(means, adjust = "single-step")
  expect_identical(.Random.seed, seed)
  expect_lt(max(abs(tests$p - TukeyHSD(aov(fit))$g[, "p adj"])), 0.002)
  for (level in c(0.9, 0.95)) {
    critical <- simultaneous_critical(table_estimates(tests[2:3, ]), level)
    expect_close(critical, qtukey(level, 5, 35) / sqrt(2), 0.003)
  }
  runif(1)
  expect_identical(test_effects(means, adjust = "single-step")$p, tests$p)
  # Independent tests follow Sidak's rule, on one side as on two.
  groups <- predictions_fast(probit(lfp ~ school), by = "school")
  halves <- paste0("b", 1:3, " = 0.5")
  alone <- test_effects(groups, halves, alternative = "less")$p
  together <- test_effects(groups, halves, alternative = "less", adjust = "single-step")$p
  expect_lt(max(abs(together - (1 - (1 - alone)^3))), 1e-3)
})

test_that("all pairs of many rows need no matrix of rows by pairs", {
  many <- predictions_fast(probit(lfp ~ age), at = list(age = seq(30, 60, length.out = 1000)))
  tests <- test_effects(many)
  expect_identical(nrow(tests), 499500L)
  expect_close(tests$AME[c(1, 499500)], diff(many$Prediction)[c(1, 999)])
  expect_close(tests$SE[999], test_effects(many, "b1000 - b1")$SE)
  expect_identical(test_effects(many, joint = TRUE)$df, 2L)
})

test_that("the methods of a one-sided or adjusted result agree with its columns", {
  skip_if_not_installed("mvtnorm")
  greater <- test_effects(table, "sequential", alternative = "greater")
  expect_close(greater$lower, greater$AME - qnorm(0.95) * greater$SE)
  expect_identical(greater$upper, rep(Inf, 3))
  for (alternative in c("two.sided", "less")) {
    tests <- test_effects(table, adjust = "single-step", alternative = alternative)
    expect_close(confint(tests[2:3, ]), c(tests$lower[2:3], tests$upper[2:3]))
    expect_close(summary(tests, level = 0.8)$p, tests$p)
    expect_close(generics::tidy(tests)$p.value, tests$p)
    expect_output(print(tests), "single-step")
    # An interval reaches zero at the level of its own p-value.
    row <- which.min(abs(log(tests$p / 0.05)))
    ends <- confint(tests[row, ], level = 1 - tests$p[row])
    expect_lt(min(abs(ends)) / tests$SE[row], 1e-6)
  }
})

test_that("numbers needed to treat are tested through their risk differences", {
  fit <- glm(lfp ~ young * place, binomial, women)
  measures <- c("risk difference", "number needed to treat")
  risks <- risk_table(fit, "young", by = "place", measures = measures)
  expect_setequal(setdiff(test_effects(risks)$measure, "risk"), measures[1])
  expect_refusal(test_effects(risks[risks$measure == measures[2], ]), "risk differences")
})

test_that("comparisons of many groups keep a recipe for their covariance, and not its root", {
  data <- transform(mixed_rows(4000), cluster = factor(cluster))
  for (vcov in c("model", "robust")) {
    table <- predictions_fast(y ~ x + cluster, data, by = "cluster", vcov = vcov)
    pairs <- test_effects(table)
    contrasts <- combn(30, 2, function(pair) replace(numeric(30), pair, c(-1, 1)))
    expected <- crossprod(contrasts, vcov(table) %*% contrasts)
    expect_close(pairs$SE, sqrt(diag(expected)))
    expect_equal(unname(vcov(pairs[c(400, 3, 4), ])), expected[c(400, 3, 4), c(400, 3, 4)])
    expect_lt(object.size(attr(pairs, "sources")[[1]]$root), 8 * 31 * 435 / 4)
    expect_close(test_effects(pairs, "b2 - b1")$SE, pairs$SE[30])
    expect_close(test_effects(pairs, "joint")$chisq, test_effects(table, joint = TRUE)$chisq)
  }
})

test_that("a joint test of hundreds of restrictions, some repeated, is the Wald test", {
  data <- transform(mixed_rows(20000), many = factor(seq_len(20000) %% 150))
  fit <- glm_fast(y ~ x + many, data = data, vcov = "robust")
  table <- margins_fast(fit, variables = "many")
  wald <- drop(coef(table) %*% solve(vcov(table), coef(table)))
  for (hypothesis in list("joint", cbind(diag(149), diag(149)[, 1:80] - diag(149)[, 2:81]))) {
    joint <- test_effects(table, hypothesis, joint = TRUE)
    expect_close(joint$chisq, wald)
    expect_identical(joint$df, 149L)
  }
})

test_that("a function of several rows is not named after one, and one side is headed as such", {
  effects <- margins_fast(lfp ~ educ + exper, women)
  expect_identical(test_effects(effects, function(b) b["educ"] / b["exper"])$factor, "h1")
  expect_identical(test_effects(effects, function(b) 100 * b)$factor, effects$factor)
  greater <- test_effects(effects, "educ = exper", alternative = "greater")
  expect_identical(colnames(confint(greater)), c("5 %", "100 %"))
})
