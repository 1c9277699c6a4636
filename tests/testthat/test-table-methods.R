fit <- probit(lfp ~ age + school)
table <- margins_fast(fit, by = "place")

test_that("the covariance of the rows is the reference's", {
  quantities <- reference_quantities(reference_prediction(fit), women, c("age", "school"))
  jacobian <- sapply(quantities, function(one) reference_average(fit, one, women)$jacobian)
  expect_close(vcov(margins_fast(fit)), crossprod(jacobian, vcov(fit) %*% jacobian))
})

test_that("methods follow the rows through subsetting, sorting and binding", {
  parts <- list(
    table[c(5, 2), ],
    table[order(table$p), ],
    subset(table, place == "town"),
    table[4:6, c("factor", "place", "AME")],
    tail(table, 1),
    rbind(table[6, ], table[1:2, ]),
    split(table, table$variable)$school,
    unserialize(serialize(table, NULL))
  )
  for (part in parts) {
    names <- names(coef(part))
    expect_equal(vcov(part), vcov(table)[names, names, drop = FALSE])
    expect_identical(confint(part), confint(table)[names, , drop = FALSE])
    expect_identical(nobs(part), 753L)
  }
  expect_identical(dim(vcov(table[0, ])), c(0L, 0L))
  expect_identical(dim(confint(table[0, ])), c(0L, 2L))
  expect_close(vcov(table[c(2, 2), ]), rep(table$SE[2]^2, 4))
})

test_that("intervals take another level", {
  expect_close(confint(table), table[c("lower", "upper")])
  expect_close(confint(table, 2, 0.8), table$AME[2] + qnorm(c(0.1, 0.9)) * table$SE[2])
  expect_identical(summary(table, level = 0.8), margins_fast(fit, by = "place", level = 0.8))
  expect_refusal(confint(table, "age"), "Did you mean")
  expect_refusal(confint(table, 9), "`parm`")
  expect_refusal(confint(table, level = 95), "`level`")
})

test_that("labels can be recoded, but numbers cannot", {
  recoded <- table[6:1, ]
  recoded$place <- ifelse(recoded$place == "town", "country", "town")
  expect_equal(unname(vcov(recoded)), unname(vcov(table))[6:1, 6:1])
  recoded$AME <- 100 * recoded$AME
  expect_refusal(vcov(recoded), "edited")
  expect_refusal(confint(recoded), "edited")
  expect_refusal(vcov(table[c(1, NA), ]), "edited")
  expect_refusal(coef(table["SE"]), "column of estimates")
})

test_that("rows with the same numbers are not mistaken for each other", {
  data <- data.frame(y = c(0, 1, 0, 1, 0, 1, 0, 1), group = rep(c("a", "b"), each = 4))
  twins <- predictions_fast(y ~ 0 + group, data, by = "group")
  expect_identical(vcov(twins[2:1, ])[1, 2], 0)
  twins$group <- toupper(twins$group)
  expect_refusal(vcov(twins), "edited")
})

test_that("tables from different calls keep their own intervals", {
  linear <- margins_fast(lm(lfp ~ age, women[seq(1, 753, by = 50), ]), by = "place")
  both <- rbind(table, linear)[c(7, 1, 8), ]
  expect_close(confint(both), both[c("lower", "upper")])
  expect_equal(vcov(both[-2, ]), vcov(linear))
  expect_refusal(vcov(both), "different calls")
  expect_refusal(nobs(both), "different numbers")
  expect_refusal(rbind(table, margins_fast(fit)), "cannot be bound")
})

test_that("columns whose names are taken get a suffix, and only labels change", {
  data <- transform(women, p = age, p_at = educ, factor = place, AME = city)
  fit <- probit(lfp ~ p + p_at, data)
  table <- margins_fast(fit, at = list(p = 40, p_at = 12), by = c("factor", "AME"))
  expect_identical(names(table)[1:6], c("factor", "p_at_at", "p_at", "factor_by", "AME_by", "AME"))
  plain <- margins_fast(probit(lfp ~ age + educ), at = list(age = 40, educ = 12), by = "place")
  expect_equal(unname(vcov(table[4:1, ])), unname(vcov(plain[4:1, ])))
  expect_named(
    predictions_fast(fit, at = list(p = 40), by = "p")[1:3],
    c("p_at", "p_by", "Prediction")
  )
  expect_named(predictions_fast(fit, at = list(p_at = 9), by = "p_at")[1:2], c("p_at", "p_at_by"))
})

test_that("`rbind()` keeps the names that it is given", {
  small <- margins_fast(lfp ~ age, women)
  large <- margins_fast(lfp ~ age + educ, women)
  bound <- rbind(Small = small, Large = large)
  expect_identical(bound$model, c("Small", "Large", "Large"))
  expect_identical(names(bound)[1:2], c("factor", "model"))
  expect_equal(unname(vcov(bound[bound$model == "Large", ])), unname(vcov(large)))
  expect_refusal(vcov(bound), "different calls")
  expect_identical(rbind(A = bound, B = bound)$model[c(1, 6)], c("A: Small", "B: Large"))
})

test_that("bound calls that differ only in their tests keep their own intervals and notes", {
  fit <- probit(lfp ~ age)
  few <- margins_fast(fit, vcov = ~school)
  normal <- margins_fast(fit, vcov = ~school, df = Inf)
  expect_equal(unname(confint(rbind(few, normal))), unname(rbind(confint(few), confint(normal))))
  joint <- function(x, name) replace(test_effects(x, "joint"), "spec", name)
  bound <- rbind(joint(margins_fast(fit), "a"), joint(normal, "b"))
  expect_no_match(paste(capture.output(print(bound)), collapse = " "), "model-based")
})
