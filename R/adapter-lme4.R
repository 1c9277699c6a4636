# Fits from `lme4::glmer()`.

#' @export
as_margins_model.glmerMod <- function(fit, data = NULL, random = NULL, ...) {
  check_installed("lme4", "to read its fits")
  check_lme4_structures(fit)
  part <- function(name) lme4::getME(fit, name)
  frame <- model.frame(fit)
  blocks <- read_blocks(part("cnms"), part("flist"))
  pattern <- theta_pattern(fit, blocks)
  matrix <- part("X")
  log_likelihood <- logLik(fit)
  parts <- list(
    formula = formula(fit),
    frame = frame,
    terms = terms(fit),
    contrasts = attr(matrix, "contrasts"),
    coefficients = lme4::fixef(fit, add.dropped = TRUE),
    index = as.vector(matrix %*% part("beta")) + (model.offset(frame) %||% 0),
    family = family(fit),
    call = getCall(fit),
    log_likelihood = as.numeric(log_likelihood),
    parameters = attr(log_likelihood, "df"),
    blocks = blocks,
    random_rows = function(rows) t(as.matrix(part("Zt")[, rows, drop = FALSE])),
    theta = fit@theta,
    spreads = function(theta) lapply(lapply(pattern, block_factor, theta), tcrossprod),
    covariance = function(model, pooled) lme4_covariance(fit, pattern, model, pooled)
  )
  foreign_mixed_model(fit, parts, random)
}

#' @export
as_margins_model.lmerMod <- function(fit, data = NULL, ...) {
  abort(
    "Linear mixed models from `lmer()` are not supported. Use `glmer()` with `binomial()`, or a ",
    "linear probability model with fixed effects, as in `y ~ x | id`."
  )
}

# From version 2, lme4 has covariances whose parameters are not the entries of their factor.
check_lme4_structures <- function(fit) {
  kinds <- sub("Covariance.", "", vapply(attr(fit, "reCovs"), class, ""), fixed = TRUE)
  check_structures(kinds, kinds %in% c("us", "diag"))
}

# For each block, the places in `theta` of the entries of its lower Cholesky factor, or 0.
theta_pattern <- function(fit, blocks) {
  places <- lme4::getME(fit, "Lambdat")
  places@x <- as.double(lme4::getME(fit, "Lind"))
  starts <- lme4::getME(fit, "Gp")
  lapply(seq_along(blocks), function(k) {
    first <- starts[k] + seq_along(blocks[[k]]$columns)
    t(as.matrix(places[first, first, drop = FALSE]))
  })
}

block_factor <- function(places, theta) array(c(0, theta)[places + 1L], dim(places))

# The covariance of the coefficients and `theta`. lme4's own leaves out `theta`. Parameters that are
# held on their boundary get no variance.
lme4_covariance <- function(fit, pattern, model, pooled) {
  free <- c(rep(TRUE, length(fit@beta)), free_theta(fit, pattern))
  found <- unscaled(stored_curvature(fit, free), fit) %||%
    quadrature_curvature(fit, free, model, pooled) %||%
    unscaled(remembered(fit, differenced_curvature(fit, free, pattern)), fit)
  if (is.null(found$covariance)) {
    abort_mixed_not_converged("lme4")
  }
  # lme4's warnings depend on the variables' scales. The squared distance to the maximum, in
  # standard errors, does not.
  distance <- if (!is.null(found$score)) sum(found$score * (found$covariance %*% found$score))
  stopped <- fit@optinfo$conv$opt != 0L || any(grepl("failure to conv", fit@optinfo$warnings))
  if (if (is.null(distance)) stopped else distance > if (stopped) 1e-3 else 0.1) {
    abort_mixed_not_converged("lme4")
  }
  covariance <- matrix(0, length(free), length(free))
  covariance[free, free] <- found$covariance
  covariance
}

# With `autoscale`, lme4 searches on standardised columns, and reports the coefficients of the
# columns as they were.
unscaled <- function(curvature, fit) {
  matrix <- lme4::getME(fit, "X")
  scales <- attr(matrix, "scaled:scale")
  if (is.null(scales) || is.null(curvature$covariance)) {
    return(curvature)
  }
  columns <- match(names(scales), colnames(matrix))
  change <- diag(nrow(curvature$covariance))
  change[cbind(columns, columns)] <- 1 / scales
  change[columns, which(colnames(matrix) == "(Intercept)")] <- -attr(matrix, "scaled:center") /
    scales
  list(
    covariance = covariances(change, curvature$covariance),
    score = if (!is.null(curvature$score)) solve(change, curvature$score, tol = 0)
  )
}

