# Fixed effects, against fixest, alpaca and capybara. Peers that are not installed are left out.

# An unbalanced panel in no order: 80% of the years of each person.
panel_workload <- function(people = 1e5, years = 12, seed = 1) {
  set.seed(seed)
  data <- expand.grid(year = seq_len(years), id = seq_len(people))
  data <- data[sample.int(nrow(data), 0.8 * nrow(data)), ]
  rownames(data) <- NULL
  person <- rnorm(people, sd = 0.7)[data$id]
  data[paste0("x", 1:5)] <- lapply(draw_normals(nrow(data), 5), `+`, 0.3 * person)
  data$treated <- rbinom(nrow(data), 1, 0.3)
  index <- with(data, 0.4 * x1 - 0.3 * x2 + 0.1 * x3 + 0.3 * treated + 0.03 * year - 0.5)
  data$y <- draw_outcome(index + person)
  data
}

formula <- y ~ x1 + x2 + x3 + x4 + x5 + treated | id + year
data <- panel_workload()
fixest::setFixest_nthreads(2)
has <- function(package) requireNamespace(package, quietly = TRUE)

fitting <- time_call(fit <- glm_fast(formula, probit, data))
averaging <- time_call(margins_fast(fit))
linear <- time_call(glm_fast(formula, gaussian(), data, vcov = ~id))
some <- transform(data[data$id <= 5000, ], id = factor(id))

publish(
  "panel",
  rbind(
    versus(
      "Probit",
      fitting,
      "`fixest::feglm()`",
      time_call(fixest::feglm(formula, data, probit))
    ),
    if (has("capybara")) {
      versus("Probit", fitting, "capybara", time_call(capybara::feglm(formula, data, probit)))
    },
    if (has("alpaca")) {
      peer <- alpaca::feglm(formula, data, probit)
      versus("Its effects", averaging, "`alpaca::getAPEs()`", time_call(alpaca::getAPEs(peer)))
    },
    versus(
      "LPM, clustered",
      linear,
      "`fixest::feols()`",
      time_call(fixest::feols(formula, data, vcov = ~id))
    ),
    versus(
      "Probit with a factor of 5,000 levels",
      time_call(glm_fast(y ~ x1 + x2 + id, probit, some)),
      "`fixest::feglm()`",
      time_call(fixest::feglm(y ~ x1 + x2 | id, some, probit))
    )
  )
)

growth <- function(data) {
  inputs <- list(formula = `environment<-`(formula, globalenv()), data = data)
  bytes <- peak_memory(margins_fast(formula, data, family = binomial("probit")), inputs)
  data.frame(
    Rows = prettyNum(nrow(data), big.mark = ","),
    People = prettyNum(max(data$id), big.mark = ","),
    `Fit and effects` = show_seconds(time_call(margins_fast(formula, data, family = probit))),
    Memory = paste(round(bytes / 1e6), "MB"),
    check.names = FALSE
  )
}

publish("panel-growth", rbind(growth(data), growth(panel_workload(1e6))))
