fit <- glm_fast(lfp ~ educ + faminc + factor(kids) + city, data = survey_file)
effects <- margins_fast(fit)

interval <- function(x, row, decimals, form = "[%.*f, %.*f]", scale = 1) {
  sprintf(form, decimals, scale * x$lower[row], decimals, scale * x$upper[row])
}

test_that("levels go under their variable, and each row has its own digits", {
  cells <- report_cells(effects)
  expect_identical(colnames(cells), c(" ", "AME", "SE", "95% CI", "p"))
  expect_identical(
    cells[, 1],
    c(
      "Years of schooling", "Family income", "Small children", "None", "One", "More",
      "Place of residence", "Rural", "Urban"
    )
  )
  numbers <- sprintf("%.*f", c(4, 7, 3, 3, 3), effects$AME)
  expect_identical(
    cells[, 2],
    c(numbers[1:2], "", "Reference", numbers[3:4], "", "Reference", numbers[5])
  )
  expect_identical(cells[[5, 4]], interval(effects, 3, 3))
  expect_identical(
    report_table(effects)@caption,
    "Average marginal effects on Pr(Works for pay = \"Yes\")"
  )
  expect_match(
    report_notes(effects),
    "N = 753. Weights: none. Standard errors: model-based.*freedom"
  )
})

test_that("at any scale, a row shows its estimate to within a twentieth of its error", {
  set.seed(12)
  for (power in sample(-12:12, 8)) {
    scaled <- margins_fast(lm(lfp ~ age + educ, transform(mroz87, age = age * 10^power)))
    cells <- report_cells(scaled)
    expect_true(all(abs(as.numeric(cells[, "AME"]) - scaled$AME) <= scaled$SE / 20))
    expect_true(all(abs(as.numeric(cells[, "SE"]) / scaled$SE - 1) <= 0.05))
    expect_identical(cells[[2, "AME"]], sprintf("%.4f", scaled$AME[2]))
  }
})

test_that("no number can break", {
  for (table in list(effects, margins_fast(fit, by = "city"), risk_table(fit, "kids"))) {
    expect_false(any(grepl("[- ]", as.matrix(report_table(table)@data[-1]))))
  }
})

test_that("percent, stars, labels and statistics are the user's to choose", {
  cells <- report_cells(
    effects,
    percent = TRUE,
    stars = c(0.001, 0.5),
    statistic = c("statistic", "conf.int"),
    labels = c(educ = "School", kids2 = "Two or three")
  )
  expect_identical(cells[c(1, 6), 1], c("School", "Two or three"))
  expect_identical(
    unname(cells[1, -1]),
    c(
      sprintf(c("%.2f**", "%.2f"), c(100 * effects$AME[1], effects$z[1])),
      interval(effects, 1, 2, scale = 100)
    )
  )
  expect_match(
    report_notes(effects, percent = TRUE, stars = TRUE, notes = "Mine."),
    "percentage points.*\\* p < 0.05, \\*\\* p < 0.01, \\*\\*\\* p < 0.001. Mine.$"
  )
  expect_identical(
    report_cells(effects, labels = FALSE)[, 1],
    c("educ", "faminc", "kids", "0", "1", "2", "city")
  )
  expect_identical(report_table(effects, caption = "Mine")@caption, "Mine")
  changes <- margins_fast(
    fit,
    variables = c("educ", "faminc"),
    change = list(educ = c(8, 12), faminc = 1000)
  )
  expect_identical(
    report_cells(changes)[, 1],
    c("Years of schooling, 12 vs 8", "Family income, per 1000")
  )
})

test_that("groups go side by side with their own N, or down the page if they are many", {
  grouped <- margins_fast(fit, variables = "educ", by = "city")
  cells <- report_cells(grouped)
  expect_identical(colnames(cells)[-1], c("Rural", "Urban"))
  expect_identical(
    unname(cells[1, -1]),
    paste(sprintf("%.4f", grouped$AME), interval(grouped, 1:2, 4))
  )
  expect_identical(unname(cells[2, ]), c("N", as.character(table(mroz87$city))))
  expect_identical(report_cells(grouped[2:1, ]), cells[, c(1, 3, 2)])

  many <- report_cells(margins_fast(lfp ~ educ, mroz87, by = "age"))
  expect_identical(many[, "age"], as.character(30:60))
  expect_identical(many[, "N"], as.character(table(mroz87$age)))
})

