random_data <- function(rows = 300) {
  data <- data.frame(
    a = runif(rows, 1, 3),
    b = runif(rows, 2, 5),
    d = rbinom(rows, 1, 0.4),
    g = factor(sample(c("u", "v", "w"), rows, TRUE)),
    h = sample(c("p", "q"), rows, TRUE),
    l = runif(rows) < 0.5,
    w = sample(3, rows, TRUE)
  )
  data$y <- rbinom(rows, 1, plogis(data$a - data$b / 2 + (data$g == "v") / 2))
  data
}

one_of <- function(choices) choices[[sample.int(length(choices), 1)]]

# A smooth expression that is positive, so that it can go inside any other.
random_expression <- function(depth) {
  if (depth == 0) {
    return(one_of(alist(a, b)))
  }
  shape <- one_of(alist(
    x + z,
    x * z,
    x / (1 + z),
    x^1.5,
    log(1 + x),
    sqrt(x),
    exp(-x / 4),
    2 + sin(x),
    atan2(x, 1 + z),
    x + d * z
  ))
  parts <- list(x = random_expression(depth - 1), z = random_expression(sample.int(depth, 1) - 1))
  do.call(substitute, list(shape, parts))
}

random_formula <- function() {
  numeric <- function() {
    wrapper <- one_of(c("I(%s)", "I(%s)", "scale(%s)", "poly(%s, 2)"))
    sprintf(wrapper, deparse1(random_expression(sample(0:2, 1))))
  }
  categorical <- function() one_of(c("g", "h", "l", "d", "ordered(g)"))
  terms <- c(
    numeric(), paste(numeric(), one_of(c("*", ":", "+")), categorical()),
    one_of(c("h", "l * h", "offset(log(a))", "d:b"))
  )
  reformulate(terms, "y", intercept = runif(1) < 0.8)
}

test_that("random formulas agree with the reference", {
  withr::local_seed(20)
  data <- random_data()
  tested <- 0
  while (tested < 20) {
    formula <- random_formula()
    family <- binomial(one_of(probability_links))
    fit <- suppressWarnings(glm(formula, family, data, weights = w))
    # The reference needs coefficients that are all identified, and well apart.
    if (kappa(scale(model.matrix(fit), FALSE), exact = TRUE) > 1e3 || !fit$converged) {
      next
    }
    tested <- tested + 1
    fast <- glm_fast(formula, family, data, weights = w, weight_type = "frequency")
    expect_lte(deviance(fast), deviance(fit) * (1 + 1e-12))
    chosen <- if (tested %% 2 == 0) fit else fast
    variables <- unique(margins_counted(chosen)$variable)
    expect_setequal(variables, all.vars(reformulate(labels(terms(formula)))))
    expect_all_effects(chosen, data, variables, weights = data$w)
  }
})

test_that("units, the order of rows and the base level change nothing else", {
  withr::local_seed(21)
  formula <- y ~ poly(a, 2) * g + log(b) + h
  for (round in 1:5) {
    data <- random_data()
    effects <- margins_fast(formula, data)
    units <- 10^runif(2, -8, 8)
    rescaled <- margins_fast(formula, transform(data, a = a * units[1], b = b * units[2]))
    expect_close(rescaled$AME * c(units[1], 1, 1, units[2], 1), effects$AME)
    expect_close(rescaled$z, effects$z)
    expect_same_numbers(margins_fast(formula, data[sample(nrow(data)), ]), effects)
    rebased <- margins_fast(formula, transform(data, g = relevel(g, "v")))
    expect_close(rebased$AME[2:3], c(0, effects$AME[3]) - effects$AME[2])
    expect_same_numbers(rebased[-(2:3), ], effects[-(2:3), ])
  }
})

test_that("the data, the fit, the options and the random state are left alone", {
  withr::local_seed(22)
  data <- random_data()
  data$a[3] <- NA
  formula <- y ~ sqrt(a) * h + I(b - mean(b)) + factor(w)
  fit <- glm(formula, binomial, data, subset = runif(300) < 0.9)
  margins_fast(fit)
  state <- function() list(serialize(c(data, fit$model, coef(fit)), NULL), options(), .Random.seed)
  before <- state()
  margins_fast(fit, at = list(a = 2, h = "p"))
  margins_fast(fit, data = data, where = "means")
  predict(glm_fast(formula, data = data, weights = w, weight_type = "frequency"), data)
  expect_identical(state(), before)
})
