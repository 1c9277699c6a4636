# Covariances that come as a plain matrix: from the user, or from the `vcov()` of the fit.

# The checked block of the kept coefficients, in the model's order.
match_covariance <- function(given, model) {
  given <- attempt(as.matrix(given))
  if (!is.numeric(given) || nrow(given) != ncol(given)) {
    abort("`vcov` must be, or return, a square numeric matrix.")
  }
  rows <- covariance_positions(rownames(given) %||% colnames(given), nrow(given), model)
  columns <- covariance_positions(colnames(given) %||% rownames(given), nrow(given), model)
  block <- unname(given[rows, columns, drop = FALSE]) + 0
  if (!all(is.finite(block))) {
    broken <- names(model$coefficients)[model$kept][!is.finite(rowSums(block))]
    abort("`vcov` has missing or infinite entries for ", ticked(broken), ".")
  }
  sizes <- tcrossprod(sqrt(abs(diag(block))))
  if (any(diag(block) < 0) || any(abs(block - t(block)) > 1e-6 * sizes)) {
    abort("`vcov` is not a covariance matrix: it must be symmetric, with no negative variance.")
  }
  block
}

covariance_positions <- function(given, size, model) {
  all <- names(model$coefficients)
  wanted <- all[model$kept]
  if (identical(given, all) || (is.null(given) && size == length(all))) {
    return(model$kept)
  }
  if (identical(given, wanted) || (is.null(given) && size == length(wanted))) {
    return(seq_along(wanted))
  }
  if (is.null(given)) {
    abort(
      "`vcov` has ", counted(size, "row"), " and no names, but the model has ",
      counted(length(all), "coefficient"), "."
    )
  }
  if (!all(wanted %in% given)) {
    abort("`vcov` has no row for ", ticked(setdiff(wanted, given)), ".")
  }
  if (anyDuplicated(wanted) || anyDuplicated(given)) {
    abort("Two coefficients share a name, so `vcov` must be in the model's own order.")
  }
  match(wanted, given)
}

# A plain matrix cannot carry the covariance of nearly collinear coefficients.
check_cancellation <- function(root, meat) {
  rounding <- .Machine$double.eps * colSums(abs(root) * (abs(meat) %*% abs(root)))
  if (any(rounding > 1e-3 * abs(core_variances(root, meat)))) {
    abort(
      "The model's terms are so nearly collinear that rounding in its covariance matrix would ",
      "swamp the standard errors. ",
      "Centre the variables, use `poly()`, or choose the errors by name, as in `vcov = \"robust\"`."
    )
  }
}
