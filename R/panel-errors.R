# Standard errors with fixed effects.
#
# The covariates' columns within the effects' levels are orthogonal to every dummy, so a covariance
# in the coefficients needs those columns alone. An estimate also moves with the effects, but only
# along one combination of the dummies. Each such combination becomes one more column, and the
# usual errors then follow for a small model, exactly as for that with all the dummies.
# The run with the effects solved out of its Jacobian, and a model that has the `extra` columns.
# `loadings` are those columns' own Jacobians in the effects.
solve_out_effects <- function(run) {
  model <- with_information(run$job$model, run$choice)
  jacobian <- run$averages$jacobian
  jacobian[, run$averages$no_error] <- 0
  by_level <- jacobian[-seq_along(model$coefficients), , drop = FALSE]
  jacobian <- jacobian[model$kept, , drop = FALSE]
  model$absorbed$extra <- 0L
  if (max(by_level) > 0 || min(by_level) < 0) {
    check_joint_size(run$job$size)
    ways <- model$absorbed$ways
    solved <- core_absorbed_solve(ways, model$row_information(model), by_level, NULL, model$threads)
    # Most estimates move with the same few combinations, as all linear terms' slopes do.
    product <- function(...) core_product(..., threads = model$threads)
    variances <- product(solved, by_level)
    parts <- scaled_eigen((variances + t(variances)) / 2)
    kept <- which(parts$values > 1e-13 * parts$values[1L])
    vectors <- parts$vectors[, kept, drop = FALSE] * (diag(variances) > 0)
    basis <- t(t(vectors / parts$sizes) / sqrt(parts$values[kept]))
    jacobian <- rbind(
      jacobian - product(model$absorbed$projection, by_level),
      t(vectors * parts$sizes) * sqrt(parts$values[kept])
    )
    model$triangle <- block_diagonal(list(model$triangle, diag(length(kept))))
    model$absorbed$extra <- length(kept)
    model$absorbed$combinations <- product(basis, solved, transpose_left = TRUE)
    model$absorbed$loadings <- function() product(by_level, basis)
  }
  run$job$model <- model
  run$averages$jacobian <- jacobian
  run
}

check_joint_size <- function(size) {
  if (size > limits$joint_estimates) {
    abort(
      "With fixed effects, a table has errors for up to ", with_commas(limits$joint_estimates),
      " estimates, not ", with_commas(size), ". Ask for fewer, or use `vce = \"none\"`."
    )
  }
}

# The model's columns as the core takes them: the covariates times `mix`, less the effects `shift`.
within_columns <- function(model) {
  absorbed <- model$absorbed
  mix <- diag(length(model$coefficients))[, model$kept, drop = FALSE]
  if (!has_extra_columns(model)) {
    return(list(mix = mix, shift = absorbed$projection))
  }
  list(
    mix = cbind(mix, matrix(0, nrow(mix), absorbed$extra)),
    shift = rbind(absorbed$projection, -absorbed$combinations)
  )
}

within_sums <- function(model, values, groups = NULL, columns = within_columns(model)) {
  ways <- model$absorbed$ways
  core_within_sums(model$design, ways, columns$mix, columns$shift, values, groups, model$threads)
}

within_rows <- function(model, rows = NULL, columns = within_columns(model)) {
  design <- if (is.null(rows)) model$design else design_rows(model$design, rows)
  ways <- way_rows(model$absorbed$ways, rows)
  core_within_rows(design, ways, columns$mix, columns$shift, model$threads)
}

# The rows' influence, as in `new_part()`.
absorbed_part <- function(model, scores, triangle, within) {
  columns <- within_columns(model)
  design <- function(rows) {
    values <- within_rows(model, rows, columns)
    columns_design(values, nrow(values))
  }
  new_part(
    design,
    scores,
    model$design$rows,
    nrow(triangle),
    model$threads,
    triangle = triangle,
    width = nrow(triangle),
    within = within,
    sums = function(codes) within_sums(model, scores, codes, columns)
  )
}

# A covariance that the fit brought, or that the user gave, is one of the coefficients alone. If the
# fit's is of a kind that is known, ours of that kind fills in the rest, on the same scale.
widen_covariance <- function(model, choice) {
  own <- if (choice$own) own_covariance(model, choice)
  if (choice$kind == "supplied" || isTRUE(model$absorbed$foreign_errors)) {
    abort(
      "These estimates depend on the fixed effects, and ",
      if (choice$own) paste0("the fit's errors (", own$description, ")") else "a matrix in `vcov`",
      " cannot say how precise those are. Use `vcov = \"model\"`, \"robust\" or clusters."
    )
  }
  choice$own <- FALSE
  if (!is.null(own$triangle)) {
    return(coefficient_covariance(model, choice))
  }
  choice$cluster_type <- "conventional"
  choice$kind <- if (is.null(choice$vcov)) "model" else choice$kind
  inner <- seq_along(model$kept)
  theirs <- covariances(t(model$triangle[inner, inner, drop = FALSE]), own$meat)
  meat <- coefficient_covariance(model, choice)$meat %||% diag(nrow(model$triangle))
  meat <- meat * sum(diag(theirs)) / sum(diag(meat)[inner])
  meat[inner, inner] <- theirs
  new_covariance(own$description, own$df, model$triangle, meat, clusters = own$clusters)
}

# Refuses what would need the whole covariance of the effects.
check_no_levels <- function(model, what, instead) {
  if (!is.null(model$absorbed)) {
    abort(
      what, " needs the variance of each level's fixed effect, which absorbing leaves out. ",
      "Use ", instead, ", or add the effects as dummies, with `factor()`."
    )
  }
}

# As `nested_effects()`, for the fixed effects alone.
nested_absorbed <- function(model, clusters) {
  ways <- model$absorbed$ways
  nested <- is_nested(ways, clusters, model$weights)
  if (any(nested)) sum(way_ranks(ways[nested], model$weights)) - 1L else 0L
}

# The largest way, as a formula for `vcov`.
unit_clusters <- function(model) {
  crossing <- Reduce(function(a, b) call(":", a, b), model$absorbed$variables[[1L]])
  eval(call("~", crossing), baseenv())
}

abort_absorbed <- function(what, remedy = "Add them as dummies, with `factor()`.") {
  abort(what, " is not available with absorbed fixed effects. ", remedy)
}

use_own_averages <- "Use `margins_fast()` or `predictions_fast()`."