# Where a factor's diagonal is zero, what lies below it repeats what a later column can do.
free_theta <- function(fit, pattern) {
  free <- rep(TRUE, length(fit@theta))
  columns <- lme4::getME(fit, "Zt")
  starts <- lme4::getME(fit, "Gp")
  for (k in seq_along(pattern)) {
    places <- pattern[[k]]
    factor <- abs(block_factor(places, fit@theta))
    if (any(factor > 0 & factor < 1e-4)) {
      # A slope is small only beside the size of its variable.
      own <- columns@i >= starts[k] & columns@i < starts[k + 1L]
      column <- (columns@i[own] - starts[k]) %% nrow(places)
      factor <- factor * as.vector(tapply(abs(columns@x[own]), column, max))
    }
    small <- factor < 1e-4
    empty <- diag(small)
    free[places[empty[col(places)] & (small | !empty[row(places)])]] <- FALSE
  }
  free
}

# lme4 orders its parameters with `theta` first.
lme4_order <- function(fit) c(length(fit@theta) + seq_along(fit@beta), seq_along(fit@theta))

# The Hessian that lme4 keeps, if it kept one. Its small steps can leave mostly rounding, which
# shows as a gap from the coefficients' information given the random effects' modes.
stored_curvature <- function(fit, free) {
  derivatives <- fit@optinfo$derivs
  if (length(derivatives$gradient) != length(free) || !all(is.finite(derivatives$Hessian))) {
    return(NULL)
  }
  order <- lme4_order(fit)[free]
  information <- derivatives$Hessian[order, order, drop = FALSE] / 2
  head <- seq_along(fit@beta)
  whitening <- backsolve(lme4::getME(fit, "RX"), diag(length(head)))
  ratios <- eigen(covariances(whitening, information[head, head]), TRUE, TRUE)$values
  covariance <- invert_information(information)
  if (!is.null(covariance) && all(abs(ratios - 1) < 0.1)) {
    list(covariance = covariance, score = -derivatives$gradient[order] / 2)
  }
}

# One intercept has an exact information, from one pass of the core's quadrature.
quadrature_curvature <- function(fit, free, model, pooled) {
  if (
    !identical(unname(lme4::getME(fit, "cnms")), list("(Intercept)")) ||
      !all(free) ||
      !identical(pooled$kept, model$kept)
  ) {
    return(NULL)
  }
  codes <- as.integer(lme4::getME(fit, "flist")[[1L]])
  # This is far finer than Laplace's approximation, and needs half the nodes of a fit.
  triangle <- evaluate_mixed(model, codes, pooled, fit@theta, error = 1e-4)$triangle
  if (length(triangle) > 0L) list(covariance = chol2inv(triangle))
}

# The differences cost about as much as the fit, so the session keeps them for later calls. No two
# fits share their estimates and the parts of their deviance to the last bit.
remembered <- function(fit, curvature) {
  known <- session$curvatures <- session$curvatures %||% utils::hashtab()
  key <- list(fit@beta, fit@theta, fit@devcomp)
  known[[key]] <- known[[key]] %||% curvature
}

# Differences of lme4's deviance, in steps of a fraction of a standard error.
differenced_curvature <- function(fit, free, pattern) {
  deviance <- lme4_deviance(fit)
  height <- function(step) deviance((c(fit@beta, fit@theta) + step)[order(lme4_order(fit))]) / 2
  base <- height(0)
  rise <- function(step) height(step) - base
  steps <- 0.1 *
    block_diagonal(list(
      backsolve(lme4::getME(fit, "RX"), diag(length(fit@beta))),
      diag(theta_errors(fit, pattern), length(fit@theta))
    ))[, free, drop = FALSE]
  up <- apply(steps, 2L, rise)
  down <- apply(-steps, 2L, rise)
  information <- diag(up + down, length(up))
  for (j in seq_along(up)) {
    for (i in seq_len(j - 1L)) {
      both <- rise(steps[, i] + steps[, j]) + rise(-steps[, i] - steps[, j])
      information[i, j] <- information[j, i] <- (both - information[i, i] - information[j, j]) / 2
    }
  }
  inverse <- invert_information(information)
  steps <- t(steps[free, , drop = FALSE])
  list(
    covariance = if (!is.null(inverse)) covariances(steps, inverse),
    # A fit with `nAGQ = 0` does not aim at this maximum.
    score = if (fit@devcomp$dims[["nAGQ"]] > 0L) solve(steps, (down - up) / 2, tol = 0)
  )
}

# The least standard error that each of `theta` could have: its row's size, over the root of twice
# the number of levels.
theta_errors <- function(fit, pattern) {
  levels <- diff(lme4::getME(fit, "Gp")) / vapply(pattern, nrow, 0L)
  errors <- numeric(length(fit@theta))
  for (k in seq_along(pattern)) {
    places <- pattern[[k]]
    sizes <- sqrt(rowSums(block_factor(places, fit@theta)^2))
    errors[places[places > 0]] <- sizes[row(places)[places > 0]] / sqrt(2 * levels[k])
  }
  errors
}

# The deviance function writes into the objects that it is made from, so it gets copies.
lme4_deviance <- function(fit) {
  fit <- unserialize(serialize(fit, NULL))
  fit@devcomp$dims[["nAGQ"]] <- max(fit@devcomp$dims[["nAGQ"]], 1L)
  deviance <- lme4::getME(fit, "devfun")
  environment(deviance)$tolPwrss <- 1e-13
  deviance
}
