# The settings of a search, checked at the door.

# With a `stream` from `new_search()`, the rows at hand are a sample of those to be fitted.
read_control <- function(control = list(), firth = 0, start = NULL, stream = NULL) {
  if (length(control) > 0L) {
    unknown <- setdiff(names(control) %||% "", c("epsilon", "maxit", "trace"))
    if (!is.list(control) || length(unknown) > 0L) {
      abort("`control` must be a list with entries named `epsilon` or `maxit`.")
    }
    if (!is.null(control$epsilon) && !(is_number(control$epsilon) && control$epsilon > 0)) {
      abort("`control$epsilon` must be a positive number.")
    }
  }
  list(
    epsilon = control$epsilon %||% 1e-16,
    maxit = if (is.null(control$maxit)) 100L else check_count(control$maxit, "control$maxit"),
    firth = firth,
    start = start,
    stream = stream
  )
}

check_start <- function(start, names) {
  if (!is.numeric(start) || length(start) != length(names) || any(is.infinite(start))) {
    abort(
      "`start` must hold a number for each of the ", counted(length(names), "coefficient"), ": ",
      ticked(names), "."
    )
  }
  replace(as.double(start), is.na(start), 0)
}

check_contrasts <- function(contrasts, frame) {
  if (!is.list(contrasts) || is.null(names(contrasts))) {
    abort("`contrasts` must be a list named by factors of the model.")
  }
  factors <- names(frame)[vapply(frame, is_categorical, NA)]
  check_known(names(contrasts), factors, "contrasts", "a factor of the model")
  contrasts
}

read_family <- function(family) {
  if (is.character(family) && length(family) == 1L) {
    family <- get0(family, topenv(), mode = "function") %||% family
  }
  if (is.function(family)) {
    family <- explain_failure(family(), "`family` is not a family function")
  }
  if (!inherits(family, "family")) {
    abort(
      "`family` must be a family such as `binomial(\"probit\")`, not ", describe_value(family), "."
    )
  }
  if (is_choice_family(family)) {
    return(family)
  }
  kind <- known_link(family)$kind
  if (!is_fittable(family, kind) || family$family == "quasibinomial") {
    abort(
      "`family` must be `gaussian()`, `ordered_logit()` or its companions, or `binomial()` ",
      "with the link ",
      quoted(probability_links, "or"), ", not `", family$family, "(\"", family$link,
      "\")`", if (is.null(kind)) " with a curve of its own",
      ". Fit that with `glm()`: effects can be taken from its result."
    )
  }
  # A fit carries the family that it was really made with.
  if (identical(family$link, kind)) {
    family
  } else if (kind == "identity") {
    gaussian()
  } else {
    binomial(kind)
  }
}
