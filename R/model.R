# The one internal form of every kind of fit.
#
# `origin` says what may be assumed of it: "own" for `glm_fast()`, "base" for `lm()`, `glm()` and
# `glm.nb()`, "survey", or "foreign" for any other subclass, which is trusted for its coefficients
# and `vcov()` alone. `triangle` is the upper Cholesky factor of the `kept` coefficients'
# information.
as_model <- function(fit, data = NULL, threads = NULL) {
  origin <- fit_origin(fit)
  family <- fit[["family"]] %||% linear_family
  frame <- fit[["model"]] %||% rebuild_frame(fit, data)
  design <- make_design(fit$terms, frame, fit[["xlevels"]], fit[["contrasts"]])
  coefficients <- fit$coefficients
  if (coefficient_count(design) != length(coefficients)) {
    abort_class(fit)
  }
  coefficients[is.na(coefficients)] <- 0
  model <- list(
    fit = fit,
    origin = origin,
    family = family,
    link = read_link(family),
    frame = frame,
    design = design,
    coefficients = coefficients,
    least_squares = is_least_squares(family),
    index = fit[["linear.predictors"]] %||% fit$fitted.values,
    threads = choose_threads(threads, as.double(design$rows) * length(coefficients))
  )
  c(model, if (origin == "own") own_parts(fit) else stats_parts(fit, frame, family))
}

linear_family <- list(
  family = "gaussian",
  link = "identity",
  linkfun = identity,
  linkinv = identity
)

fit_origin <- function(fit) {
  class <- class(fit)[1L]
  if (inherits(fit, "glm_fast")) {
    check_saved_format(fit$format)
    "own"
  } else if (any(class == c("glm", "lm", "aov", "negbin"))) {
    "base"
  } else if (inherits(fit, "svyglm")) {
    "survey"
  } else if (
    inherits(fit, "lm") &&
      is.list(fit) &&
      !inherits(fit, c("mlm", "gam", "rms")) &&
      !is.null(fit$terms)
  ) {
    "foreign"
  } else {
    abort_class(fit)
  }
}

check_saved_format <- function(format) {
  if (!identical(format, saved_format)) {
    abort("This object was saved by a newer marginsfast. Update the package to use it.")
  }
}

abort_class <- function(fit) {
  abort(
    "The linear predictor of a model of class \"", class(fit)[1L], "\" cannot be reproduced. ",
    "`model` must be a `glm`, `lm`, `svyglm`, `glm_fast` or `mira` object, or a formula."
  )
}

own_parts <- function(fit) {
  list(
    outcome = fit$y,
    weights = fit$prior.weights,
    kept = fit$kept,
    triangle = fit$triangle,
    aliased = fit$aliased,
    diverging = fit$diverging,
    dispersion = fit$dispersion
  )
}

stats_parts <- function(fit, frame, family) {
  response <- .subset2(frame, 1L)
  if (is.factor(response)) {
    check_two_levels(response, names(frame)[1L])
    if (!inherits(fit, "glm")) {
      abort(
        "`lm()` cannot fit the factor `", names(frame)[1L],
        "`. Recode it as 0 and 1, or use `glm_fast()` with `gaussian()`."
      )
    }
  }
  weighted <- !is.null(.subset2(frame, "(weights)")) || is.matrix(response)
  outcome <- if (inherits(fit, "glm")) {
    fit[["y"]]
  } else {
    response
  }
  c(
    list(
      outcome = outcome %||% read_outcome(frame, is_binomial(family))$values,
      weights = if (weighted) as.vector(unclass(fit[["prior.weights"]] %||% fit[["weights"]]))
    ),
    read_qr(fit)
  )
}

read_qr <- function(fit) {
  qr <- fit[["qr"]]
  if (is.null(qr)) {
    abort("The fit has no `qr` component. Refit it without `qr = FALSE`, and do not strip it.")
  }
  if (qr$rank == 0L) {
    abort("The model has no coefficients that can be estimated.")
  }
  head <- seq_len(qr$rank)
  top <- qr$qr[head, , drop = FALSE]
  dimnames(top) <- NULL
  top[.row(dim(top)) > .col(dim(top))] <- 0
  triangle <- top[, head, drop = FALSE]
  aliased <- matrix(0, ncol(top), ncol(top) - qr$rank)
  if (ncol(aliased) > 0L) {
    aliased[qr$pivot, ] <- rbind(
      -solve_upper(triangle, top[, -head, drop = FALSE]),
      diag(ncol(aliased))
    )
  }
  list(kept = qr$pivot[head], triangle = triangle, aliased = aliased)
}

# For `model = FALSE`. The audit then shows whether these are the rows that were fitted.
rebuild_frame <- function(fit, data) {
  call <- fit$call[c(1L, match(c("subset", "weights", "na.action", "offset"), names(fit$call), 0L))]
  call[[1L]] <- quote(stats::model.frame)
  call$formula <- fit$terms
  call$drop.unused.levels <- TRUE
  for (candidate in data_candidates(fit, data)) {
    frame <- attempt(eval(`$<-`(call, "data", candidate()), environment(fit$terms)))
    if (is.data.frame(frame) && nrow(frame) == length(fit$residuals)) {
      return(frame)
    }
  }
  abort_changed_data("The fit kept no model frame")
}

# The rows with weight, or the units that they stand for.
count_rows <- function(model, frequencies = FALSE) {
  if (is.null(model$weights)) {
    model$design$rows
  } else if (frequencies) {
    sum(model$weights)
  } else {
    sum(model$weights > 0)
  }
}

has_unit_dispersion <- function(model) {
  any(model$family$family == c("binomial", "poisson")) || inherits(model$fit, "negbin")
}

has_binary_outcome <- function(model) core_is_binary(list(model$outcome))

# Spreads a vector or matrix over the kept coefficients to one over all of them.
with_aliased <- function(model, kept_values) {
  values <- matrix(0, length(model$coefficients), NCOL(kept_values))
  values[model$kept, ] <- kept_values
  values
}

solve_upper <- function(triangle, right, transpose = FALSE, threads = 1L) {
  core_backsolve(triangle, if (is.matrix(right)) right else cbind(right), transpose, threads)
}
