test_that("objects saved in every released format still work", {
  for (format in seq_len(saved_format)) {
    saved <- readRDS(test_path("fixtures", paste0("format-", format, ".rds")))
    fit <- glm_fast(lfp ~ log(age) + educ * place, binomial("probit"), saved$rows, vcov = ~unem)
    effects <- margins_fast(fit, by = "city")
    expect_equal(summary(saved$fit)$coefficients, summary(fit)$coefficients)
    expect_equal(
      predict(saved$fit, saved$rows, se.fit = TRUE),
      predict(fit, saved$rows, se.fit = TRUE)
    )
    expect_same_numbers(margins_fast(saved$fit, by = "city"), effects)
    expect_equal(vcov(saved$effects[6:1, ]), vcov(effects[6:1, ]))
    expect_equal(unname(confint(saved$risks)), cbind(saved$risks$lower, saved$risks$upper))
    expect_equal(glance(saved$links), glance(compare_links(lfp ~ age + educ, saved$rows)))
    expect_equal(tidy(saved$units), tidy(unit_effects(fit)))
    expect_output(print(saved$joint), "clustered by unem")
  }
})

test_that("objects from a later format are refused", {
  fit <- glm_fast(lfp ~ age, data = women)
  table <- margins_fast(fit)
  fit$format <- attr(table, "sources")[[1]]$format <- saved_format + 1L
  expect_refusal(margins_fast(fit), "saved by a newer marginsfast")
  expect_refusal(vcov(table), "saved by a newer marginsfast")
})
