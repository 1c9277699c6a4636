# Each quantity beside the same one from marginaleffects, on the plain workload with a treatment and
# a group.
workload <- plain_workload(1e5)
workload$data$treated <- draw_factor(1e5, 2)
workload$data$block <- draw_factor(1e5, 5)
workload$formula <- update(workload$formula, . ~ . + treated)
data <- workload$data
fit <- with_data(glm(workload$formula, probit, data))
ages <- c(-1, 0, 1)

quantity <- function(job, ours, theirs) {
  times <- lapply(c(substitute(ours), substitute(theirs)), function(code) time_call(eval(code)))
  versus(job, times[[1]], "marginaleffects", times[[2]])
}

slopes <- marginaleffects::avg_slopes
comparisons <- marginaleffects::avg_comparisons
grid <- function(...) marginaleffects::datagrid(model = fit, ..., grid_type = "counterfactual")

publish(
  "quantities",
  rbind(
    quantity(
      '`where = "means"`',
      margins_fast(fit, where = "means"),
      slopes(fit, newdata = "mean")
    ),
    quantity(
      '`where = "medians"`',
      margins_fast(fit, where = "medians"),
      slopes(fit, newdata = "median")
    ),
    quantity(
      "`at`, 3 points",
      margins_fast(fit, at = list(x1 = ages)),
      slopes(fit, newdata = grid(x1 = ages), by = "x1")
    ),
    quantity(
      "`by`, 5 groups",
      margins_fast(fit, by = "block"),
      slopes(fit, newdata = data, by = "block")
    ),
    quantity(
      '`slope = "eyex"`',
      margins_fast(fit, slope = "eyex"),
      slopes(fit, slope = "eyex", variables = paste0("x", 1:20))
    ),
    quantity("`change = 1`", margins_fast(fit, change = 1), comparisons(fit)),
    quantity("`predictions_fast()`", predictions_fast(fit), marginaleffects::avg_predictions(fit)),
    quantity(
      "`predictions_fast()`, 3 points",
      predictions_fast(fit, at = list(x1 = ages)),
      marginaleffects::avg_predictions(fit, variables = list(x1 = ages))
    ),
    quantity("`unit_effects()`", unit_effects(fit), marginaleffects::slopes(fit, vcov = FALSE)),
    quantity(
      "`unit_effects(se = TRUE)`",
      unit_effects(fit, se = TRUE),
      marginaleffects::slopes(fit)
    ),
    quantity(
      "`interaction_effects()`",
      interaction_effects(fit, c("x1", "treated")),
      slopes(
        fit,
        variables = "x1",
        newdata = grid(treated = 1:2),
        by = "treated",
        hypothesis = ~pairwise
      )
    ),
    quantity("`risk_table()`", risk_table(fit, "treated"), {
      marginaleffects::avg_predictions(fit, variables = "treated")
      for (measure in c("differenceavg", "lnratioavg", "lnoravg")) {
        comparisons(fit, variables = "treated", comparison = measure)
      }
    }),
    quantity(
      "`test_effects()` of a new table",
      test_effects(margins_fast(fit), "b1 = b2"),
      slopes(fit, hypothesis = "b1 = b2")
    ),
    quantity("`compare_links()`", compare_links(workload$formula, data), {
      for (family in list(gaussian(), binomial(), probit)) {
        slopes(glm(workload$formula, family, data))
      }
    })
  )
)
