spss <- function(x, rows, codes, ...) haven::labelled_spss(replace(x + 0, rows, codes), ...)

test_that("declared missing codes give the result of clean data", {
  skip_if_not_installed("haven")
  coded <- clean <- transform(women, w = 0.5 + count)
  coded$educ <- spss(coded$educ, 1:30, 99, c(Refused = 99), na_values = 99)
  coded$lfp <- spss(coded$lfp, 21:40, 8:9, na_range = c(8, Inf))
  coded$w <- spss(coded$w, 700:710, -1, na_values = -1)
  coded$city <- spss(coded$city, 100:140, 9, na_values = 9)
  for (name in c("educ", "lfp", "w", "city")) {
    clean[[name]] <- replace(clean[[name]], is.na(coded[[name]]), NA)
  }
  formulas <- c(lfp ~ educ + age, I(lfp == 1) ~ log(educ), lfp ~ I(educ > 12) + scale(educ))
  for (formula in formulas) {
    fit <- glm_fast(formula, data = coded, weights = w)
    twin <- glm_fast(formula, data = clean, weights = w)
    expect_close(coef(fit), coef(tight_glm(formula, quasibinomial, clean, w)))
    expect_same_numbers(margins_fast(fit, by = "city"), margins_fast(twin, by = "city"))
    expect_same_numbers(
      margins_fast(fit, coded, by = "city"),
      margins_fast(twin, clean, by = "city")
    )
    expect_close(predict(fit, coded), predict(twin, clean))
  }
  for (fitter in list(lm, glm)) {
    fit <- fitter(hours ~ educ + I(educ^2), data = coded)
    twin <- fitter(hours ~ educ + I(educ^2), data = clean)
    expect_same_numbers(margins_fast(fit, by = "city"), margins_fast(twin, by = "city"))
    expect_refusal(margins_fast(fit, vcov = ~city), "`city` is missing in 41 rows")
    expect_refusal(margins_fast(fit, weighted = coded$city), "`weighted`.*NA")
  }
  expect_refusal(glm_fast(women$lfp ~ log(coded$educ)), "`coded\\$educ`.*code 99")
  expect_refusal(margins_fast(lm(hours ~ age, coded, educ > 12)), "`educ`.*code 99")
  expect_refusal(margins_fast(lm(hours ~ log(educ), coded)), "`educ`.*code 99.*zap_missing")
  expect_refusal(margins_fast(glm(I(lfp == 1) ~ age, binomial, coded)), "`lfp`.*code 8")
})

test_that("a factor made of declared missing codes keeps them as levels, as in glm()", {
  skip_if_not_installed("haven")
  data <- women
  labels <- c(no = 0, yes = 1, unsure = 8, refused = 9)
  data$town <- spss(data$city, seq(1, 753, 9), 8:9, labels, na_values = 8:9)
  data$plain <- haven::as_factor(data$town)
  expect_same_model(lfp ~ haven::as_factor(town) + age, lfp ~ plain + age, data)
})

test_that("long integer64 ids stay apart in groups, clusters and factors", {
  skip_if_not_installed("bit64")
  for (start in c("1234567890123456789", "99990")) {
    data <- women
    data$long <- bit64::as.integer64(start) + data$id %% 20
    data$short <- data$id %% 20
    for (fit in c(probit_routes(lfp ~ educ, data), list(lm(lfp ~ educ, data)))) {
      expected <- predictions_fast(fit, by = "short")
      expect_same_numbers(predictions_fast(fit, by = "long"), expected)
      expect_same_numbers(predictions_fast(fit, data, by = "long"), expected)
      expect_same_numbers(margins_fast(fit, vcov = ~long), margins_fast(fit, vcov = ~short))
    }
    expect_same_model(lfp ~ factor(long) + age, lfp ~ factor(short) + age, data)
    fit <- probit(lfp ~ factor(long), data)
    expect_close(coef(predictions_fast(fit, at = list(long = data$long[11]))), fitted(fit)[11])
  }
  data$years <- bit64::as.integer64(data$educ)
  expect_same_numbers(margins_fast(lfp ~ years, data), margins_fast(lfp ~ educ, data))
  expect_refusal(margins_fast(suppressWarnings(lm(years ~ age, data))), "`years` holds 64-bit")
})
