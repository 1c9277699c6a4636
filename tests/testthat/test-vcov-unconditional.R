data <- sampled_women
fit <- tight_glm(
  lfp ~ poly(age, 2) + educ * place + offset(exper / 50),
  quasibinomial("probit"),
  data,
  weight
)
response <- reference_prediction(fit)

test_that("the whole covariance is that of influence values built by hand", {
  options <- list(fit, NULL, c("age", "place"), list(educ = c(10, 14)), by = "young")
  effects <- function(...) do.call(margins_fast, c(options, vce = "unconditional", ...))
  table <- effects()
  quantities <- reference_quantities(response, data, c("age", "place"))
  influence <- vapply(
    seq_len(nrow(table)),
    function(k) {
      quantity <- quantities[[match(table$variable[k], c("age", "place"))]]
      moved <- with_values(data, c(educ = table$educ[k]))
      reference_influence(fit, quantity, moved, data$weight * (data$young == table$young[k]))
    },
    data$age + 0
  )
  clustered <- function(...) {
    totals <- rowsum(influence, paste(...))
    crossprod(totals) * nrow(totals) / (nrow(totals) - 1)
  }
  expect_close(vcov(table), crossprod(influence) * 753 / 752, 1e-7)
  expect_close(vcov(effects(vcov = "HC0")), crossprod(influence), 1e-7)
  expect_close(vcov(effects(vcov = ~id, cluster_type = "conventional")), clustered(data$id), 1e-7)
  expect_close(
    vcov(effects(vcov = ~ id + wave)),
    clustered(data$id) + clustered(data$wave) - clustered(data$id, data$wave),
    1e-7
  )
})

test_that("changes, interactions and risk differences have them too", {
  error <- function(quantity, weights = data$weight) {
    sqrt(sum(reference_influence(fit, quantity, data, weights)^2) * 753 / 752)
  }
  older <- reference_change(response, "age", identity, function(age) age + 5)
  moved <- function(quantity) reference_change(quantity, "place", "country", "town")
  ask <- function(f, ...) f(fit, ..., vce = "unconditional")$SE
  expect_close(ask(margins_fast, variables = "age", change = 5), error(older))
  expect_close(ask(interaction_effects, c("age", "place"), change = 5), error(moved(older)))
  expect_close(ask(risk_table, "place")[3], error(moved(response)))
  expect_close(ask(predictions_fast, weighted = FALSE), error(response, rep(1, 753)))
})

test_that("working through runs of rows changes nothing", {
  rows <- expand_rows(transform(data, few = id %% 2), rep(70, 753))
  fit <- glm_fast(lfp ~ log(age) + place, binomial(), rows, weight)
  ages <- seq(30, 60, length.out = 40)
  expect_gt(length(row_chunks(list(list(width = 2 * length(ages))), nrow(rows))), 1)
  for (vcov in list("robust", ~id)) {
    effects <- function(age) {
      margins_fast(fit, at = list(age = age), by = "few", vce = "unconditional", vcov = vcov)
    }
    all <- effects(ages)
    expect_same_numbers(all[all$age == 60, ], effects(60))
  }
})

test_that("slopes that share one column have the errors that they have alone", {
  fit <- tight_glm(lfp ~ age + educ + place + nwifeinc, quasibinomial("probit"), data, weight)
  quantities <- reference_quantities(reference_prediction(fit), data, all.vars(formula(fit))[-1])
  weights <- data$weight * (data$exper > 5)
  influence <- sapply(quantities, reference_influence, fit = fit, data = data, weights = weights)
  table <- margins_fast(fit, among = ~ exper > 5, vce = "unconditional")
  expect_close(vcov(table), crossprod(influence) * 753 / 752, 1e-7)
})

test_that("what is not an average over the sample is refused", {
  expect_refusal(margins_fast(fit, data, vce = "unconditional"), "estimation sample")
  expect_refusal(margins_fast(fit, where = "means", vce = "unconditional"), "`where`")
  expect_refusal(margins_fast(fit, vcov = "model", vce = "unconditional"), "sandwich")
})
