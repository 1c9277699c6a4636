test_that("objects saved in every released format still work", {
  for (format in seq_len(saved_format)) {
    saved <- readRDS(test_path("fixtures", paste0("format-", format, ".rds")))
    # A saved fit keeps the errors that it was made with.
    fit <- glm_fast(
      lfp ~ log(age) + educ * place,
      binomial("probit"),
      saved$rows,
      vcov = ~unem,
      cluster_type = if (format == 1) "conventional",
      df = if (format == 1) Inf
    )
    effects <- margins_fast(fit, by = "city")
    expect_equal(summary(saved$fit)$coefficients, summary(fit)$coefficients)
    expect_equal(
      predict(saved$fit, saved$rows, se.fit = TRUE),
      predict(fit, saved$rows, se.fit = TRUE)
    )
    expect_same_numbers(margins_fast(saved$fit, by = "city"), effects)
    expect_equal(vcov(saved$effects[6:1, ]), vcov(effects[6:1, ]))
    expect_equal(unname(confint(saved$risks)), cbind(saved$risks$lower, saved$risks$upper))
    expect_equal(margins_fast(saved$fit, by = "city")$lower, saved$effects$lower)
    unconditional <- lapply(list(saved$fit, fit), margins_fast, vce = "unconditional")
    expect_close(unconditional[[1]]$lower, unconditional[[2]]$lower)
    expect_equal(test_effects(saved$effects[1:2, ])$p, test_effects(effects[1:2, ])$p)
    measures <- c("link", "nobs", "logLik", "outside")
    expect_equal(
      glance(saved$links)[measures],
      glance(compare_links(lfp ~ age + educ, saved$rows))[measures]
    )
    for (table in saved[c("effects", "risks", "links")]) {
      expect_output(print(table), "Standard errors")
      expect_identical(nrow(tidy(rbind(Old = table, Again = table))), 2L * nrow(table))
    }
    expect_equal(tidy(saved$units), tidy(unit_effects(fit)))
    expect_output(print(saved$joint), "clustered by unem")
  }
})

test_that("saved fits of the other kinds give the results that they gave", {
  saved <- readRDS(test_path("fixtures", "format-2.rds"))
  pieces <- data_chunks(split(saved$rows, saved$rows$city), identity)
  expect_named(saved$kinds, c("fixed", "random", "ordered", "multinomial", "streamed"))
  for (kind in saved$kinds) {
    again <- margins_fast(kind$fit, if (is_streamed(kind$fit)) pieces)
    expect_equal(tidy(again), tidy(kind$table))
    expect_equal(predict(kind$fit, saved$rows[1:5, ]), kind$predicted)
    expect_output(print(summary(kind$fit)), "Standard errors")
  }
  # Other errors need the fit's own rows, which its fingerprints must know again.
  streamed <- saved$kinds$streamed$fit
  expect_equal(
    margins_fast(streamed, pieces, vcov = "robust")$SE,
    margins_fast(formula(streamed), saved$rows, vcov = "robust")$SE
  )
})

test_that("objects from a later format are refused", {
  fit <- glm_fast(lfp ~ age, data = women)
  table <- margins_fast(fit)
  fit$format <- attr(table, "sources")[[1]]$format <- saved_format + 1L
  expect_refusal(margins_fast(fit), "saved by a newer marginsfast")
  expect_refusal(vcov(table), "saved by a newer marginsfast")
})
