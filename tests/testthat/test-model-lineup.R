# `lm()` keeps no data. A logarithm can be undone from its model frame, and a sine cannot.
fitters <- list(
  lm = function(formula) eval(bquote(lm(.(formula), d)), environment(formula)),
  glm = function(formula) eval(bquote(glm(.(formula), binomial, d)), environment(formula)),
  glm_fast = function(formula) eval(bquote(glm_fast(.(formula), data = d)), environment(formula))
)

changes <- list(
  function(d) transform(d, age = age * 12),
  function(d) d[d$city == 1, ],
  function(d) `row.names<-`(d[rev(seq_len(nrow(d))), ], NULL),
  function(d) replace(d, "age", list(replace(d$age, 17, 99))),
  function(d) NULL
)

test_that("a change to the data after the fit does not change the answer", {
  for (fitter in fitters) {
    for (change in changes) {
      d <- women
      fit <- fitter(lfp ~ log(age) + educ + I(educ^2))
      before <- margins_fast(fit)
      d <- change(d)
      expect_same_numbers(margins_fast(fit), before)
    }
  }
})

test_that("data that cannot be recovered is asked for", {
  for (change in changes) {
    d <- women
    fit <- lm(hours ~ sin(age) + educ + I(educ^2), d)
    before <- margins_fast(fit)
    d <- change(d)
    expect_refusal(margins_fast(fit), "`sin\\(age\\)`.*Pass the original data as `data`")
    expect_same_numbers(margins_fast(fit, data = women), before)
    expect_same_numbers(margins_fast(fit, variables = "educ"), before[2, ])
  }
})

test_that("one-to-one terms give their variables back", {
  fit_and_forget <- function(formula) lapply(list(women), lm, formula = formula)[[1]]
  formulas <- c(
    hours ~ log(exper + 1) + pmax(exper, 10) + log1p(city),
    hours ~ poly(exper, 3) + I(exper > 10) + scale(nwifeinc),
    hours ~ poly(exper, 2, raw = TRUE) + I(2 * faminc / 1000) + relevel(school, "high")
  )
  for (formula in formulas) {
    expect_same_numbers(
      margins_fast(fit_and_forget(formula), at = list(exper = c(0, 10))),
      margins_fast(lm(formula, women), at = list(exper = c(0, 10)))
    )
  }
})

test_that("fits from a loop keep their own rows, columns and degrees", {
  fits <- list()
  for (k in 1:2) {
    name <- c("age", "educ")[k]
    fits[[k]] <- list(
      lm(hours ~ sin(age), women[women$count == k, ]),
      probit(lfp ~ women[[name]] + I(women[[name]]^2)),
      probit(lfp ~ get(name)),
      probit(lfp ~ poly(age, k + 1) + splines::ns(educ, df = k)),
      glm_fast(lfp ~ I(age^k), data = women)
    )
  }
  expected <- list(
    lm(hours ~ sin(age), women[women$count == 1, ]),
    probit(lfp ~ age + I(age^2)),
    probit(lfp ~ age),
    probit(lfp ~ poly(age, 2) + educ),
    glm_fast(lfp ~ age, data = women)
  )
  Map(expect_same_numbers, lapply(fits[[1]], margins_fast), lapply(expected, margins_fast))
})

test_that("a constant or function that has changed is never used", {
  k <- 2
  bend <- function(x) x^2
  fits <- list(probit(lfp ~ age + I(age^k)), probit(lfp ~ age + bend(age)))
  k <- 3
  bend <- function(x) x^3
  for (fit in fits) {
    expect_refusal(margins_fast(fit, variables = "age"), "changed since")
    expect_refusal(margins_fast(fit, data = women[1:9, ]), "changed since")
  }
})

test_that("a term that cannot be recomputed blocks each spelling of its variable", {
  fit <- lm(women$hours ~ women$age + rank(women$age))
  expect_refusal(margins_fast(fit, variables = "women$age"), "rank")
})

test_that("shifted data is not taken for the fit's own", {
  shifted <- transform(women, age = age + 10)
  formula <- hours ~ I((age - mean(age))^2)
  expect_refusal(margins_fast(lm(formula, women), data = shifted), "differ in `age`")
  centre <- mean(women$age)
  expect_same_numbers(
    margins_fast(glm(formula, gaussian, women), data = shifted),
    margins_fast(lm(hours ~ I((age - centre)^2), women), data = shifted)
  )
})

test_that("editing a data.table in place does not change the answer", {
  skip_if_not_installed("data.table")
  for (fitter in fitters) {
    d <- data.table::as.data.table(women)
    fit <- fitter(lfp ~ log(age) + educ)
    before <- margins_fast(fit)
    data.table::set(d, 1:100, c("age", "educ"), list(99L, 1L))
    expect_same_numbers(margins_fast(fit), before)
  }
})

