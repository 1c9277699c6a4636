# The ggplots of a table's points.

# Effects down the side, and their estimates across.
draw_intervals <- function(points, titles) {
  side <- titles$exposure
  # Groups go on the axis when there is nothing else there, or too many to tell by colour.
  unnamed <- identical(levels(points$effect), "")
  if (unnamed || nlevels(points$group) > 8L) {
    join <- function(effect, group) if (unnamed) group else paste0(effect, " (", group, ")")
    points$effect <- in_order(join(points$effect, points$group))
    points$group <- factor("")
    side <- join(side %||% "Effect", titles$legend)
    titles$legend <- NULL
  }
  points$position <- points$effect
  room <- axis_room(nlevels(points$effect), if (nlevels(points$measure) > 3L) 90 else 200)
  taken <- min(max(text_width(levels(points$effect))), room$width) +
    legend_width(titles$legend, points$group)
  # The groups run from the top, as the legend does.
  draw_estimates(points, "x", names(varying(points["measure"])), titles$legend, spread = -0.6) +
    ggplot2::scale_y_discrete(
      limits = rev,
      breaks = spaced_names,
      labels = function(names) fit_text(names, room),
      guide = clear_axis()
    ) +
    ggplot2::theme(axis.text.y = ggplot2::element_text(size = ggplot2::rel(room$size / 8.8))) +
    ggplot2::labs(
      x = wrap_title(titles$estimate, max(70 - 0.6 * taken, 24)),
      y = if (!is.null(side)) fit_text(side, new_room(30L, 2L))
    )
}

# Estimates upwards, along a variable. Each effect has a panel.
draw_curves <- function(points, titles) {
  panels <- names(varying(points[c("measure", "effect")]))
  continuous <- is_continuous(points$position)
  gap <- if (continuous) ggplot2::resolution(as.double(points$position), FALSE) else 1
  joined <- continuous && all(points$joined) && length(unique(points$position)) > 1L
  one_effect <- !"effect" %in% panels && !identical(levels(points$effect), "")
  draw_estimates(points, "y", panels, titles$legend, spread = if (!joined) 0.4 * gap) +
    position_axis(points, ggplot2::wrap_dims(panel_count(points, panels))[2L]) +
    ggplot2::labs(
      x = wrap_text(titles$along, 55L),
      y = wrap_title(titles$estimate, 34L),
      subtitle = if (one_effect) wrap_text(levels(points$effect), 60L)
    )
}

# Draws the estimates on `axis`, which is "x" or "y". With a `spread` they are points, and their
# groups lie side by side over that distance. With `NULL` they are lines.
draw_estimates <- function(points, axis, panels, legend, spread) {
  # A ggplot has one transformation for all its panels. Where only some hold ratios, those are
  # logged here, and `value_axis()` labels them.
  points$logged <- ave(points$ratio, points$measure, FUN = all) & !all(points$ratio)
  numbers <- c("estimate", "lower", "upper", "null")
  points[points$logged, numbers] <- log10(as.matrix(points[points$logged, numbers]))

  # The mappings below are written for estimates on the y axis.
  aes <- function(...) ggplot2::flip_data(ggplot2::aes(...), axis == "x")
  ends <- aes(ymin = .data$lower, ymax = .data$upper)
  across <- setdiff(c("x", "y"), axis)
  null_line <- if (axis == "x") ggplot2::geom_vline else ggplot2::geom_hline
  nulls <- unique(points[!is.na(points$null), c(panels, "null"), drop = FALSE])
  marks <- if (is.null(spread)) {
    list(
      if (!all(is.na(points$lower))) {
        ggplot2::geom_ribbon(ends, alpha = 0.2, colour = NA, na.rm = TRUE)
      },
      ggplot2::geom_line(na.rm = TRUE),
      if (any(points$base)) estimate_points(points[points$base, ], "identity")
    )
  } else {
    dodge <- spread_groups(across, spread)
    list(
      ggplot2::geom_linerange(ends, position = dodge, orientation = across, na.rm = TRUE),
      estimate_points(points, dodge)
    )
  }
  ggplot2::ggplot(points, aes(x = .data$position, y = .data$estimate, group = .data$group)) +
    null_line(aes(yintercept = .data$null), nulls, colour = "grey55", linetype = "dashed") +
    marks +
    colour_groups(legend, points$group) +
    value_axis(points, axis, panels, legend_width(legend, points$group))
}

# `position_dodge()` handles each position in turn, which takes seconds for a thousand of them.
spread_groups <- function(axis, spread) {
  shift <- function(data, ...) {
    data[[axis]] <- data[[axis]] + spread * ((data$group - 0.5) / max(data$group) - 0.5)
    data
  }
  ggplot2::ggproto(NULL, ggplot2::PositionIdentity, compute_layer = shift)
}

