# Wald tests of a `glm_fast()` fit's terms, with its own covariance.

# A difference in deviance is a test only under the model's own variance, with no penalty.
needs_wald <- function(fit) {
  !is.null(fit$covariance$meat) ||
    fit$penalty == "firth" ||
    fit$weight_type == "sampling" ||
    fit$df != if (is_least_squares(fit$family)) fit$df.residual else Inf
}

# The term of each kept coefficient, or 0 for an intercept or threshold.
kept_terms <- function(fit) {
  model <- as_model(fit)
  terms <- coefficient_terms(model$design)
  if (has_choices(model)) {
    terms <- c(rep(terms, model$response$full), integer(model$response$constants))
  }
  terms[model$kept]
}

chosen_axes <- function(chosen) diag(length(chosen))[, chosen, drop = FALSE]

list_formulas <- function(fits) {
  formulas <- vapply(fits, function(fit) deparse1(formula(fit)), "")
  paste0("Model ", seq_along(fits), ": ", formulas, collapse = "\n")
}

# A test is the `count` of its restrictions, its statistic and the `df` of its covariance.
no_test <- c(count = NA, chisq = NA, df = Inf)

# Tests that the kept coefficients times each column of `restrictions` are zero.
wald_row <- function(fit, restrictions) {
  count <- ncol(restrictions)
  covariance <- fit$covariance
  unsupported <- function(...) {
    warn("There is no test of ", counted(count, "coefficient"), ...)
    c(count = count, chisq = NA, df = fit$df)
  }
  if (count == 0L) {
    return(replace(no_test, "count", 0))
  }
  if (isTRUE(count >= covariance$clusters)) {
    only <- paste(" with only", covariance$clusters, "clusters.")
    return(unsupported(only, " It needs more clusters than coefficients."))
  }
  tested <- fit$kept[rowSums(abs(restrictions)) > 0]
  unknown <- names(fit$coefficients)[intersect(tested, without_errors(fit))]
  if (length(unknown) > 0L) {
    return(unsupported(", because ", ticked(unknown), " has no standard error."))
  }
  # Orthogonal restrictions keep the test accurate when the columns are nearly collinear.
  root <- qr(whiten(covariance, restrictions), tol = 0)
  estimates <- crossprod(restrictions, fit$coefficients[fit$kept])
  estimates <- backsolve(qr.R(root), estimates, transpose = TRUE)
  spread <- scaled_eigen(covariances(qr.Q(root), covariance$meat))
  if (min(spread$values) < 1e-10) {
    return(unsupported(", because their covariance is singular. Too few clusters can cause that."))
  }
  chisq <- sum(crossprod(spread$vectors, estimates / spread$sizes)^2 / spread$values)
  c(count = count, chisq = chisq, df = fit$df)
}

# Type II tests. A term's statistic is that of the term and all that contain it, less that of those
# others alone.
wald_by_term <- function(fit) {
  terms <- kept_terms(fit)
  members <- attr(fit$terms, "factors") > 0L
  tests <- lapply(seq_along(labels(fit$terms)), function(term) {
    containing <- which(colSums(members[, term] & !members) == 0L)
    test <- wald_row(fit, chosen_axes(terms %in% containing))
    others <- terms %in% setdiff(containing, term)
    if (any(others) && !is.na(test[["chisq"]])) {
      test["chisq"] <- test[["chisq"]] - wald_row(fit, chosen_axes(others))[["chisq"]]
    }
    if (any(terms == term)) replace(test, "count", sum(terms == term)) else no_test
  })
  heading <- "Each term after all others, but those that contain it"
  wald_table(data.frame(row.names = labels(fit$terms)), tests, fit, heading)
}

wald_by_fit <- function(fits) {
  tests <- c(list(no_test), Map(wald_between, fits[-length(fits)], fits[-1L]))
  largest <- fits[[which.max(vapply(fits, `[[`, 0L, "rank"))]]
  if (any(vapply(fits, needs_wald, NA)) && !needs_wald(largest)) {
    abort("The fits have different kinds of standard error. Give each the same `vcov`.")
  }
  wald_table(data.frame(row.names = seq_along(fits)), tests, largest, list_formulas(fits))
}

# Tests whether the larger fit's index is one that the smaller fit could give too.
wald_between <- function(small, large) {
  if (small$rank > large$rank) {
    return(wald_between(large, small))
  }
  if (!identical(small$absorbed$ways, large$absorbed$ways)) {
    abort("Wald tests compare fits with the same fixed effects. Compare others with `AIC()`.")
  }
  inner <- as_model(small)
  outer <- as_model(large)
  not_nested <- function() abort("The fits are not nested, so compare them with `AIC()`.")
  if (!identical(model.offset(model.frame(small)), model.offset(model.frame(large)))) {
    not_nested()
  }
  # Fixed effects span a constant, which their design lacks.
  added <- !is.null(outer$absorbed)
  outer$design[c("offsets", "intercept")] <- list(integer(), outer$design$intercept || added)
  small_names <- names(small$coefficients)
  large_names <- names(large$coefficients)[large$kept]
  # If a variable was recoded between the fits, one name can stand for two columns.
  alike <- function(name) {
    same_values(inner$frame[[name]], outer$frame[[name]]) &&
      identical(levels(inner$frame[[name]]), levels(outer$frame[[name]])) &&
      identical(small$contrasts[[name]], large$contrasts[[name]])
  }
  if (!all(vapply(intersect(names(inner$frame), names(outer$frame)), alike, NA))) {
    small_names <- paste(small_names, "(as it was coded)")
  }
  if (has_choices(outer) && !all(small_names[small$kept] %in% large_names)) {
    abort(
      "The larger fit lacks ", ticked(setdiff(small_names[small$kept], large_names)),
      ". If the fits are nested, write the terms that they share in the same way."
    )
  }
  # A column under another name, as `x` is in `poly(x, 2)`, is found by least squares.
  renamed <- lapply(small$kept[!small_names[small$kept] %in% large_names], function(k) {
    column <- design_product(inner$design, chosen_axes(seq_along(small_names) == k), 1L)[, 1L]
    core <- core_fit(outer$design, identity_link, column, outer$weights, read_control(), 1L)
    if (-core$log_likelihood > 1e-14 * weighted_total(column^2, outer$weights)) {
      not_nested()
    }
    core$coefficients[large$kept + added]
  })
  restrictions <- chosen_axes(!large_names %in% small_names[small$kept])
  if (length(renamed) > 0L) {
    spanned <- qr(crossprod(restrictions, do.call(cbind, renamed)), tol = 0)
    restrictions <- restrictions %*% qr.Q(spanned, TRUE)[, -seq_along(renamed), drop = FALSE]
  }
  wald_row(large, restrictions)
}

wald_table <- function(table, tests, fit, heading) {
  tests <- as.data.frame(t(vapply(tests, identity, no_test)))
  ratio <- tests$chisq / tests$count
  p <- pf(ratio, tests$count, tests$df, lower.tail = FALSE)
  table$Df <- table$Df %||% tests$count
  if (is.finite(fit$df)) {
    table[c("Res.Df", "F", "Pr(>F)")] <- list(replace(tests$df, is.na(p), NA), ratio, p)
  } else {
    table[c("Chisq", "Pr(>Chisq)")] <- list(tests$chisq, p)
  }
  errors <- paste0("Wald tests. Standard errors: ", fit$covariance$description, ".\n")
  structure(table, heading = c(heading, errors), class = c("anova", "data.frame"))
}
