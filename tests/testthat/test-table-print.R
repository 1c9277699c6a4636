fit <- probit(lfp ~ educ + age + school)
effects <- margins_fast(fit)

printed <- function(x, ...) utils::capture.output(print(x, ...))
squeezed <- function(x, ...) gsub("\\s+", " ", paste(printed(x, ...), collapse = " "))
expect_shows <- function(x, ...) {
  for (text in c(...)) {
    testthat::expect_match(squeezed(x), text, fixed = TRUE)
  }
}

test_that("a table prints its estimand, numbers and notes", {
  denial <- margins_fast(probit(deny ~ pirat + afam, hmda))
  expect_identical(
    printed(denial),
    c(
      "Average marginal effects on Pr(deny = \"yes\")", "",
      "factor   contrast     AME      SE     z       p   lower   upper",
      "pirat    dy/dx     0.5014  0.0690  7.27  <0.001  0.3662  0.6367",
      "afamyes  yes - no  0.1696  0.0242  7.00  <0.001  0.1221  0.2171", "",
      "Probit model. N = 2,380. Weights: none. Standard errors: model-based, by the",
      "  delta method. Degrees of freedom: infinite (normal). Intervals: 95%."
    )
  )
  expect_output(expect_invisible(print(denial)))
})

test_that("headings name the estimand and the statistic", {
  expect_shows(margins_fast(fit, where = "means"), "on Pr(lfp) at the means", " MEM SE z ")
  expect_shows(margins_fast(fit, slope = "eyex"), "Average elasticities of Pr(lfp)", " ey/ex SE ")
  expect_shows(margins_fast(fit, type = "link"), "on the index of lfp")
  expect_shows(margins_fast(lm(hours ~ educ, women)), "on E(hours)", " AME SE t ", "Linear model.")
  expect_shows(predictions_fast(fit), "Average predictions of Pr(lfp)", "Prediction SE")
  expect_shows(interaction_effects(fit, c("educ", "age")), "interaction effects", " Effect SE ")
  expect_shows(risk_table(fit, "school"), "Adjusted risks of lfp", "odds ratio school high / low")
  expect_shows(test_effects(effects, "educ = age"), "Tests: average marginal", " Estimate SE ")
  expect_shows(test_effects(test_effects(effects)), "Tests: estimates for lfp")
  expect_shows(
    test_effects(effects, "joint"),
    "Joint Wald test",
    "chisq df p",
    "together: educ, age",
    "N = 753."
  )
})

test_that("notes give the sample, weights, errors and point", {
  gappy <- transform(women, age = replace(age, 1:3, NA))
  expect_shows(
    margins_fast(
      lfp ~ age,
      gappy,
      weights = count,
      weight_type = "frequency",
      vcov = ~id,
      level = 0.9
    ),
    "N = 750 (3 rows dropped for missing values).",
    "Weights: frequency weights",
    "clustered by id (40 clusters)",
    "Degrees of freedom: 39.",
    "Intervals: 90%."
  )
  expect_shows(margins_fast(fit, gappy[1:10, ]), "N = 753. Evaluated on other data, N = 7 (3 rows")
  expect_shows(margins_fast(fit, vce = "simulation", iterations = 50), "50 draws", "percentile")
  expect_shows(margins_fast(fit, where = "medians"), "At educ = 12, age = 43 and school = middle.")
  expect_shows(
    margins_fast(fit, where = "means", by = "city"),
    paste("For city = 1, at educ =", signif(mean(women$educ[women$city == 1]), 4))
  )
  expect_shows(margins_fast(fit, where = "means", by = "id"), "points of 34 more groups")
})

test_that("the event, the rows averaged over and the degrees of freedom are named", {
  women$works <- ifelse(women$lfp == 1, "at work", "no")
  expect_shows(margins_fast(works ~ educ, women), "on Pr(works = \"no\")")
  expect_shows(risk_table(works ~ city, "city", women), "risks of works = \"no\"")
  expect_shows(margins_fast(fit, among = ~ city == 1), "on Pr(lfp) among rows with city == 1")
  expect_shows(margins_fast(lm(hours ~ educ, women)), "Degrees of freedom: 751.")
  expect_false(grepl("freedom", squeezed(margins_fast(fit, vce = "none"))))

  skip_if_not_installed("mice")
  parts <- lapply(1:3, function(k) probit(lfp ~ educ + age, women[-seq(k, 753, 4), ][1:560, ]))
  pooled <- margins_fast(mice::as.mira(parts))
  df <- range(summary(mice::pool(lapply(parts, margins_fast)))$df)
  shown <- ifelse(df < 100, round(df, 1), round(df))
  expect_shows(pooled, paste0("Degrees of freedom: ", shown[1], " to ", shown[2], "."))
})

