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
  expect_equal(nulls$xintercept, c(0, 1, 1))
  expect_equal(as.integer(nulls$PANEL), 2:4)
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
  bars <- drawn(figure, "GeomBar")
  expect_equal(c(rowsum(bars$count, bars$PANEL)), rep(753, 4))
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
