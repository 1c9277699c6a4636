# What kind of errors a fixest fit has, and on which clusters.

fixest_errors <- function(covariance) {
  attr(covariance, "vcov_type") %||% attr(covariance, "type") %||% "supplied"
}

# The fit's clusters as a formula, or `NULL`.
fixest_clusters <- function(fit) {
  kind <- fixest_errors(fit$cov.scaled %||% vcov(fit, attr = TRUE))
  if (!grepl("^Clustered [(].*[)]$", kind)) {
    return(NULL)
  }
  ways <- sub("^Clustered [(](.*)[)]$", "\\1", kind)
  vectors <- if (is.list(fit$summary_flags$vcov)) fit$summary_flags$vcov$vcov_vars
  if (length(vectors) == 1L) {
    # A vector goes by its name, or else by "cluster". A column of that name may hold other values.
    given <- if (ways == "cluster") fit$call$cluster else as.name(ways)
    data <- if (ways != "cluster" && is_harmless(fit$call$data)) {
      attempt(eval(fit$call$data, fit$call_env))
    }
    found <- if (is.symbol(given) || is_accessor(given)) attempt(eval(given, data, fit$call_env))
    return(
      if (identical(as.vector(found), as.vector(vectors[[1L]]))) eval(call("~", given), baseenv())
    )
  }
  crossed <- gregexpr("combine_fixef\\w*[(][^()]*[)]", ways)
  regmatches(ways, crossed) <- lapply(regmatches(ways, crossed), function(text) {
    gsub(", ", ":", gsub("^\\w+[(]|[)]$", "", text))
  })
  as.formula(paste("~", chartr("&^", "+:", ways)), baseenv())
}

describe_fixest_errors <- function(kind, clusters, count) {
  if (is.null(clusters)) {
    return(switch(kind, IID = "model-based", `Heteroskedasticity-robust` = "robust", kind))
  }
  ways <- labels(terms(clusters))
  if (length(ways) > 1L) {
    paste("clustered by", enumerate(ways))
  } else {
    describe_fit_clusters(ways, count)
  }
}
