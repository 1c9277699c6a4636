# Statistics inside terms, worked out on the whole of a store and written into the terms as numbers.

# `describe(expression)` gives the whole data's `new_column_summary()` of a plain expression. A call
# that no rule covers is left as it is, to be refused when it proves not to treat rows on their own.
# Names that are `bound` are the arguments of a function that the expression is in.
write_statistics <- function(expression, columns, env, describe, bound = NULL) {
  # Inside these, a column's name may be that of another frame's.
  masked <- is_call_to(expression, c("with", "within", "subset", "transform", "local"))
  if (!is.call(expression) || masked || !any(all.vars(expression) %in% columns)) {
    return(expression)
  }
  bound <- c(bound, if (is_call_to(expression, "function")) names(expression[[2L]]))
  for (k in seq_along(expression)[-1L]) {
    if (is.call(expression[[k]])) {
      expression[[k]] <- write_statistics(expression[[k]], columns, env, describe, bound)
    }
  }
  if (any(all.vars(expression) %in% bound)) {
    return(expression)
  }
  name <- function_name(expression[[1L]])
  rule <- if (is_standard_call(expression, env)) statistic_rules[[name]]
  matched <- if (!is.null(rule)) attempt(match.call(rule, expression))
  if (!is.call(matched) || !is_plain(matched$x, columns, env, also = c("as.numeric", "scale"))) {
    return(expression)
  }
  others <- as.list(matched)[-1L][names(matched)[-1L] != "x"]
  if (any(all.vars(as.expression(others)) %in% columns)) {
    return(expression)
  }
  failing <- paste0("`", deparse1(expression), "` cannot be evaluated")
  arguments <- c(list(describe(matched$x)), explain_failure(lapply(others, eval, env), failing))
  explain_failure(do.call(rule, arguments), failing) %||% expression
}

# `over(visit, merge, ...)` is a pass that merges `visit(values, ...)`. The `moments` cost a pass
# only if they are used.
new_column_summary <- function(expression, over, moments = over(column_moments, add_dispersions)) {
  environment()
}

statistic <- function(x, na.rm, value) if (x$moments$missing > 0 && !na.rm) NA_real_ else value

# The rule for a function that `join`s the column with any further values, as `min(x, 0)` does.
joined_statistic <- function(join, of_column) {
  function(x, ..., na.rm = FALSE) {
    if (is.null(...names())) join(statistic(x, na.rm, of_column(x)), ..., na.rm = na.rm)
  }
}

column_moments <- function(values) {
  moments <- core_dispersion(values, NULL)
  c(moments, missing = length(values) - moments$count)
}

column_mean <- function(x) x$moments$total / x$moments$count

column_variance <- function(x) x$moments$squares / (x$moments$count - 1)

# As `quantile()` has them.
column_quantiles <- function(x, probs) {
  places <- 1 + (x$moments$count - 1) * probs
  values <- matrix(order_statistics(x, c(floor(places), ceiling(places))), ncol = 2L)
  share <- places - floor(places)
  ifelse(values[, 1L] == values[, 2L], values[, 1L], rowSums(values * cbind(1 - share, share)))
}

# The values of these ranks. Each pass counts the values below some edges, and finds their nearest
# neighbours, which narrows the range that a rank can lie in by a factor of thousands.
order_statistics <- function(x, ranks) {
  low <- rep(x$moments$range[1L], length(ranks))
  high <- rep(x$moments$range[2L], length(ranks))
  if (!all(is.finite(c(low, high)))) {
    abort("`", deparse1(x$expression), "` is infinite in some row, or missing in all.")
  }
  while (any(low < high)) {
    open <- which(low < high)
    edges <- unlist(Map(seq, low[open], high[open], length.out = 8192L))
    edges <- sort(unique(c(-Inf, edges, Inf)))
    found <- x$over(count_below, merging(`+`, pmax, pmin), edges)
    bin <- findInterval(ranks[open] - 1, found$count)
    ends <- cbind(found$above[bin], found$below[bin + 1L])
    low[open] <- ifelse(ranks[open] == found$count[bin + 1L], ends[, 2L], ends[, 1L])
    high[open] <- ifelse(ranks[open] == found$count[bin] + 1, ends[, 1L], ends[, 2L])
  }
  low
}

count_below <- function(values, edges) {
  sorted <- sort(as.double(unclass(values)))
  count <- findInterval(edges, sorted)
  list(count = count + 0, below = c(-Inf, sorted)[count + 1L], above = c(sorted, Inf)[count + 1L])
}

