# Errors from each row's whole influence on the estimates of one model or of several. Through the
# coefficients, that is what a sandwich sums. Unconditional errors add the row's own deviation from
# the average, and several models' values side by side give their joint covariance (Mize, Doan and
# Long 2019).

# Whether the errors that were asked for can be had from influence values.
allows_influence <- function(run) {
  allows_sandwich(run) && !is_streamed(run$job$observed) && !is_streamed(run$job$model)
}

allows_sandwich <- function(run) {
  !is.null(run$job$model$scores) &&
    (is.null(run$choice$vcov) || run$choice$kind %in% c("robust", "HC0", "HC1", "cluster"))
}

# An inference for each run, all in the same coordinates.
joint_inference <- function(runs) {
  models <- lapply(runs, function(run) run$job$model)
  pieces <- lapply(runs, run_influence)
  rows <- match_models(models)
  parts <- unlist(Map(place_parts, pieces, rows$places), recursive = FALSE)
  root <- block_diagonal(lapply(pieces, `[[`, "root"))
  if (is_survey_list(models)) {
    sums <- list(meat = survey_covariance(models, rows, influence_values(parts, rows$count, root)))
    root <- diag(ncol(root))
  } else {
    clusters <- shared_clusters(pieces, rows)
    sums <- sum_influence(parts, rows$count, clusters, shared_copies(pieces, rows))
  }
  # A model's coefficients come first among its parts.
  starts <- cumsum(c(0L, vapply(pieces, function(piece) nrow(piece$root), 0L)))
  own <- function(k) starts[k] + seq_len(nrow(pieces[[k]]$covariance$triangle))
  for (k in which(lengths(lapply(pieces, `[[`, "extra")) > 0L)) {
    sums$meat[own(k), own(k)] <- sums$meat[own(k), own(k)] + pieces[[k]]$extra
  }
  owner <- rep(seq_along(runs), vapply(runs, function(run) run$job$size, 0))
  lapply(seq_along(runs), function(k) {
    piece <- pieces[[k]]
    meats <- lapply(sums$ways, function(meat) meat[own(k), own(k), drop = FALSE])
    piece$covariance["blind"] <- list(find_blind(piece$model, piece$choice, piece, meats))
    columns <- root[, owner == k, drop = FALSE]
    new_inference(columns, meat = sums$meat, covariance = piece$covariance, rows = rows$count)
  })
}

# One run's `sandwich_bread()`, with its `model`, its `choice`, the `columns` of its clusters, the
# `parts` of its influence, and the `root` that turns them into that on its estimates.
run_influence <- function(run) {
  model <- run$job$model
  choice <- influence_choice(run)
  columns <- cluster_columns(model, choice)
  piece <- sandwich_bread(model, choice, make_clusters(choice, columns, model$weights))
  if (!is.null(model$survey)) {
    piece$factor <- 1
    piece$covariance$description <- "design-based"
    piece$covariance$df <- choice$df %||% model$covariance()$df
  }
  piece$parts <- list(bread_part(model, choice, piece))
  root <- whiten(piece$covariance, kept_rows(model, run$averages$jacobian), model$threads)
  if (run$job$options$vce == "unconditional") {
    deviation <- deviation_influence(run, if (!is.null(piece$jackknife)) piece$clusters[[1L]])
    piece$parts[[2L]] <- deviation$part
    root <- rbind(root, deviation$root)
    piece$covariance$description <- paste("unconditional,", piece$covariance$description)
  } else {
    # The clusters' deviations would hold the noise that this stands in for.
    piece$extra <- piece$jackknife$extra %||% missed_meat(run, piece$covariance)
  }
  root[, run$averages$no_error] <- 0
  piece$root <- root * sqrt(piece$factor)
  c(piece, list(model = model, choice = choice, columns = columns))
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
shared_clusters <- function(pieces, rows) {
  formulas <- lapply(pieces, function(piece) if (!is.null(piece$clusters)) piece$choice$vcov[[2L]])
  if (length(unique(formulas)) > 1L) {
    abort("The models were fitted with different clusters. Choose one set for all, in `vcov`.")
  }
  if (length(pieces) == 1L || is.null(formulas[[1L]])) {
    return(pieces[[1L]]$clusters)
  }
  columns <- do.call(Map, c(list, unname(lapply(pieces, `[[`, "columns"))))
  make_clusters(pieces[[1L]]$choice, lapply(columns, merge_column, rows, "their clusters"), NULL)
}

# The units that each row stands for, or `NULL` if each is one.
shared_copies <- function(pieces, rows) {
  if (!any(vapply(pieces, function(piece) piece$choice$frequencies, NA))) {
    return(NULL)
  }
  if (any(vapply(pieces, function(piece) piece$choice$trials, NA))) {
    # How one row's trials vary together in two different outcomes is not in the data.
    outcomes <- lapply(pieces, function(piece) as.vector(piece$model$outcome))
    merge_column(outcomes, rows, "their counts of successes")
  }
  copies <- lapply(pieces, function(piece) {
    if (piece$choice$frequencies) piece$model$weights else rep(1, piece$model$design$rows)
  })
  merge_column(copies, rows, "their frequency weights")
}