# The reference is hollow.
estimate_points <- function(points, position) {
  hollow <- any(points$base)
  list(
    ggplot2::geom_point(
      if (hollow) ggplot2::aes(shape = .data$base),
      points,
      position = position,
      size = 2,
      fill = "white",
      na.rm = TRUE
    ),
    if (hollow) ggplot2::scale_shape_manual(values = c(`FALSE` = 19L, `TRUE` = 21L), guide = "none")
  )
}

# A legend that fits one line goes below, where it takes no width from the panels.
colour_groups <- function(legend, groups) {
  if (is.null(legend)) {
    return(NULL)
  }
  below <- legend_width(legend, groups) == 0L
  title <- if (below) legend else fit_text(legend, new_room(18L, 4L))
  room <- new_room(20L, if (nlevels(groups) > 5L) 2L else 3L)
  list(
    ggplot2::aes(colour = .data$group, fill = .data$group),
    ggplot2::labs(colour = title, fill = title),
    if (below) {
      ggplot2::theme(legend.position = "bottom", legend.margin = ggplot2::margin())
    } else if (nlevels(groups) > 14L || max(text_width(levels(groups))) > room$width) {
      ggplot2::scale_colour_discrete(
        breaks = function(names) spaced_names(names, 40L),
        labels = function(names) fit_text(names, room),
        guide = ggplot2::guide_legend(nrow = min(nlevels(groups), 14L)),
        aesthetics = c("colour", "fill")
      )
    }
  )
}

# The characters that a legend takes from the side of the figure.
legend_width <- function(legend, groups) {
  widths <- text_width(levels(groups))
  beside <- !is.null(legend) && text_width(legend) + sum(widths + 6L) > 50L
  if (beside) min(max(widths + 6L, text_width(legend)), 24L) else 0L
}

# More names than this cannot be read, and are slow to draw.
spaced_names <- function(names, most = 200L) names[spread_rows(length(names), most)]

clear_axis <- function(...) ggplot2::guide_axis(check.overlap = TRUE, ...)

plot_caption <- function(sentences) {
  ggplot2::labs(
    caption = if (length(sentences) > 0L) wrap_text(paste(sentences, collapse = ". "), 85L)
  )
}

position_axis <- function(points, panels_across) {
  positions <- unique(points$position)
  if (is.factor(positions)) {
    width <- 70L %/% (panels_across * length(positions))
    slanted <- width < min(max(text_width(levels(positions))), 10L)
    ggplot2::scale_x_discrete(
      breaks = spaced_names,
      labels = function(text) fit_text(text, new_room(if (slanted) 24L else width, 4L)),
      guide = if (slanted) clear_axis(angle = 45) else clear_axis()
    )
  } else if (!all(points$joined) && !is.object(positions) && length(positions) <= 15L) {
    ggplot2::scale_x_continuous(breaks = sort(positions), minor_breaks = NULL, guide = clear_axis())
  } else {
    ggplot2::guides(x = clear_axis())
  }
}

# The panels, and the scale of the estimates on `axis`.
value_axis <- function(points, axis, panels, taken) {
  scale <- if (axis == "x") ggplot2::scale_x_log10 else ggplot2::scale_y_log10
  ratios <- scale(
    breaks = ratio_breaks,
    labels = as_label,
    minor_breaks = NULL,
    guide = clear_axis()
  )
  facets <- if (length(panels) > 0L) wrap_panels(points, panels, paste0("free_", axis), taken)
  if (any(points$logged)) {
    plain <- facets[[1L]]
    logged <- unique(points$measure[points$logged])
    facets[[1L]] <- ggplot2::ggproto(NULL, plain, init_scales = function(layout, ...) {
      scales <- plain$init_scales(layout, ...)
      for (k in layout[[paste0("SCALE_", toupper(axis))]][layout$measure %in% logged]) {
        scales[[axis]][[k]] <- if (!is.null(scales[[axis]])) ratios$clone()
      }
      scales
    })
  }
  guides <- `names<-`(list(clear_axis()), axis)
  list(facets, if (all(points$ratio)) ratios else do.call(ggplot2::guides, guides))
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

# The facets, and a theme that keeps the last number of one panel's axis clear of the next panel's.
wrap_panels <- function(points, panels, scales, taken) {
  count <- panel_count(points, panels)
  room <- strip_room(count, taken)
  strips <- function(names) lapply(names, fit_text, room)
  list(
    ggplot2::facet_wrap(panels, scales = scales, labeller = strips),
    ggplot2::theme(
      panel.spacing.x = ggplot2::unit(16, "pt"),
      plot.margin = ggplot2::margin(5.5, 16, 5.5, 5.5),
      strip.text = ggplot2::element_text(size = room$size),
      axis.text.x = ggplot2::element_text(size = if (count > 6L) 7)
    )
  )
}

is_continuous <- function(values) is.numeric(unclass(values)) && !is.factor(values)

varying <- function(columns) Filter(function(values) length(unique(values)) > 1L, columns)
