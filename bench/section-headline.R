# Effects and fits beside their peers, with the best kernels and with the baseline's.
compare <- function(job, code, peers) {
  code <- substitute(code)
  frame <- parent.frame()
  ours <- time_call(eval(code, frame))
  baseline <- with_baseline_kernels(time_call(eval(code, frame)))
  rows <- do.call(rbind, Map(versus, job, ours, names(peers), peers))
  cbind(rows, `Baseline SIMD` = show_ratio(peers / baseline))
}

compare_effects <- function(job, fit, with_marginaleffects) {
  fit <- with_data(fit)
  peers <- c(
    if (with_marginaleffects) c(marginaleffects = time_call(marginaleffects::avg_slopes(fit))),
    if (nobs(fit) > 1e4) c(`by hand` = time_call(effects_by_hand(fit)))
  )
  compare(job, margins_fast(fit), peers)
}

compare_fits <- function(job, workload, absorbed = workload$formula) {
  peers <- c(
    glm = time_call(fit_glm(workload)), fastglm = time_call(fit_fastglm(workload)),
    feglm = time_call(fit_feglm(workload, absorbed))
  )
  compare(job, fit_fast(workload), peers)
}

publish(
  "effects",
  rbind(
    compare_effects("mroz87", fit_glm(mroz_workload()), TRUE),
    compare_effects("plain, 100,000 rows", fit_glm(plain_workload(1e5)), TRUE),
    compare_effects("plain", fit_glm(plain_workload()), FALSE),
    compare_effects("rich", fit_glm(rich_workload()), TRUE),
    compare_effects("dummies", fit_glm(dummies_workload()), FALSE)
  )
)

publish(
  "fits",
  rbind(
    compare_fits("mroz87", mroz_workload()),
    compare_fits("plain", plain_workload()),
    compare_fits("rich", rich_workload()),
    compare_fits(
      "dummies",
      dummies_workload(),
      y ~ x1 + x2 + x3 + x4 + x5 | state + occupation
    )
  )
)
