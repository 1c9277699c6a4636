# The measures that compare two risks.

# Each as a function of the two risks, with its derivatives in them.
risk_measures <- list(
  `risk difference` = list(
    label = "%s - %s",
    scale = "identity",
    value = `-`,
    slopes = function(to, from) c(rep(1, length(to)), rep(-1, length(to)))
  ),
  `risk ratio` = list(
    label = "%s / %s",
    scale = "log",
    value = `/`,
    slopes = function(to, from) c(1 / from, -to / from^2)
  ),
  `odds ratio` = list(
    label = "odds(%s) / odds(%s)",
    scale = "log",
    value = function(to, from) to * (1 - from) / (from * (1 - to)),
    slopes = function(to, from) c((1 - from) / (from * (1 - to)^2), -to / ((1 - to) * from^2))
  )
)

measure_names <- c("risk", names(risk_measures), "number needed to treat")

# Adds the comparisons of each level's risk with that of the first, at the same point and in the
# same group.
compare_risks <- function(risks, job, measures) {
  layout <- job_layout(job)
  to <- which(layout$effect > 1L)
  from <- rep_len(which(layout$effect == 1L), length(to))
  risks$key$effect$measure <- rep("risk", job$size)
  # The number needed to treat is made from the difference, once imputations have been pooled.
  measures <- intersect(names(risk_measures), c(measures, "risk difference"))
  outside <- risks$estimate < 0 | risks$estimate > 1
  undefined <- which(outside[to] | outside[from])
  if (length(undefined) > 0L && length(measures) > 1L) {
    warn(
      "A predicted risk is not between 0 and 1, so the ratios for ",
      describe_rows(risks$key, to[undefined]), " are `NA`."
    )
  }
  bind_estimates(c(list(risks), lapply(measures, compare_by, risks, to, from)))
}

compare_by <- function(name, risks, to, from) {
  measure <- risk_measures[[name]]
  risk <- risks$estimate
  if (measure$scale == "log") {
    risk[risk < 0 | risk > 1] <- NA
  }
  key <- lapply(risks$key, lapply, `[`, to)
  levels <- risks$key$effect$contrast
  key$effect$contrast <- sprintf(measure$label, levels[to], levels[from])
  key$effect$measure[] <- name
  value <- measure$value(risk[to], risk[from])
  compared <- transform_estimates(
    risks,
    key,
    replace(value, is.na(value), NA),
    new_gradient(c(to, from), rep(seq_along(to), 2L), measure$slopes(risk[to], risk[from])),
    if (!is.null(risks$draws)) {
      measure$value(risks$draws[, to, drop = FALSE], risks$draws[, from, drop = FALSE])
    },
    measure$scale
  )
  if (!is.null(risks$bounds)) {
    bounds <- risks$bounds[to, ]
    bounds[c("base_risk", "base_size")] <- risks$bounds[from, c("risk", "size")]
    at_limit <- !is.na(risks$bounds$measure)
    bounds$measure <- ifelse(at_limit[to] | at_limit[from], name, NA_character_)
    compared$bounds <- bounds
  }
  compared
}

choose_measures <- function(risks, measures) {
  if ("number needed to treat" %in% measures) {
    differences <- select_estimates(risks, which(risks$key$effect$measure == "risk difference"))
    risks <- bind_estimates(list(risks, numbers_needed(differences)))
  }
  select_estimates(risks, order(match(risks$key$effect$measure, measures), na.last = NA))
}

numbers_needed <- function(differences) {
  rows <- seq_along(differences$estimate)
  # Equal risks differ by rounding alone.
  difference <- replace(differences$estimate, abs(differences$estimate) < 1e-13, 0)
  key <- differences$key
  key$effect$measure[] <- "number needed to treat"
  key$effect$contrast <- paste0("1 / (", key$effect$contrast, ")")
  needed <- transform_estimates(
    differences,
    key,
    1 / difference,
    new_gradient(rows, rows, -1 / difference^2),
    if (!is.null(differences$draws)) 1 / differences$draws,
    "inverse"
  )
  needed$bounds <- differences$bounds %||% score_bounds(length(rows))
  needed$bounds$error <- sqrt(root_variances(differences$root, differences$meat))
  needed
}
