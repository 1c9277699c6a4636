# Fits from `lm()` and `glm()`, and their subclasses.

#' @export
as_margins_model.lm <- function(fit, data = NULL, ...) {
  if (!is.list(fit) || inherits(fit, c("mlm", "gam", "rms")) || is.null(fit$terms)) {
    abort_class(fit)
  }
  if (!any(class(fit)[1L] == c("glm", "lm", "aov", "negbin"))) {
    return(subclass_model(fit, data, function() subclass_covariance(fit)))
  }
  lm_model(
    fit,
    data,
    scores = working_scores,
    row_information = working_weights,
    refit = if (is_fittable(lm_family(fit))) list(firth = 0),
    check = function(model) check_maximum(model, fit),
    likelihood = function(model) lm_likelihood(model, fit)
  )
}

# A subclass may be another estimator altogether, so only its coefficients and covariance are used.
subclass_model <- function(fit, data, covariance, converged = !isFALSE(fit[["converged"]])) {
  lm_model(fit, data, covariance = covariance, check = function(model) {
    check_other_estimator(model, converged, fit[["iter"]])
  })
}

subclass_covariance <- function(fit) {
  list(
    matrix = explain_failure(vcov(fit), "`vcov()` of the fit failed"),
    description = paste("as reported by", class(fit)[1L]),
    df = if (is_least_squares(lm_family(fit))) length(fit$residuals) - fit$rank
  )
}

lm_family <- function(fit) fit[["family"]] %||% linear_family

linear_family <- list(
  family = "gaussian",
  link = "identity",
  linkfun = identity,
  linkinv = identity
)

# `...` are the model's optional parts.
lm_model <- function(fit, data, ...) {
  note_false_powers(fit$terms)
  family <- lm_family(fit)
  index <- fit[["linear.predictors"]] %||% fit[["fitted.values"]]
  if (length(index) == 0L || length(fit[["residuals"]]) != length(index)) {
    abort("The fit has been stripped of its fitted values or residuals. Refit it, and keep them.")
  }
  frame <- fit[["model"]]
  if (NROW(frame) != length(index) || length(frame) < length(attr(fit$terms, "variables")) - 1L) {
    frame <- rebuild_frame(fit, data, length(index))
  }
  response <- lm_response(fit, frame)
  weighted <- !is.null(.subset2(frame, "(weights)")) || is.matrix(response)
  factor <- read_qr(fit[["qr"]], fit$coefficients) %||% refactorise(fit, frame)
  new_margins_model(
    fit,
    fit$terms,
    frame,
    fit$coefficients,
    index,
    family,
    weights = if (weighted) as.vector(unclass(fit[["prior.weights"]] %||% fit[["weights"]])),
    call = fit$call,
    data = fit[["data"]],
    levels = fit[["xlevels"]],
    contrasts = fit[["contrasts"]],
    omitted = fit[["na.action"]],
    outcome = if (!inherits(fit, "glm")) {
      response
    } else if (length(fit[["y"]]) == length(index)) {
      fit$y
    },
    kept = factor$kept,
    triangle = factor$triangle,
    aliased = factor$aliased,
    dispersion = if (has_unit_dispersion(family)) 1,
    working = list(weights = fit[["weights"]], residuals = fit$residuals),
    ...
  )
}

lm_response <- function(fit, frame) {
  response <- .subset2(frame, 1L)
  if (is.factor(response)) {
    check_two_levels(response, names(frame)[1L])
  }
  if (!inherits(fit, "glm") && (is.factor(response) || is.character(response))) {
    abort(
      "`lm()` cannot fit the ", if (is.factor(response)) "factor" else "text", " `",
      names(frame)[1L], "`. Recode it as 0 and 1, or use `glm_fast()` with `gaussian()`."
    )
  }
  response
}

# `NULL` if the factorisation was dropped or cut down to save space.
read_qr <- function(qr, coefficients) {
  rank <- sum(!is.na(coefficients))
  if (rank == 0L) {
    abort("The model has no coefficients that can be estimated.")
  }
  whole <- is.list(qr) && NROW(qr[["qr"]]) >= rank && NCOL(qr[["qr"]]) == length(coefficients)
  if (!whole || length(qr$pivot) != length(coefficients)) {
    return(NULL)
  }
  head <- seq_len(rank)
  top <- qr$qr[head, , drop = FALSE]
  dimnames(top) <- NULL
  top[.row(dim(top)) > .col(dim(top))] <- 0
  triangle <- top[, head, drop = FALSE]
  aliased <- matrix(0, ncol(top), ncol(top) - rank)
  if (ncol(aliased) > 0L) {
    aliased[qr$pivot, ] <- rbind(
      -solve_upper(triangle, top[, -head, drop = FALSE]),
      diag(ncol(aliased))
    )
  }
  list(kept = qr$pivot[head], triangle = triangle, aliased = aliased)
}

refactorise <- function(fit, frame) {
  design <- make_design(fit$terms, frame, fit[["xlevels"]], fit[["contrasts"]])
  has_weights <- length(fit[["weights"]]) == design$rows
  factor <- if (has_weights || !inherits(fit, "glm")) factorise_design(design, fit[["weights"]])
  if (!identical(factor$kept, which(!is.na(unname(fit$coefficients))))) {
    abort("The fit has been stripped of its `qr` component. Refit it, and keep that.")
  }
  factor
}

# These are the values that sandwich uses.
working_scores <- function(model) {
  scores <- model$working$residuals * (model$working$weights %||% 1)
  attributes(scores) <- NULL
  scores
}

working_weights <- function(model) as.vector(model$working$weights %||% rep(1, model$design$rows))

# A 0/1 outcome's log-likelihood uses the weights as given, where `glm()` rounds them.
lm_likelihood <- function(model, fit) {
  list(
    log_likelihood = if (model$least_squares) {
      normal_log_likelihood(model$audit$pearson, count_rows(model), model$weights)
    } else if (is_binomial(model$family) && has_binary_outcome(model)) {
      -fit$deviance / 2
    } else {
      as.numeric(logLik(fit))
    },
    deviance = fit[["deviance"]],
    null_deviance = fit[["null.deviance"]]
  )
}
