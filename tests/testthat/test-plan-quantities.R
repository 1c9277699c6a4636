data <- hard_fit$data

test_that("elasticities are averages of row values, on either scale", {
  for (slope in c("eyex", "eydx", "dyex")) {
    curve <- if (slope == "dyex") pnorm else function(index) pnorm(index, log.p = TRUE)
    response <- reference_prediction(hard_fit, curve)
    quantities <- c(
      lapply(c("educ", "exper"), reference_slope, quantity = response, elastic = slope != "eydx"),
      reference_change(response, "young", FALSE, TRUE)
    )
    table <- margins_counted(
      hard_fit,
      NULL,
      c("educ", "exper", "young"),
      slope = slope,
      by = "city"
    )
    expect_rows(table, table$city == 1, hard_fit, quantities, data, data$city == 1)
  }
  index <- reference_prediction(hard_fit, identity)
  table <- margins_counted(hard_fit, NULL, "age", list(age = 41), slope = "dyex", type = "link")
  quantity <- reference_slope(index, "age", elastic = TRUE, step = 0.01)
  expect_rows(table, 1, hard_fit, quantity, with_values(data, c(age = 41)))
})

test_that("a linear model's elasticity divides by each prediction, whatever its sign", {
  fit <- lm(six_regressors, women)
  expect_caution(table <- margins_fast(fit, variables = "age", slope = "eyex"), "zero or negative")
  expect_close(table$AME, mean(coef(fit)[["age"]] * women$age / fitted(fit)))
})

test_that("every link gives the reference's effects", {
  for (link in c("logit", "cloglog", "cauchit")) {
    fit <- glm(lfp ~ age * school + poly(educ, 2), binomial(link), women)
    quantities <- reference_quantities(reference_prediction(fit), women, c("age", "school", "educ"))
    expect_reference(margins_fast(fit), fit, quantities, women)
  }
})
