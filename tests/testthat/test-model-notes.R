expect_note <- function(code, message) expect_message(code, message, class = "marginsfast_message")

test_that("a stray cell in a numeric column is named", {
  data <- transform(women, educ = replace(pmax(educ, 10), 2, "n/a"))
  quietly <- suppressWarnings
  expect_note(quietly(margins_fast(lfp ~ educ, data)), "`educ` looks numeric.*\"n/a\"")
  expect_note(margins_fast(lm(hours ~ educ, data)), "`educ` looks numeric.*\"n/a\"")
  expect_refusal(margins_fast(probit(lfp ~ educ), data), "`educ` is numeric.*\"n/a\"")
  unique <- data.frame(y = 0:1, x = c("?", 2:40))
  expect_note(expect_refusal(glm_fast(y ~ x, data = unique), "separat"), "`x`.*\"[?]\"")
  expect_refusal(glm_fast(educ ~ age, gaussian, data), "holds \"n/a\"")
  expect_silent(margins_fast(lm(hours ~ factor(educ), data)))
  expect_silent(margins_fast(lfp ~ kids, transform(women, kids = ifelse(kids5 > 1, "2+", kids5))))
})

test_that("ready-made powers and products are named, with the term to write", {
  data <- transform(
    women,
    square = signif(nwifeinc^2 / 100, 7),
    cube = exper^3,
    both = educ * exper,
    rare = (kids5 == 2) * age,
    two = kids5 == 2,
    urban = city * age
  )
  noted <- function(formula, message) expect_note(margins_fast(lm(formula, data)), message)
  noted(lfp ~ nwifeinc + square, "`square`.*`nwifeinc`.*`I\\(nwifeinc\\^2\\)`")
  noted(lfp ~ cube + exper, "`I\\(exper\\^3\\)`")
  noted(lfp ~ educ + both + exper, "`both`.*`educ:exper`")
  noted(lfp ~ two + age + rare, "`age:two`")
  noted(lfp ~ factor(city) + log(age) + urban, "`city:age`")
  data$both[700] <- data$both[700] + 1
  expect_silent(margins_fast(lfp ~ educ + both + exper + young + two + I(exper^2), data))
})

test_that("a product is found among many variables, and nothing else is", {
  withr::local_seed(3)
  columns <- c(replicate(150, rnorm(3000), FALSE), replicate(150, rbinom(3000, 1, 0.3), FALSE))
  for (round in 1:10) {
    pair <- sort(sample(300, 2))
    found <- core_products(c(columns, list(-3 * columns[[pair[1]]] * columns[[pair[2]]])), 3000)
    expect_identical(found, c(vector("list", 300), list(pair)))
  }
})

test_that("a grouped tibble points to `by`", {
  skip_if_not_installed("dplyr")
  grouped <- dplyr::group_by(women, city)
  expect_note(margins_fast(lfp ~ educ, grouped), "by = \"city\"")
  expect_note(margins_fast(lm(lfp ~ educ, grouped)), "by = \"city\"")
  expect_note(predictions_fast(probit(lfp ~ educ), grouped), "by = \"city\"")
  expect_silent(margins_fast(lfp ~ educ, grouped, by = "city"))
})
