#' Plot estimates
#'
#' `plot()` and `ggplot2::autoplot()` both return a ggplot, to which scales, labels and themes can
#' be added. As with any ggplot, it needs `print()` inside a loop or function.
#'
#' * **Effects** are points with intervals, coloured by any `at` values, `by` groups or links.
#' * **Along an `at` variable**, effects and predictions are lines with bands. Each effect has a
#'   panel, and each group a colour.
#' * **Risks** have a panel for each measure.
#' * **Unit effects** have a histogram for each effect, with a line at the unweighted mean. Groups
#'   are overlaid.
#'
#' @param x,object A table from [margins_fast()] or one of its companions, [unit_effects()]
#'   included.
#' @param along The name of an `at` or `by` column for the horizontal axis, or `FALSE` for points
#'   with intervals. `NULL` takes the numeric or date `at` column with the most values, if it has
#'   three or more.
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
plot.marginsfast <- function(x, ..., along = NULL) {
  check_dots(...length(), ...names(), plot.marginsfast)
  check_installed("ggplot2", "to draw plots")
  if (nrow(x) == 0L) {
    abort("This table has no rows to plot.")
  }
  along <- choose_axis(x, along)
  calls <- table_calls(x)
  settings <- varying_columns(x, setdiff(scenario_columns(x), along))
  points <- plot_points(x)
  if (anyDuplicated(new_frame(c(points[c("effect", "measure")], as.list(x)[along], settings)))) {
    # Bound tables repeat their labels.
    settings <- c(settings, list(call = calls$row %||% seq_len(nrow(x))))
  }
  points$group <- group_labels(settings, nrow(x))
  title <- shared_text(calls$details, estimand_title) %||% "Estimate"
  legend <- if (length(settings) > 0L) toString(names(settings))
  figure <- if (is.null(along)) {
    draw_intervals(points, title, legend)
  } else {
    points$position <- x[[along]]
    draw_curves(points, legend) +
      ggplot2::labs(x = along, y = paste(strwrap(title, 45L), collapse = "\n"))
  }
  figure +
    ggplot2::labs(
      caption = if (has_own_intervals(x) && !all(is.na(x$lower))) interval_caption(calls$details)
    )
}

#' @rdname marginsfast-plots
#' @exportS3Method ggplot2::autoplot
autoplot.marginsfast <- function(object, ...) plot.marginsfast(object, ...)

choose_axis <- function(x, along) {
  if (isFALSE(along)) {
    return(NULL)
  }
  if (!is.null(along)) {
    if (length(scenario_columns(x)) == 0L) {
      abort("`along` needs a table that was made with `at` or `by`.")
    }
    return(check_choice(along, "along", scenario_columns(x)))
  }
  at <- unlist(lapply(table_sources(x), function(source) source$details$at))
  columns <- Filter(is_continuous, as.list(x)[intersect(names(x), at)])
  counts <- lengths(lapply(columns, unique))
  if (any(counts >= 3L)) names(which.max(counts))
}

is_continuous <- function(values) is.numeric(unclass(values)) && !is.factor(values)

varying_columns <- function(x, names) {
  Filter(function(values) length(unique(values)) > 1L, as.list(x)[intersect(names, names(x))])
}

in_order <- function(labels) factor(labels, unique(labels))

group_labels <- function(columns, rows) {
  if (length(columns) == 0L) {
    return(in_order(character(rows)))
  }
  in_order(do.call(paste, c(unname(lapply(columns, as_label)), sep = ", ")))
}

# `null` is the value of no effect, which a probability does not have.
plot_points <- function(x) {
  estimate <- unname(coef(x))
  measure <- x[["measure"]]
  effect <- if (
    !is.null(measure) && length(unique(x[["variable"]])) == 1L && !is.null(x[["contrast"]])
  ) {
    paste0(x$variable, ": ", x$contrast)
  } else {
    x[["factor"]]
  }
  nulls <- c(`risk difference` = 0, `risk ratio` = 1, `odds ratio` = 1)
  data.frame(
    effect = in_order(as_label(effect %||% character(nrow(x)))),
    measure = in_order(as_label(measure %||% character(nrow(x)))),
    estimate = estimate,
    lower = x[["lower"]] %||% NA_real_,
    upper = x[["upper"]] %||% NA_real_,
    null = if (!is.null(measure)) {
      unname(nulls[as_label(measure)])
    } else if (estimate_column(x) == "AME") {
      0
    } else {
      NA_real_
    }
  )
}

interval_caption <- function(calls) {
  shared_text(calls, function(details) {
    paste0(as_label(100 * details$level), "% confidence intervals")
  })
}

null_lines <- function(points, panels) {
  unique(points[!is.na(points$null), c(panels, "null"), drop = FALSE])
}

draw_intervals <- function(points, title, legend) {
  axis <- NULL
  # Groups go on the axis when there is nothing else there, or too many to tell by colour.
  if (identical(levels(points$effect), "")) {
    points$effect <- points$group
    axis <- legend
    legend <- NULL
  } else if (nlevels(points$group) > 8L) {
    points$effect <- in_order(paste0(points$effect, " (", points$group, ")"))
    axis <- paste0("effect (", legend, ")")
    legend <- NULL
  }
  dodge <- ggplot2::position_dodge(0.6)
  ggplot2::ggplot(
    points,
    # Reversed, so that the dodged groups run from the top as the legend does.
    ggplot2::aes(.data$estimate, .data$effect, group = -as.integer(.data$group))
  ) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$null),
      null_lines(points, "measure"),
      colour = "grey55",
      linetype = "dashed"
    ) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      position = dodge,
      orientation = "y",
      na.rm = TRUE
    ) +
    ggplot2::geom_point(position = dodge, size = 2, na.rm = TRUE) +
    ggplot2::scale_y_discrete(limits = rev) +
    ggplot2::labs(x = title, y = axis) +
    list(
      colour_groups(legend),
      if (nlevels(points$measure) > 1L) ggplot2::facet_wrap("measure", scales = "free")
    )
}

draw_curves <- function(points, legend) {
  panels <- names(varying_columns(points, c("measure", "effect")))
  ends <- ggplot2::aes(ymin = .data$lower, ymax = .data$upper)
  layers <- if (is_continuous(points$position)) {
    list(
      if (!all(is.na(points$lower))) {
        ggplot2::geom_ribbon(ends, alpha = 0.2, colour = NA, na.rm = TRUE)
      },
      ggplot2::geom_line(na.rm = TRUE)
    )
  } else {
    points$position <- in_order(as_label(points$position))
    dodge <- ggplot2::position_dodge(0.4)
    list(
      ggplot2::geom_linerange(ends, position = dodge, na.rm = TRUE),
      ggplot2::geom_point(position = dodge, size = 2, na.rm = TRUE)
    )
  }
  ggplot2::ggplot(points, ggplot2::aes(.data$position, .data$estimate, group = .data$group)) +
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = .data$null),
      null_lines(points, panels),
      colour = "grey55",
      linetype = "dashed"
    ) +
    layers +
    colour_groups(legend) +
    if (length(panels) > 0L) {
      ggplot2::facet_wrap(panels, scales = "free_y")
    } else if (!identical(levels(points$effect), "")) {
      ggplot2::labs(subtitle = trimws(paste(levels(points$effect), levels(points$measure))))
    }
}

colour_groups <- function(legend) {
  if (!is.null(legend)) {
    list(
      ggplot2::aes(colour = .data$group, fill = .data$group),
      ggplot2::labs(colour = legend, fill = legend)
    )
  }
}
