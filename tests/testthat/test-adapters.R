formula <- lfp ~ log(age) + school
gappy <- transform(gappy_women(), id = replace(id, 5:9, NA))

# The effects of `fit` are those of `plain`, with the covariance that `fit` reports.
expect_own_errors <- function(fit, plain, description, df, covariance = vcov(fit)) {
  table <- margins_fast(fit)
  expected <- margins_fast(plain, vcov = covariance, df = df)
  expect_same_numbers(table, expected, 1e-6)
  expect_close(table$lower, expected$lower, 1e-5)
  expect_match(glance(table)$vcov.type, description, fixed = TRUE)
}

test_that("a fit that was cut down gives the same effects, or says what it lacks", {
  fits <- list(
    glm(formula, binomial("probit"), gappy, weights = count, offset = exper / 50),
    glm(cbind(kids5, kids618 + 1) ~ age + school, binomial, gappy),
    lm(formula, gappy, weights = count),
    lm(formula, gappy)
  )
  cuts <- list(
    function(part) NULL,
    function(part) {
      if (is.data.frame(part)) {
        part[1:2, ]
      } else if (is.atomic(part)) {
        part[0]
      }
    },
    function(part) if (is.list(part)) part[-1]
  )
  for (fit in fits) {
    expected <- margins_fast(fit, vcov = "robust")
    for (name in names(fit)) {
      for (cut in cuts) {
        stripped <- fit
        stripped[[name]] <- cut(fit[[name]])
        table <- tryCatch(margins_fast(stripped, vcov = "robust"), marginsfast_error = identity)
        if (inherits(table, "error")) {
          expect_false(name %in% c("qr", "model", "y", "data", "effects"))
        } else {
          expect_same_numbers(table, expected)
        }
      }
    }
  }
  stripped <- replace(fits[[1]], "prior.weights", list(NULL))
  expect_refusal(margins_fast(stripped), "stripped of its `prior.weights`")
  text <- suppressWarnings(lm(as.character(lfp) ~ age, women))
  expect_refusal(margins_fast(text), "cannot fit the text")
})

test_that("penalised fits to separated data are not called separated", {
  skip_if_not_installed("brglm2")
  skip_if_not_installed("arm")
  data <- transform(women, kids = factor(kids5))
  fits <- list(
    glm(lfp ~ age + kids, binomial, data, method = brglm2::brglmFit, start = numeric(5)),
    arm::bayesglm(lfp ~ age + kids, binomial, data)
  )
  for (fit in fits) {
    expect_silent(table <- margins_fast(fit))
    quantities <- reference_quantities(reference_prediction(fit), data, c("age", "kids"))
    expect_reference(table, fit, quantities, data, tolerance = 1e-7)
    expect_identical(glance(table)$vcov.type, paste("as reported by", class(fit)[1]))
  }
})

test_that("a GEE has its sandwich, its clusters and its failures", {
  skip_if_not_installed("geepack")
  sorted <- women[order(women$id), ]
  fit <- geepack::geeglm(formula, binomial, sorted, id = id)
  plain <- tight_glm(formula, binomial, sorted)
  expect_own_errors(fit, plain, "GEE sandwich, clustered by id (40 clusters)", 39)
  paired <- geepack::geeglm(lfp ~ age, binomial, sorted, id = id, corstr = "exchangeable")
  expect_reference(
    margins_fast(paired),
    paired,
    reference_slope(reference_prediction(paired), "age"),
    sorted
  )
  fit$geese$error <- 1L
  expect_refusal(margins_fast(fit), "did not converge")
  expect_refusal(margins_fast(geepack::geeglm(formula, binomial, women, id = id)), "Sort the data")
  separated <- geepack::geeglm(lfp ~ I(kids5 == 3), binomial, sorted, id = id)
  expect_condition(margins_fast(separated), "predicted perfectly")
})

test_that("WeightIt's errors are named, and its separation is noticed", {
  skip_if_not_installed("WeightIt")
  weighting <- WeightIt::weightit(city ~ educ + age, women)
  data <- transform(women, weight = weighting$weights)
  fit <- WeightIt::glm_weightit(lfp ~ city, data, binomial, weighting)
  plain <- tight_glm(lfp ~ city, binomial, data, weights = weight)
  expect_own_errors(fit, plain, "allowing for the estimation of the weights", Inf)
  fit <- WeightIt::lm_weightit(lfp ~ city, data, weighting, cluster = ~id)
  expect_own_errors(fit, lm(lfp ~ city, data, weights = weight), "by id (40 clusters)", 39)
  fit <- WeightIt::glm_weightit(lfp ~ factor(kids5), data, binomial, weighting)
  expect_caution(table <- margins_fast(fit), "predicted perfectly")
  expect_identical(is.na(table$SE), c(FALSE, FALSE, TRUE))
})

test_that("lm_robust() fits keep their errors, rows and degrees of freedom", {
  skip_if_not_installed("estimatr")
  fit <- estimatr::lm_robust(formula, gappy, weights = count, subset = educ > 8)
  plain <- lm(formula, gappy, weights = count, subset = educ > 8)
  expect_own_errors(fit, plain, "robust, HC2", df.residual(plain))
  expect_same_numbers(margins_fast(fit, vcov = "HC1"), margins_fast(plain, vcov = "HC1"))
  expect_same_numbers(
    margins_fast(fit, vcov = "HC2", by = "city"),
    margins_fast(plain, vcov = "HC2", by = "city")
  )

  fit <- suppressWarnings(estimatr::lm_robust(formula, gappy, clusters = id, se_type = "stata"))
  plain <- lm(formula, gappy, subset = !is.na(id))
  expect_own_errors(fit, plain, "clustered by id (39 clusters)", 38)
  fit <- estimatr::lm_robust(lfp ~ educ, women, clusters = unem)
  table <- margins_fast(fit)
  expect_close(table[c("SE", "p", "lower")], c(fit$std.error[2], fit$p.value[2], fit$conf.low[2]))

  fit <- estimatr::lm_robust(lfp ~ 0 + educ + age, women, weights = count)
  expect_close(margins_fast(fit)$SE, fit$std.error)

  fit <- estimatr::lm_robust(lfp ~ educ + age + I(2 * age), women)
  expect_close(margins_fast(fit, variables = "educ")$SE, fit$std.error["educ"])
})

