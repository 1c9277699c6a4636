skip_if_not_installed("gtsummary", "2.1.0")

fit <- glm_fast(lfp ~ educ + factor(kids), data = survey_file)
effects <- margins_fast(fit)

test_that("gtsummary lists a table's effects in silence", {
  expect_silent(table <- gtsummary::tbl_regression(effects))
  cells <- as.data.frame(table)
  expect_named(cells, c("**Characteristic**", "**AME**", "**95% CI**", "**p-value**"))
  expect_identical(cells[[1]], c("Years of schooling", "Small children", "None", "One", "More"))
  expect_identical(cells[[2]][c(1, 4, 5)], sprintf("%.3f", effects$AME))
  expect_identical(cells[[3]][4], sprintf("%.3f, %.3f", effects$lower[2], effects$upper[2]))
  expect_silent(gtsummary::as_gt(gtsummary::bold_p(gtsummary::bold_labels(table))))
  expect_s3_class(gtsummary::tbl_merge(list(table, table)), "gtsummary")
})

test_that("a small effect is not shown as zero", {
  small <- margins_fast(lfp ~ faminc, survey_file)
  expect_identical(as.data.frame(gtsummary::tbl_regression(small))[[2]], sprintf("%.7f", small$AME))
})

test_that("gtsummary's own arguments are honoured", {
  table <- gtsummary::tbl_regression(
    effects,
    label = educ ~ "School",
    include = -kids,
    conf.level = 0.9
  )
  expect_identical(table$table_body$label, "School")
  expect_equal(table$table_body$conf.low, effects$AME[1] - qnorm(0.95) * effects$SE[1])
})

test_that("gtsummary shows groups and measures", {
  risks <- risk_table(fit, "kids", by = "city")
  expect_silent(table <- gtsummary::tbl_regression(risks))
  expect_identical(table$table_body$estimate[-1], risks$AME)
  expect_identical(as.data.frame(table)[[2]][2:3], c("Rural", "Urban"))
  expect_silent(gtsummary::as_gt(gtsummary::tbl_regression(predictions_fast(fit, by = "city"))))
})
