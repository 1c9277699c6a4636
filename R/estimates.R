# The one structure that every question ends in, and that tables and tests are made from.

# `key` says what each estimate is, in three lists of columns: those of the `effect`, of the point
# it is taken `at`, and of the group it is averaged `by`.
#
# The covariance is t(root) %*% meat %*% root, where a missing `meat` is the identity. A column of
# `NA` in `root` means that no standard error exists. The root of comparisons may be a recipe: see
# `combine_root()`. `draws` has a row for each replicate.
#
# `df`, and the `scale` on which an interval is symmetric, have one value or one for each estimate.
# `bounds` is for risks that have no standard error: see `score_bounds()`.
new_estimates <- function(
  key,
  estimate,
  root,
  meat = NULL,
  draws = NULL,
  df = Inf,
  scale = "identity",
  bounds = NULL,
  details = list()
) {
  list(
    key = key,
    estimate = estimate,
    root = root,
    meat = meat,
    draws = draws,
    df = df,
    scale = scale,
    bounds = bounds,
    details = details
  )
}

select_estimates <- function(estimates, rows) {
  by_row <- function(values) if (length(values) > 1L) values[rows] else values
  new_estimates(
    lapply(estimates$key, lapply, `[`, rows),
    estimates$estimate[rows],
    select_root(estimates$root, rows),
    estimates$meat,
    if (!is.null(estimates$draws)) estimates$draws[, rows, drop = FALSE],
    by_row(estimates$df),
    by_row(estimates$scale),
    if (!is.null(estimates$bounds)) estimates$bounds[rows, , drop = FALSE],
    estimates$details
  )
}

# Joins estimates whose roots are in the same coordinates. The details are those of the first.
bind_estimates <- function(parts) {
  first <- parts[[1L]]
  gather <- function(name) unname(lapply(parts, `[[`, name))
  by_row <- function(name) unlist(Map(rep_len, gather(name), lengths(gather("estimate"))))
  bounds <- function(part) part$bounds %||% score_bounds(length(part$estimate))
  new_estimates(
    do.call(Map, c(function(...) Map(c, ...), gather("key"))),
    unlist(gather("estimate")),
    do.call(cbind, lapply(gather("root"), root_matrix)),
    first$meat,
    do.call(cbind, gather("draws")),
    by_row("df"),
    by_row("scale"),
    if (any(lengths(gather("bounds")) > 0L)) do.call(rbind, unname(lapply(parts, bounds))),
    first$details
  )
}

# What a score interval needs: a `risk` and its effective sample `size`. A comparison adds the same
# for its base, and its `measure`. Rows of `NA` get the usual interval. A number needed to treat
# has the standard `error` of its difference.
score_bounds <- function(count) {
  unknown <- rep(NA_real_, count)
  new_frame(list(
    measure = rep(NA_character_, count),
    risk = unknown,
    size = unknown,
    base_risk = unknown,
    base_size = unknown,
    error = unknown
  ))
}

# The derivatives of new estimates in old ones: new estimate `to[i]` has `slope[i]` in old estimate
# `from[i]`. Pairs that are not listed have none.
new_gradient <- function(from, to, slope) {
  list(from = as.integer(from), to = as.integer(to), slope = rep_len(as.double(slope), length(to)))
}

# The delta method: new estimates with this `value` and `gradient`. One that draws on an estimate
# without a standard error has none.
transform_estimates <- function(estimates, key, value, gradient, draws = NULL, scale = "identity") {
  count <- length(value)
  root <- combine_root(estimates$root, gradient, count)
  variance <- abs(root_variances(root, estimates$meat))
  root <- change_root(root, which(!is.finite(variance + value)), function(columns) NA)

  # Estimates that are equal by construction, as a linear model's are in every group, differ by
  # rounding alone. Its ratio to its own standard error would pass for a test statistic.
  error <- sqrt(abs(root_variances(estimates$root, estimates$meat)))
  sizes <- rbind(abs(estimates$estimate) + error, error)
  sizes <- core_combine(sizes, gradient$from, gradient$to, abs(gradient$slope), count)
  cancelled <- which(abs(value) <= 1e-10 * sizes[1L, ] & variance <= 1e-14 * sizes[2L, ]^2)
  value[cancelled] <- 0
  root <- change_root(root, cancelled, function(columns) 0)
  if (!is.null(draws)) {
    draws[, cancelled] <- 0
  }

  df <- estimates$df
  if (length(df) > 1L) {
    # Each gets the least of those it draws on, which is written last.
    order <- order(df[gradient$from], decreasing = TRUE)
    df <- replace(rep(Inf, count), gradient$to[order], df[gradient$from[order]])
  }
  new_estimates(key, value, root, estimates$meat, draws, df, scale, details = estimates$details)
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
