# The ggplots of a table's points.

draw_intervals <- function(points, titles) {
  axis <- titles$exposure
  legend <- titles$legend
  # Groups go on the axis when there is nothing else there, or too many to tell by colour.
  if (identical(levels(points$effect), "")) {
    points$effect <- points$group
    axis <- legend
    legend <- NULL
  } else if (nlevels(points$group) > 8L) {
    points$effect <- in_order(paste0(points$effect, " (", points$group, ")"))
    axis <- paste0(axis %||% "Effect", " (", legend, ")")
    legend <- NULL
  }
  panels <- if (nlevels(points$measure) > 1L) "measure"
  points <- log_mixed_ratios(points)
  dodge <- ggplot2::position_dodge(0.6)
  room <- axis_room(nlevels(points$effect), if (nlevels(points$measure) > 3L) 90 else 200)
  taken <- min(max(text_width(levels(points$effect))), room$width) +
    legend_width(legend, points$group)
  ggplot2::ggplot(
    points,
    # Reversed, so that the dodged groups run from the top as the legend does.
    ggplot2::aes(.data$estimate, .data$effect, group = -as.integer(.data$group))
  ) +
    null_lines(ggplot2::geom_vline, ggplot2::aes(xintercept = .data$null), points, "measure") +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      position = dodge,
      orientation = "y",
      na.rm = TRUE
    ) +
    estimate_points(points, dodge) +
    effect_axis(room) +
    ggplot2::labs(
      x = wrap_title(measure_title(titles, points), max(70 - 0.6 * taken, 24)),
      y = wrap_text(axis, 30L, 2L)
    ) +
    colour_groups(legend, points$group) +
    value_axis(points, "x", panels)
}

draw_curves <- function(points, titles) {
  panels <- names(varying(points[c("measure", "effect")]))
  points <- log_mixed_ratios(points)
  ends <- ggplot2::aes(ymin = .data$lower, ymax = .data$upper)
  continuous <- is_continuous(points$position)
  layers <- if (continuous && all(points$joined)) {
    list(
      if (!all(is.na(points$lower))) {
        ggplot2::geom_ribbon(ends, alpha = 0.2, colour = NA, na.rm = TRUE)
      },
      ggplot2::geom_line(na.rm = TRUE),
      if (any(points$base)) estimate_points(points[points$base, ], "identity")
    )
  } else {
    gap <- if (continuous) ggplot2::resolution(as.double(points$position), FALSE) else 1
    dodge <- ggplot2::position_dodge(0.4 * gap)
    list(
      ggplot2::geom_linerange(ends, position = dodge, na.rm = TRUE),
      estimate_points(points, dodge)
    )
  }
  one_effect <- !"effect" %in% panels && !identical(levels(points$effect), "")
  ggplot2::ggplot(points, ggplot2::aes(.data$position, .data$estimate, group = .data$group)) +
    null_lines(ggplot2::geom_hline, ggplot2::aes(yintercept = .data$null), points, panels) +
    layers +
    position_axis(points, ggplot2::wrap_dims(panel_count(points, panels))[2L]) +
    ggplot2::labs(
      x = wrap_text(titles$along, 55L),
      y = wrap_title(measure_title(titles, points), 34L),
      subtitle = if (one_effect) wrap_text(levels(points$effect), 60L)
    ) +
    colour_groups(titles$legend, points$group) +
    value_axis(points, "y", panels)
}

measure_title <- function(titles, points) {
  measure <- if (nlevels(points$measure) == 1L) setdiff(levels(points$measure), c("", "Risk"))
  paste(c(titles$estimate, tolower(measure)), collapse = ": ")
}

null_lines <- function(geom, mapping, points, panels) {
  nulls <- unique(points[!is.na(points$null), c(panels, "null"), drop = FALSE])
  geom(mapping, nulls, colour = "grey55", linetype = "dashed")
}

estimate_points <- function(points, position) {
  if (!any(points$base)) {
    return(ggplot2::geom_point(position = position, size = 2, na.rm = TRUE))
  }
  list(
    ggplot2::geom_point(
      ggplot2::aes(shape = .data$base),
      points,
      position = position,
      size = 2,
      fill = "white",
      na.rm = TRUE
    ),
    ggplot2::scale_shape_manual(values = c(`FALSE` = 19L, `TRUE` = 21L), guide = "none")
  )
}

# A legend that fits one line goes below, where it takes no width from the panels.
colour_groups <- function(legend, groups) {
  if (is.null(legend)) {
    return(NULL)
  }
  below <- legend_width(legend, groups) == 0L
  title <- if (below) legend else wrap_text(legend, 18L, 4L)
  labels <- function(text) {
    if (below) text else wrap_text(text, 20L, if (nlevels(groups) > 5L) 2L else 3L)
  }
  list(
    ggplot2::aes(colour = .data$group, fill = .data$group),
    ggplot2::labs(colour = title, fill = title),
    if (!below && !identical(labels(levels(groups)), levels(groups))) {
      list(
        ggplot2::scale_colour_discrete(labels = labels),
        ggplot2::scale_fill_discrete(labels = labels)
      )
    },
    if (below) ggplot2::theme(legend.position = "bottom", legend.margin = ggplot2::margin())
  )
}