test_that("models go side by side, from a list of tables or of fits", {
  short <- glm_fast(lfp ~ factor(kids), data = survey_file, subset = educ > 9 & kids < 2)
  tables <- list(Short = margins_fast(short, vcov = "robust"), Long = effects)
  cells <- report_cells(tables, statistic = "std.error")
  expect_identical(cells[1:5, 1], c("Small children", "None", "One", "More", "Years of schooling"))
  expect_identical(
    cells[3:5, "Short"],
    c(sprintf("%.3f (%.3f)", tables$Short$AME, tables$Short$SE), "", "")
  )
  expect_identical(unname(cells[10, ]), c("N", nobs(short), "753"))
  expect_identical(unname(cells[8, -1]), c("", "Reference"))
  expect_match(
    report_notes(tables),
    "Short. Standard errors: robust.*Long. Standard errors: model-based"
  )

  joint <- report_cells(margins_fast(list(Short = short, Long = fit)))
  expect_identical(colnames(joint)[-1], c("Short", "Long"))
  expect_identical(joint[nrow(joint), ], cells[10, ])
})

test_that("effects with different references never share a row", {
  other <- margins_fast(fit, variables = "kids", change = list(kids = c(1, 2)))
  cells <- report_cells(list(A = effects[3:4, ], B = other))
  expect_identical(
    cells[, 1],
    c("Small children", "None", "One", "More", "Small children", "One", "More", "N")
  )
  expect_identical(cells[1:6, "B"], c(rep("", 5), "Reference"))
})

test_that("a risk table has a row for each level, with its counts", {
  simple <- glm_fast(lfp ~ factor(kids), data = survey_file)
  risks <- risk_table(simple, "kids", measures = c("risk", "risk difference", "risk ratio"))
  cells <- report_cells(risks)
  events <- tapply(survey_file$lfp, survey_file$kids, sum)
  total <- table(survey_file$kids)
  risk <- c(events / total)
  expect_identical(cells[, "Small children"], c("None", "One", "More"))
  expect_identical(cells[, "Events/N"], paste0(events, "/", total))
  expect_identical(
    cells[, "Risk, % (95% CI)"],
    paste(sprintf("%.1f", 100 * risk), interval(risks, 1:3, 1, "(%.*f to %.*f)", 100))
  )
  expect_identical(
    sub(" .*", "", cells[, 4]),
    c("Reference", sprintf("%.1f", 100 * (risk[-1] - risk[1])))
  )
  expect_identical(sub(" .*", "", cells[, 5]), c("Reference", sprintf("%.2f", risk[-1] / risk[1])))

  grouped <- report_cells(risk_table(fit, "kids", by = "city", measures = "odds ratio"))
  expect_identical(grouped[, 1], c("Rural", "None", "One", "More", "Urban", "None", "One", "More"))
  urban <- survey_file[survey_file$city == 1 & survey_file$kids == 0, ]
  expect_identical(grouped[[6, 2]], paste0(sum(urban$lfp), "/", nrow(urban)))
})

test_that("a number needed to treat runs through infinity where the difference may be zero", {
  difference <- risk_table(fit, "city", measures = "risk difference")
  cells <- report_cells(risk_table(fit, "city", measures = "number needed to treat"))
  expect_identical(
    cells[[2, 3]],
    sprintf(
      "%.1f (%.1f to \u221e to %.1f)",
      1 / difference$AME,
      1 / difference$upper,
      1 / difference$lower
    )
  )
})

test_that("every kind of table, and any part of one, can be reported", {
  tables <- list(
    predictions_fast(fit),
    predictions_fast(fit, at = list(kids = 0:2), by = "city"),
    interaction_effects(fit, c("kids", "city")),
    interaction_effects(fit, c("educ", "educ")),
    risk_table(fit, "educ", values = c(12, 8, 16)),
    test_effects(effects),
    test_effects(effects, "joint"),
    margins_fast(fit, vce = "none", where = "means", by = "city"),
    rbind(effects, margins_fast(fit, where = "means")),
    rbind(risk_table(fit, "kids"), risk_table(fit, "city")),
    rbind(effects, effects),
    effects[c(1, NA), ],
    effects["factor"],
    effects["SE"]
  )
  for (table in tables) {
    for (output in c("html", "latex", "markdown")) {
      expect_silent(tinytable::save_tt(report_table(table), output))
    }
  }
  expect_identical(report_cells(tables[[2]])[, "Small children"], c("None", "One", "More", "N"))
  expect_identical(
    report_cells(tables[[3]])[[1, 1]],
    "Small children \u00d7 Place of residence (Urban vs Rural)"
  )
})

