formula <- work ~ age + I(age^2) + educ * place + nwifeinc + exper + kids618 + school
fits <- lapply(choice_families, function(family) glm_fast(formula, family, workers))

test_that("each level's effects and errors agree with the reference", {
  for (fit in fits) {
    table <- margins_fast(fit)
    expect_identical(names(table)[1:3], c("factor", "outcome", "AME"))
    expect_identical(table$outcome[1:5], c("none", "few", "part", "full", "none"))
    expect_shares(
      table,
      fit,
      function(share) reference_quantities(share, workers, all.vars(formula)[-1]),
      workers
    )
    expect_lt(max(abs(rowsum(table$AME, table$factor))), 1e-14)
    expect_shares(predictions_fast(fit), fit, identity, workers)
  }
})

test_that("points, groups, changes and elasticities work as for one outcome", {
  for (fit in fits) {
    table <- margins_fast(
      fit,
      variables = "educ",
      at = list(age = c(35, 50)),
      by = "young",
      among = ~ exper > 3
    )
    expect_shares(
      table[table$age == 50 & table$young, ],
      fit,
      function(share) reference_slope(share, "educ"),
      with_values(workers, c(age = 50)),
      workers$young & workers$exper > 3
    )
    older <- function(share) reference_change(share, "age", identity, function(age) age + 5)
    expect_shares(margins_fast(fit, variables = "age", change = 5), fit, older, workers)
    elastic <- function(share) {
      c(reference_slope(share, "age", TRUE), reference_change(share, "place", "country", "town"))
    }
    table <- margins_fast(fit, variables = c("age", "place"), slope = "eyex")
    expect_shares(table, fit, elastic, workers, transform = log)
    middle <- transform(
      workers[1, ],
      age = 43,
      educ = 12,
      nwifeinc = median(workers$nwifeinc),
      exper = 9,
      kids618 = 1
    )
    middle[c("place", "school")] <- list("town", factor("middle", levels(workers$school)))
    table <- margins_fast(fit, variables = "exper", where = "medians")
    expect_shares(table, fit, function(share) reference_slope(share, "exper"), middle)
  }
})

test_that("interactions have exact cross-derivatives, of the logarithm too", {
  for (fit in fits) {
    for (pair in list(c("age", "educ"), c("age", "age"))) {
      twice <- function(share) {
        reference_slope(reference_slope(share, pair[1], step = 0.2), pair[2], step = 0.2)
      }
      rows <- workers[1:60, ]
      expect_shares(interaction_effects(fit, pair, rows), fit, twice, rows)
      expect_shares(
        interaction_effects(fit, pair, rows, slope = "eydx"),
        fit,
        twice,
        rows,
        transform = log
      )
    }
  }
})

test_that("`outcomes` picks levels, and the link's scale has the indices", {
  for (fit in fits) {
    all <- margins_fast(fit, variables = "age")
    expect_same_numbers(
      margins_fast(fit, variables = "age", outcomes = c("full", "few")),
      all[c(2, 4), ]
    )
    expect_refusal(margins_fast(fit, outcomes = "many"), "\"none\", \"few\"")
    expect_refusal(margins_fast(fit, where = "outcome_mean"), "one index")
    chosen <- grep("exper$", names(coef(fit)))
    index <- margins_fast(fit, variables = "exper", type = "link")
    expect_close(index[c("AME", "SE")], summary(fit)$coefficients[chosen, 1:2])
  }
  expect_refusal(margins_fast(lfp ~ age, women, outcomes = "1"), "only one")
})

test_that("unit effects and risks come for each level", {
  for (fit in fits) {
    units <- unit_effects(fit, variables = c("exper", "place"), at = list(age = 40:41), se = TRUE)
    row <- units[units$age == 41, ][seq(99, by = 753, length.out = 4), ]
    table <- margins_fast(fit, workers[99, ], c("exper", "place"), list(age = 41))
    expect_identical(row$outcome, levels(workers$work))
    expect_close(
      row[c("dydx_placetown", "dydx_exper", "SE_dydx_placetown", "SE_dydx_exper")],
      table[c("AME", "SE")]
    )
    expect_close(
      unit_effects(fit, outcomes = "few")$fitted,
      reference_shares(fit)(workers)(coef(fit))[, 2]
    )
    risks <- risk_table(fit, "place", measures = "risk difference")
    expect_same_numbers(risks, margins_fast(fit, variables = "place"))
  }
})