# The characters that a legend takes from the side of the figure.
legend_width <- function(legend, groups) {
  widths <- text_width(levels(groups))
  beside <- !is.null(legend) && text_width(legend) + sum(widths + 6L) > 50L
  if (beside) min(max(widths + 6L, text_width(legend)), 24L) else 0L
}

effect_axis <- function(room) {
  list(
    ggplot2::scale_y_discrete(
      limits = rev,
      labels = function(names) wrap_text(names, room$width, room$lines),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ),
    if (room$size < 8.8) ggplot2::theme(axis.text.y = ggplot2::element_text(size = room$size))
  )
}

plot_caption <- function(sentences) {
  ggplot2::labs(
    caption = if (length(sentences) > 0L) wrap_text(paste(sentences, collapse = ". "), 85L)
  )
}

position_axis <- function(points, panels_across) {
  positions <- unique(points$position)
  guide <- ggplot2::guide_axis(check.overlap = TRUE)
  if (is.factor(positions)) {
    width <- 70L %/% (panels_across * length(positions))
    if (width < min(max(text_width(levels(positions))), 10L)) {
      guide <- ggplot2::guide_axis(check.overlap = TRUE, angle = 45)
      width <- 24L
    }
    ggplot2::scale_x_discrete(labels = function(text) wrap_text(text, width, 4L), guide = guide)
  } else if (!all(points$joined) && !is.object(positions) && length(positions) <= 15L) {
    ggplot2::scale_x_continuous(breaks = sort(positions), minor_breaks = NULL, guide = guide)
  } else {
    ggplot2::guides(x = guide)
  }
}

# A ggplot has one transformation for all its panels. Where only some hold ratios, those are logged
# here, and `value_axis()` labels them.
log_mixed_ratios <- function(points) {
  points$logged <- stats::ave(points$ratio, points$measure, FUN = all) & !all(points$ratio)
  numbers <- c("estimate", "lower", "upper", "null")
  points[points$logged, numbers] <- log10(as.matrix(points[points$logged, numbers]))
  points
}

# The panels, and the scale of the estimates on `axis`, which is "x" or "y".
value_axis <- function(points, axis, panels) {
  guide <- ggplot2::guide_axis(check.overlap = TRUE)
  log_scale <- if (axis == "x") ggplot2::scale_x_log10 else ggplot2::scale_y_log10
  log_scale <- log_scale(
    breaks = ratio_breaks,
    labels = as_label,
    minor_breaks = NULL,
    guide = guide
  )
  facets <- if (length(panels) > 0L) wrap_panels(points, panels, paste0("free_", axis))
  if (any(points$logged)) {
    plain <- facets
    logged <- unique(points$measure[points$logged])
    facets <- ggplot2::ggproto(NULL, plain, init_scales = function(layout, ...) {
      scales <- plain$init_scales(layout, ...)
      for (k in layout[[paste0("SCALE_", toupper(axis))]][layout$measure %in% logged]) {
        scales[[axis]][[k]] <- if (!is.null(scales[[axis]])) log_scale$clone()
      }
      scales
    })
  }
  list(
    facets,
    if (length(panels) > 0L) panel_theme(panel_count(points, panels)),
    if (all(points$ratio)) log_scale else do.call(ggplot2::guides, `names<-`(list(guide), axis))
  )
}

ratio_breaks <- function(limits) {
  if (!all(is.finite(log(limits)))) {
    1
  } else if (limits[2L] < 4 * limits[1L]) {
    pretty(limits, 4L)
  } else {
    steps <- if (limits[2L] < 50 * limits[1L]) c(1, 2, 5) else 1
    c(outer(steps, 10^(floor(log10(limits[1L])):ceiling(log10(limits[2L])))))
  }
}

panel_count <- function(points, panels) max(nrow(unique(points[panels])), 1L)

wrap_panels <- function(points, panels, scales) {
  room <- strip_room(panel_count(points, panels))
  strip <- function(names) lapply(names, wrap_text, room$width, room$lines)
  ggplot2::facet_wrap(panels, scales = scales, labeller = strip)
}

# Keeps the last number of one panel's axis clear of the first of the next.
panel_theme <- function(count) {
  ggplot2::theme(
    panel.spacing.x = ggplot2::unit(16, "pt"),
    plot.margin = ggplot2::margin(5.5, 16, 5.5, 5.5),
    strip.text = ggplot2::element_text(size = strip_room(count)$size),
    axis.text.x = if (count > 6L) ggplot2::element_text(size = 7) else ggplot2::element_text()
  )
}

is_continuous <- function(values) is.numeric(unclass(values)) && !is.factor(values)

varying <- function(columns) Filter(function(values) length(unique(values)) > 1L, columns)
