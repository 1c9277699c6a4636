test_that("polynomials and splines follow the chain rule", {
  degree <- 3
  expect_both_routes(lfp ~ poly(age, degree), "age")
  expect_both_routes(lfp ~ poly(age, educ, degree = 2), c("age", "educ"))
  expect_both_routes(lfp ~ poly(log(age), 2) * place, c("age", "place"))
  expect_same_model(lfp ~ poly(log(age), 2, raw = TRUE) * place, lfp ~ poly(log(age), 2) * place)
  expect_both_routes(lfp ~ scale(age) * scale(educ), c("age", "educ"))
  knots <- c(30, 30, 30, 30, 38, 47, 60, 60, 60, 60)
  expect_hand_slope(
    splines::bs(age, knots = c(38, 47)),
    splines::splineDesign(knots, age, derivs = 1)[, -1]
  )
  expect_both_routes(
    lfp ~ splines::ns(age, knots = c(38.5, 47.5), Boundary.knots = c(25, 65)),
    "age"
  )
  expect_hand_slope(
    splines::bs(age, knots = 45, degree = 1, Boundary.knots = c(30, 65)),
    cbind(ifelse(age < 45, 1 / 15, -1 / 20), (age >= 45) / 20)
  )
})

test_that("a basis keeps its parameters inside another call", {
  plain <- lfp ~ age + I(age^2)
  expect_same_model(lfp ~ scale(poly(age, 2)), plain)
  expect_same_model(lfp ~ poly(age - mean(age), 2), plain)
  expect_same_model(lfp ~ predict(poly(30:60, 2), age), plain)
  expect_same_model(lfp ~ poly(age, 2, simple = TRUE), plain)
  expect_same_model(lfp ~ poly(age, 2)[, 1] + poly(age, 2)[, 2], plain)
  expect_same_model(lfp ~ I(splines::ns(age, 3)), lfp ~ splines::ns(age, 3))
})

test_that("a long column gives the spline basis that R gives", {
  long <- women[rep(seq_len(nrow(women)), 7), ]
  long$nwifeinc[3] <- NA
  for (formula in c(lfp ~ splines::ns(nwifeinc, 4), lfp ~ splines::bs(age, df = 5))) {
    expect_close(coef(glm_fast(formula, data = long)), coef(tight_glm(formula, binomial, long)))
  }
})

test_that("statistics inside a term stay at their values from the fit", {
  expect_same_model(lfp ~ I(age - mean(age)), lfp ~ age)
  expect_same_model(lfp ~ I(age / max(age)), lfp ~ age)
  expect_same_model(lfp ~ scale(age) + I(scale(age)^2), lfp ~ age + I(age^2))
  expect_hand_slope(I(scale(age)^2), 2 * (age - mean(age)) / var(age))
  expect_hand_slope(I((age - mean(age[city == 1]))^2), 2 * (age - mean(age[city == 1])))
  expect_hand_slope(pmin(age, quantile(age, 0.9)), age < quantile(age, 0.9))
  expect_hand_slope(I((age - ave(age, city))^2), 2 * (age - ave(age, city)))
})

test_that("a group's statistic follows its rows to other data", {
  data <- transform(women, centre = ave(age, school, city, FUN = median))
  rows <- data[c(5, 300, 700), ]
  expect_same_numbers(
    margins_fast(probit(lfp ~ I(age - ave(age, school, city, FUN = median)), data), data = rows),
    margins_fast(probit(lfp ~ I(age - centre), data), data = rows, variables = "age")
  )
})

test_that("statistics are those from before subset and missing values took rows out", {
  data <- transform(women, educ = replace(educ, id < 4, NA), age = replace(age, id == 9, NA))
  centre <- mean(data$age, na.rm = TRUE)
  inline <- lfp ~ educ + age + I((age - mean(age, na.rm = TRUE))^3)
  written <- lfp ~ educ + age + I((age - centre)^3)
  for (fit in list(lm, glm, glm_fast)) {
    expect_same_numbers(
      margins_fast(fit(inline, data = data, subset = age > 35), at = list(age = 50)),
      margins_fast(fit(written, data = data, subset = age > 35), at = list(age = 50))
    )
  }
})

test_that("changes of type leave a number a number", {
  expect_same_model(lfp ~ as.numeric(as.character(age)), lfp ~ age)
  expect_same_model(lfp ~ as.integer(educ) + age, lfp ~ educ + age)
})

test_that("with(), get() and eval() lead to the variables that they name", {
  name <- "age"
  plain <- lfp ~ age + I(age^2)
  expect_same_model(lfp ~ age + with(women, age^2), plain)
  expect_same_model(lfp ~ get(name) + I(age^2), plain)
  expect_same_model(lfp ~ age + I(eval(parse(text = name))^2), plain)
})

test_that("a function of the user's can take group means of several variables", {
  centred <- function(x, group) x - ave(x, group)
  expect_same_model(
    lfp ~ centred(age, city) + centred(educ, city),
    lfp ~ I(age - ave(age, city)) + I(educ - ave(educ, city))
  )
})
