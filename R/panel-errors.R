# Standard errors with fixed effects.
#
# The covariates' columns within the effects' levels are orthogonal to every dummy, so a covariance
# in the coefficients needs those columns alone. An estimate also moves with the effects, but only
# along one combination of the dummies. Each such combination becomes one more column, and the
# usual errors then follow for a small model, exactly as for that with all the dummies.

# The run with the effects solved out of its Jacobian, and a model that has the `extra` columns.
# Their `loadings` are the Jacobians in the effects that they stand for.
solve_out_effects <- function(run) {
  job <- run$job
  model <- with_information(job$model, run$choice)
  absorbed <- model$absorbed
  product <- function(...) core_product(..., threads = model$threads)
  multiples <- job_multiples(job)
  wanted <- setdiff(seq_len(job$size), run$averages$no_error)
  distinct <- unique(multiples$first[wanted])
  by_level <- run$averages$jacobian[-seq_along(model$coefficients), distinct, drop = FALSE]
  jacobian <- run$averages$jacobian[model$kept, , drop = FALSE]
  absorbed$extra <- 0L
  if (min(by_level, 0) < max(by_level, 0)) {
    check_joint_size(job$size)
    solved <- solve_levels(model, model$row_information(model), -by_level)
    variances <- -product(solved, by_level, symmetric = TRUE)
    basis <- independent_columns(variances)
    moves <- rbind(-product(absorbed$projection, by_level), variances[basis$kept, , drop = FALSE])
    jacobian <- rbind(jacobian, matrix(0, length(basis$kept), job$size))
    jacobian[, wanted] <- jacobian[, wanted] +
      moves[, match(multiples$first[wanted], distinct)] *
        rep(multiples$multiple[wanted], each = nrow(moves))
    model$triangle <- block_diagonal(list(model$triangle, basis$triangle))
    absorbed$extra <- length(basis$kept)
    absorbed$projection <- rbind(absorbed$projection, solved[basis$kept, , drop = FALSE])
    absorbed$loadings <- function() by_level[, basis$kept, drop = FALSE]
  }
  jacobian[, run$averages$no_error] <- 0
  model$absorbed <- absorbed
  run$job$model <- model
  run$averages$jacobian <- jacobian
  run
}

# The `kept` columns of a covariance that span the others, and their Cholesky `triangle`.
independent_columns <- function(covariance) {
  sizes <- sqrt(pmax(diag(covariance), .Machine$double.xmin))
  factor <- suppressWarnings(chol(covariance / tcrossprod(sizes), pivot = TRUE, tol = 1e-13))
  rank <- seq_len(attr(factor, "rank"))
  kept <- attr(factor, "pivot")[rank]
  list(kept = kept, triangle = t(t(factor[rank, rank, drop = FALSE]) * sizes[kept]))
}

check_joint_size <- function(size) {
  if (size > limits$joint_estimates) {
    abort(
      "With fixed effects, a table has errors for up to ", with_commas(limits$joint_estimates),
      " estimates, not ", with_commas(size), ". Ask for fewer, or use `vce = \"none\"`."
    )
  }
}

# The rows' influence, as in `new_part()`.
absorbed_part <- function(model, scores, triangle, within) {
  size <- nrow(triangle)
  design <- function(rows) {
    some <- within_columns(model, rows)
    columns_design(core_within_rows(some, model$threads), some$design$rows)
  }
  new_part(
    design,
    scores,
    model$design$rows,
    size,
    model$threads,
    triangle = triangle,
    width = size,
    within = within,
    sums = function(codes) core_within_sums(within_columns(model), scores, codes, model$threads)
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

abort_absorbed <- function(what, remedy = "Add them as dummies, with `factor()`.") {
  abort(what, " is not available with absorbed fixed effects. ", remedy)
}

use_own_averages <- "Use `margins_fast()` or `predictions_fast()`."
