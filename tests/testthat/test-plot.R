skip_if_not_installed("ggplot2")

fit <- probit(lfp ~ educ + age + school)

# What the figure's layer of one geometry draws.
drawn <- function(figure, geom) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  testthat::expect_silent(print(figure))
  ggplot2::layer_data(
    figure,
    which(vapply(figure$layers, function(layer) inherits(layer$geom, geom), NA))
  )
}

test_that("effects are points with intervals, in the table's order from the top", {
  effects <- margins_fast(fit)
  figure <- plot(effects)
  bars <- drawn(figure, "GeomLinerange")
  bars <- bars[order(-bars$y), ]
  expect_equal(
    bars[c("x", "xmin", "xmax")],
    effects[c("AME", "lower", "upper")],
    ignore_attr = TRUE
  )
  expect_equal(drawn(figure, "GeomVline")$xintercept, 0)
  expect_identical(figure$labels$x, "Average marginal effects on Pr(lfp)")
  expect_identical(ggplot2::autoplot(effects)$data, figure$data)
})

test_that("an at variable gives lines with bands, a colour for each group", {
  risks <- predictions_fast(fit, at = list(age = c(30, 40, 50)), by = "place")
  band <- drawn(plot(risks), "GeomRibbon")
  expect_equal(band$x, rep(c(30, 40, 50), 2))
  expect_equal(band$ymin, risks$lower[order(risks$place)])
  expect_length(unique(band$fill), 2)
  expect_equal(nrow(drawn(plot(risks), "GeomHline")), 0)

  effects <- margins_fast(fit, at = list(age = c(30, 40, 50)))
  lines <- drawn(plot(effects), "GeomLine")
  expect_equal(lines$y, effects$AME)
  expect_equal(as.integer(lines$PANEL), rep(1:4, each = 3))
  expect_setequal(drawn(plot(effects, along = FALSE), "GeomPoint")$x, effects$AME)
  expect_setequal(drawn(plot(risks, along = "place"), "GeomPoint")$y, risks$Prediction)
})

test_that("links and bound calls are told apart by colour", {
  links <- compare_links(lfp ~ educ + age, women)
  points <- drawn(plot(links), "GeomPoint")
  expect_equal(points$x[order(-points$y)], links$AME)
  expect_length(unique(points$colour), 3)
  both <- rbind(margins_fast(fit), margins_fast(fit, where = "means"))
  expect_length(unique(drawn(plot(both), "GeomPoint")$colour), 2)
})

test_that("each measure of risk has its own null", {
  nulls <- drawn(plot(risk_table(fit, "school")), "GeomVline")
  # The ratios' 1 is on a log axis.
  expect_equal(nulls$xintercept, c(0, 0, 0))
  expect_equal(as.integer(nulls$PANEL), 2:4)
})

test_that("ratios have a log axis, beside risks that do not", {
  risks <- risk_table(fit, "school")
  ratios <- risks[risks$measure == "risk ratio", ]
  expect_equal(drawn(plot(ratios), "GeomPoint")$x, log10(c(1, ratios$AME)))

  figure <- plot(risks)
  points <- drawn(figure, "GeomPoint")
  expect_equal(points$x[points$PANEL == 1], risks$AME[1:3])
  expect_equal(points$x[points$PANEL == 3], log10(c(1, ratios$AME)))
  axis <- ggplot2::ggplot_build(figure)$layout$panel_params[[3]]$x
  marked <- !is.na(axis$get_breaks())
  expect_equal(as.numeric(axis$get_labels()[marked]), 10^axis$get_breaks()[marked])
})

test_that("doses give a curve through the reference", {
  risks <- risk_table(fit, "age", values = c(40, 30, 50, 60))
  lines <- drawn(plot(risks), "GeomLine")
  expect_equal(lines$x, rep(c(30, 40, 50, 60), 4))
  expect_equal(lines$y[1:8], c(risks$AME[c(2, 1, 3, 4, 5)], 0, risks$AME[6:7]))
  expect_equal(nrow(drawn(plot(risks, along = FALSE), "GeomPoint")), 16)
})

test_that("an event study runs along time, through its base period", {
  women$year <- relevel(factor(rep_len(c(1999, 2000, 2001, 2004), nrow(women))), "2000")
  study <- probit(lfp ~ city * year, women)
  for (variables in list(c("city", "year"), c("year", "city"))) {
    effects <- interaction_effects(study, variables)
    points <- drawn(plot(effects), "GeomPoint")
    points <- points[order(points$x), ]
    expect_equal(points$x, c(1999, 2000, 2001, 2004))
    expect_equal(points$y, append(effects$AME, 0, 1))
    expect_equal(points$shape, c(19, 21, 19, 19))
  }
  levels(women$year) <- c("Q2", "Q1", "Q3", "Q4")
  effects <- interaction_effects(lfp ~ city * year, c("city", "year"), women)
  points <- drawn(plot(effects, along = "year"), "GeomPoint")
  expect_equal(points$y[order(points$x)], append(effects$AME, 0, 1))
})