test_that("values that are empty, padded or not UTF-8 can be seen", {
  women$kind <- rep_len(c("", " a", "a", "NA", NA), nrow(women))
  expect_shows(
    predictions_fast(lfp ~ educ, women, by = "kind"),
    '"" 0.',
    '" a" 0.',
    '"NA" 0.',
    " NA 0."
  )

  skip_if_not(l10n_info()$`UTF-8`)
  women$town <- factor(rep_len(1:2, nrow(women)), labels = c("a", "caf\xe9"))
  broken <- probit(lfp ~ educ + town, women)
  for (table in list(
    margins_fast(broken),
    margins_fast(broken, by = "town", where = "modes"),
    risk_table(broken, "town")
  )) {
    expect_shows(table, "caf<e9>")
    expect_match(report_cells(table), "caf<e9>", fixed = TRUE, all = FALSE)
  }
})

test_that("models print side by side, each with its own notes", {
  short <- probit(lfp ~ educ, women[1:600, ])
  both <- margins_fast(list(Short = short, Long = fit))
  expect_shows(
    both,
    "factor contrast Short Long",
    sprintf("educ dy/dx %.5f", margins_fast(short)$AME),
    "Short. N = 600.",
    "Long. N = 753."
  )
  expect_shows(both[c("factor", "model", "AME", "SE")], "factor model AME SE", "Short. N = 600.")
})

test_that("small effects keep their digits", {
  small <- margins_fast(lfp ~ faminc + educ, women)
  expect_shows(small, sprintf("%.3e", small$AME[1]), sprintf("%.3e", small$SE[1]))
  expect_shows(small, as.character(signif(small$AME[2], 4)))
  expect_match(squeezed(small, digits = 2), sprintf(" %.1e ", small$AME[1]), fixed = TRUE)
})

test_that("wide characters line up", {
  skip_if_not(l10n_info()$`UTF-8`)
  women$area <- rep_len(c("a", "\u6771\u4eac\u90fd", "\uc11c\uc6b8"), nrow(women))
  lines <- printed(margins_fast(lfp ~ educ + area, women))[3:6]
  expect_length(unique(nchar(lines, "width")), 1)
  expect_gt(length(unique(nchar(lines))), 1)
})

test_that("long tables are cut, and wide ones folded", {
  long <- margins_fast(fit, at = list(age = 30:59))
  expect_shows(long, "70 more rows not shown")
  expect_length(grep("^(educ|age|school)", printed(long, n = Inf)), 120)
  expect_error(print(long, n = 0), "`n`", class = "marginsfast_error")

  local_reproducible_output(width = 50)
  expect_lte(max(nchar(printed(effects))), 50)
  expect_length(grep("^educ", printed(effects)), 2)
})

test_that("parts of a table print", {
  expect_shows(effects[0, ], "(no rows)", "N = 753")
  expect_shows(effects[c("factor", "AME")], "factor AME educ", "Probit model.")
  expect_identical(printed(effects["factor"]), c("factor", effects$factor))
  expect_identical(printed(effects[0]), "(no columns)")
  expect_shows(effects[c(1, NA), ], "NA NA")
})

test_that("bound tables tie each row to its own notes", {
  expect_shows(
    rbind(effects[1, ], margins_fast(fit, where = "means", vcov = "robust")[1, ]),
    "call factor Estimate",
    "Call 1. Average marginal effects on Pr(lfp). Standard errors: model-based",
    "Call 2. Marginal effects on Pr(lfp) at the means. Standard errors: robust"
  )
})

test_that("edited tables lose their notes, and rearranged ones keep them", {
  skip_if_not_installed("dplyr")
  expect_false(grepl("Probit|Average", squeezed(dplyr::mutate(effects, AME = 100 * AME))))
  expect_false(grepl("95%", squeezed(dplyr::mutate(effects, lower = AME - SE))))
  mixed <- dplyr::bind_rows(effects, margins_fast(fit, vcov = "robust"))
  expect_false(grepl("model-based", squeezed(mixed)))
  expect_shows(dplyr::arrange(dplyr::filter(effects, AME > 0), SE), "Probit model.")
  expect_shows(dplyr::mutate(effects[1, ], extra = list(1:2)), "extra", "1, 2", "Probit model.")
})

test_that("links print side by side", {
  links <- compare_links(deny ~ pirat + afam, hmda)
  outside <- sum(abs(fitted(lm(deny == "yes" ~ pirat + afam, hmda)) - 0.5) > 0.5)
  expect_shows(
    links,
    "LPM Logit Probit",
    "afamyes yes - no 0.1774 0.1664 0.1696 (0.0249) (0.0240) (0.0242)",
    "Log-likelihood -605.6 -795.7 -797.1",
    paste("Fitted outside [0, 1]", outside, "0 0"),
    "LPM. Degrees of freedom: 2,377."
  )
  expect_shows(links[6:2, ], "pirat dy/dx 0.5183 0.5014 ")
  expect_shows(links[links$link == "logit", ], "link AME SE", "Logit model.")
  expect_shows(links[c("factor", "link", "p")], "factor link p")
})

test_that("groups that read the same keep a line each, side by side", {
  women$share <- rep_len(c(0.3, 0.1 + 0.2), nrow(women))
  both <- margins_fast(list(A = lfp ~ educ, B = lfp ~ educ + age), women, "educ", by = "share")
  expect_length(grep("^educ", printed(both)), 2)
})
