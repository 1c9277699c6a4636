#' Plot estimates
#'
#' `plot()` and `ggplot2::autoplot()` both return a ggplot, to which scales, labels and themes can
#' be added. As with any ggplot, it needs `print()` inside a loop or function.
#'
#' * **Effects** are points with intervals, coloured by any `at` values, `by` groups or models.
#' * **Along an `at` variable**, effects and predictions are lines with bands. Each effect has a
#'   panel, and each group a colour.
#' * **Levels of an ordered or multinomial outcome** have a colour each, or a panel each if there
#'   are groups to colour.
#' * **Risks** have a panel for each measure, with ratios on a log axis. Three or more numbers in
#'   the `values` of [risk_table()] give a dose-response curve. Numbers needed to treat are left
#'   out, since their intervals can run through infinity.
#' * **An event study** is drawn when one variable of [interaction_effects()] is a factor whose
#'   three or more levels are numbers or dates. The effects run along it, through a hollow point at
#'   the base period.
#' * **Unit effects** have a histogram for each effect, with a line at the unweighted mean. Groups
#'   are overlaid. With over 12 effects, the axis of counts is left out.
#'
#' Variables and values go by their labels, as in [report_table()]. Text is wrapped to suit a figure
#' of 7 by 4 inches. An axis names at most 200 effects, and a legend 40 groups. Beyond that, the
#' names are evenly spaced.
#'
#' @param x,object A table from [margins_fast()] or one of its companions, [unit_effects()]
#'   included.
#' @param along What goes on the horizontal axis: the name of an `at` or `by` column, of a risk
#'   table's exposure, or of an interaction's factor. `FALSE` gives points with intervals. `NULL`
#'   takes a dose or a period, or else the numeric or date `at` column with the most values, if it
#'   has three or more.
#' @param labels `TRUE`, `FALSE` or a named character vector, as in [report_table()].
#' @param bins A whole number: the bins in each histogram.
#' @param ... Not used.
#' @returns A ggplot.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' fit <- glm(deny ~ pirat + afam + phist, binomial("probit"), hmda)
#' plot(margins_fast(fit))
#' plot(predictions_fast(fit, at = list(pirat = seq(0, 0.8, 0.05)), by = "afam"))
#' plot(unit_effects(fit))
#' plot(compare_links(deny ~ pirat + afam, hmda)) + ggplot2::theme_minimal()
#' @name marginsfast-plots
NULL

utils::globalVariables(".data")

#' @rdname marginsfast-plots
#' @export
plot.marginsfast <- function(x, ..., along = NULL, labels = TRUE) {
  check_dots(...length(), ...names(), plot.marginsfast)
  check_installed("ggplot2", "to draw plots")
  check_labels(labels)
  x <- plotted_rows(x)
  content <- report_content(list(x), labels)
  along <- choose_axis(x, content$rows, along)
  points <- plot_points(x, content, along)
  estimand <- shared_text(content$calls, estimand_title) %||% "Estimate"
  measure <- if (nlevels(points$measure) == 1L) setdiff(levels(points$measure), c("", "Risk"))
  titles <- list(
    estimate = paste(c(estimand, tolower(measure)), collapse = ": "),
    legend = attr(points, "legend"),
    along = if (!is.null(along)) label_names(along, content$labels),
    exposure = if (is_one_exposure(content$rows)) content$rows$name[1L]
  )
  figure <- if (is.null(along)) draw_intervals(points, titles) else draw_curves(points, titles)
  caption <- c(
    if (!all(is.na(x$lower))) sprintf("%s confidence intervals", content$level),
    if (any(points$base)) "Hollow points mark the reference",
    attr(points, "references"),
    constant_settings(content, setdiff(scenario_columns(x), along))
  )
  figure + plot_caption(caption)
}

#' @rdname marginsfast-plots
#' @exportS3Method ggplot2::autoplot
autoplot.marginsfast <- function(object, ...) plot.marginsfast(object, ...)

plotted_rows <- function(x) {
  if (nrow(x) == 0L) {
    abort("This table has no rows to plot.")
  }
  if (is.na(estimate_column(x))) {
    abort("This table no longer has its column of estimates.")
  }
  treated <- x[["measure"]] %in% "number needed to treat"
  if (any(treated) && all(treated)) {
    abort("A number needed to treat cannot be drawn on an axis. Plot the risk difference.")
  }
  if (any(treated)) x[!treated, ] else x
}

# A setting that is the same for every point, such as the one level of an outcome, has no legend.
constant_settings <- function(content, names) {
  settings <- lapply(content$settings[names], unique)
  settings <- settings[lengths(settings) == 1L]
  sprintf("%s: %s", label_names(names(settings), content$labels), unlist(settings))
}

is_one_exposure <- function(rows) {
  !anyNA(rows[c("measure", "level")]) && length(unique(rows$variable)) == 1L
}

