test_that("arithmetic and mathematical functions follow the chain rule", {
  expect_hand_slope(I(faminc / husage), -faminc / husage^2, "husage")
  expect_hand_slope(I(faminc / husage), 1 / husage, "faminc")
  expect_hand_slope(log(log(age), base = 2), 1 / (age * log(age) * log(2)))
  expect_hand_slope(I(age^(educ / 10)), age^(educ / 10) * log(age) / 10, "educ")
  expect_hand_slope(I(2^-(age / 10)), -2^-(age / 10) * log(2) / 10)
  expect_hand_slope(I(age %% 7.5), 1)
  expect_hand_slope(cbind(age, age^2), cbind(1, 2 * age))
})

test_that("the rule for each function of one argument is its derivative", {
  for (name in names(unary_slopes)) {
    f <- get(name)
    u <- if (name == "acosh") c(1.3, 1.6) else c(0.3, 0.6)
    expected <- central_difference(function(shift) f(u + shift), 1e-3)
    expect_close(rep_len(eval(differentiate(call(name, quote(u)), "u")), 2), expected)
  }
})

test_that("logarithms near zero have their hand derivative", {
  for (fit in probit_routes(city ~ educ + log(hours + 1))) {
    effect <- margins_fast(fit, variables = "hours")
    expect_close(c(effect$AME, effect$SE), hand_slope(fit, 1 / (women$hours + 1)))
  }
  expect_hand_slope(log(exper + 1e-9), 1 / (exper + 1e-9), "exper")
})

test_that("a kink takes the derivative from the right", {
  expect_hand_slope(pmin(age, 40), age < 40)
  expect_hand_slope(pmax(0, age - 40), age >= 40)
  expect_hand_slope(pmax(35, pmin(age, 50)), age >= 35 & age < 50)
  expect_hand_slope(abs(40 - age), ifelse(age >= 40, 1, -1))
  expect_hand_slope(ifelse(age > 40, age - 40, 0), age >= 40)
  expect_hand_slope(I((age - 40) * (age <= 40)), age < 40)
})

test_that("a jump inside a sloped term is held", {
  expect_hand_slope(ifelse(age > 40, age, 0), age > 40)
  expect_hand_slope(ifelse(exper > 0, log(exper), 0), ifelse(exper > 0, 1 / exper, 0), "exper")
})

test_that("zero times an infinite slope is settled by the term itself", {
  expect_hand_slope(sqrt(age * city), city * 0.5 / sqrt(age))
  expect_hand_slope(sqrt(pmax(age - 40.5, 0)), (age > 40.5) * 0.5 / sqrt(abs(age - 40.5)))
  expect_hand_slope(
    sqrt(exper^2 + kids618^2),
    ifelse(exper + kids618 == 0, 1, exper / sqrt(exper^2 + kids618^2)),
    "exper"
  )
})

test_that("a root has an elasticity at zero", {
  fit <- probit(lfp ~ age + sqrt(exper))
  effect <- margins_fast(fit, variables = "exper", slope = "dyex")
  expect_close(c(effect$AME, effect$SE), hand_slope(fit, sqrt(women$exper) / 2))
})

test_that("offsets are in the index and in the derivative", {
  formula <- lfp ~ educ + age + offset(log(age))
  expect_both_routes(formula, c("educ", "age"))
  expected <- margins_fast(tight_glm(formula, binomial, women))
  as_argument <- tight_glm(lfp ~ educ + age, binomial, women, offset = log(age))
  expect_same_numbers(margins_fast(as_argument), expected)
  expect_same_numbers(margins_fast(lfp ~ educ + age, women, offset = log(age)), expected)
  expect_same_numbers(margins_fast(lfp ~ educ + age, women, offset = log(women$age)), expected)
  expect_both_routes(lfp ~ educ + offset(age / 100) + offset(-log(husage) / 9), "educ")
  expect_all_effects(lm(hours ~ age + offset(age^2), women), women, "age")
})

test_that("a matrix of one column can feed a basis", {
  data <- women
  data$m <- cbind(women$age)
  at <- list(kids5 = 1)
  plain <- lfp ~ splines::ns(age^2, 2) + kids5
  expect_same_model(lfp ~ splines::ns(m^2, 2) + kids5, plain, data, at)
  plain <- lfp ~ I(age^2 * poly(educ, 2)) + kids5
  expect_same_model(lfp ~ I(as.numeric(m^2) * poly(educ, 2)) + kids5, plain, data, at)
})

test_that("a kink is found through `sign()`, and through rounding", {
  data <- transform(women, gain = exper - 10)
  expect_hand_slope(I(sign(gain) * log1p(abs(gain))), 1 / (1 + abs(gain)), "gain", data)
  slopes <- ifelse(women$educ >= 12, 0.3, 0.1)
  expect_hand_slope(ifelse(educ > 12, 0.3 * educ - 2.4, 0.1 * educ), slopes, "educ")
  expect_hand_slope(ifelse(educ > 12, 0.3 * educ - 3.6, 0), 0.3 * (educ >= 12), "educ")
  expect_hand_slope(ifelse(age >= 31, log(age - 30), 0), ifelse(age > 30, 1 / (age - 30), 0))
  expect_hand_slope(ifelse(age > 30, log(age - 30), 0), ifelse(age > 30, 1 / (age - 30), 0))
})
