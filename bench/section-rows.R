# The plot of time against rows.
times <- do.call(
  rbind,
  lapply(c(1e3, 1e4, 1e5, 1e6), function(rows) {
    workload <- plain_workload(rows, seed = 2)
    fit <- with_data(fit_glm(workload))
    effects <- c(
      marginsfast = time_call(margins_fast(fit)),
      `by hand, no errors` = time_call(effects_by_hand(fit)),
      marginaleffects = if (rows <= 1e5) time_call(marginaleffects::avg_slopes(fit))
    )
    fits <- c(
      marginsfast = time_call(fit_fast(workload)), glm = time_call(fit_glm(workload)),
      fastglm = time_call(fit_fastglm(workload))
    )
    job <- rep(c("Effects", "Fit"), c(length(effects), length(fits)))
    data.frame(rows, job, tool = names(c(effects, fits)), seconds = unname(c(effects, fits)))
  })
)

ends <- times[!duplicated(times[c("job", "tool")], fromLast = TRUE), ]
plot <- ggplot2::ggplot(
  times,
  ggplot2::aes(rows, seconds, group = tool, colour = tool == "marginsfast")
) +
  ggplot2::geom_line() +
  ggplot2::geom_point() +
  ggplot2::geom_text(ggplot2::aes(label = tool), ends, hjust = 1, vjust = -0.7, size = 3.3) +
  ggplot2::scale_x_log10("Rows", labels = scales::label_comma(), expand = ggplot2::expansion(0.1)) +
  ggplot2::scale_y_log10(NULL, labels = show_seconds, expand = ggplot2::expansion(0.08)) +
  ggplot2::scale_colour_manual(values = c("grey40", "#0072B2"), guide = "none") +
  ggplot2::facet_wrap(~job) +
  ggplot2::theme_bw()
ggplot2::ggsave("bench/rows.png", plot, width = 8, height = 3.8, dpi = 100)
