# Fits from `lm()` and `glm()`, and their subclasses.

#' @export
as_margins_model.lm <- function(fit, data = NULL, ...) {
  if (!is.list(fit) || inherits(fit, c("mlm", "gam", "rms"))) {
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
subclass_model <- function(fit, data, covariance, converged = !isFALSE(fit[["converged"]]), ...) {
  check <- function(model) check_other_estimator(model, converged, fit[["iter"]])
  lm_model(fit, data, covariance = covariance, check = check, ..., factorised = FALSE)
}

subclass_covariance <- function(fit, description = paste("as reported by", class(fit)[1L])) {
  list(
    matrix = explain_failure(vcov(fit), "`vcov()` of the \"", class(fit)[1L], "\" fit failed"),
    description = description,
    df = if (is_least_squares(lm_family(fit))) length(fit$residuals) - sum(!is.na(coef(fit)))
  )
}

describe_fit_clusters <- function(names, counts) {
  describe_clusters(Map(list, name = names, count = counts))
}

lm_family <- function(fit) .subset2(fit, "family") %||% linear_family

linear_family <- unclass(gaussian())

# `...` are the model's optional parts. One that is not `factorised` has only its own covariance.
lm_model <- function(original, data, ..., factorised = TRUE) {
  # Each `[[` on the fit itself would look for a method.
  fit <- unclass(original)
  is_glm <- inherits(original, "glm")
  rows <- length(fit[["residuals"]])
  # `butcher` and the like save space by emptying parts of a fit.
  part <- function(name, needed = TRUE) {
    if (rows > 0L && length(fit[[name]]) == rows) {
      fit[[name]]
    } else if (needed) {
      abort_stripped(name)
    }
  }
  terms <- if (inherits(fit[["terms"]], "terms")) fit$terms else abort_stripped("terms")
  note_false_powers(terms)
  residuals <- part("residuals")
  index <- part(if (is_glm) "linear.predictors" else "fitted.values")
  if (all(is.na(fit[["coefficients"]]))) {
    abort("The model has no coefficients that can be estimated.")
  }
  family <- lm_family(fit)
  if (is_glm && !all(c("family", "link", "linkfun", "linkinv") %in% names(fit[["family"]]))) {
    abort_stripped("family")
  }
  frame <- fit[["model"]]
  columns <- match(names(attr(terms, "dataClasses")), attr(frame, "names"))
  if (.row_names_info(frame, 2L) != rows || anyNA(columns)) {
    frame <- rebuild_frame(fit, data, rows)
  }
  response <- lm_response(original, frame)
  weighted <- !is.null(.subset2(frame, "(weights)")) || has_count_columns(frame)
  weights <- part("weights", needed = factorised && (is_glm || weighted))
  factor <- if (factorised) read_qr(fit) %||% refactorise(fit, frame, weights)
  new_margins_model(
    original,
    terms,
    frame,
    fit$coefficients,
    index,
    family,
    weights = if (weighted) as.vector(unclass(part(if (is_glm) "prior.weights" else "weights"))),
    call = fit[["call"]],
    data = fit[["data"]],
    levels = fit[["xlevels"]],
    contrasts = fit[["contrasts"]],
    omitted = fit[["na.action"]] %||% attr(frame, "na.action"),
    outcome = if (is_glm) part("y", needed = FALSE) else response,
    kept = factor$kept,
    triangle = factor$triangle,
    aliased = factor$aliased,
    dispersion = if (has_fixed_dispersion(original, family)) 1,
    working = list(weights = weights, residuals = residuals),
    ...
  )
}

# R estimates the dispersion of a negative binomial, unless `glm.nb()` fitted it.
has_fixed_dispersion <- function(fit, family) {
  has_unit_dispersion(family) && (!startsWith(family$family, "Negative") || inherits(fit, "negbin"))
}

abort_stripped <- function(part) {
  abort("The fit has been stripped of its `", part, "`. Refit it, and keep that.")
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
read_qr <- function(fit) {
  qr <- unclass(fit[["qr"]])
  count <- length(fit$coefficients)
  kept <- seq_len(sum(!is.na(fit$coefficients)))
  size <- if (is.list(qr)) c(dim(qr[["qr"]]), length(qr$pivot))
  if (length(size) != 3L || size[1L] < length(kept) || any(size[-1L] != count) || qr$qr[1L] == 0) {
    return(NULL)
  }
  top <- qr$qr[kept, , drop = FALSE]
  dimnames(top) <- NULL
  top[.row(dim(top)) > .col(dim(top))] <- 0
  triangle <- top[, kept, drop = FALSE]
  aliased <- matrix(0, count, count - length(kept))
  if (length(kept) < count) {
    combinations <- solve_upper(triangle, top[, -kept, drop = FALSE])
    aliased[qr$pivot, ] <- rbind(-combinations, diag(ncol(aliased)))
  }
  list(kept = qr$pivot[kept], triangle = triangle, aliased = aliased)
}

refactorise <- function(fit, frame, weights) {
  design <- make_design(fit$terms, frame, fit[["xlevels"]], fit[["contrasts"]])
  factor <- factorise_design(design, weights)
  if (!identical(factor$kept, which(!is.na(unname(fit$coefficients))))) {
    abort_stripped("qr")
  }
  factor
}

# These are the values that sandwich uses.
working_scores <- function(model) {
  `attributes<-`(model$working$residuals * (model$working$weights %||% 1), NULL)
}

working_weights <- function(model) as.vector(model$working$weights %||% rep(1, model$design$rows))

# A 0/1 outcome's log-likelihood uses the weights as given, where `glm()` rounds them.
lm_likelihood <- function(model, fit) {
  measure <- function(name) c(.subset2(fit, name), NA_real_)[[1L]]
  list(
    log_likelihood = if (model$least_squares) {
      normal_log_likelihood(model$audit$pearson, count_rows(model), model$weights)
    } else if (is_binomial(model$family) && has_binary_outcome(model)) {
      -measure("deviance") / 2
    } else if (all(lengths(fit[c("aic", "rank")]) == 1L)) {
      as.numeric(logLik(fit))
    },
    deviance = measure("deviance"),
    null_deviance = measure("null.deviance")
  )
}