test_that("tests within groups keep their labels", {
  grouped <- margins_fast(fit, variables = "kids", by = "city")
  cells <- report_cells(test_effects(grouped, "pairwise", by = "factor"))
  expect_identical(cells[, 1], paste0("Small children (", c("One", "More"), " vs None)"))
  cells <- report_cells(test_effects(grouped, "joint", by = "city"))
  expect_identical(cells[, "Place of residence"], c("Rural", "Urban"))
})

test_that("edited tables keep their numbers and lose their notes", {
  effects$AME <- 2 * effects$AME
  expect_identical(report_cells(effects)[[1, 2]], sprintf("%.4f", effects$AME[1]))
  expect_length(report_notes(effects), 0)
  expect_length(report_table(effects)@caption, 0)
})

test_that("what cannot be reported is refused", {
  refused <- function(code, text) expect_error(code, text, class = "marginsfast_error")
  refused(report_table(), "must be a table")
  refused(report_table(fit), "must be a table")
  refused(report_table(list(effects, effects)), "name of its own")
  refused(report_table(effects[0, ]), "no rows")
  refused(report_table(effects, effects), "too many")
  refused(report_table(effects, stars = 5), "`stars`")
  refused(report_table(effects, labels = "School"), "`labels`")
  refused(report_table(effects, statistic = "se"), "\"std.error\"")
  refused(report_table(margins_fast(fit, slope = "eyex"), percent = TRUE), "needs probabilities")
})

test_that("groups that print alike keep their own counts", {
  rows <- transform(mroz87, dose = ifelse(city == 1, 0.3, 0.1 + 0.2))
  cells <- report_cells(margins_fast(lfp ~ educ, rows, by = "dose"))
  expect_identical(cells[, "N"], c("484", "269"))
})

test_that("rows that were edited or bound from elsewhere do not get another model's counts", {
  town <- glm(lfp ~ educ + young, binomial(), women, subset = city == 1)
  country <- update(town, subset = city == 0)
  table <- margins_fast(list(Town = town, Country = country))
  table$AME <- round(table$AME, 3)
  expect_false("484" %in% report_cells(table))
  own <- risk_table(town, "young")
  bound <- rbind.data.frame(own, risk_table(country, "young"))
  bound$place <- rep(c("town", "country"), each = nrow(own))
  counts <- report_cells(bound)[, "Events/N"]
  expect_identical(counts[nzchar(counts)], report_cells(own)[, "Events/N"])
})

test_that("the ends of a change keep every digit before the point", {
  fit <- probit(lfp ~ income, transform(women, income = 1000 * nwifeinc))
  expect_match(report_cells(margins_fast(fit, change = c(12345, 23456)))[1], "23456 vs 12345")
})

test_that("a transformed outcome and a step do not go by their variable's label", {
  data <- women
  attr(data$lfp, "label") <- "Works"
  expect_match(report_table(margins_fast(probit(I(1 - lfp) ~ educ, data)))@caption, "1 - lfp")
  steps <- probit(lfp ~ factor(age > 35) + factor(age > 50))
  expect_true(all(c("factor(age > 35)", "factor(age > 50)") %in% report_cells(margins_fast(steps))))
  expect_identical(
    colnames(report_cells(risk_table(probit(lfp ~ I(age < 40)), "age")))[1],
    "I(age < 40)"
  )
})

test_that("groups with equal numbers keep their own N when labels are recoded", {
  table <- margins_fast(lm(lfp ~ educ + city, women), variables = "educ", by = "city")
  table$factor <- "Education"
  expect_true(all(c("269", "484") %in% report_cells(table)))
  table$city <- c("No", "Yes")
  expect_true(all(c("269", "484") %in% report_cells(table)))
})

test_that("tests side by side have their model's N, and a bound risk its own reference", {
  tests <- function(link) {
    effects <- margins_fast(lfp ~ educ + age, women, family = binomial(link), by = "city")
    test_effects(effects, "educ = age", by = "city")
  }
  expect_false("269" %in% report_cells(list(Logit = tests("logit"), Probit = tests("probit"))))
  ratios <- function(...) risk_table(lfp ~ school, "school", women, measures = "risk ratio", ...)
  bound <- rbind.data.frame(ratios(), ratios(values = c("middle", "high")))
  bound$spec <- c("A", "A", "B")
  expect_match(report_cells(bound), "high / middle", all = FALSE)
})