test_that("two levels give the binary answer, under every kind of error", {
  formula <- factor(lfp) ~ age + I(age^2) + school
  kinds <- list(
    list(),
    list(vcov = "robust"),
    list(vcov = ~id, cluster_type = "conventional"),
    list(vce = "unconditional", by = "place"),
    list(vce = "bootstrap", iterations = 10)
  )
  for (family in choice_families) {
    fit <- glm_fast(formula, family, women)
    binary <- glm_fast(formula, binomial(family$link), women, information = "observed")
    jackknife <- list(list(vcov = ~id, information = "expected"))
    for (options in c(kinds, jackknife)) {
      effects <- function(...) withr::with_seed(1, do.call(margins_fast, c(list(...), options)))
      expect_same_numbers(effects(fit, outcomes = "1"), effects(binary), 1e-5)
    }
  }
})

test_that("effects depend on neither a multinomial's base nor an ordered model's direction", {
  reversed <- transform(workers, work = factor(work, rev(levels(work))))
  for (fit in fits) {
    for (vcov in list(NULL, ~id)) {
      table <- margins_fast(formula, reversed[753:1, ], family = fit$family, vcov = vcov)
      expect_same_numbers(
        table[c(matrix(seq_len(nrow(table)), 4)[4:1, ]), ],
        margins_fast(fit, vcov = vcov),
        1e-7
      )
    }
  }
})

test_that("sandwiches, and comparisons of models, sum the reference's scores", {
  formula <- work ~ age + place
  pair <- lapply(choice_families[c(2, 3)], function(family) {
    glm_fast(formula, family, workers, weight, vcov = "model")
  })
  influence <- lapply(pair, function(fit) reference_scores(fit, workers)(coef(fit)) %*% vcov(fit))
  for (k in 1:2) {
    fit <- pair[[k]]
    expect_close(
      vcov(update(fit, family = fit$family, vcov = NULL)),
      crossprod(influence[[k]]) * 753 / 752,
      1e-6
    )
    clustered <- crossprod(rowsum(influence[[k]], workers$id)) * 40 / 39
    expect_close(
      margins_fast(fit, vcov = ~id, cluster_type = "conventional")$SE,
      margins_fast(fit, vcov = clustered)$SE,
      1e-6
    )
    deleted <- sapply(0:39, function(left) {
      coef(glm_fast(formula, fit$family, workers[workers$id != left, ], weight))
    })
    exact <- tcrossprod(deleted - coef(fit)) * 39 / 40
    expect_close(margins_fast(fit, vcov = ~id)$SE, margins_fast(fit, vcov = exact)$SE, 0.03)
  }
  table <- margins_fast(
    setNames(pair, c("Ordered", "Free")),
    variables = "age",
    outcomes = "part",
    vcov = "robust"
  )
  expect_identical(names(table)[1:3], c("factor", "outcome", "model"))
  stacked <- sapply(1:2, function(k) {
    slope <- reference_slope(reference_share(pair[[k]], 3), "age")
    influence[[k]] %*% reference_average(pair[[k]], slope, workers, workers$weight)$jacobian
  })
  expect_close(vcov(table), crossprod(stacked) * 753 / 752, 1e-6)
})

test_that("the bootstrap, simulation and unconditional errors are near the robust ones", {
  withr::local_seed(3)
  for (fit in lapply(choice_families[-1], function(family) {
    glm_fast(work ~ age + educ, family, workers)
  })) {
    robust <- margins_fast(fit, vcov = "robust")$SE
    expect_close(margins_fast(fit, vce = "unconditional")$SE, robust, 0.05)
    expect_close(margins_fast(fit, vce = "simulation", vcov = "robust")$SE, robust, 0.1)
    expect_close(margins_fast(fit, vce = "bootstrap", iterations = 200)$SE, robust, 0.2)
  }
})