test_that("a fit made out of sight is the same as one at top level", {
  formula <- hours ~ sin(age) + place
  expected <- margins_fast(lm(formula, women))
  fits <- list(
    (function(rows) lm(hours ~ sin(age) + place, rows))(women),
    (function(rows) glm(formula, gaussian, rows))(women),
    lapply(list(women), glm, formula = formula, family = gaussian)[[1]],
    lapply(list(women), glm_fast, formula = formula, family = gaussian)[[1]],
    women |> subset(age > 0) |> lm(formula = formula),
    do.call(lm, list(formula, women)),
    lm(formula, women, model = FALSE),
    glm(formula, gaussian, women, model = FALSE, y = FALSE)
  )
  for (fit in fits) {
    expect_same_numbers(margins_fast(fit), expected)
  }
})

test_that("rows drawn at random are found again", {
  withr::local_seed(1)
  fit <- glm(lfp ~ sin(age), binomial, women, subset = sample(753, replace = TRUE))
  withr::local_seed(1)
  twin <- glm(lfp ~ sin(age), binomial, women[sample(753, replace = TRUE), ])
  runif(1)
  expect_same_numbers(margins_fast(fit), margins_fast(twin))
})

test_that("a saved fit gives the same answer in a fresh process", {
  skip_if_not_installed("callr")
  skip_on_cran()
  path <- withr::local_tempfile()
  before <- callr::r(args = list(path), function(path) {
    evalq(envir = globalenv(), {
      library(splines)
      d <- marginsfast::mroz87
      k <- 2
      cube <- function(x) x^3
      fits <- list(
        lm(lfp ~ log(age) + poly(educ, k), d),
        glm(lfp ~ ns(age, 3) + I(educ - mean(educ)), binomial, d),
        marginsfast::glm_fast(lfp ~ cube(age) + I(educ^k) + bs(exper, 4), data = d)
      )
    })
    saveRDS(globalenv()$fits, path)
    lapply(globalenv()$fits, marginsfast::margins_fast)
  })
  after <- callr::r(function(path) lapply(readRDS(path), marginsfast::margins_fast), list(path))
  Map(expect_same_numbers, after, before)
})

test_that("groups and clusters stay on their rows, or are refused", {
  answers <- function(fit) list(predictions_fast(fit, by = "city"), margins_fast(fit, vcov = ~id))
  d <- women
  keep <- d$age > 35
  fits <- list(
    lm(I(hours > 0) ~ factor(kids5 > 0) + factor(educ > 12), d),
    lm(I(hours > 0) ~ factor(kids5 > 0), d, subset = keep),
    glm(I(hours > 0) ~ factor(count), binomial, d, subset = keep)
  )
  before <- lapply(fits, answers)
  expect_close(coef(before[[2]][[1]]), tapply(fitted(fits[[2]]), d$city[keep], mean))
  keep <- rev(keep)
  d <- d[order(d$age), ]
  Map(expect_same_numbers, unlist(lapply(fits, answers), FALSE), unlist(before, FALSE))
  row.names(d) <- NULL
  for (fit in fits[1:2]) {
    expect_refusal(predictions_fast(fit, by = "city"), "changed since")
    expect_refusal(margins_fast(fit, vcov = ~id), "changed since")
  }
})

test_that("two swapped rows of a long data.table are noticed", {
  skip_if_not_installed("data.table")
  d <- data.table::as.data.table(women[rep(1:753, 4), ])
  fit <- glm(lfp ~ nwifeinc, binomial, d)
  data.table::set(d, 2:3, names(d), d[3:2, ])
  expect_refusal(margins_fast(fit, vcov = ~id), "changed since")
})

test_that("clusters from outside the data stay on their rows, or are refused", {
  d <- women
  firm <- d$id
  fits <- list(lm(lfp ~ age, d), glm(lfp ~ age, binomial, d), glm_fast(lfp ~ age, data = d))
  before <- lapply(fits, margins_fast, vcov = ~id)
  Map(expect_same_numbers, lapply(fits, margins_fast, vcov = ~firm), before)
  y <- d$lfp
  x <- d$age
  free <- glm_fast(y ~ x)
  expect_same_numbers(margins_fast(free, vcov = ~firm), before[[3]])
  d <- d[order(d$age), ]
  Map(expect_same_numbers, lapply(fits, margins_fast, vcov = ~ d$id), before)
  expect_refusal(margins_fast(fits[[1]], vcov = ~firm), "changed since")
  list2env(list(y = d$lfp, x = d$age, firm = d$id), environment())
  expect_refusal(margins_fast(free, vcov = ~firm), "changed since")
})

test_that("a frame that was not kept is made again without its missing rows", {
  gappy <- transform(women, age = replace(age, 5, NA))
  formula <- hours ~ log(age) + place
  expected <- margins_fast(lm(formula, gappy))
  expect_same_numbers(margins_fast(lm(formula, gappy, model = FALSE)), expected)
  excluded <- lm(formula, gappy, na.action = "na.exclude", model = FALSE)
  expect_same_numbers(margins_fast(excluded), expected)
})
