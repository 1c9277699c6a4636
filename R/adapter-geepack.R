# Fits from `geepack::geeglm()`.

#' @export
as_margins_model.geeglm <- function(fit, data = NULL, ...) {
  # Without geepack's method, `vcov()` would give the errors of a `glm`.
  check_installed("geepack", "for GEE fits")
  covariance <- function() {
    clusters <- length(fit$geese$clusz)
    # geepack starts a new cluster wherever the id changes.
    if (clusters > length(unique(fit$id))) {
      abort(
        "`geeglm()` took ", counted(length(unique(fit$id)), "id"), " for ", with_commas(clusters),
        " clusters, because the rows of each are not together. Sort the data by `",
        deparse1(fit$call$id), "`, and refit."
      )
    }
    if (clusters < length(unique(fit$id))) {
      abort(
        "`geeglm()` merged ", counted(length(unique(fit$id)), "id"), " into ",
        counted(clusters, "cluster"), ", as it does with text. Make `", deparse1(fit$call$id),
        "` a factor, and refit."
      )
    }
    kind <- if (fit$std.err == "san.se") "GEE sandwich, " else "GEE jackknife, "
    list(
      matrix = vcov(fit),
      description = paste0(kind, describe_fit_clusters(deparse1(fit$call$id), clusters)),
      clusters = clusters
    )
  }
  subclass_model(fit, data, covariance, converged = fit$geese$error == 0L)
}
