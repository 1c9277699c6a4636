claims <- claims_data()

expect_term_streams <- function(term, data = claims, ...) {
  formula <- reformulate(c(term, "urban"), "y", env = parent.frame())
  found <- glm_fast(formula, data = in_pieces(data), ...)
  expected <- glm_fast(formula, data = data, ...)
  expect_equal(coef(found), coef(expected), tolerance = 1e-8, label = term)
  expect_same_table(margins_fast(found), margins_fast(expected))
}

test_that("statistics in a term are those of the whole data", {
  terms <- c(
    "poly(x, 3)", "poly(year, degree = 2)", "poly(log(income), 2, raw = TRUE)", "scale(income)",
    "scale(age, center = FALSE)", "scale(age, 40, scale = FALSE)", "splines::ns(x, 4)",
    "splines::ns(age, knots = c(30, 50))", "splines::bs(income, 5, degree = 2)",
    "splines::ns(age, 3, Boundary.knots = c(25, 60))", "I(x - mean(x))", "I((age - mean(age))^2)",
    "I(x / sd(x))", "I(income / max(income))", "I(income > median(income))", "cut(x, 3)",
    "cut(income, quantile(income), include.lowest = TRUE)", "poly(scale(age), 2)",
    "splines::ns(scale(age), 2)",
    "scale(x, TRUE, FALSE)", "scale(x, FALSE)", "I(x / IQR(x))", "I(age - mean(age / var(x)))"
  )
  for (term in terms) {
    expect_term_streams(term)
  }
  expect_streams(margins_fast, I(income > median(income)) ~ x, claims, weights = w / mean(w))
  expect_streams(margins_fast, y ~ x, claims, subset = age > quantile(age, 0.3))
})

test_that("a mean of whole numbers is exact, so a value that equals it falls on the right side", {
  data <- transform(claims, dose = rep(c(1, 4, 7), each = 500L))
  for (count in c(7L, 11L, 13L)) {
    expect_streams(margins_fast, y ~ I(dose > mean(dose)), data, pieces = in_pieces(data, count))
  }
})

test_that("statistics are taken before rows are dropped, as glm() takes them", {
  data <- claims
  data$urban[data$x > 1] <- NA
  data$income[1:300] <- NA
  for (term in c("scale(x)", "splines::ns(income, 3)", "I(income - mean(income, na.rm = TRUE))")) {
    expect_term_streams(term, data, subset = age > 30)
  }
})

test_that("quantiles of pieces are exact", {
  withr::local_seed(4)
  for (values in list(rnorm(30001), rcauchy(5000)^3, rep(1:3, 99), c(1e-300 * 1:9, 1e300))) {
    parts <- split(values, seq_along(values) %% 5L)
    over <- function(visit, merge, ...) Reduce(merge, lapply(parts, visit, ...))
    probs <- c(0, 0.013, 0.5, 0.9, 1)
    found <- column_quantiles(new_column_summary(quote(x), over), probs)
    expect_equal(found, quantile(values, probs, names = FALSE), tolerance = 1e-14)
  }
})

test_that("levels and 0/1 variables are those of the whole data", {
  halved <- function(value) value / 2
  terms <- c(
    "factor(year)", "relevel(factor(region), 'west')", "as.numeric(plan)", "I(region == 'east')",
    "factor(year, labels = c('a', 'b', 'c', 'd'))", "interaction(region, treated)",
    "paste(region, year)", "cut(age, c(0, 30, 50, 99))", "factor(age %/% 20)", "floor(age / 20)",
    "substr(paste(region, year), 1, 1)", "halved(x)", "ordered(plan)", "x:region", "pmax(x, 0)"
  )
  for (term in terms) {
    expect_term_streams(term)
  }
  late <- transform(claims, dose = replace(treated, 1499L, 2L), share = replace(treated, 9L, 0.5))
  expect_term_streams("dose", late)
  expect_term_streams("share", late)
})

test_that("a factor keeps its order in pieces that lack levels", {
  sorted <- claims[order(claims$plan, claims$grade), ]
  expect_streams(margins_fast, y ~ x + plan, sorted, by = "plan")
  expect_streams(margins_fast, grade ~ x, sorted, family = ordered_logit())
  backwards <- data_chunks(rev(lapply(split(claims, claims$grade), droplevels)), identity)
  expect_error(glm_fast(grade ~ x, ordered_logit(), backwards), "do not settle the order")
  expect_identical(merge_orders(list(c("a", "c"), "b", c("b", "c"), c("a", "b"))), letters[1:3])
})

test_that("terms that depend on other rows are refused, with the way out", {
  centred <- function(value) value - mean(value)
  lumped <- function(value) ifelse(table(value)[value] > 300, value, "other")
  outside <- claims$x
  terms <- c(
    "rank(x)", "cumsum(x)", "centred(x)", "ave(x, region)", "reorder(region, x)", "lumped(region)",
    "poly(x, age, degree = 2)", "I(x - mean(x, trim = 0.1))", "I(x * outside)",
    "duplicated(family)", "I(x - mean(rank(x)))", "factor(region, unique(region))",
    "I(x / length(x))", "I(x - x[[1]])", "ecdf(x)(x)"
  )
  for (term in terms) {
    formula <- reformulate(term, "y")
    expect_error(
      glm_fast(formula, data = in_pieces(claims)),
      "Compute it as a column",
      label = term
    )
  }
})

