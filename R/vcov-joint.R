# Errors from each row's whole influence on the estimates of one model or of several. Through the
# coefficients, that is what a sandwich sums. Unconditional errors add the row's own deviation from
# the average, and several models' values side by side give their joint covariance (Mize, Doan and
# Long 2019).

influence_kinds <- c("robust", "HC0", "HC1", "cluster")

# Whether the errors that were asked for can be had from influence values.
allows_influence <- function(run) {
  allows_sandwich(run) && !is_streamed(run$job$observed) && !is_streamed(run$job$model)
}

allows_sandwich <- function(run) {
  asked <- !is.null(run$choice$vcov)
  !is.null(run$job$model$scores) && (!asked || run$choice$kind %in% influence_kinds)
}

# An inference for each run, all in the same coordinates.
joint_inference <- function(runs) {
  models <- lapply(runs, function(run) run$job$model)
  runs <- lapply(runs, function(run) replace(run, "choice", list(influence_choice(run))))
  pieces <- lapply(runs, run_influence)
  rows <- match_models(models)
  parts <- unlist(Map(place_parts, pieces, rows$places), recursive = FALSE)
  root <- block_diagonal(lapply(pieces, `[[`, "root"))
  survey <- shared_survey(models)
  if (is.null(survey)) {
    clusters <- shared_clusters(runs, pieces, rows)
    sums <- sum_influence(parts, rows$count, clusters, shared_copies(runs, rows))
  } else {
    sums <- list(meat = survey_covariance(models, rows, influence_values(parts, rows$count, root)))
    root <- diag(ncol(root))
  }
  starts <- cumsum(c(0L, vapply(pieces, function(piece) nrow(piece$root), 0L)))
  owner <- rep(seq_along(runs), vapply(runs, function(run) run$job$size, 0))
  lapply(seq_along(runs), function(k) {
    # A model's coefficients come first among its parts.
    own <- starts[k] + seq_len(nrow(pieces[[k]]$covariance$triangle))
    meats <- lapply(sums$ways, function(meat) meat[own, own, drop = FALSE])
    covariance <- with_blind(
      models[[k]],
      runs[[k]]$choice,
      pieces[[k]]$covariance,
      meats,
      pieces[[k]]$clusters
    )
    unconditional <- runs[[k]]$job$options$vce == "unconditional"
    new_inference(
      root[, owner == k, drop = FALSE],
      paste0(if (unconditional) "unconditional, ", covariance$description),
      covariance$df,
      sums$meat,
      clusters = covariance$clusters,
      covariance = covariance,
      rows = rows$count
    )
  })
}

# The `parts` of one run's influence, and the `root` that turns them into that on its estimates.
run_influence <- function(run) {
  job <- run$job
  model <- job$model
  choice <- run$choice
  columns <- cluster_columns(model, choice)
  clusters <- make_clusters(choice, columns, model$weights)
  bread <- sandwich_bread(model, choice, clusters)
  if (!is.null(model$survey)) {
    bread$factor <- 1
    bread$covariance$description <- "design-based"
    bread$covariance$df <- choice$df %||% model$covariance()$df
  }
  parts <- list(bread$part)
  root <- whiten(bread$covariance, kept_rows(model, run$averages$jacobian), model$threads)
  if (job$options$vce == "unconditional") {
    own <- deviation_influence(run, if (uses_jackknife(choice, clusters)) clusters[[1L]])
    # The clusters' deviations hold the noise that `extra` stands in for.
    parts <- list(replace(bread$part, "extra", list(NULL)), own$part)
    root <- rbind(root, own$root)
  }
  root[, run$averages$no_error] <- 0
  list(
    parts = parts,
    root = root * sqrt(bread$factor),
    covariance = bread$covariance,
    columns = columns,
    clusters = clusters
  )
}

influence_choice <- function(run) {
  check_known_scores(run$job$model, "Unconditional errors")
  if (!allows_sandwich(run)) {
    abort(
      "`vce = \"unconditional\"` is a sandwich estimator, so `vcov` must be \"robust\", \"HC0\", ",
      "\"HC1\" or clusters."
    )
  }
  choice <- run$choice
  if (!is.null(choice$vcov)) {
    return(choice)
  }
  # A comparison of models keeps each one's default view that its counts are independent units.
  if (run$job$options$vce == "delta" && any(choice$weight_type == c("trials", "frequency"))) {
    choice[c("frequencies", "units")] <- list(TRUE, count_rows(run$job$model, TRUE))
  }
  replace(choice, c("kind", "own"), list("robust", FALSE))
}

place_parts <- function(piece, places) {
  lapply(piece$parts, function(part) {
    replace(part, "rows", list(if (is.null(places)) part$rows else take_rows(places, part$rows)))
  })
}

# Each model has clusters of its own rows, and they must agree where the rows are shared.
shared_clusters <- function(runs, pieces, rows) {
  if (length(runs) == 1L) {
    return(pieces[[1L]]$clusters)
  }
  formulas <- lapply(runs, function(run) if (run$choice$kind == "cluster") run$choice$vcov[[2L]])
  if (length(unique(formulas)) > 1L) {
    abort("The models were fitted with different clusters. Choose one set for all, in `vcov`.")
  }
  if (!is.null(formulas[[1L]])) {
    columns <- do.call(Map, c(list, lapply(pieces, `[[`, "columns")))
    columns <- lapply(columns, merge_column, rows, "their clusters")
    make_clusters(runs[[1L]]$choice, columns, NULL)
  }
}

shared_copies <- function(runs, rows) {
  counted <- vapply(runs, function(run) run$choice$frequencies, NA)
  if (any(counted)) {
    copies <- lapply(runs, function(run) {
      if (run$choice$frequencies) run$job$model$weights else rep(1, run$job$model$design$rows)
    })
    trials <- function(run) !run$choice$binary && counts_successes(run$job$model)
    if (any(vapply(runs, trials, NA))) {
      # How one row's trials vary together in two different outcomes is not in the data.
      outcomes <- lapply(runs, function(run) as.vector(run$job$model$outcome))
      merge_column(outcomes, rows, "their counts of successes")
    }
    merge_column(copies, rows, "their frequency weights")
  }
}
