large <- mixed_rows(60000)

results_with <- function(threads) {
  fit <- glm_fast(mixed_formula, binomial("probit"), large, vcov = ~cluster, threads = threads)
  withr::local_seed(1)
  list(
    fit[c("coefficients", "linear.predictors", "triangle", "covariance", "log_likelihood")],
    margins_fast(fit, by = "cluster", vcov = "HC3", threads = threads),
    margins_fast(fit, variables = "x", vce = "bootstrap", iterations = 5, threads = threads),
    unit_effects(fit, threads = threads)
  )
}

test_that("results are the same to the last bit for any number of threads", {
  alone <- results_with(1)
  expect_identical(results_with(2), alone)
  skip_on_cran()
  expect_identical(results_with(5), alone)
})

test_that("a fit that starts from a subsample ends at the maximum", {
  for (link in c("logit", "probit", "cloglog", "cauchit")) {
    fast <- glm_fast(y ~ x + z + side, binomial(link), large[order(large$x), ])
    slow <- tight_glm(y ~ x + z + side, binomial(link), large)
    expect_close(coef(summary(fast))[, 1:2], coef(summary(slow))[, 1:2], 1e-7)
  }
})

test_that("a level that the subsample lacks is still fitted", {
  large$rare <- seq_len(nrow(large)) %in% 600:620
  fast <- glm_fast(y ~ x + rare, data = large)
  expect_close(coef(fast), coef(tight_glm(y ~ x + rare, binomial(), large)))
})

test_that("threads work in forked processes, after the parent has used its own", {
  skip_on_os("windows")
  skip_on_cran()
  effects <- function(...) coef(margins_fast(mixed_formula, large, threads = 2))
  in_parent <- effects()
  expect_identical(parallel::mclapply(1:2, effects, mc.cores = 2), list(in_parent, in_parent))
})

test_that("an interrupt stops long work and leaves R usable", {
  skip_on_cran()
  skip_if_not_installed("callr")
  started <- withr::local_tempfile()
  session <- callr::r_bg(args = list(large, started), function(data, started) {
    fit <- marginsfast::glm_fast(y ~ x + group, data = data)
    outcome <- tryCatch(
      {
        file.create(started)
        marginsfast::margins_fast(fit, vce = "bootstrap", iterations = 1e6, threads = 2)
      },
      interrupt = function(condition) "interrupted"
    )
    list(outcome, stats::coef(marginsfast::margins_fast(fit, threads = 2)))
  })
  withr::defer(session$kill())
  while (session$is_alive() && !file.exists(started)) {
    Sys.sleep(0.05)
  }
  Sys.sleep(1)
  session$interrupt()
  session$wait(60000)
  expect_identical(
    session$get_result(),
    list("interrupted", coef(margins_fast(y ~ x + group, large)))
  )
})

test_that("the number of threads is checked, and small jobs start none", {
  expect_refusal(margins_fast(six_regressors, women, threads = 0), "`threads` must be a whole")
  withr::local_options(marginsfast.threads = NULL)
  expect_identical(choose_threads(NULL, work = 5000), 1L)
  expect_identical(choose_threads(NULL, work = 1e8), min(unname(parallelly::availableCores()), 8L))
})

test_that("a time limit stops the core, and a large joint test, with R's own error", {
  skip_on_cran()
  limited <- function(code) {
    on.exit(setTimeLimit())
    setTimeLimit(elapsed = 0.2)
    code
  }
  fit <- glm_fast(y ~ x + group, data = large)
  expect_error(limited(margins_fast(fit, vce = "bootstrap", iterations = 1e5)), "time limit")
  root <- withr::with_seed(1, matrix(rnorm(4000^2), 4000))
  expect_error(limited(pivoted_cholesky(root)), "time limit")
})
