#' @rdname marginsfast-plots
#' @export
plot.marginsfast_units <- function(x, ..., bins = 30L) {
  check_dots(...length(), ...names(), plot.marginsfast_units)
  check_installed("ggplot2", "to draw plots")
  bins <- check_count(bins, "bins")
  details <- attr(x, "details")
  settings <- varying_columns(x, c(details$at, details$by))
  stacked <- tidy(x)
  units <- data.frame(
    effect = in_order(stacked$term),
    estimate = stacked$estimate,
    group = rep_len(group_labels(settings, nrow(x)), nrow(stacked))
  )
  units <- units[!is.na(units$estimate), ]
  if (nrow(units) == 0L) {
    abort("This table has no effects to plot.")
  }
  legend <- if (length(settings) > 0L) toString(names(settings))
  ggplot2::ggplot(units, ggplot2::aes(.data$estimate)) +
    ggplot2::geom_histogram(bins = bins, position = "identity", alpha = 0.6, colour = NA) +
    ggplot2::geom_vline(
      if (is.null(legend)) {
        ggplot2::aes(xintercept = .data$estimate)
      } else {
        ggplot2::aes(xintercept = .data$estimate, colour = .data$group)
      },
      aggregate(estimate ~ effect + group, units, mean),
      linetype = "dashed",
      show.legend = FALSE
    ) +
    colour_groups(legend) +
    ggplot2::facet_wrap("effect", scales = "free") +
    ggplot2::scale_x_continuous(n.breaks = 4L) +
    ggplot2::labs(
      x = unit_axis_title(details),
      y = "Observations",
      caption = "Dashed lines mark the means"
    )
}

# nolint start: object_name_linter.

#' @rdname marginsfast-plots
#' @exportS3Method ggplot2::autoplot
autoplot.marginsfast_units <- function(object, ...) plot.marginsfast_units(object, ...)

# nolint end

# Selecting columns drops the details.
unit_axis_title <- function(details) {
  if (is.null(details)) {
    return("Effect")
  }
  capitalised(paste(
    c(slope_names[[details$slope]], if (details$type == "link") "the index of", details$outcome),
    collapse = " "
  ))
}
