# The covariance of a `glm_fast()` fit with a random intercept, whose units are its groups.

# The covariance that was asked for at the fit, of the kept coefficients and a variance that is not
# zero.
mixed_covariance <- function(fit) {
  asked <- asked_covariance(list(), as.list(fit$random$errors))
  # A function in `vcov` must find the default errors in the fit.
  fit$random$errors <- NULL
  fit$covariance <- fixed_covariance(model_based_covariance(fit), fit$rank)
  fit$df <- Inf
  kind <- covariance_kind(asked$vcov %||% "model", list(scores = identity))
  choice <- list(kind = kind, vcov = asked$vcov)
  covariance <- switch(
    kind,
    model = fit$covariance$whole,
    supplied = supplied_covariance(as_model(fit, random = "integrate"), choice),
    mixed_sandwich(fit, as_model(fit), choice, asked$cluster_type)
  )
  covariance$df <- asked$df %||% covariance$df
  covariance
}

model_based_covariance <- function(fit) {
  description <- paste0("model-based", information_note(fit))
  new_covariance(description, Inf, fit$random$triangle %||% fit$triangle)
}

# A variance at zero leaves the pooled fit, with its expected information.
information_note <- function(fit) if (fit$random$variance > 0) ", observed information"

# As in Stata's panel commands, "robust" clusters on the groups.
mixed_sandwich <- function(fit, model, choice, cluster_type) {
  if (startsWith(choice$kind, "HC") || identical(cluster_type, "jackknife")) {
    abort(
      if (is.null(cluster_type)) paste0("`vcov = \"", choice$kind, "\"`") else "The jackknife",
      " is not available with a random intercept. Use `vcov = \"robust\"`, which clusters on its ",
      "groups."
    )
  }
  random <- fit$random
  clusters <- read_clusters(model, choice) %||%
    list(list(name = random$name, codes = random$codes, count = random$count, weight = 1))
  triangle <- random$triangle %||% fit$triangle
  scores <- solve_upper(triangle, group_scores(fit), transpose = TRUE)
  sums <- lapply(clusters, function(clustering) {
    clustering$weight * crossprod(rowsum(t(scores), group_clusters(fit, clustering)))
  })
  count <- fewest_clusters(clusters)
  description <- paste0(describe_clusters(clusters), information_note(fit))
  new_covariance(
    description,
    count - 1,
    triangle,
    Reduce(`+`, sums) * count / (count - 1),
    1,
    count
  )
}

# The cluster of each group.
group_clusters <- function(fit, clustering) {
  counted <- if (!is.null(fit$prior.weights)) which(fit$prior.weights > 0)
  groups <- take_rows(fit$random$codes, counted)
  codes <- take_rows(clustering$codes, counted)
  clusters <- replace(integer(fit$random$count), groups, codes)
  if (any(clusters[groups] != codes)) {
    abort(
      "Each group of `", fit$random$name, "` must lie within one cluster, but ",
      ticked(clustering$name), " splits some. Cluster on the groups, or on something larger."
    )
  }
  clusters
}

# Each group's score, as a column, in the kept coefficients and then in a variance that is not zero.
group_scores <- function(fit) {
  model <- as_model(fit)
  random <- fit$random
  sd <- sqrt(random$variance)
  rows <- evaluate_mixed(model, random$codes, fit, sd)
  sums <- core_group_sums(model$design, rows$score, random$codes, model$threads)
  rbind(
    sums[fit$kept, , drop = FALSE],
    if (sd > 0) rowsum(rows$sd_score, random$codes)[, 1L] / (2 * sd)
  )
}
