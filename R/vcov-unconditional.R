# Errors that treat the covariates as sampled too. A row's influence on an average is its own
# deviation from that average, plus what it does to the average through the coefficients.
unconditional_inference <- function(job, result, choice) {
  model <- job$model
  choice <- unconditional_errors(job, choice)
  triangle <- information_triangle(model, choice)
  root <- solve_upper(triangle, kept_rows(model, result$jacobian), transpose = TRUE)
  influence <- influence_function(job, result, with_aliased(model, solve_upper(triangle, root)))
  chunks <- row_chunks(model$design$rows, job$size)
  if (!is.null(model$survey)) {
    check_table_size(job$size, model$design$rows)
    return(list(
      root = diag(job$size),
      meat = survey_covariance(model, do.call(rbind, lapply(chunks, influence))),
      description = "unconditional, design-based",
      df = choice$df %||% model$covariance()$df
    ))
  }
  clusters <- read_clusters(model, choice)
  meat <- if (is.null(clusters)) {
    independent_influence(model, choice, influence, chunks) +
      within_row_influence(model, choice, triangle, root)
  } else {
    sum_over_clusterings(clusters, function(clustering) {
      clustered_influence(clustering, influence, chunks, job$size)
    })
  }
  list(
    root = diag(job$size),
    meat = meat * small_sample_factor(model, choice),
    description = paste0("unconditional, ", describe_errors(choice, clusters)),
    clusters = fewest_clusters(clusters),
    df = choice$df %||%
      if (is.null(clusters)) residual_df(model, choice) else fewest_clusters(clusters) - 1
  )
}

unconditional_errors <- function(job, choice) {
  check_known_scores(job$model, "Unconditional errors")
  if (!job$sample$fitted || job$options$where != "observed") {
    abort(
      "`vce = \"unconditional\"` is for averages over the estimation sample, so it takes neither ",
      "`data` nor `where`. Those fix the covariates, so `vcov = \"robust\"` is the counterpart."
    )
  }
  if (job$size > limits$joint_estimates) {
    abort(
      "`vce = \"unconditional\"` handles up to ", with_commas(limits$joint_estimates),
      " estimates at once, not ", with_commas(job$size), "."
    )
  }
  if (is.null(choice$vcov) && choice$kind == "model") {
    choice$kind <- "robust"
  }
  if (is.null(job$model$survey) && !choice$kind %in% c("robust", "HC0", "HC1", "cluster")) {
    abort(
      "`vce = \"unconditional\"` is a sandwich estimator, so `vcov` must be \"robust\", \"HC0\", ",
      "\"HC1\" or clusters."
    )
  }
  choice
}

# Runs of rows whose matrices of `width` columns stay small.
row_chunks <- function(rows, width) {
  size <- max(1024, 2e6 %/% width)
  lapply(seq.int(1, rows, by = size), function(first) first:min(rows, first + size - 1))
}

# A function that gives the influence of some rows, with a column for each estimate.
influence_function <- function(job, result, through_coefficients) {
  model <- job$model
  scores <- model$scores(model)
  codes <- job$sample$groups$codes %||% rep(1L, model$design$rows)
  weights <- job$sample$weights %||% rep(1, model$design$rows)
  shares <- weights / as.vector(rowsum(weights, codes))[codes]
  function(rows) {
    sample <- if (length(rows) == model$design$rows) job$sample else sample_rows(job$sample, rows)
    influence <- scores[rows] * design_product(sample$design, through_coefficients, model$threads)
    units <- over_points(job, sample = sample, function(sample, plan) {
      core_units(sample$design, plan, model$coefficients, model$threads)
    })
    for (point in seq_along(units)) {
      for (effect in seq_along(units[[point]])) {
        estimate <- ((effect - 1L) * length(units) + point - 1L) * job$groups + codes[rows]
        cells <- seq_along(rows) + length(rows) * (estimate - 1)
        influence[cells] <- influence[cells] +
          shares[rows] * (units[[point]][[effect]] - result$estimate[estimate])
      }
    }
    influence[, result$no_error] <- 0
    influence
  }
}

independent_influence <- function(model, choice, influence, chunks) {
  meat <- 0
  for (rows in chunks) {
    copies <- if (choice$frequencies) pmax(model$weights[rows], 1) else 1
    meat <- meat + crossprod(influence(rows) / sqrt(copies))
  }
  meat
}

within_row_influence <- function(model, choice, triangle, root) {
  squares <- if (choice$frequencies) squares_within_rows(model, choice) else 0
  if (identical(squares, 0)) 0 else covariances(root, whitened_gram(model, triangle, squares))
}

clustered_influence <- function(clustering, influence, chunks, size) {
  check_table_size(size, clustering$count)
  totals <- matrix(0, clustering$count, size)
  for (rows in chunks) {
    codes <- clustering$codes[rows]
    present <- unique(codes)
    totals[present, ] <- totals[present, ] + rowsum(influence(rows), codes, reorder = FALSE)
  }
  crossprod(totals)
}