test_that("plots use labels, and cut those that would not fit", {
  effects <- margins_fast(lfp ~ educ + factor(kids), survey_file, by = "city")
  figure <- plot(effects)
  expect_identical(
    levels(figure$data$effect),
    c("Years of schooling", "Small children (One vs None)", "Small children (More vs None)")
  )
  expect_identical(levels(figure$data$group), c("Rural", "Urban"))
  expect_identical(figure$labels$colour, "Place of residence")
  expect_identical(levels(plot(effects, labels = FALSE)$data$effect)[2], "kids (1 vs 0)")

  wordy <- plot(effects, labels = c(kids = strrep("Very many words ", 12)))
  text <- ggplot2::ggplot_build(wordy)$layout$panel_params[[1]]$y$get_labels()
  expect_match(text[1], "\\.\\.\\.:\\sMore$")
  expect_lte(max(nchar(unlist(strsplit(text, "\n")))), 40)
  expect_match(wordy$labels$caption, "Compared with None")
})

test_that("tables without intervals, or with many groups, plot", {
  bare <- margins_fast(fit, vce = "none", at = list(age = c(30, 40, 50)))
  expect_equal(drawn(plot(bare), "GeomLine")$y, bare$AME)
  expect_equal(nrow(drawn(plot(margins_fast(fit)[c("factor", "AME")]), "GeomPoint")), 4)
  many <- margins_fast(fit, variables = "age", by = "id")
  expect_setequal(as.numeric(drawn(plot(many), "GeomPoint")$y), 1:40)
})

test_that("unit effects are histograms around the average effect", {
  figure <- ggplot2::autoplot(unit_effects(fit), bins = 10)
  bars <- drawn(figure, "GeomRect")
  expect_equal(c(rowsum(bars$ymax, bars$PANEL)), rep(753, 4))
  educ <- unit_effects(fit)$dydx_educ
  expect_equal(
    bars$ymax[1:10],
    hist(educ, seq(min(educ), max(educ), length.out = 11), plot = FALSE)$counts
  )
  expect_equal(nrow(figure$data), 40)
  linear <- drawn(plot(unit_effects(lm(lfp ~ educ, women))), "GeomRect")
  expect_equal(max(linear$ymax), 753)
  expect_equal(drawn(figure, "GeomVline")$xintercept, margins_fast(fit)$AME)
  expect_equal(
    sort(drawn(plot(unit_effects(fit, by = "city")), "GeomVline")$xintercept),
    sort(margins_fast(fit, by = "city")$AME)
  )
})

test_that("what cannot be plotted is refused", {
  effects <- margins_fast(fit, by = "city")
  expect_error(plot(effects[0, ]), "no rows", class = "marginsfast_error")
  expect_error(plot(effects, along = "age"), "\"city\"", class = "marginsfast_error")
  expect_error(plot(effects, alng = "city"), "`along`", class = "marginsfast_error")
  expect_error(plot(effects["SE"]), "column of estimates", class = "marginsfast_error")
  expect_error(plot(unit_effects(fit)["fitted"]), "column of effects", class = "marginsfast_error")
})

test_that("a table of thousands of rows keeps its points, and names only some", {
  women$row <- seq_len(nrow(women))
  effects <- margins_fast(lfp ~ educ + age, women, by = "row")
  figure <- plot(effects)
  points <- drawn(figure, "GeomPoint")
  expect_equal(points$x[order(-points$y)], effects$AME)
  expect_length(ggplot2::ggplot_build(figure)$layout$panel_params[[1]]$y$get_labels(), 200)
})

test_that("a group has the same place beside every effect", {
  models <- margins_fast(list(A = lfp ~ educ, B = lfp ~ educ + age), women)
  points <- drawn(plot(models), "GeomPoint")
  expect_equal(as.numeric(points$y)[match(models$AME, points$x)], c(2.15, 1.85, 0.85))
})

test_that("text without spaces is cut and wrapped too", {
  for (letter in c("w", if (l10n_info()$`UTF-8`) "\u6771")) {
    lines <- strsplit(fit_text(strrep(letter, 200), new_room(20L, 3L)), "\n")[[1]]
    expect_lte(length(lines), 3)
    expect_lte(max(text_width(lines)), 27)
  }
})

test_that("histograms count finite values within groups", {
  values <- c(0, 1, NA, 2, 4, Inf, 3)
  bars <- core_histogram(values, c(1L, 1L, 1L, 1L, 2L, 2L, 2L), 3L, 2L)
  expect_equal(
    bars,
    list(breaks = c(0, 2, 4), counts = cbind(2:1, c(0, 2), 0), means = c(1, Inf, NaN))
  )
  expect_null(core_histogram(c(NA, Inf), NULL, 1L, 2L))
  expect_equal(c(core_histogram(c(0, 0), NULL, 1L, 2L)$counts), c(0, 2, 0))
})

test_that("a single position is a point, since it makes no line", {
  one <- predictions_fast(fit, at = list(age = 40))
  expect_equal(drawn(plot(one, along = "age"), "GeomPoint")$y, one$Prediction)
})

test_that("many unit effects, and many groups, are all drawn", {
  units <- unit_effects(deny ~ ., hmda)
  expect_equal(nlevels(drawn(plot(units), "GeomRect")$PANEL), ncol(units) - 1L)
  fan <- predictions_fast(fit, at = list(age = c(30, 40, 50), educ = seq(5, 17, 0.25)))
  expect_length(unique(drawn(plot(fan, along = "age"), "GeomLine")$colour), 49)
})

test_that("a plot names the one outcome that it shows, and a difference of ratios is no ratio", {
  effects <- margins_fast(school ~ age, women, family = ordered_logit(), outcomes = "low")
  expect_match(plot(effects)$labels$caption, "school: low")
  ratios <- risk_table(lfp ~ school, "school", women, measures = "risk ratio")
  expect_identical(plot(test_effects(ratios, "b2 - b1", by = "measure"))$data$null, 0)
})
