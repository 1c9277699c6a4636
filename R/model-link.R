probability_links <- c("logit", "probit", "cloglog", "cauchit")

new_link <- function(kind, exponent = 1) list(kind = kind, exponent = exponent)

identity_link <- new_link("identity")

# The core's form of a family's link. Names can mislead, so it must match the family's own function.
read_link <- function(family) {
  name <- family$link
  link <- if (any(name == c(probability_links, "identity", "log"))) {
    new_link(name)
  } else {
    new_link("power", suppressWarnings(log2(family$linkinv(2))))
  }
  standard <- link$kind != "power" && identical(environment(family$linkinv), environment(make.link))
  points <- c(0.25, 1.5)
  if (!standard && !core_agree(family$linkinv(points), core_curve(link, points, 0L))) {
    abort(
      "The link \"", name,
      "\" is not one of R's standard links, so its derivatives are not known. Use ",
      quoted(c(probability_links, "identity", "log"), "or"), ", or a power link."
    )
  }
  link
}

is_binomial <- function(family) any(family$family == c("binomial", "quasibinomial"))

is_least_squares <- function(family) family$family == "gaussian" && family$link == "identity"

# Whether the core can fit the family, as well as take effects from it.
is_fittable <- function(family) {
  is_least_squares(family) || (is_binomial(family) && any(family$link == probability_links))
}

read_family <- function(family) {
  if (is.character(family) && length(family) == 1L) {
    family <- get0(family, asNamespace("stats"), mode = "function", inherits = FALSE) %||% family
  }
  if (is.function(family)) {
    family <- explain_failure(family(), "`family` is not a family function")
  }
  if (!inherits(family, "family")) {
    abort(
      "`family` must be a family such as `binomial(\"probit\")`, not ", describe_value(family), "."
    )
  }
  if (!is_fittable(family) || family$family == "quasibinomial") {
    abort(
      "`family` must be `gaussian()`, or `binomial()` with the link ",
      quoted(probability_links, "or"), ", not `", family$family, "(\"", family$link,
      "\")`. Fit that with `glm()`: effects can be taken from its result."
    )
  }
  family
}
