#' @rdname marginsfast-plots
#' @export
plot.marginsfast_units <- function(x, ..., bins = 30L, labels = TRUE) {
  check_dots(...length(), ...names(), plot.marginsfast_units)
  check_installed("ggplot2", "to draw plots")
  bins <- check_count(bins, "bins")
  details <- attr(x, "details")
  labels <- choose_labels(details, check_labels(labels))
  effects <- unit_effect_names(x)
  groups <- unit_groups(x, details, labels)
  words <- effect_words(new_frame(list(factor = names(effects))), list(details = details), labels)
  words <- fit_effects(words, strip_room(length(effects)))
  # ggplot2 is slow on many rows, so it gets only the bars.
  bars <- do.call(
    rbind,
    Map(
      count_bins,
      unname(as.list(x)[effects]),
      make.unique(words$names, " #"),
      MoreArgs = list(groups, bins)
    )
  )
  if (is.null(bars)) {
    abort("This table has no effects to plot.")
  }
  bars$effect <- in_order(bars$effect)
  ggplot2::ggplot(bars) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$from, xmax = .data$to, ymin = 0, ymax = .data$count),
      alpha = 0.6,
      colour = NA
    ) +
    ggplot2::geom_vline(
      if (is.null(groups$legend)) {
        ggplot2::aes(xintercept = .data$mean)
      } else {
        ggplot2::aes(xintercept = .data$mean, colour = .data$group)
      },
      unique(bars[!is.na(bars$mean), c("effect", "group", "mean")]),
      linetype = "dashed",
      show.legend = FALSE
    ) +
    colour_groups(groups$legend, groups$names) +
    wrap_panels(bars, "effect", "free") +
    ggplot2::scale_x_continuous(n.breaks = 4L, guide = ggplot2::guide_axis(check.overlap = TRUE)) +
    ggplot2::scale_y_continuous(
      n.breaks = 4L,
      labels = with_commas,
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    panel_theme(length(effects)) +
    ggplot2::labs(x = wrap_text(unit_axis_title(details, labels), 60L), y = "Observations") +
    plot_caption(c("Dashed lines mark the means", words$references))
}

# nolint start: object_name_linter.

#' @rdname marginsfast-plots
#' @exportS3Method ggplot2::autoplot
autoplot.marginsfast_units <- function(object, ...) plot.marginsfast_units(object, ...)

# nolint end

# The `names` of the groups, and the `rows` of each if there are several.
unit_groups <- function(x, details, labels) {
  columns <- as.list(x)[intersect(c(details$at, details$by), names(x))]
  if (!is.null(details$outcomes) && !is.null(columns[["outcome"]])) {
    columns$outcome <- in_order(columns$outcome)
  }
  names(columns) <- setting_variables(names(columns), details)
  groups <- if (length(columns) > 0L && nrow(x) > 0L) find_groups(columns)
  settings <- varying(groups$labels)
  settings <- Map(label_values, settings, names(settings), MoreArgs = list(labels))
  list(
    names = group_labels(settings, 1L),
    legend = legend_title(settings, labels),
    rows = if (length(settings) > 0L) split(seq_len(nrow(x)), groups$codes) else list(NULL)
  )
}

count_bins <- function(values, effect, groups, bins) {
  ends <- suppressWarnings(c(min(values, na.rm = TRUE), max(values, na.rm = TRUE)))
  if (!all(is.finite(ends))) {
    return(NULL)
  }
  # An effect that is the same for all, as in a linear model, gets one narrow bar.
  if (diff(ends) <= 1e-10 * max(abs(ends))) {
    ends <- ends + c(-0.1, 0.1) * (if (ends[1L] == 0) 1 else abs(ends[1L]))
    bins <- bins + 1L - bins %% 2L
  }
  width <- diff(ends) * (1 + 1e-9) / bins
  from <- ends[1L] + width * (seq_len(bins) - 1L)
  bars <- lapply(seq_along(groups$rows), function(k) {
    own <- take_rows(values, groups$rows[[k]])
    count <- tabulate(as.integer((own - ends[1L]) / width + 1), bins)
    mean <- sum(own, na.rm = TRUE) / sum(count)
    data.frame(effect, group = groups$names[k], from, to = from + width, count, mean)
  })
  do.call(rbind, bars)
}

# Selecting columns drops the details.
unit_axis_title <- function(details, labels) {
  if (is.null(details)) {
    return("Effect")
  }
  capitalised(paste(slope_names[[details$slope]], outcome_scale(label_details(details, labels))))
}