whole_scale <- function(x, center = TRUE, scale = TRUE) {
  if (isTRUE(center)) {
    center <- column_mean(x)
  }
  if (isTRUE(scale)) {
    count <- x$moments$count
    scale <- sqrt(column_variance(x) + (column_mean(x) - center)^2 * count / (count - 1))
  }
  call("scale", x$expression, center = center + 0, scale = if (isFALSE(scale)) 1 else scale)
}

# The triangular factor of the powers gives the recurrence of their orthogonal polynomials.
whole_poly <- function(x, degree = 1, raw = FALSE) {
  if (raw) {
    return(NULL)
  }
  if (x$moments$missing > 0) {
    abort("`poly()` takes no missing values, but `", deparse1(x$expression), "` has some.")
  }
  degree <- check_count(degree, "degree")
  triangle <- x$over(powers_triangle, stack_triangles, column_mean(x), degree)
  pivots <- diag(triangle)
  if (length(pivots) <= degree || any(pivots^2 <= 1e-14 * colSums(triangle^2))) {
    abort("`", deparse1(x$expression), "` has too few values for a polynomial of that degree.")
  }
  steps <- seq_len(degree)
  alpha <- diff(c(0, triangle[cbind(steps, steps + 1L)] / pivots[steps])) + column_mean(x)
  call("poly", x$expression, degree = degree, coefs = list(alpha = alpha, norm2 = c(1, pivots^2)))
}

powers_triangle <- function(values, centre, degree) {
  stack_triangles(polynomial(as.double(values) - centre, NULL, 0:degree, 0L))
}

stack_triangles <- function(...) qr.R(qr(rbind(...), tol = 0))

# A spline of the quantiles that it puts its knots at has the same knots as one of all the values.
whole_spline <- function(name, x, df, knots, boundary, ...) {
  ends <- boundary %||% x$moments$range
  on <- function(values) standard_function(name)(values, df, knots, ..., Boundary.knots = ends)
  count <- if (is.null(knots)) length(attr(suppressWarnings(on(ends)), "knots")) else 0L
  if (count > 0L) {
    inside <- if (is.null(boundary)) x else values_within(x, range(ends))
    inner <- column_quantiles(inside, seq(0, 1, length.out = count + 2L)[1L + seq_len(count)])
    knots <- unname(attr(on(c(ends, inner)), "knots"))
  }
  spline <- call("::", quote(splines), as.name(name))
  as.call(list(spline, x$expression, knots = knots, Boundary.knots = ends, ...))
}

values_within <- function(x, ends) {
  over <- function(visit, merge, ...) x$over(visit_within, merge, ends, visit, ...)
  new_column_summary(x$expression, over)
}

visit_within <- function(values, ends, visit, ...) {
  visit(values[which(values >= ends[1L] & values <= ends[2L])], ...)
}

whole_cut <- function(x, breaks, ...) {
  if (is.numeric(breaks) && length(breaks) == 1L) {
    as.call(list(quote(cut), x$expression, breaks = even_breaks(x$moments$range, breaks), ...))
  }
}

# Each rule has the arguments that it knows how to follow, in the places that R gives them.
statistic_rules <- list(
  mean = function(x, trim = 0, na.rm = FALSE) if (trim == 0) statistic(x, na.rm, column_mean(x)),
  var = function(x, y = NULL, na.rm = FALSE) {
    if (is.null(y)) statistic(x, na.rm, column_variance(x))
  },
  sd = function(x, na.rm = FALSE) statistic(x, na.rm, sqrt(column_variance(x))),
  sum = joined_statistic(sum, function(x) x$moments$total),
  min = joined_statistic(min, function(x) x$moments$range[1L]),
  max = joined_statistic(max, function(x) x$moments$range[2L]),
  range = joined_statistic(range, function(x) x$moments$range),
  median = function(x, na.rm = FALSE) statistic(x, na.rm, column_quantiles(x, 0.5)),
  IQR = function(x, na.rm = FALSE) statistic(x, na.rm, diff(column_quantiles(x, c(0.25, 0.75)))),
  quantile = function(x, probs = 0:4 / 4, na.rm = FALSE, names = TRUE) {
    statistic(
      x,
      na.rm,
      `names<-`(column_quantiles(x, probs), names(quantile(0, probs, names = names)))
    )
  },
  scale = whole_scale,
  poly = whole_poly,
  # nolint start: object_name_linter.
  ns = function(x, df = NULL, knots = NULL, intercept = FALSE, Boundary.knots = NULL) {
    whole_spline("ns", x, df, knots, Boundary.knots, intercept = intercept)
  },
  bs = function(x, df = NULL, knots = NULL, degree = 3, intercept = FALSE, Boundary.knots = NULL) {
    whole_spline("bs", x, df, knots, Boundary.knots, degree = degree, intercept = intercept)
  },
  # nolint end
  cut = whole_cut
)
