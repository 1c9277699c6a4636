test_that("a constant is no variable", {
  k <- 40
  settings <- list(power = 2)
  for (fit in probit_routes(lfp ~ I((age - k)^settings$power))) {
    expect_identical(margins_fast(fit)$factor, "age")
    expect_all_effects(fit, women, "age")
  }
})

test_that("variables outside the data have effects", {
  expected <- margins_fast(probit(lfp ~ log(age) + educ + I(educ^2)))
  family <- binomial("probit")
  free <- women$educ
  work <- women$lfp
  fits <- list(
    glm(women$lfp ~ log(women$age) + women$educ + I(women$educ^2), family),
    glm(work ~ log(women[["age"]]) + women[, "educ"] + I(women$educ^2), family),
    glm(lfp ~ log(age) + free + I(free^2), family, women),
    glm(lfp ~ log(age) + educ + I(women[, 6]^2), family, women),
    glm(
      lfp ~ log(age) + . - age - wage + I(educ^2),
      family,
      women[c("lfp", "age", "educ", "wage")]
    ),
    with(women, glm(lfp ~ log(age) + educ + I(educ^2), family))
  )
  for (fit in fits) {
    expect_same_numbers(margins_fast(fit), expected)
  }
  expect_same_numbers(
    margins_fast(work ~ log(women$age) + free + I(free^2)),
    margins_fast(lfp ~ log(age) + educ + I(educ^2), women)
  )
})

test_that("rows can be selected inside the formula", {
  expected <- margins_fast(probit(lfp ~ age, women[-1, ]))
  expect_same_numbers(margins_fast(probit(lfp ~ age[], women[-1, ])), expected)
  expect_same_numbers(margins_fast(probit(lfp[-1] ~ age[-1])), expected)
  expect_same_numbers(margins_fast(probit(women[-1, ]$lfp ~ women[-1, ]$age)), expected)
})

test_that("two spellings are one variable, and two equal columns are not", {
  expect_same_model(lfp ~ women$age + educ + age:educ, lfp ~ age * educ)
  data <- transform(women, copy = age)
  expect_caution(margins_fast(lm(data$lfp ~ data$age + data$copy + data$educ)), "not estimable")
})

test_that("each column of a matrix is a variable", {
  data <- women
  data$m <- cbind(a = women$age, b = women$educ)
  data$`a b` <- unname(data$m)
  at <- list(kids5 = 1)
  expect_same_model(lfp ~ m + kids5, lfp ~ age + educ + kids5, data, at)
  expect_same_model(lfp ~ `a b` * kids5, lfp ~ (age + educ) * kids5, data, at)
  expect_same_model(lfp ~ log(m) + kids5, lfp ~ log(age) + log(educ) + kids5, data, at)
  expect_same_model(lfp ~ m + I(m[, 1]^2) + kids5, lfp ~ age + educ + I(age^2) + kids5, data, at)
  expect_identical(margins_fast(probit(lfp ~ m, data))$factor, c("ma", "mb"))
  expect_same_numbers(
    margins_fast(probit(lfp ~ as.matrix(women[, c("age", "educ")]))),
    margins_fast(probit(lfp ~ age + educ))
  )
})

test_that("a leaf that reads a column is a statistic, which no chunk can give", {
  data <- claims_data()
  for (term in expression(
    I((x - x[[1]])^2),
    sapply(x, function(value) (value - mad(x))^2),
    approxfun(quantile(x), 1:5, rule = 2)(x)
  )) {
    formula <- eval(bquote(y ~ .(term)))
    expect_s3_class(margins_fast(formula, data), "data.frame")
    expect_refusal(margins_fast(formula, in_pieces(data)), "a chunk at a time")
  }
  settings <- list(x = 2)
  expect_streams(margins_fast, y ~ sapply(x, function(x) x^2) + I(age^settings$x), data)
})

test_that("a function that reads a column for itself is refused, and not left out of the effect", {
  fit <- glm(lfp ~ age + I((function() age^2)()), binomial(), mroz87)
  expect_error(margins_fast(fit), "function\\(\\) age\\^2", class = "marginsfast_error")
})
