# The covariance of a `glm_fast()` fit with a random intercept, whose units are its groups.

# The covariance that was asked for at the fit, of the kept coefficients and a variance that is not
# zero.
mixed_covariance <- function(fit) {
  asked <- asked_covariance(NULL, Filter(length, fit$random$errors))
  # A function in `vcov` must find the default errors in the fit.
  fit$random$errors <- NULL
  fit$covariance <- fixed_covariance(model_based_covariance(fit), fit$rank)
  fit$df <- Inf
  asked$kind <- covariance_kind(asked$vcov %||% "model", list(scores = identity))
  covariance <- switch(
    asked$kind,
    model = fit$covariance$whole,
    supplied = supplied_covariance(as_model(fit, random = "integrate"), asked),
    mixed_sandwich(fit, asked)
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
mixed_sandwich <- function(fit, choice) {
  named <- startsWith(choice$kind, "HC")
  if (named || identical(choice$cluster_type, "jackknife")) {
    refuse_mixed(
      if (named) paste0("`vcov = \"", choice$kind, "\"`") else "The jackknife",
      "Use `vcov = \"robust\"`, which clusters on its groups."
    )
  }
  model <- as_model(fit)
  random <- fit$random
  clusters <- read_clusters(model, choice) %||%
    list(c(random[c("name", "codes", "count")], weight = 1))
  for (way in single_ways(clusters)) {
    if (!is_nested(list(as_way(random$codes, random$count)), list(way), model$weights)) {
      abort(
        "Each group of `", random$name, "` must lie within one cluster, but `", way$name,
        "` splits some. Cluster on the groups, or on something larger."
      )
    }
  }
  triangle <- model_based_covariance(fit)$triangle
  count <- fewest_clusters(clusters)
  meat <- sum_influence(list(mixed_part(fit, triangle)), model$design$rows, clusters)$meat
  description <- paste0(describe_clusters(clusters), information_note(fit))
  new_covariance(description, count - 1, triangle, meat * count / (count - 1), clusters = count)
}

# Each row's share of its group's score, in the kept coefficients and in a variance that is not
# zero. Only sums over whole groups mean anything.
mixed_part <- function(fit, triangle) {
  model <- as_model(fit)
  sd <- sqrt(fit$random$variance)
  rows <- evaluate_mixed(model, fit$random$codes, fit, sd)
  reads <- list(
    list(design = model$design, multiplier = rows$score),
    list(design = columns_design(1, model$design$rows), multiplier = rows$sd_score / (2 * sd))
  )
  size <- length(model$coefficients) + (sd > 0)
  kept <- c(fit$kept, if (sd > 0) size)
  design_part(stack_designs(reads[c(TRUE, sd > 0)]), NULL, size, model$threads, kept, triangle)
}
