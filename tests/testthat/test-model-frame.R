test_that("effects are over the estimation sample and its levels", {
  data <- transform(women, lfp = replace(lfp, id == 1, NA), count = replace(count, id == 2, NA))
  data$school <- factor(data$school, c("none", levels(data$school)))
  used <- droplevels(data[data$school != "low" & !data$id %in% 1:2, ])
  formula <- lfp ~ school + log(age)
  for (fitter in list(glm, function(...) glm_fast(..., weight_type = "frequency"))) {
    fit <- do.call(fitter, alist(formula, binomial, data, count, school != "low", na.exclude))
    expect_identical(margins_counted(fit)$contrast, c("high - middle", "dy/dx"))
    expect_identical(nobs(margins_fast(fit, vcov = "model")), nrow(used))
    expect_all_effects(fit, used, c("school", "age"), weights = used$count)
  }
})

test_that("a missing value can be a level", {
  data <- transform(women, school = replace(school, id < 5, NA))
  data$filled <- factor(ifelse(is.na(data$school), 4, data$school))
  data$explicit <- addNA(data$school)
  expect_same_model(lfp ~ addNA(school) + age, lfp ~ filled + age, data)
  expect_same_model(lfp ~ explicit + age, lfp ~ filled + age, data)
})

test_that("weights and trials equal the data expanded to rows", {
  data <- transform(women, count = (id %% 4) * (school != "low"))
  formula <- lfp ~ school + young + poly(age, 2, raw = TRUE)
  expanded <- data[rep(seq_len(nrow(data)), data$count), ]
  expected <- margins_fast(tight_glm(formula, binomial, expanded))
  # A level without weight is aliased, which `glm()` misses at a tight tolerance.
  weighted <- glm(formula, binomial, data, count)
  weighted <- update(weighted, mustart = fitted(weighted))
  expect_same_numbers(margins_counted(weighted), expected)
  expect_same_numbers(margins_counted(formula, data, weights = count), expected)
  cells <- aggregate(cbind(s = lfp, f = 1 - lfp) ~ school + young + age, expanded, sum)
  counts <- update(formula, cbind(s, f) ~ .)
  expect_same_numbers(margins_fast(tight_glm(counts, binomial, cells)), expected)
  expect_same_numbers(margins_fast(counts, cells), expected)
  shares <- update(formula, s / (s + f) ~ .)
  expect_same_numbers(margins_fast(shares, cells, weights = s + f), expected)
})

test_that("bad values are refused by column and value", {
  expect_refusal(margins_fast(school ~ age, women), "`school` has 3 levels")
  expect_refusal(margins_fast(probit(school ~ age)), "`school` has 3 levels")
  expect_refusal(glm_fast(kids5 ~ age, data = women), "`kids5` must lie between 0 and 1.*2")
  expect_refusal(glm_fast(cbind(lfp, -kids5) ~ age, data = women), "negative count -3")
  expect_refusal(glm_fast(lfp ~ log(exper), data = women), "`log\\(exper\\)` is -Inf in row 13")
  expect_refusal(glm_fast(lfp ~ place, data = women, subset = city == 1), "`place`.*\"town\"")
  expect_refusal(glm_fast(lfp ~ age, data = women[0, ]), "no rows")
  expect_refusal(glm_fast(lfp ~ I(age + NA), data = women), "No row is complete")
  expect_refusal(glm_fast(lfp ~ agee, data = women), "agee")
  expect_refusal(glm_fast(lfp ~ age[-1], data = women), "lengths differ.*age\\[-1\\]")
  expect_refusal(glm_fast(lfp ~ I(age * 1e200), data = women), "Rescale")
  expect_refusal(glm_fast(lfp ~ age:(1 | id), data = women), "`1 | id` looks like")
  expect_refusal(
    margins_fast(lfp ~ school, women, at = list(school = "hihg")),
    "`school`.*\"hihg\""
  )
  gappy <- transform(women, age = replace(age, 3, NA))
  expect_refusal(glm_fast(lfp ~ age, data = gappy, na.action = na.fail), "missing values in `age`")
  expect_refusal(glm_fast(lfp ~ age, data = gappy, na.action = na.pass), "`age` is NA in row 3")
})

test_that("models and tables past the limits are refused", {
  ids <- data.frame(y = 0:1, id = paste0("p", 1:12000), a = gl(120, 100), b = gl(100, 1, 12000))
  expect_refusal(glm_fast(y ~ id, data = ids), "12,000 coefficients.*`id`")
  expect_refusal(margins_fast(y ~ a * b, ids), "limit is 10,000.*`a:b`")
  grid <- list(age = seq(30, 60, length.out = 1001), educ = seq(5, 17, length.out = 1001))
  expect_refusal(margins_fast(lfp ~ age + educ, women, at = grid), "limit is 1,000,000")
})

test_that("contrasts are padded as glm() pads them", {
  for (contrast in list(c(-1, 0, 1), cbind(trend = c(-1, 0, 1)), contr.treatment, "contr.sum")) {
    chosen <- list(school = contrast)
    fit <- glm_fast(lfp ~ school * age, data = women, contrasts = chosen)
    expected <- tight_glm(lfp ~ school * age, binomial, women, contrasts = chosen)
    expect_identical(names(coef(fit)), names(coef(expected)))
    expect_close(coef(fit), coef(expected))
    expect_same_numbers(margins_fast(fit), margins_fast(expected))
  }
})

test_that("`NA` in `subset` is a missing row, as in glm()", {
  data <- transform(women, exper = replace(exper, c(2, 9), NA), age = replace(age, 4, NA))
  fit <- glm_fast(lfp ~ log(age), binomial, data, subset = exper > 3, na.action = na.exclude)
  expected <- tight_glm(lfp ~ log(age), binomial, data, subset = exper > 3, na.action = na.exclude)
  expect_identical(fit$na.action, expected$na.action)
  expect_close(fitted(fit), fitted(expected))
  expect_close(unit_effects(fit)$fitted, fitted(expected))
  expect_same_numbers(margins_fast(fit, by = "city"), margins_fast(expected, by = "city"))
})

test_that("the frame and its terms are those of model.frame()", {
  data <- women[1:80, ]
  data$`odd name` <- data$age^2
  row.names(data) <- paste0("w", 1:80)
  data$lfp <- rep(0:1, 40)
  formula <- lfp ~ `odd name` + log(`odd name` + 1L) + poly(educ, 2) + school + young
  none <- NULL
  for (source in list(data, replace(as.list(data), "lfp", list(setNames(data$lfp, 80:1))))) {
    fit <- glm_fast(formula, data = source, weights = none, offset = exper / 100)
    expected <- model.frame(formula, source, offset = exper / 100, drop.unused.levels = TRUE)
    expect_equal(fit$model, expected)
  }
  expect_refusal(glm_fast(lfp ~ as.list(age), data = women), "`as.list\\(age\\)` is a list")
  expect_refusal(glm_fast(lfp ~ age, data = women, weights = 1:3), "`\\(weights\\)` has 3 rows")
})
