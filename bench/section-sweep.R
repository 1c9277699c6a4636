# Every export, by both routes and for three links, on seeds that no tuning has seen.
seeds <- sample.int(1e6, 5)
workloads <- list(
  mroz87 = mroz_workload,
  `messy, 2,000` = function() messy_workload(2000, seeds[1]),
  `messy, 500,000` = function() messy_workload(5e5, seeds[2]),
  `rich, 100,000` = function() rich_workload(1e5, seeds[3]),
  `dummies, 50,000` = function() dummies_workload(5e4, seeds[4]),
  `matrix, 200,000` = function() matrix_workload(2e5, seeds[5])
)
families <- list(logit = binomial(), probit = probit, lpm = gaussian())

# Each call is completed with a fit, or with a formula and what fitting it takes.
calls_on <- function(workload) {
  exposure <- if (is.null(workload$exposure)) {
    list(variable = workload$numeric, values = c(35, 45))
  } else {
    list(variable = workload$exposure)
  }
  list(
    quote(margins_fast()),
    quote(predictions_fast()),
    bquote(unit_effects(variables = .(workload$numeric))),
    bquote(interaction_effects(variables = .(c(workload$numeric, workload$second)))),
    bquote(risk_table(..(exposure)), splice = TRUE)
  )
}

sweep_workload <- function(workload) {
  weights <- if (!is.null(workload$data[["weight"]])) list(weights = quote(weight))
  time_with <- function(call, ...) {
    arguments <- c(as.list(call), ...)
    time_call(suppressWarnings(eval(as.call(arguments), workload)), budget = 0.2)
  }
  by_family <- sapply(families, function(family) {
    workload$fit <<- fit_glm(workload, family)
    workload$table <<- margins_fast(workload$fit)
    fitting <- c(data = quote(data), family = list(family), weights)
    calls <- calls_on(workload)
    c(
      time_call(fit_glm(workload, family), budget = 0.2),
      time_with(quote(glm_fast(formula)), fitting), sapply(calls, time_with, model = quote(fit)),
      sapply(calls, time_with, model = quote(formula), fitting),
      time_with(quote(test_effects(table, "reference")))
    )
  })
  slowest <- c(apply(by_family, 1, max), time_with(quote(compare_links(formula, data)), weights))
  exports <- paste0("`", sapply(calls_on(workload), function(call) deparse(call[[1]])), "()`")
  names <- c(
    "`glm()`, for scale", "`glm_fast()`", paste(exports, "of a glm"),
    paste(exports, "of a formula"), "`test_effects()`", "`compare_links()`"
  )
  setNames(show_seconds(slowest), names)
}

times <- sapply(workloads, function(make) sweep_workload(make()))
print(noquote(times))
publish("sweep", data.frame(Call = rownames(times), times, check.names = FALSE))

# Other packages' fits, at two sizes ten times apart. A call that keeps in step with its rows takes
# at most ten times as long at the second.
people <- function(rows) {
  id <- gl(rows / 10, 10)
  data <- data.frame(
    x = rnorm(rows),
    income = exp(rnorm(rows)),
    treated = rbinom(rows, 1, 0.4),
    region = factor(sample(4, rows, replace = TRUE)),
    id = id
  )
  slope <- 0.5 + 0.6 * rnorm(nlevels(id))[id]
  data$y <- rbinom(rows, 1, plogis(slope * data$x + 0.3 * data$treated + rnorm(nlevels(id))[id]))
  data$answer <- factor(data$y)
  data
}

outside_fits <- alist(
  `lme4, an intercept` = lme4::glmer(update(formula, ~ . + (1 | id)), data, binomial()),
  `lme4, a slope` = lme4::glmer(update(formula, ~ . + (x | id)), data, binomial()),
  `glmmTMB, a slope` = glmmTMB::glmmTMB(update(formula, ~ . + (x | id)), data, binomial()),
  logistf = logistf::logistf(formula, data, pl = FALSE),
  WeightIt = WeightIt::glm_weightit(
    formula,
    data,
    binomial(),
    WeightIt::weightit(treated ~ x, data)
  ),
  estimatr = estimatr::lm_robust(formula, data, clusters = id, se_type = "stata"),
  parsnip = parsnip::fit(parsnip::logistic_reg(), update(formula, answer ~ .), data)
)
outside_calls <- alist(
  margins_fast(fit),
  predictions_fast(fit, by = "region"),
  unit_effects(fit, variables = "x"),
  interaction_effects(fit, c("x", "treated")),
  risk_table(fit, "treated")
)

sweep_outside <- function(fitting, rows) {
  place <- list2env(list(data = people(rows)))
  place$formula <- evalq(y ~ x + log(income) + treated + region, place)
  seconds <- function(call) system.time(suppressWarnings(call))[["elapsed"]]
  own <- seconds(place$fit <- eval(fitting, place))
  first <- seconds(margins_fast(place$fit))
  later <- sapply(outside_calls, function(call) time_call(eval(call, place), budget = 0.2))
  show_seconds(c(own, first, later))
}

outside <- t(sapply(outside_fits, function(fitting) {
  paste(sweep_outside(fitting, 2000), sweep_outside(fitting, 20000), sep = ", ")
}))
exports <- sapply(outside_calls, function(call) deparse(call[[1]]))
colnames(outside) <- c("The fit", "The first call", paste0("`", exports, "()`"))
print(noquote(outside))
publish("sweep-outside", data.frame(Fit = rownames(outside), outside, check.names = FALSE))
