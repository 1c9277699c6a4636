# When the fit's data is gone, a variable can still be read back from a one-to-one term such as
# `log(x + 1)`. Only numbers written in the formula count as known: a name may have changed since.

recover_variables <- function(expressions, columns) {
  found <- Map(function(...) attempt(invert(...)), expressions, columns)
  unlist(unname(found[!vapply(found, inherits, NA, "error")]), recursive = FALSE)
}

# A list with the value of the variable inside `expression`, or `NULL`.
invert <- function(expression, value) {
  if (is.symbol(expression) || is_accessor(expression)) {
    return(`names<-`(list(without_rounding(value)), leaf_name(expression)))
  }
  arguments <- as.list(expression)[-1L]
  name <- function_name(expression[[1L]])
  if (name %in% c("+", "*") && is.numeric(arguments[[1L]])) {
    arguments <- rev(arguments)
  }
  # Given an argument that is not a number, an inverse fails, or does not look at it.
  inner <- do.call(inverses[[name]], c(list(value), arguments[-1L]), quote = TRUE)
  if (!is.null(inner)) invert(arguments[[1L]], inner)
}

inverses <- list(
  I = function(y) plain_values(y),
  `(` = identity,
  offset = identity,
  relevel = function(y, ...) y,
  `+` = function(y, b) y - b,
  `-` = function(y, b) y + b,
  `*` = function(y, b) y / b,
  `/` = function(y, b) y * b,
  log = function(y, base = NULL) if (is.null(base)) exp(y) else base^y,
  log1p = expm1,
  log2 = function(y) 2^y,
  log10 = function(y) 10^y,
  exp = log,
  sqrt = function(y) y^2,
  asinh = sinh,
  scale = function(y, center = 0, scale = 1) {
    if (ncol(y) == 1L) y[, 1L] * (if (isFALSE(scale)) 1 else scale) + center
  },
  poly = function(y, ..., coefs = NULL, raw = FALSE) {
    if (isTRUE(raw)) y[, "1"] else y[, "1"] * sqrt(coefs$norm2[3L]) + coefs$alpha[1L]
  }
)

# Dummies, steps and kinks need 40 to come back as 40, and not as a neighbouring double.
without_rounding <- function(x) {
  if (!is.double(x)) {
    return(x)
  }
  whole <- round(x)
  if (all(abs(x - whole) <= 1e-13 * pmax(abs(x), 100))) whole else signif(x, 13L)
}