test_that("estimatr fits that cannot be read are refused by name", {
  skip_if_not_installed("estimatr")
  absorbed <- estimatr::lm_robust(lfp ~ educ, women, fixed_effects = ~id)
  expect_refusal(margins_fast(absorbed), "`fixed_effects`")
  expect_refusal(margins_fast(estimatr::iv_robust(lfp ~ educ | age, women)), "`iv_robust")
  expect_refusal(margins_fast(estimatr::lm_lin(lfp ~ city, ~age, women)), "`lm_lin")
  bare <- estimatr::lm_robust(lfp ~ educ, women, se_type = "none")
  expect_refusal(margins_fast(bare), "no covariance")
  data <- women
  fit <- estimatr::lm_robust(lfp ~ educ, data)
  data$lfp <- rev(data$lfp)
  expect_refusal(margins_fast(fit), "has changed since")
})

test_that("a logistf() fit is a Firth logit", {
  skip_if_not_installed("logistf")
  formula <- place ~ log(age) + factor(kids5)
  data <- transform(gappy, place = factor(lfp, labels = c("home", "work")))
  control <- logistf::logistf.control(xconv = 1e-10, gconv = 1e-10, maxit = 100)
  fit <- logistf::logistf(formula, data, pl = FALSE, control = control)
  ours <- glm_fast(formula, data = data, penalty = "firth")
  expect_own_errors(fit, ours, "model-based", Inf, covariance = unname(fit$var))
  expect_output(print(margins_fast(fit)), "Firth")
  expect_same_numbers(margins_fast(fit, vcov = ~unem), margins_fast(ours, vcov = ~unem), 1e-6)
  expect_same_numbers(margins_fast(update(fit, model = FALSE)), margins_fast(fit))
  expect_same_numbers(
    margins_fast(update(fit, weights = count), weight_type = "frequency"),
    margins_fast(update(ours, weights = count, weight_type = "frequency")),
    1e-6
  )
  control$maxit <- 1
  expect_refusal(margins_fast(suppressWarnings(update(fit))), "did not converge")
})

test_that("parsnip and workflows give the effects of their engine's fit", {
  skip_if_not_installed("parsnip")
  skip_if_not_installed("workflows")
  skip_if_not_installed("recipes")
  data <- transform(women, works = factor(lfp, labels = c("no", "yes")))
  spec <- parsnip::logistic_reg()
  flow <- function(preprocessor) parsnip::fit(workflows::workflow(preprocessor, spec), data)
  expected <- margins_fast(glm(works ~ log(age) + school, binomial, data))
  expect_same_numbers(margins_fast(parsnip::fit(spec, works ~ log(age) + school, data)), expected)
  expect_same_numbers(
    margins_fast(parsnip::fit(parsnip::linear_reg(), formula, data), data, by = "city"),
    margins_fast(lm(formula, data), data, by = "city")
  )
  remedy <- workflows::add_variables(workflows::workflow(), "works", c("age", "school"))
  remedy <- workflows::add_model(remedy, spec, formula = works ~ log(age) + school)
  expect_same_numbers(margins_fast(parsnip::fit(remedy, data)), expected)

  recipe <- recipes::recipe(works ~ age + school, data)
  fit <- flow(recipes::step_zv(recipe, "age"))
  expect_same_numbers(margins_fast(fit), margins_fast(glm(works ~ age + school, binomial, data)))
  expect_close(predictions_fast(fit)$Prediction, mean(predict(fit, data, "prob")$.pred_yes))
  expect_output(print(margins_fast(fit)), "Pr(works", fixed = TRUE)
  expect_output(print(margins_fast(flow(works ~ age))), "Pr(works", fixed = TRUE)

  expect_refusal(margins_fast(flow(recipes::step_normalize(recipe, "age"))), "`step_normalize`")
  expect_refusal(margins_fast(flow(works ~ log(age))), "log\\(age\\)")
  expect_refusal(margins_fast(flow(works ~ school)), "schoolmiddle")
  expect_refusal(margins_fast(workflows::workflow(recipe, spec)), "not been fitted")
  null <- parsnip::null_model("classification")
  expect_refusal(margins_fast(parsnip::fit(null, works ~ age, data)), "engine \"parsnip\"")
})

test_that("a glm with a known negative binomial has the errors of `vcov()`", {
  skip_if_not_installed("MASS")
  fit <- glm(exper ~ age + educ, MASS::negative.binomial(1), women)
  expect_equal(margins_fast(fit, type = "link")$SE, unname(sqrt(diag(vcov(fit)))[-1]))
  expanded <- margins_fast(update(fit, data = women[rep(1:753, women$count), ]))
  expect_same_numbers(margins_counted(update(fit, weights = count)), expanded, 1e-5)
})

test_that("a GEE that merged its text ids is refused", {
  skip_if_not_installed("geepack")
  data <- transform(women[order(women$id), ], name = sprintf("u%02d", id))
  fit <- suppressWarnings(geepack::geeglm(lfp ~ age, binomial(), data, id = name))
  expect_refusal(margins_fast(fit), "merged 40 ids into 1 cluster")
})
