test_that("the effect of age is the known one at the means and at the mean outcome", {
  fit <- probit(six_regressors)
  expect_equal(round(coef(margins_fast(fit, where = "means"))[["age"]], 6), -0.021672)
  expect_equal(round(coef(margins_fast(fit, where = "outcome_mean"))[["age"]], 6), -0.021837)
})

# At means, the index is averaged over independent levels of the categorical variables.
at_shares <- function(fit, data, weights, names, transform = family(fit)$linkinv) {
  index <- reference_prediction(fit, identity)
  levels <- expand.grid(lapply(data[names], function(x) sort(unique(x))))
  shares <- Reduce(
    `*`,
    lapply(names, function(name) {
      vapply(levels[[name]], function(level) weighted.mean(data[[name]] == level, weights), 0)
    }),
    1
  )
  function(point) {
    rows <- point[rep(1, nrow(levels)), ]
    rows[names] <- levels
    indices <- index(rows)
    function(coefficients) transform(sum(shares * indices(coefficients)))
  }
}

test_that("means are weighted, taken within groups, and then transformed", {
  data <- hard_fit$data
  weights <- data$count * (data$school == "middle")
  point <- with_values(data[1, ], lapply(data[c("age", "educ", "exper")], weighted.mean, weights))
  mixed <- function(...) at_shares(hard_fit, data, weights, c(...))
  all <- mixed("place", "city", "young")
  middle <- function(table) table[table$school == "middle", ]
  expect_reference(
    middle(margins_counted(hard_fit, where = "means", by = "school")),
    hard_fit,
    c(
      reference_slope(all, "age", step = 0.01), reference_slope(all, "educ"),
      reference_change(mixed("city", "young"), "place", "north", "south"),
      reference_slope(all, "exper"), reference_change(mixed("place", "young"), "city", 0, 1),
      reference_change(mixed("place", "city"), "young", FALSE, TRUE)
    ),
    point
  )
  expect_reference(
    middle(predictions_counted(
      hard_fit,
      where = "means",
      by = "school",
      at = list(city = 1, age = 40)
    )),
    hard_fit,
    mixed("place", "young"),
    with_values(point, list(city = 1, age = 40))
  )
  expect_reference(
    middle(margins_counted(hard_fit, NULL, "educ", where = "means", by = "school", slope = "eyex")),
    hard_fit,
    reference_slope(
      at_shares(hard_fit, data, weights, c("place", "city", "young"), function(x) log(pnorm(x))),
      "educ",
      elastic = TRUE
    ),
    point
  )
  expect_reference(
    middle(margins_counted(hard_fit, NULL, "age", where = "means", by = "school", change = 5)),
    hard_fit,
    reference_change(all, "age", identity, function(age) age + 5),
    point
  )
})

test_that("a 0/1 variable inside an expression is at its share, and can still be moved", {
  inside <- probit(lfp ~ age + I(city * educ))
  product <- probit(lfp ~ age + city:educ)
  for (options in list(list(), list(dummies = "slope"), list(change = list(city = 0.5)))) {
    effects <- function(fit) do.call(margins_fast, c(list(fit, where = "means"), options))
    expect_same_numbers(effects(inside), effects(product))
  }
})

test_that("medians and modes are those of the expanded data", {
  data <- hard_fit$data
  expanded <- expand_rows(data[data$school == "low", ])
  mode <- function(x) sort(unique(x))[which.max(table(x)[table(x) > 0])]
  numbers <- c("age", "educ", "exper")
  names <- c("educ", "place", "exper")
  quantities <- reference_quantities(reference_prediction(hard_fit), data, names)
  for (where in c("medians", "modes")) {
    point <- with_values(
      data[1, ],
      lapply(expanded[numbers], if (where == "modes") mode else median),
      lapply(expanded[c("place", "city", "young")], mode)
    )
    quantities[[3]] <- reference_slope(reference_prediction(hard_fit), "exper", step = 0.1)
    table <- margins_counted(hard_fit, variables = names, where = where, by = "school")
    expect_reference(table[table$school == "low", ], hard_fit, quantities, point)
  }
})

