# Fits from `WeightIt::glm_weightit()` and `WeightIt::lm_weightit()`.

#' @export
as_margins_model.glm_weightit <- function(fit, data = NULL, ...) {
  # Without WeightIt's method, `vcov()` would give the errors of a `glm`.
  check_installed("WeightIt", "for its fits")
  subclass_model(fit, data, function() weightit_covariance(fit))
}

weightit_errors <- c(
  const = "model-based",
  HC0 = "robust (HC0)",
  asympt = "robust (HC0), allowing for the estimation of the weights",
  BS = "bootstrapped by WeightIt",
  FWB = "bootstrapped by WeightIt with fractional weights"
)

weightit_covariance <- function(fit) {
  if (identical(fit$vcov_type, "none")) {
    abort("This WeightIt fit has no covariance. Refit it with another `vcov` than \"none\".")
  }
  covariance <- subclass_covariance(fit)
  if (fit$vcov_type %in% names(weightit_errors)) {
    covariance$description <- weightit_errors[[fit$vcov_type]]
  }
  ways <- attr(fit, "cluster")
  if (!is.null(ways) && fit$vcov_type != "const") {
    ways <- if (is.atomic(ways)) list(cluster = ways) else as.data.frame(ways)
    counts <- lengths(lapply(ways, unique))
    covariance$description <- paste0(
      covariance$description, ", ", describe_fit_clusters(names(ways), counts)
    )
    covariance$clusters <- min(counts)
    covariance$df <- NULL
  }
  covariance
}
