# Robust and clustered covariances of the coefficients. A model whose rows are not in memory has
# `cells` of clusters that serve as its rows, with functions that take the place of those here.

sandwich_covariance <- function(model, choice) {
  clusters <- (model$cells$clusters %||% read_clusters)(model, choice)
  bread <- sandwich_bread(model, choice, clusters)
  sums <- if (is.null(clusters)) {
    over_chunks(model, sum_scores, choice, bread$covariance$triangle)
  } else {
    sum_influence(list(bread_part(model, choice, bread)), length(clusters[[1L]]$codes), clusters)
  }
  covariance <- bread$covariance
  covariance$meat <- (sums$meat + (bread$jackknife$extra %||% 0)) * bread$factor
  covariance["blind"] <- list(find_blind(model, choice, bread, sums$ways))
  covariance
}

# All of a sandwich but its meat: the `covariance` without that, its `clusters`, their `jackknife`
# if it has one, and its small-sample `factor`.
sandwich_bread <- function(model, choice, clusters) {
  triangle <- information_triangle(model, choice)
  count <- fewest_clusters(clusters)
  jackknife <- if (uses_jackknife(choice, clusters)) {
    delete_clusters(model, choice, triangle, clusters[[1L]])
  }
  description <- describe_errors(choice, clusters, !is.null(jackknife))
  df <- choice$df %||% if (is.null(clusters)) residual_df(model, choice) else count - 1
  list(
    covariance = new_covariance(
      description,
      df,
      triangle,
      clusters = count,
      jackknife = !is.null(jackknife)
    ),
    clusters = clusters,
    jackknife = jackknife,
    factor = if (is.null(jackknife)) small_sample_factor(model, choice, clusters) else 1
  )
}

# The part of each row's influence that runs through the coefficients.
bread_part <- function(model, choice, bread) {
  triangle <- bread$covariance$triangle
  bread$jackknife$part %||%
    if (is.null(model$cells)) {
      score_part(model, choice, triangle)
    } else {
      model$cells$part(model, bread$clusters, triangle)
    }
}

# Stata's factors for "robust" and clusters, and sandwich's for the HC family.
small_sample_factor <- function(model, choice, clusters) {
  units <- choice$units
  residual <- units - parameter_count(model)
  if (is.null(clusters)) {
    robust <- if (model$least_squares) residual else units - 1
    return(units / switch(choice$kind, robust = robust, HC1 = residual, units))
  }
  count <- fewest_clusters(clusters)
  if (!model$least_squares) {
    return(count / (count - 1))
  }
  cells <- model$cells
  nested <- if (is.null(cells)) {
    nested_effects(model, clusters)
  } else {
    cells$nested(model, choice, clusters)
  }
  count / (count - 1) * (units - 1) / (residual + nested)
}
