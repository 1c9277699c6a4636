# A link as the core takes it.

probability_links <- c("logit", "probit", "cloglog", "cauchit")

# `bounded` says that the curve flattens to finite limits at both ends. `...` are a table's pieces.
new_link <- function(kind, exponent = 1, bounded = any(kind == probability_links), ...) {
  list(kind = kind, exponent = exponent, bounded = bounded, ...)
}

identity_link <- new_link("identity")
logit_link <- new_link("logit")

is_bounded <- function(link) any(link$kind == probability_links) || isTRUE(link$bounded)