test_that("the mean outcome scales each group's effects on the index", {
  data <- hard_fit$data
  options <- list(hard_fit, weight_type = "frequency", by = "school", at = list(age = c(35, 50)))
  table <- do.call(margins_fast, c(options, where = "outcome_mean"))
  index <- do.call(margins_fast, c(options, type = "link"))
  means <- c(tapply(data$lfp * data$count, data$school, sum) / tapply(data$count, data$school, sum))
  slopes <- dnorm(qnorm(means))[table$school]
  expect_close(c(table$AME, table$SE), c(index$AME, index$SE) * c(slopes, slopes))
  expect_same_numbers(do.call(margins_fast, c(options, list(data, where = "outcome_mean"))), table)
  expect_refusal(
    margins_counted(hard_fit, data[names(data) != "lfp"], where = "outcome_mean"),
    "needs the outcome"
  )
  expect_refusal(predictions_counted(hard_fit, where = "outcome_mean"), "outcome_mean")
})

test_that("a group whose outcome never varies has no effect at its mean outcome", {
  expect_caution(
    table <- margins_fast(probit(lfp ~ age), where = "outcome_mean", by = "lfp"),
    "not finite"
  )
  expect_identical(table$AME, c(NA_real_, NA_real_))
})

test_that("dates and matrix columns have means and medians", {
  data <- transform(women, born = as.Date("1975-01-01") - age)
  data$pair <- cbind(data$educ, data$exper)
  twin <- probit(lfp ~ youth + educ + exper, transform(data, youth = -age))
  for (where in c("means", "medians", "modes")) {
    expect_same_numbers(
      margins_fast(probit(lfp ~ born + pair, data), where = where),
      margins_fast(twin, where = where)
    )
  }
})

test_that("a factor whose levels the mean falls between is at its shares", {
  capped <- transform(women, kids = factor(pmin(kids618, 2)))
  expect_same_numbers(
    margins_fast(probit(lfp ~ age + factor(pmin(kids618, 2))), where = "means", by = "city"),
    margins_fast(probit(lfp ~ age + kids, capped), where = "means", by = "city")
  )
})

test_that("many dummies in a sum or a matrix are at their means", {
  withr::local_seed(1)
  data <- women
  data$items <- matrix(as.double(rbinom(753 * 30, 1, 0.5)), 753)
  columns <- data.frame(women[c("lfp", "age")], data$items)
  expect_same_numbers(
    margins_fast(probit(lfp ~ age + items, data), where = "means"),
    margins_fast(probit(lfp ~ ., columns), where = "means")
  )
  total <- paste0("X", 1:30, collapse = " + ")
  columns$total <- rowSums(data$items)
  at_means <- function(term) {
    predictions_fast(probit(reformulate(c("age", term), "lfp"), columns), where = "means")
  }
  expect_same_numbers(at_means(paste0("I(", total, ")")), at_means("total"))
  expect_refusal(at_means(paste0("sqrt(", total, ")")), "crosses too many levels")
})

test_that("steps are at their shares, as the same columns in the data are", {
  data <- transform(women, band = cut(age, 3), long = as.numeric(exper > 10))
  expect_same_numbers(
    margins_fast(
      probit(lfp ~ educ + I(kids5 > 0) + cut(age, 3) + as.numeric(exper > 10)),
      where = "means"
    ),
    margins_fast(probit(lfp ~ educ + young + band + long, data), where = "means")
  )
})

test_that("medians are those of each group, whether its size is odd or even", {
  fit <- probit(lfp ~ age + nwifeinc)
  points <- aggregate(cbind(age, nwifeinc) ~ id, women, median)
  table <- predictions_fast(fit, where = "medians", by = "id")
  expect_close(table$Prediction, predict(fit, points, type = "response"))
})

test_that("a 0/1 variable is at its share however its term is written", {
  data <- transform(mroz87, exp = city)
  for (term in c("I(exp(exp))", "I(1 / (1 + exp))", "I((exp + 1) * (exp + 2))")) {
    fit <- glm(reformulate(c(term, "age"), "lfp"), binomial(), data)
    expected <- plogis(mean(fit$linear.predictors))
    expect_equal(predictions_fast(fit, where = "means")$Prediction, expected, label = term)
  }
})
