# Fits from `survey::svyolr()`.

#' @export
as_margins_model.svyolr <- function(fit, data = NULL, ...) {
  check_installed("survey", "for survey fits")
  if (!is.null(attr(fit$terms, "offset"))) {
    abort_feature(fit, "an offset")
  }
  # `polr()` makes the fit for replicate weights. Otherwise "cloglog" means the log-log curve.
  replicated <- !is.null(fit[["lp"]])
  family <- polr_family(if (replicated) fit$method else sub("cloglog", "loglog", fit$method))
  sample <- svyolr_sample(fit, replicated)
  names <- c(names(fit$coefficients), names(fit$zeta))
  outside_choice_model(
    fit,
    NULL,
    family,
    polr_report(fit),
    sample$frame,
    covariance = function() {
      if (replicated && "w" %in% names(model.frame(sample$design))) {
        abort(
      "`svyolr()` takes the column `w` for the weights of every replicate, so its errors are ",
      "wrong. Rename that column, and refit."
    )
      }
      list(
        matrix = matrix(fit$var, length(names), dimnames = list(names, names)),
        description = "design-based",
        df = survey::degf(sample$design)
      )
    },
    call = NULL,
    survey = sample$design
  ) |>
    replace("data", list(model.frame(sample$design)))
}

# The `design` of the rows that were fitted, and their `frame`. The fit keeps neither.
svyolr_sample <- function(fit, replicated) {
  # For replicate weights, the formula's environment is that of the call to `svyolr()`.
  name <- if (replicated) quote(design) else match.call(survey::svyolr, fit$call)$design
  sample <- if (is_harmless(name)) {
    attempt({
      design <- eval(name, environment(fit$terms))
      design <- if (length(fit$na.action) > 0L) design[-unclass(fit$na.action), ] else design
      frame <- model.frame(fit$terms, model.frame(design), na.action = na.pass)
      frame[["(weights)"]] <- as.vector(as.matrix(weights(design, type = "sampling")))
      if (nrow(frame) > nrow(fit$fitted.values)) {
        # A calibrated design keeps the rows that were dropped.
        frame <- structure(frame[-unclass(fit$na.action), ], na.action = fit$na.action)
      }
      same <- nrow(frame) == nrow(fit$fitted.values) &&
        isTRUE(all.equal(sum(frame[["(weights)"]]), fit$n)) &&
        (replicated || survey::degf(design) == fit$df.residual + length(fit$coefficients))
      if (same) list(design = design, frame = frame)
    })
  }
  if (is.null(sample$frame)) {
    abort(
      "A \"svyolr\" fit does not keep its design, and `", deparse1(name), "` cannot be found or ",
      "has changed since. Give the design a name, and refit the model with that."
    )
  }
  sample
}
