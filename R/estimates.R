# The one structure that every question ends in, and that tables and tests are made from.

# `key` says what each estimate is, in three lists of columns: those of the `effect`, of the point
# it is taken `at`, and of the group it is averaged `by`.
#
# The `inference` gives four fields. The covariance is t(root) %*% meat %*% root, where a missing
# `meat` is the identity. A column of `NA` in `root` means that no standard error exists. `draws`
# has a row for each replicate.
#
# `df`, and the `scale` on which an interval is symmetric, have one value or one for each estimate.
# `bounds` is for risks that have no standard error: see `score_bounds()`.
new_estimates <- function(key, estimate, inference, scale, details, bounds = NULL) {
  own <- list(key = key, estimate = estimate, scale = scale, bounds = bounds, details = details)
  c(own, inference[c("root", "meat", "draws", "df")])
}

select_key <- function(key, rows) lapply(key, lapply, `[`, rows)

select_estimates <- function(estimates, rows) {
  each <- c("estimate", "bounds", c("df", "scale")[lengths(estimates[c("df", "scale")]) > 1L])
  estimates[each] <- lapply(estimates[each], take_rows, rows)
  estimates$key <- select_key(estimates$key, rows)
  estimates$root <- select_root(estimates$root, rows)
  estimates["draws"] <- list(estimates$draws[, rows, drop = FALSE])
  estimates
}

standard_errors <- function(estimates) sqrt(abs(root_variances(estimates$root, estimates$meat)))

has_scale <- function(estimates, scale) {
  rep_len(estimates$scale == scale, length(estimates$estimate))
}

# The estimates in the first row and their draws below, so that one formula transforms them all.
stack_draws <- function(estimates) rbind(estimates$estimate, estimates$draws)

unstack_draws <- function(estimates, values) {
  estimates$estimate <- values[1L, ]
  estimates["draws"] <- list(if (nrow(values) > 1L) values[-1L, , drop = FALSE])
  estimates
}

# The delta method: new estimates with these stacked `values` and this `gradient`. One that draws on
# an estimate without a standard error has none.
transform_estimates <- function(estimates, key, values, gradient, scale = "identity") {
  error <- standard_errors(estimates)
  new <- new_estimates(key, values[1L, ], estimates, scale, estimates$details)
  new$root <- combine_root(estimates$root, gradient)
  new_error <- standard_errors(new)
  finite <- is.finite(new$estimate + new_error)

  # Estimates that are equal by construction, as a linear model's are in every group, differ by
  # rounding alone, which would pass for a test statistic. They get exactly 0, or a ratio of 1.
  sizes <- rbind(abs(estimates$estimate) + error, error)
  sizes <- combine_columns(sizes, gradient, abs(gradient$slope))
  null <- has_scale(new, "log") + 0
  tiny <- abs(new$estimate - null) <= 1e-10 * sizes[1L, ] & new_error <= 1e-7 * sizes[2L, ]
  cancelled <- which(tiny & finite)
  values[, cancelled] <- rep(null[cancelled], each = nrow(values))
  new$root <- scale_root(scale_root(new$root, cancelled, 0), which(!finite), NA)

  if (length(estimates$df) > 1L) {
    # Each gets the least of those it draws on, which is written last.
    df <- estimates$df[gradient$from]
    order <- order(df, decreasing = TRUE)
    new$df <- replace(rep(Inf, gradient$count), gradient$to[order], df[order])
  }
  unstack_draws(new, values)
}

# The same for a `curve` of each of these rows alone, which then have this `scale`.
rescale_estimates <- function(estimates, rows, scale, curve, slope) {
  if (length(rows) == 0L) {
    return(estimates)
  }
  values <- stack_draws(estimates)
  slopes <- slope(values[1L, rows])
  values[, rows] <- suppressWarnings(curve(values[, rows]))
  estimates$root <- scale_root(estimates$root, rows, replace(slopes, !is.finite(slopes), NA))
  estimates$scale <- replace(rep_len(estimates$scale, ncol(values)), rows, scale)
  unstack_draws(estimates, values)
}

invert_estimates <- function(estimates, rows, scale) {
  rescale_estimates(estimates, rows, scale, function(x) 1 / x, function(x) -1 / x^2)
}

# Names some of the estimates in a message.
describe_rows <- function(key, rows) {
  names <- key$effect$factor
  text <- if (is.null(names)) "the prediction" else ticked(unique(names[rows]))
  whole <- if (is.null(names)) {
    length(rows) == max(lengths(c(key$at, key$by)), 1L)
  } else {
    all(which(names %in% names[rows]) %in% rows)
  }
  if (whole) text else paste0(text, " in ", counted(length(rows), "row"), " of the table")
}

# Renames the columns whose names are `taken`.
unclash <- function(columns, suffix, taken) {
  if (length(columns) == 0L) {
    return(NULL)
  }
  for (k in which(names(columns) %in% taken)) {
    while (names(columns)[k] %in% c(taken, names(columns)[-k])) {
      names(columns)[k] <- paste0(names(columns)[k], suffix)
    }
  }
  columns
}
