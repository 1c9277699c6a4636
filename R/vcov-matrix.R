# Covariances that come as a plain matrix: from the user, or from the `vcov()` of the fit.

# A fit from `glm_fast()` has its covariance in our own form already.
own_covariance <- function(model, choice) {
  own <- model$covariance()
  if (is.null(own[["matrix"]])) {
    return(own)
  }
  if (choice$information != model$information) {
    abort(
      "`information = \"", choice$information, "\"` is not available for a model of class \"",
      class(model$original)[1L], "\"."
    )
  }
  df <- own$df %||% if (is.null(own$clusters)) Inf else own$clusters - 1
  meat <- match_covariance(own$matrix, model)
  new_covariance(own$description, df, meat = meat, clusters = own$clusters)
}

supplied_covariance <- function(model, choice) {
  supplied <- choice$vcov
  if (is.function(supplied)) {
    # While `glm_fast()` is still at work, the function must find the default errors in the fit.
    fit <- model$original
    if (!is.null(model$covariance_defaults) && is.null(model$covariance)) {
      choice$kind <- default_kind(model, choice$weight_type, choice$binary)
      fit$covariance <- coefficient_covariance(model, choice)
      fit$df <- fit$covariance$df
    }
    supplied <- explain_failure(supplied(fit), "The function in `vcov` failed")
  }
  df <- if (is.null(model$survey)) residual_df(model, choice) else model$covariance()$df
  new_covariance("supplied by the user", df, meat = match_covariance(supplied, model))
}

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
