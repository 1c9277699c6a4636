# The measures that compare two risks.

measure_names <- c("risk", "risk difference", "risk ratio", "odds ratio", "number needed to treat")

# Adds the difference, ratio and odds ratio of each level's risk against that of the first level, at
# the same point and in the same group.
compare_risks <- function(risks, job) {
  level <- job_layout(job)$effect
  to <- which(level > 1L)
  from <- rep_len(which(level == 1L), length(to))
  measure <- rep(measure_names[1:4], c(length(level), rep(length(to), 3L)))
  ratio <- endsWith(measure, "ratio")

  key <- select_key(risks$key, c(seq_along(level), to, to, to))
  names <- risks$key$effect$contrast
  formats <- rep(c("%s - %s", "%s / %s", "odds(%s) / odds(%s)"), each = length(to))
  key$effect$contrast <- c(names, sprintf(formats, names[to], names[from]))
  key$effect$measure <- measure

  values <- stack_draws(risks)
  p <- values[, to, drop = FALSE]
  base <- values[, from, drop = FALSE]
  values <- cbind(values, p - base, p / base, p * (1 - base) / (base * (1 - p)))
  outside <- risks$estimate < 0 | risks$estimate > 1
  outside <- outside[to] | outside[from]
  values[1L, replace(ratio, ratio, outside) | is.na(values[1L, ])] <- NA
  if (any(endsWith(job$options$measures, "ratio"))) {
    reason <- "A predicted risk is not between 0 and 1, so the ratios for "
    warn_of_rows(job, to[which(outside)], reason, " are `NA`.")
  }

  scale <- c(rep(risks$scale, length(level)), rep(c("identity", "log", "log"), each = length(to)))
  gradient <- risk_gradient(risks$estimate, to, from)
  compared <- transform_estimates(risks, key, values, gradient, scale)
  if (!is.null(risks$bounds)) {
    compared$bounds <- rbind(risks$bounds, compare_bounds(risks$bounds, to, from))
  }
  compared
}

# The slopes of each risk in itself, of the comparisons in `to`, and of the comparisons in `from`.
risk_gradient <- function(risks, to, from) {
  p <- risks[to]
  base <- risks[from]
  own <- seq_along(risks)
  compared <- length(risks) + seq_len(3L * length(to))
  slopes <- c(
    rep(1, length(own) + length(to)), 1 / base, (1 - base) / (base * (1 - p)^2),
    rep(-1, length(to)), -p / base^2, -p / ((1 - p) * base^2)
  )
  old <- c(own, rep(to, 3L), rep(from, 3L))
  new_gradient(old, c(own, compared, compared), slopes, max(compared))
}

# A comparison gets a score interval if either of its risks does.
compare_bounds <- function(bounds, to, from) {
  scored <- !is.na(bounds$measure[to]) | !is.na(bounds$measure[from])
  measure <- replace(rep(measure_names[2:4], each = length(to)), !scored, NA)
  score_bounds(measure, bounds$risk[to], bounds$size[to], bounds$risk[from], bounds$size[from])
}

# Numbers needed to treat are made here, from differences that have been pooled over imputations.
choose_measures <- function(risks, measures) {
  if (identical(measures, measure_names[1:4])) {
    return(risks)
  }
  needed <- measures == "number needed to treat"
  rows <- split(seq_along(risks$estimate), risks$key$effect$measure)
  rows <- rows[replace(measures, needed, "risk difference")]
  risks <- select_estimates(risks, unlist(rows, use.names = FALSE))
  if (any(needed)) invert_differences(risks, which(rep(needed, lengths(rows)))) else risks
}

invert_differences <- function(risks, rows) {
  risks$key$effect$measure[rows] <- "number needed to treat"
  risks$key$effect$contrast[rows] <- paste0("1 / (", risks$key$effect$contrast[rows], ")")
  risks$bounds <- risks$bounds %||% score_bounds(rep(NA_character_, length(risks$estimate)))
  risks$bounds$error[rows] <- standard_errors(risks)[rows]
  # Equal risks differ by rounding alone.
  risks$estimate[rows[which(abs(risks$estimate[rows]) < 1e-13)]] <- 0
  invert_estimates(risks, rows, "inverse")
}
