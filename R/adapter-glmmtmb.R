# Fits from `glmmTMB::glmmTMB()`.

#' @export
as_margins_model.glmmTMB <- function(fit, data = NULL, random = NULL, ...) {
  check_installed("glmmTMB", "to read its fits")
  check_glmmtmb_parts(fit)
  info <- fit$modelInfo
  structures <- info$reStruc$condReStruc
  # The offset argument has been written into the formula too.
  frame <- fit$frame
  frame[["(offset)"]] <- NULL
  matrix <- glmmTMB::getME(fit, "X")
  coefficients <- glmmTMB::fixef(fit)$cond
  log_likelihood <- logLik(fit)
  parts <- list(
    formula = info$allForm$formula,
    frame = frame,
    terms = terms(fit),
    contrasts = attr(matrix, "contrasts") %||% info$contrasts,
    coefficients = coefficients,
    index = as.vector(matrix %*% coefficients[!is.na(coefficients)]) + fit$obj$env$data$offset,
    family = family(fit),
    call = `$<-`(fit$call, "offset", NULL),
    log_likelihood = as.numeric(log_likelihood),
    parameters = attr(log_likelihood, "df"),
    blocks = read_blocks(info$reTrms$cond$cnms, info$reTrms$cond$flist),
    random_rows = function(rows) glmmTMB::getME(fit, "Z")[rows, , drop = FALSE],
    theta = unname(fit$fit$par[names(fit$fit$par) == "theta"]),
    spreads = function(theta) {
      counts <- vapply(structures, `[[`, 0, "blockNumTheta")
      unname(Map(glmmtmb_spread, split(theta, rep(seq_along(counts), counts)), structures))
    },
    covariance = function(model, pooled) glmmtmb_covariance(fit)
  )
  foreign_mixed_model(fit, parts, random)
}

check_glmmtmb_parts <- function(fit) {
  info <- fit$modelInfo
  refuse <- function(what, argument) {
    abort("A glmmTMB fit with ", what, " is not supported. Refit it without `", argument, "`.")
  }
  is_constant <- function(formula, value) identical(formula[[length(formula)]], value)
  if (length(fit$obj$env$parameters$betazi) > 0L || length(info$reStruc$ziReStruc) > 0L) {
    refuse("zero-inflation", "ziformula")
  }
  if (!is_constant(info$allForm$dispformula, 1) && !is_constant(info$allForm$dispformula, 0)) {
    refuse("a dispersion model", "dispformula")
  }
  if (length(info$map) > 0L) {
    refuse("fixed or shared parameters", "map")
  }
  structures <- info$reStruc$condReStruc
  if (length(structures) == 0L) {
    abort("This glmmTMB fit has no random effects. Fit it with `glm_fast()` or `glm()`.")
  }
  kinds <- vapply(structures, function(one) names(one$blockCode), "")
  check_structures(kinds, kinds %in% c("us", "diag", "homdiag"))
  if (is.null(fit$sdr)) {
    refuse("no standard errors", "se = FALSE")
  }
}

# The parameters are log standard deviations, and then the entries below the diagonal of a unit
# triangle, row by row, whose rows give the correlations.
glmmtmb_spread <- function(theta, structure) {
  size <- structure$blockSize
  root <- diag(size)
  if (length(theta) > size) {
    root[upper.tri(root)] <- theta[-seq_len(size)]
  }
  deviations <- exp(rep_len(theta, size))
  cov2cor(crossprod(root)) * outer(deviations, deviations)
}

# The optimiser complains of every fit on a boundary, so the gradient says whether it converged.
glmmtmb_covariance <- function(fit) {
  is_theta <- names(fit$fit$par) == "theta"
  searched <- without_flat_directions(unname(fit$sdr$cov.fixed), is_theta)
  gradient <- as.vector(fit$sdr$gradient.fixed)
  if (is.null(searched) || !isTRUE(sum(gradient * (searched %*% gradient)) < 0.01)) {
    abort_mixed_not_converged("glmmTMB")
  }
  if (!all(is_theta)) {
    return(searched)
  }
  # Under REML the coefficients are not among the parameters of the search.
  if (!isTRUE(fit$sdr$pdHess)) {
    abort_mixed_not_converged("glmmTMB")
  }
  covariance <- unname(unclass(vcov(fit, full = TRUE)))
  used <- !is.na(diag(covariance))
  covariance[used, used, drop = FALSE]
}

# A variance of zero or a correlation of one puts `theta` at infinity, where the likelihood is flat
# and rounding decides the sign of its curvature. `NULL` if what is left is not a maximum.
without_flat_directions <- function(covariance, is_theta) {
  if (!all(is.finite(covariance))) {
    return(NULL)
  }
  sizes <- ifelse(is_theta, 1, sqrt(abs(diag(covariance))))
  parts <- eigen(covariance / outer(sizes, sizes), symmetric = TRUE)
  flat <- parts$values < -1e3
  if (all(parts$values[!flat] > 0)) {
    crossprod(t(sizes * parts$vectors) * sqrt(replace(parts$values, flat, 0)))
  }
}
