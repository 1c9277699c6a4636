# Exact derivatives of frozen code. A derivative that is the same in every row comes out as a
# number.

is_zero <- function(code) is.numeric(code) && length(code) == 1L && code == 0
is_one <- function(code) is.numeric(code) && length(code) == 1L && code == 1

# Arithmetic on code, which works out constants and drops zeros and ones.
folded <- function(operator, left, right) {
  if (varies(left) || varies(right)) {
    call(operator, left, right)
  } else {
    baseenv()[[operator]](left, right)
  }
}

plus <- function(left, right) {
  if (is_zero(left)) {
    right
  } else if (is_zero(right)) {
    left
  } else {
    folded("+", left, right)
  }
}

minus <- function(left, right) if (is_zero(right)) left else folded("-", left, right)

times <- function(left, right) {
  if (is_zero(left) || is_zero(right)) {
    0
  } else if (is_one(left)) {
    right
  } else if (is_one(right)) {
    left
  } else {
    folded("*", left, right)
  }
}

over <- function(left, right) if (is_zero(left)) 0 else folded("/", left, right)

power <- function(base, exponent) {
  if (is_zero(exponent)) {
    1
  } else if (is_one(exponent)) {
    base
  } else {
    folded("^", base, exponent)
  }
}

# The derivative of each function of one argument, `u`.
unary_slopes <- c(
  sapply(
    c(
      "+", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "asin", "acos",
      "atan", "sinh", "cosh", "tanh", "pnorm", "dnorm", "gamma", "lgamma", "digamma"
    ),
    function(name) stats::D(call(name, quote(u)), "u")
  ),
  alist(
    sqrt = 0.5 / sqrt(u),
    sinpi = acos(-1) * cospi(u),
    cospi = -acos(-1) * sinpi(u),
    asinh = 1 / sqrt(u^2 + 1),
    acosh = 1 / sqrt(u^2 - 1),
    atanh = 1 / (1 - u^2),
    qnorm = 1 / dnorm(qnorm(u)),
    plogis = dlogis(u),
    dlogis = dlogis(u) * (1 - 2 * plogis(u)),
    qlogis = 1 / (u * (1 - u))
  ),
  list(`-` = -1, `(` = 1, as.numeric = 1, as.double = 1, as.vector = 1, c = 1, drop = 1, unname = 1)
)

comparisons <- c("<", "<=", ">", ">=", "==", "!=")

flat_functions <- c(
  comparisons, "&", "|", "!", "floor", "ceiling", "round", "trunc", "signif", "sign", "%/%",
  "is.na", "holds", "stepwise", "look_up"
)

# At a kink, both branches hold, and the one that wins just to the right gives the derivative.
extremum_slope <- function(name, wins) {
  function(a, b, da, db) {
    if (is_zero(da) && is_zero(db)) {
      return(0)
    }
    call("pick", call("==", a, b), folded(name, da, db), call("pick", call(wins, a, b), da, db))
  }
}

binary_slopes <- list(
  `+` = function(a, b, da, db) plus(da, db),
  `-` = function(a, b, da, db) minus(da, db),
  `*` = function(a, b, da, db) plus(times(da, b), times(a, db)),
  `/` = function(a, b, da, db) minus(over(da, b), over(times(a, db), power(b, 2))),
  `^` = function(a, b, da, db) {
    by_base <- times(times(b, power(a, minus(b, 1))), da)
    if (is_zero(db)) {
      return(by_base)
    }
    plus(by_base, times(call("*", call("^", a, b), call("log", a)), db))
  },
  `%%` = function(a, b, da, db) minus(da, times(call("%/%", a, b), db)),
  pmin = extremum_slope("pmin", "<"),
  pmax = extremum_slope("pmax", ">")
)

# The rules from here on take the code, and a function `slope` that differentiates its parts. This
# one is for bases, whose last argument is the order of their derivative.
next_order <- function(code, slope) {
  code[[length(code)]] <- code[[length(code)]] + 1L
  times(code, slope(code[[2L]]))
}

# Gives a derivative the shape of what it is the derivative of.
shaped_slope <- function(code, slope) {
  plus(slope(code), if (varies(code)) call("zeros_like", code) else 0)
}

zeros_like <- function(x) `dim<-`(numeric(length(x)), dim(x))

special_slopes <- list(
  abs = function(code, slope) {
    inner <- slope(code[[2L]])
    if (is_zero(inner)) {
      0
    } else {
      binary_slopes$pmax(code[[2L]], call("-", code[[2L]]), inner, minus(0, inner))
    }
  },
  pick = function(code, slope) {
    branches <- lapply(as.list(code)[3:4], slope)
    if (is_zero(branches[[1L]]) && is_zero(branches[[2L]])) {
      0
    } else {
      call("pick", code[[2L]], branches[[1L]], branches[[2L]])
    }
  },
  cbind = function(code, slope) {
    parts <- as.list(code)[-1L]
    if (all(vapply(lapply(parts, slope), is_zero, NA))) {
      0
    } else {
      as.call(c(quote(cbind), lapply(parts, shaped_slope, slope)))
    }
  },
  columns_of = function(code, slope) {
    if (is_zero(slope(code[[2L]]))) {
      0
    } else {
      call("columns_of", shaped_slope(code[[2L]], slope), code[[3L]])
    }
  },
  zeros_like = function(code, slope) 0,
  polynomial = next_order,
  piecewise = next_order
)

has_rule <- function(name, arguments) {
  nzchar(name) &&
    ((arguments == 1L && (!is.null(unary_slopes[[name]]) || name == "abs")) ||
      (arguments == 2L && !is.null(binary_slopes[[name]])) ||
      name == "cbind" ||
      any(name == flat_functions))
}

# The derivative of `code` in the variable `name`, with every comparison held as it is.
differentiate <- function(code, name) {
  if (!is.call(code)) {
    return(if (is.symbol(code) && as.character(code) == name) 1 else 0)
  }
  head <- if (is.symbol(code[[1L]])) as.character(code[[1L]]) else "opaque"
  if (any(head == flat_functions) || !any(all.vars(code) == name)) {
    return(0)
  }
  slope <- function(part) differentiate(part, name)
  if (!is.null(special_slopes[[head]])) {
    special_slopes[[head]](code, slope)
  } else if (!is.null(binary_slopes[[head]]) && length(code) == 3L) {
    binary_slopes[[head]](code[[2L]], code[[3L]], slope(code[[2L]]), slope(code[[3L]]))
  } else if (!is.null(unary_slopes[[head]])) {
    times(do.call(substitute, list(unary_slopes[[head]], list(u = code[[2L]]))), slope(code[[2L]]))
  } else {
    call("numeric_slope", call("quote", code), name)
  }
}

# The derivative from the right. Where a comparison ties, it is decided as it would be just to the
# right, unless that makes the term jump: then the step is held.
derivative_code <- function(code, name) {
  if (is.symbol(code)) {
    return(differentiate(code, name))
  }
  if (is_matrix_code(code)) {
    return(rbind(as.numeric(vapply(as.list(code)[-1L], as.character, "") == name)))
  }
  held <- differentiate(code, name)
  if (is_zero(held) || !any(all.names(code) %in% comparisons)) {
    return(held)
  }
  nudged <- nudge_right(code, name)
  call("pick", call("==", nudged, code), differentiate(nudged, name), held)
}

# The code with each tied comparison decided by the slopes of its two sides.
nudge_right <- function(code, name) {
  if (!is.call(code) || !is.symbol(code[[1L]])) {
    return(code)
  }
  head <- as.character(code[[1L]])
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
