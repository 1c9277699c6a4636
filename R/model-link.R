link_curves <- c("linkinv", "mu.eta")

named_links <- sapply(c(probability_links, "identity", "log"), simplify = FALSE, function(name) {
  list(link = new_link(name), curves = .subset(make.link(name), link_curves))
})

# The core's form of a family's link. Names can mislead, so only its curve counts.
read_link <- function(family) known_link(family) %||% tabulate_link(family)

# The link that the core has a formula for, or `NULL` if the curve is none of those.
known_link <- function(family) {
  named <- named_links[[as.character(.subset2(family, "link"))[1L]]]
  if (identical(.subset(family, link_curves), named$curves, ignore.srcref = FALSE)) {
    named$link
  } else if (!depends_on_row(family)) {
    match_curve(family)
  }
}

match_curve <- function(family) {
  index <- c(-1, 1) * rep(2^seq(-6.1, 5.3, by = 0.2), each = 2L)
  curves <- c(list(family$linkinv), family$mu.eta)
  values <- vapply(curves, link_values, index, index = index)
  # R's own links are clamped within 1e-13 of their limits.
  matches <- function(link, rows = TRUE) {
    exact <- vapply(seq_along(curves) - 1L, core_curve, index, link = link, index = index)
    isTRUE(all((abs(values - exact) <= 1e-12 * pmax(abs(exact), 1))[rows, ]))
  }
  # Below zero, a power link may be undefined or clamped.
  power <- new_link("power", suppressWarnings(log2(link_values(family$linkinv, 2))))
  defined <- index > 0 | (is.finite(values[, 1L]) & values[, 1L] != .Machine$double.eps)
  Find(matches, lapply(named_links, `[[`, "link")) %||%
    if (is.finite(power$exponent) && power$exponent != 0 && matches(power, defined)) power
}

is_binomial <- function(family) any(.subset2(family, "family") == c("binomial", "quasibinomial"))

is_least_squares <- function(family, kind = known_link(family)$kind) {
  .subset2(family, "family") == "gaussian" && identical(kind, "identity")
}

# Whether the core can fit the family, as well as take effects from it.
is_fittable <- function(family, kind = known_link(family)$kind) {
  is_least_squares(family, kind) || (is_binomial(family) && any(kind == probability_links))
}

# The index at which a link's curve gives `mean`. A family's own `linkfun` may belong to another
# curve than its `linkinv`, which is the one that was fitted.
link_inverse <- function(link, mean) {
  solve_for <- function(value) {
    ends <- link$breaks[ceiling(length(link$breaks) / 2)] + c(-0.1, 0.1)
    gap <- function(index) core_curve(link, index, 0L) - value
    tryCatch(uniroot(gap, ends, extendInt = "yes", tol = 1e-13)$root, error = function(error) NaN)
  }
  switch(
    link$kind,
    table = vapply(mean, solve_for, 0),
    power = mean^(1 / link$exponent),
    identity = mean,
    logit = qlogis(mean),
    probit = qnorm(mean),
    cauchit = qcauchy(mean),
    cloglog = log(-log1p(-mean)),
    log = log(mean)
  )
}
