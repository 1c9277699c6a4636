# Exact derivatives of frozen code. A derivative that is the same in every row comes out as a
# number.

is_zero <- function(code) is.numeric(code) && length(code) == 1L && !is.na(code) && code == 0
is_one <- function(code) is.numeric(code) && length(code) == 1L && !is.na(code) && code == 1

idle_operands <- list(`+` = is_zero, `-` = is_zero, `*` = is_one, `/` = is_one, `^` = is_one)

# A call to the function `name`, with constants worked out and idle zeros and ones dropped.
folded <- function(name, ...) {
  is_idle <- if (...length() == 2L) idle_operands[[name]]
  if ((name == "*" && is_zero(..2)) || (any(name == c("*", "/")) && is_zero(..1))) {
    0
  } else if (name == "(" || (!is.null(is_idle) && is_idle(..2))) {
    ..1
  } else if (!is.null(is_idle) && any(name == c("+", "*")) && is_idle(..1)) {
    ..2
  } else {
    code <- as.call(list(as.name(name), ...))
    if (length(all.vars(code)) > 0L) code else run_code(code, NULL)
  }
}

times <- function(left, right) folded("*", left, right)

# Turns a formula such as `u * dv` into the code that builds it, `folded("*", u, dv)`.
as_builder <- function(rule) {
  if (!is.call(rule)) {
    return(rule)
  }
  as.call(c(quote(folded), as.character(rule[[1L]]), lapply(as.list(rule)[-1L], as_builder)))
}

# Each rule gives the derivative of a call from its arguments `u` and `v`, and their derivatives
# `du` and `dv`. At a kink, the branch that wins just to the right counts.
unary_slopes <- c(
  sapply(
    c(
      "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan",
      "sinh", "cosh", "tanh", "pnorm", "dnorm", "gamma", "lgamma", "digamma"
    ),
    function(name) call("*", stats::D(call(name, quote(u)), "u"), quote(du))
  ),
  alist(
    sqrt = 0.5 / sqrt(u) * du,
    sinpi = acos(-1) * cospi(u) * du,
    cospi = -acos(-1) * sinpi(u) * du,
    asinh = du / sqrt(u^2 + 1),
    acosh = du / sqrt(u^2 - 1),
    atanh = du / (1 - u^2),
    qnorm = du / dnorm(qnorm(u)),
    plogis = dlogis(u) * du,
    dlogis = dlogis(u) * (1 - 2 * plogis(u)) * du,
    qlogis = du / (u * (1 - u)),
    abs = pick(u == 0, abs(du), pick(u > 0, du, -du)),
    `-` = -du,
    drop = drop(du)
  ),
  sapply(c("+", "(", "unname", "cbind"), function(name) quote(du)),
  sapply(c("as.numeric", "as.double", "as.vector", "c"), function(name) quote(as.vector(du)))
)

binary_slopes <- alist(
  `+` = du + dv,
  `-` = du - dv,
  `*` = du * v + u * dv,
  `/` = du / v - u * dv / v^2,
  `^` = v * u^(v - 1) * du + u^v * log(u) * dv,
  `%%` = du - u %/% v * dv,
  pmin = pick(u == v, pmin(du, dv), pick(u < v, du, dv)),
  pmax = pick(u == v, pmax(du, dv), pick(u > v, du, dv))
)

flat_functions <- c(
  comparisons, "&", "|", "!", "floor", "ceiling", "round", "trunc", "signif", "sign", "%/%",
  "is.na", "holds", "meets", "stepwise", "condition", "look_up", "zeros_like"
)

slope_builders <- list(lapply(unary_slopes, as_builder), lapply(binary_slopes, as_builder))

slope_rule <- function(name, count) if (count <= 2L) slope_builders[[count]][[name]]

has_rule <- function(name, count) {
  !is.null(slope_rule(name, count)) || name == "cbind" || any(name == flat_functions)
}

# The derivative of `code` in the variable `name`, with every comparison held as it is.
differentiate <- function(code, name) {
  if (!is.call(code)) {
    return(if (identical(code, as.name(name))) 1 else 0)
  }
  head <- function_name(code[[1L]])
  if (any(head == flat_functions) || !any(all.vars(code) == name)) {
    return(0)
  }
  parts <- unname(as.vector(code, "list")[-1L])
  rule <- slope_rule(head, length(parts))
  if (is.null(rule) && !any(head == c("pick", "cbind", "columns_of", "polynomial", "piecewise"))) {
    return(call("numeric_slope", call("quote", code), name))
  }
  slopes <- lapply(parts, differentiate, name)
  # A test is held, even if it is a number with a slope.
  if (head == "pick") {
    slopes[[1L]] <- 0
  }
  if (all(vapply(slopes, is_zero, NA))) {
    0
  } else if (is.null(rule)) {
    own_slope(code, head, parts, slopes)
  } else {
    eval(rule, `names<-`(c(parts[1:2], slopes[1:2]), c("u", "v", "du", "dv")))
  }
}

# The derivatives of the functions that freezing writes. The last argument of a basis is the order
# of its derivative.
own_slope <- function(code, head, parts, slopes) {
  shaped <- function(part, slope) folded("+", slope, folded("zeros_like", part))
  last <- length(code)
  switch(
    head,
    pick = call("pick", parts[[1L]], slopes[[2L]], slopes[[3L]]),
    cbind = as.call(c(quote(cbind), Map(shaped, parts, slopes))),
    columns_of = call("columns_of", shaped(parts[[1L]], slopes[[1L]]), parts[[2L]]),
    times(`[[<-`(code, last, code[[last]] + 1L), folded("as.vector", slopes[[1L]]))
  )
}

zeros_like <- function(x) `dim<-`(numeric(length(x)), dim(x))

# The derivative from the right. Where a comparison ties, it is decided as it would be just to the
# right, unless that makes the term jump: then the step is held.
derivative_code <- function(code, name) {
  if (is_matrix_code(code)) {
    return(rbind(as.numeric(vapply(as.list(code)[-1L], as.character, "") == name)))
  }
  held <- differentiate(code, name)
  if (is_zero(held) || !any(all.names(code) %in% c(comparisons, "sign"))) {
    return(held)
  }
  nudged <- nudge_right(code, name)
  slope <- differentiate(nudged, name)
  call("pick", call("meets", nudged, code, slope, as.name(name)), slope, held)
}

# Whether two branches have one value at `x`, but for the rounding in a line of this slope.
meets <- function(left, right, slope, x) {
  gap <- abs(unclass(left) - unclass(right))
  left == right |
    holds(gap < Inf & gap <= 1e-13 * (abs(unclass(right)) + abs(slope * as.numeric(x))))
}

# The code with each tied comparison decided by the slopes of its two sides.
nudge_right <- function(code, name) {
  if (!is.call(code) || !is.symbol(code[[1L]])) {
    return(code)
  }
  head <- as.character(code[[1L]])
  if (head == "sign" && !is_zero(slope <- differentiate(code[[2L]], name))) {
    return(call("stepwise", call("pick", call("==", code[[2L]], 0), folded("sign", slope), code)))
  }
  if (!any(head == comparisons)) {
    return(as.call(c(code[[1L]], lapply(as.list(code)[-1L], nudge_right, name))))
  }
  sides <- lapply(as.list(code)[-1L], differentiate, name)
  if (is_zero(sides[[1L]]) && is_zero(sides[[2L]])) {
    return(code)
  }
  call(
    "stepwise",
    call("pick", call("==", code[[2L]], code[[3L]]), folded(head, sides[[1L]], sides[[2L]]), code)
  )
}
