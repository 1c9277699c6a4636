first_column <- function(...) unname(report_cells(...)[, 1])
in_words <- c("Years of schooling", "Small children", "None", "One", "More")

test_that("labels are found however the model was fitted", {
  formula <- lfp ~ log(educ) + factor(kids)
  fits <- list(
    glm_fast(formula, data = survey_file, subset = faminc > 9000),
    glm(formula, binomial(), survey_file, subset = faminc > 9000),
    lm(lfp ~ log(educ) + factor(kids), survey_file, subset = faminc > 9000)
  )
  for (fit in fits) {
    expect_identical(first_column(margins_fast(fit)), in_words)
    expect_identical(
      colnames(report_cells(margins_fast(fit, by = "city")))[-1],
      c("Rural", "Urban")
    )
  }
})

test_that("labels survive a trip through Stata and SPSS files", {
  skip_if_not_installed("haven")
  data <- survey_file
  data[] <- lapply(data, function(x) haven::labelled(c(x), attr(x, "labels"), attr(x, "label")))
  file <- tempfile(fileext = ".dta")
  on.exit(unlink(file))
  haven::write_dta(data, file)
  expect_identical(
    first_column(margins_fast(lfp ~ educ + factor(kids), haven::read_dta(file))),
    in_words
  )
  haven::write_sav(data, file)
  effects <- margins_fast(lfp ~ educ + haven::as_factor(kids), haven::read_sav(file))
  expect_identical(first_column(effects), in_words)
})

test_that("value labels are not put on levels that the formula made", {
  relabelled <- margins_fast(lfp ~ factor(kids, labels = c(2, 1, 0)), survey_file)
  expect_identical(first_column(relabelled), c("Small children", "2", "1", "0"))
  expect_identical(first_column(margins_fast(lfp ~ I(kids > 0), survey_file)), "I(kids > 0)")
})

test_that("attributes that are no labels are passed over", {
  attributes(survey_file$educ) <- list(label = c("a", "b"), labels = list(1))
  expect_identical(first_column(margins_fast(lfp ~ educ, survey_file)), "educ")
})

test_that("a model with no variables has its outcome's label", {
  table <- report_table(predictions_fast(lm(lfp ~ 1, survey_file)))
  expect_match(table@caption, "Works for pay")
})
