test_that("each link's rows are those of its own model", {
  data <- transform(women, link = place)
  table <- compare_links(
    lfp ~ age + school,
    data,
    at = list(age = c(35, 50)),
    by = "link",
    weights = count,
    subset = exper > 2,
    vcov = ~id
  )
  expect_identical(names(table)[1:5], c("factor", "link", "age", "link_by", "AME"))
  families <- list(lpm = gaussian(), logit = binomial(), probit = binomial("probit"))
  for (link in names(families)) {
    fit <- tight_glm(lfp ~ age + school, families[[link]], data, count, exper > 2)
    expected <- margins_fast(fit, at = list(age = c(35, 50)), by = "link", vcov = ~id)
    expect_same_numbers(table[table$link == link, ], expected, 1e-7)
    expect_equal(
      unname(vcov(table[table$link == link, ])),
      unname(vcov(expected)),
      tolerance = 1e-7
    )
  }
  expect_equal(unname(sqrt(diag(vcov(table)))), table$SE)
})

test_that("linear predictions outside 0 and 1 are counted, and fit is measured", {
  details <- table_details(compare_links(six_regressors, women))
  linear <- lm(six_regressors, women)
  expect_identical(details[[1]]$outside, sum(fitted(linear) < 0 | fitted(linear) > 1))
  for (k in c(1, 3)) {
    fit <- if (k == 1) linear else probit(six_regressors)
    expect_close(
      details[[k]]$fit[c("log_likelihood", "AIC", "BIC")],
      c(logLik(fit), AIC(fit), BIC(fit))
    )
  }
})

test_that("rows that are missing under every link still belong to their own", {
  data <- transform(women, twice = 2 * age)
  expect_caution(table <- compare_links(lfp ~ age + twice + educ, data), "twice")
  expect_identical(dim(vcov(table[table$link == "probit", ])), c(3L, 3L))
})

test_that("counts of successes and failures equal the rows that they stand for", {
  cells <- aggregate(cbind(yes = lfp, no = 1 - lfp) ~ educ + place, women, sum)
  expect_refusal(compare_links(cbind(yes, no) ~ educ, cells), "leave \"lpm\" out")
  expect_same_numbers(
    compare_links(cbind(yes, no) ~ educ + place, cells, links = c("logit", "cloglog")),
    compare_links(lfp ~ educ + place, women, links = c("logit", "cloglog"))
  )
})

test_that("bad arguments are refused", {
  expect_refusal(compare_links(), "formula")
  expect_refusal(compare_links(hard_fit), "formula")
  expect_refusal(compare_links(lfp ~ age, women, links = "log"), "links")
  expect_refusal(compare_links(age ~ educ, women, links = "lpm"), "binary")
  expect_refusal(compare_links(lfp ~ age, women, family = binomial()), "family")
  expect_refusal(compare_links(lfp ~ age, women, vcov = diag(2)), "function")
})

test_that("a short panel's links are compared with the `correction` that is chosen", {
  panel <- transform(women, id = rep(1:251, 3))
  expect_refusal(compare_links(lfp ~ educ | id, panel), "too short")
  links <- compare_links(lfp ~ educ | id, panel, links = "logit", correction = "none")
  expect_close(links$AME, margins_fast(lfp ~ educ | id, panel, correction = "none")$AME)
})
