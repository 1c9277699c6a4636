# Robust and clustered covariances of the coefficients.

sandwich_covariance <- function(model, choice) {
  clusters <- if (is_streamed(model)) {
    streamed_clusters(model, choice)
  } else {
    read_clusters(model, choice)
  }
  bread <- sandwich_bread(model, choice, clusters)
  sums <- if (is.null(bread$part)) {
    over_chunks(model, sum_scores, choice, bread$covariance$triangle)
  } else if (is.null(clusters)) {
    sum_scores(model, choice, part = bread$part)
  } else {
    sum_influence(list(bread$part), length(clusters[[1L]]$codes), clusters)
  }
  covariance <- with_blind(model, choice, bread$covariance, sums$ways, clusters)
  covariance$meat <- sums$meat * bread$factor
  covariance
}

# The jackknife has found its own blind directions.
with_blind <- function(model, choice, covariance, meats, clusters) {
  if (!uses_jackknife(choice, clusters) && is.null(model$survey)) {
    covariance["blind"] <- list(find_blind(model, choice, covariance$triangle, meats, clusters))
  }
  covariance
}

# The `covariance` without its meat, the `part` whose sums make that, and its small-sample `factor`.
sandwich_bread <- function(model, choice, clusters) {
  triangle <- information_triangle(model, choice)
  count <- fewest_clusters(clusters)
  jackknife <- if (uses_jackknife(choice, clusters)) {
    jackknife_part(model, choice, triangle, clusters)
  }
  covariance <- new_covariance(
    describe_errors(choice, clusters, !is.null(jackknife)),
    choice$df %||% if (is.null(clusters)) residual_df(model, choice) else count - 1,
    triangle,
    clusters = count,
    blind = jackknife$blind
  )
  list(
    covariance = covariance,
    part = jackknife$part %||%
      if (is_streamed(model)) {
        cell_part(model, clusters, triangle)
      } else {
        score_part(model, choice, triangle)
      },
    factor = if (is.null(jackknife)) {
      small_sample_factor(model, choice, clusters)
    } else {
      count / (count - 1)
    }
  )
}

# Stata's factors for "robust" and clusters, and sandwich's for the HC family.
small_sample_factor <- function(model, choice, clusters) {
  units <- choice$units
  residual <- units - parameter_count(model)
  if (!is.null(clusters)) {
    count <- fewest_clusters(clusters)
    squares <- if (model$least_squares) {
      (units - 1) / (residual + count_nested(model, choice, clusters))
    }
    return(count / (count - 1) * (squares %||% 1))
  }
  switch(
    choice$kind,
    robust = units / if (model$least_squares) residual else units - 1,
    HC1 = units / residual,
    1
  )
}

count_nested <- function(model, choice, clusters) {
  if (!is_streamed(model)) {
    return(nested_effects(model, clusters))
  }
  cells <- nesting_model(model, choice, clusters)
  if (is.null(cells)) 0 else nested_effects(cells$model, cells$clusters)
}
