named_links <- sapply(c(probability_links, "identity", "log"), make.link, simplify = FALSE)

# The core's form of a family's link. Names can mislead, so only its curve counts.
read_link <- function(family) known_link(family) %||% tabulate_link(family)

# The link that the core has a formula for, or `NULL` if the curve is none of those.
known_link <- function(family) {
  name <- as.character(family$link)[1L]
  own <- named_links[[name]]
  curves <- c("linkinv", "mu.eta")
  if (!is.null(own) && identical(family[curves], own[curves], ignore.srcref = FALSE)) {
    return(new_link(name))
  }
  if (identical(family$linkinv, identity) && is.null(family$mu.eta)) {
    return(identity_link)
  }
  if (!depends_on_row(family)) match_curve(family)
}

match_curve <- function(family) {
  index <- c(-1, 1) * rep(2^seq(-6.1, 5.3, by = 0.2), each = 2L)
  mean <- link_values(family$linkinv, index)
  slope <- if (!is.null(family$mu.eta)) link_values(family$mu.eta, index)
  # R's own links are clamped within 1e-13 of their limits.
  agrees <- function(values, link, order) {
    exact <- core_curve(link, index, order)
    abs(values - exact) <= 1e-12 * pmax(abs(exact), 1)
  }
  matches <- function(link, rows = TRUE) {
    isTRUE(all(agrees(mean, link, 0L)[rows], if (!is.null(slope)) agrees(slope, link, 1L)[rows]))
  }
  for (link in lapply(names(named_links), new_link)) {
    if (matches(link)) {
      return(link)
    }
  }
  # Below zero, a power link may be undefined or clamped.
  power <- new_link("power", suppressWarnings(log2(link_values(family$linkinv, 2))))
  defined <- index > 0 | (is.finite(mean) & mean != .Machine$double.eps)
  if (is.finite(power$exponent) && power$exponent != 0 && matches(power, defined)) power
}

is_binomial <- function(family) any(family$family == c("binomial", "quasibinomial"))

is_least_squares <- function(family) {
  family$family == "gaussian" && identical(known_link(family)$kind, "identity")
}

# Whether the core can fit the family, as well as take effects from it.
is_fittable <- function(family) {
  is_least_squares(family) ||
    (is_binomial(family) && any(known_link(family)$kind == probability_links))
}

# The index at which a link's curve gives `mean`. A family's own `linkfun` may belong to another
# curve than its `linkinv`, which is the one that was fitted.
link_inverse <- function(link, mean) {
  kind <- link$kind
  if (kind == "table") {
    ends <- link$breaks[ceiling(length(link$breaks) / 2)] + c(-0.1, 0.1)
    solve_for <- function(value) {
      gap <- function(index) core_curve(link, index, 0L) - value
      tryCatch(uniroot(gap, ends, extendInt = "yes", tol = 1e-13)$root, error = function(error) NaN)
    }
    return(vapply(mean, solve_for, 0))
  }
  switch(
    kind,
    identity = mean,
    logit = qlogis(mean),
    probit = qnorm(mean),
    cauchit = qcauchy(mean),
    cloglog = log(-log1p(-mean)),
    log = log(mean),
    power = mean^(1 / link$exponent)
  )
}
