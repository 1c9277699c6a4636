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