test_that("labelled columns, missing codes and odd names are read from pieces", {
  skip_if_not_installed("haven")
  data <- claims[c("y", "x", "age")]
  data$age <- haven::labelled_spss(replace(data$age, 5:40, 99L), na_values = 99L, label = "Age")
  data[["r\u00e9gion code"]] <- haven::labelled(
    claims$year,
    c(A = 2001L, B = 2002L),
    label = "Wave"
  )
  formula <- reformulate(c("x", "log(age)", "factor(`r\u00e9gion code`)"), "y")
  found <- expect_streams(margins_fast, formula, data)
  expect_identical(report_table(found)@data, report_table(margins_fast(formula, data))@data)
})

test_that("text may be in any encoding, and long integers are refused by name", {
  data <- claims_data()
  accented <- "\u00e9st"
  if (l10n_info()[["UTF-8"]]) {
    Encoding(accented) <- "unknown"
  }
  data$region[data$region == "east"] <- accented
  expect_streams(margins_fast, y ~ x + region, data)
  skip_if_not_installed("bit64")
  data$id <- bit64::as.integer64(2^53) + data$clinic
  expect_error(margins_fast(y ~ x, in_pieces(data), vcov = ~id), "`id` has integers with too many")
})

test_that("sandwich gets no bread that is scaled by the stand-ins", {
  skip_if_not_installed("sandwich")
  expect_error(sandwich::bread(glm_fast(y ~ x, data = in_pieces(claims_data()))), "holds no rows")
})

test_that("a fit takes along the functions that its terms call, and nothing else of theirs", {
  data <- claims_data()
  pieces <- in_pieces(data)
  withr::defer(rm("raise", envir = globalenv()))
  raise <- function(v, power) if (power == 1) v else v * raise(v, power - 1)
  assign("raise", `environment<-`(raise, globalenv()), globalenv())
  fit <- local(envir = list2env(list(pieces = pieces), parent = globalenv()), {
    unused <- sqrt(seq_len(1e5))
    degree <- 3
    cube <- function(v) raise(v, degree)
    glm_fast(y ~ cube(x), data = pieces)
  })
  saved <- serialize(fit, NULL)
  expect_lt(length(saved), 1e5)
  assign("raise", NULL, globalenv())
  expected <- glm(y ~ I(x^3), binomial(), data, control = list(epsilon = 1e-14))
  expect_equal(predict(unserialize(saved), data), predict(expected, data), tolerance = 1e-8)
})

test_that("a term may read a column that a piece has no values of", {
  data <- claims_data()
  data$x[1:500] <- NA
  expect_streams(margins_fast, y ~ age + cut(x, c(-9, 0, 1, 9)), data)
})

test_that("a spline may stand beside a term with levels of a continuous variable", {
  formula <- y ~ cut(x, c(-9, 0, 1, 9)) + splines::ns(income, 3)
  expect_streams(margins_fast, formula, claims_data())
})

test_that("a statistic's further arguments mean what they mean to R", {
  terms <- c(
    "log(age - min(age, 0))", "I(age / max(age, 100, na.rm = TRUE))", "I(age / sum(age, 1e5))",
    "I(age / diff(range(age, 0)))", "cut(x, 3, FALSE)", "cut(x, 2, c('low', 'high'))"
  )
  for (term in terms) {
    expect_term_streams(term)
  }
  for (term in c("mean(income, 0.2)", "var(income, age)", "diff(range(income, finite = TRUE))")) {
    formula <- reformulate(paste0("I(x / ", term, ")"), "y")
    expect_refusal(glm_fast(formula, data = in_pieces(claims)), "a chunk at a time")
  }
})

test_that("a function that has the name of a column is kept with the fit", {
  age <- function(years) years^2 / 100
  expect_term_streams("age(age)")
  fit <- glm_fast(y ~ age(age), data = claims)
  expected <- margins_fast(fit)
  rm(age)
  expect_equal(margins_fast(fit), expected)
})

test_that("a set in `subset`, `weights` or `offset` has an answer for every value", {
  expect_streams(margins_fast, y ~ x, claims, subset = !family %in% c("f001", "f002"))
  expect_streams(margins_fast, y ~ x, claims, subset = region %in% c("north", "east"))
  expect_streams(margins_fast, y ~ x, claims, weights = ifelse(region %in% "east", 2.5, 1))
  expect_streams(margins_fast, y ~ x, claims, offset = 0.3 * (family %in% "f007"))
})

test_that("a name inside a function, or another frame, is not the column", {
  others <- data.frame(x = 1:2)
  cut <- 0.5
  expect_term_streams("sapply(income, function(income) min(income, 30))")
  expect_term_streams("sapply(x, function(value) value - mean(x))")
  expect_term_streams("I(x > with(others, mean(x)))")
  expect_term_streams("I(x > cut) + cut(age, c(0, 40, 99))")
  expect_term_streams("I(x > quantile(x)[['75%']])")
})

test_that("a difference of times needs its units, and integers must not overflow", {
  data <- transform(claims, start = .POSIXct(age, "UTC"), end = .POSIXct(4000 * income, "UTC"))
  pieces <- in_pieces(data)
  expect_refusal(glm_fast(y ~ I(end - start > 20), data = pieces), "units")
  expect_refusal(glm_fast(y ~ x, data = pieces, subset = difftime(end, start) > 20), "units")
  expect_refusal(margins_fast(y ~ x, pieces, among = ~ end - start > 20), "units")
  expect_streams(margins_fast, y ~ x, data, among = ~ difftime(end, start, units = "hours") > 20)
  expect_term_streams("difftime(end, start, units = 'hours')", data)
  expect_term_streams("as.numeric(end - start, units = 'days')", data)
  expect_streams(margins_fast, y ~ x, data, subset = end - start > 0)
  expect_refusal(
    glm_fast(y ~ log(age * year * year * count * count), data = pieces),
    "too large for an integer"
  )
})