choose_axis <- function(x, rows, along) {
  if (isFALSE(along)) {
    return(NULL)
  }
  kinds <- source_details(x, "kind")
  # The one variable whose levels the rows run through.
  own <- if (all(kinds %in% c("risks", "interactions")) && !anyNA(rows$code)) unique(rows$variable)
  own <- if (length(own) == 1L) own
  if (!is.null(along)) {
    if (length(c(scenario_columns(x), own)) == 0L) {
      abort("`along` needs a table that was made with `at` or `by`.")
    }
    return(check_choice(along, "along", c(scenario_columns(x), own)))
  }
  if (!is.null(own) && (all(kinds == "interactions") || is_dose(x)) && is_timeline(rows)) {
    return(own)
  }
  columns <- Filter(is_continuous, .subset(x, intersect(names(x), source_details(x, "at"))))
  counts <- lengths(lapply(columns, unique))
  if (any(counts >= 3L)) names(which.max(counts))
}

is_dose <- function(x) is_continuous(table_sources(x)[[1L]]$details$labels$targets[[1L]]$levels)

# A row for each point, with its `effect`, `measure`, `group` and any `position` along the axis.
# `null` is the value of no effect, which a probability does not have.
plot_points <- function(x, content, along) {
  rows <- content$rows
  by_level <- !is.null(along) && !along %in% scenario_columns(x)
  settings <- varying(content$settings[setdiff(scenario_columns(x), along)])
  risk <- rows$measure %in% "risk"
  effects <- plotted_effects(rows, by_level, panelled = !is.null(along))
  points <- data.frame(
    effect = effects$names,
    measure = capitalised(replace(rows$measure, is.na(rows$measure), "")),
    rows[c("estimate", "lower", "upper", "ratio")],
    null = ifelse(risk | estimate_column(x) == "Prediction", NA, as.double(rows$ratio)),
    base = FALSE
  )
  # Colour is left for the groups.
  if (content$outcomes && length(settings) > 1L && all(is.na(rows$measure))) {
    points$measure <- settings$outcome %||% points$measure
    settings$outcome <- NULL
  }
  if (!is.null(along) && !by_level) {
    text <- content$settings[[along]]
    labelled <- all(show_values(x[[along]]) != text)
    points$position <- if (is_continuous(x[[along]]) && !labelled) x[[along]] else in_order(text)
  }
  identity <- c(points[intersect(c("effect", "measure", "position"), names(points))], rows["code"])
  if (anyDuplicated(row_keys(c(identity, settings)))) {
    # Bound tables repeat their labels.
    settings <- c(settings, list(call = if (anyNA(rows$call)) seq_len(nrow(x)) else rows$call))
  }
  points$group <- group_labels(settings, nrow(x))
  # Only a dose is known between its points.
  points$joined <- !by_level || is_one_exposure(rows)
  if (by_level || (is.null(along) && is_one_exposure(rows))) {
    points <- add_references(points, rows, by_level)
  }
  points[c("effect", "measure")] <- lapply(points[c("effect", "measure")], in_order)
  structure(
    points,
    legend = legend_title(settings, content$labels),
    references = effects$references
  )
}

plotted_effects <- function(rows, by_level, panelled) {
  if (is_one_exposure(rows)) {
    list(names = if (by_level) character(nrow(rows)) else rows$level)
  } else if (by_level) {
    list(names = rows$name)
  } else {
    count <- length(unique(whole_words(rows)))
    fit_effects(rows, if (panelled) strip_room(count) else axis_room(count))
  }
}

# Each series of comparisons gains the point that they are compared with.
add_references <- function(points, rows, by_level) {
  series <- c(points[c("measure", "group", if (by_level) "effect")], rows["base_code"])
  first <- which(!duplicated(row_keys(series)) & !is.na(points$null))
  bases <- points[first, ]
  bases$estimate <- bases$lower <- bases$upper <- bases$null
  bases$base <- !bases$base
  if (!by_level) {
    bases$effect <- rows$reference[first]
    joined <- rbind(bases, points)
    return(joined[order(match(joined$measure, points$measure)), ])
  }
  points <- rbind(points, bases)
  codes <- c(rows$code, rows$base_code[first])
  levels <- c(rows$level, rows$reference[first])
  points$position <- code_positions(codes) %||% period_order(levels, rows$reference)
  points
}

# A factor that was given another base has lost its order, which sorted levels give back.
period_order <- function(levels, base) {
  others <- setdiff(levels, base)
  factor(levels, if (is.unsorted(others)) union(base, others) else sort(unique(levels)))
}

group_labels <- function(settings, rows) {
  in_order(
    if (length(settings) == 0L) character(rows) else do.call(paste, c(unname(settings), sep = ", "))
  )
}

legend_title <- function(settings, labels) {
  if (length(settings) > 0L) toString(label_names(names(settings), labels))
}
