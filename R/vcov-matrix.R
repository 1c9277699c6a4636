# Covariances that come as a plain matrix: from the user, or from the `vcov()` of the fit.

match_covariance <- function(covariance, model) {
  covariance <- attempt(as.matrix(covariance))
  if (!is.numeric(covariance) || nrow(covariance) != ncol(covariance)) {
    abort("`vcov` must be, or return, a square numeric matrix.")
  }
  rows <- covariance_positions(
    rownames(covariance) %||% colnames(covariance),
    nrow(covariance),
    model
  )
  columns <- covariance_positions(
    colnames(covariance) %||% rownames(covariance),
    nrow(covariance),
    model
  )
  covariance <- unname(covariance[rows, columns, drop = FALSE]) + 0
  if (!all(is.finite(covariance))) {
    abort(
      "`vcov` has missing or infinite entries for ",
      ticked(names(model$coefficients)[model$kept][!is.finite(rowSums(covariance))]), "."
    )
  }
  spread <- sqrt(abs(diag(covariance)))
  if (
    any(diag(covariance) < 0) || any(abs(covariance - t(covariance)) > 1e-6 * outer(spread, spread))
  ) {
    abort("`vcov` is not a covariance matrix: it must be symmetric, with no negative variance.")
  }
  covariance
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
