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
  taken <- legend_width(groups$legend, groups$names)
  words <- effect_words(new_frame(list(factor = names(effects))), list(details = details), labels)
  words <- fit_effects(words, strip_room(length(effects), taken))
  # ggplot2 is slow on many rows, so it gets only the bars.
  names <- in_order(make.unique(words$names, " #"))
  bars <- do.call(rbind, Map(unit_bars, .subset(x, effects), names, list(groups), bins))
  if (is.null(bars)) {
    abort("This table has no effects to plot.")
  }
  means <- unique(bars[is.finite(bars$mean), c("effect", "group", "mean")])
  at_means <- ggplot2::aes(xintercept = .data$mean, colour = .data$group)
  if (is.null(groups$legend)) {
    at_means$colour <- NULL
  }
  corners <- ggplot2::aes(xmin = .data$from, xmax = .data$to, ymin = 0, ymax = .data$count)
  # Many panels have no room for the counts.
  counts <- if (length(effects) > 12L) {
    ggplot2::scale_y_continuous(breaks = NULL, guide = ggplot2::guide_none())
  } else {
    ggplot2::scale_y_continuous(n.breaks = 4L, labels = with_commas, guide = clear_axis())
  }
  ggplot2::ggplot(bars) +
    ggplot2::geom_rect(corners, alpha = 0.6, colour = NA) +
    ggplot2::geom_vline(at_means, means, linetype = "dashed", show.legend = FALSE) +
    colour_groups(groups$legend, groups$names) +
    wrap_panels(bars, "effect", "free", taken) +
    ggplot2::scale_x_continuous(n.breaks = 4L, minor_breaks = NULL, guide = clear_axis()) +
    counts +
    ggplot2::labs(x = wrap_text(unit_axis_title(details, labels), 60L), y = "Observations") +
    plot_caption(c("Dashed lines mark the means", words$references))
}

#' @rdname marginsfast-plots
#' @exportS3Method ggplot2::autoplot
autoplot.marginsfast_units <- function(object, ...) plot.marginsfast_units(object, ...)

# The `names` of the groups, and the `codes` of the rows if there are several.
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
    codes = if (length(settings) > 0L) groups$codes
  )
}

unit_bars <- function(values, effect, groups, bins) {
  bars <- core_histogram(values, groups$codes, length(groups$names), bins)
  if (!is.null(bars)) {
    group <- c(col(bars$counts))
    data.frame(
      effect,
      group = groups$names[group],
      from = utils::head(bars$breaks, -1L),
      to = bars$breaks[-1L],
      count = c(bars$counts),
      mean = bars$means[group]
    )
  }
}

# Selecting columns drops the details.
unit_axis_title <- function(details, labels) {
  if (is.null(details)) {
    return("Effect")
  }
  capitalised(paste(slope_names[[details$slope]], outcome_scale(label_details(details, labels))))
}
