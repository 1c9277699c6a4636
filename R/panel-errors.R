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

# Refuses what would need the whole covariance of the effects.
check_no_levels <- function(model, what, instead) {
  if (!is.null(model$absorbed)) {
    abort(
      what, " needs the variance of each level's fixed effect, which absorbing leaves out. ",
      "Use ", instead, ", or add the effects as dummies, with `factor()`."
    )
  }
}

abort_absorbed <- function(what, remedy = "Add them as dummies, with `factor()`.") {
  abort(what, " is not available with absorbed fixed effects. ", remedy)
}

use_own_averages <- "Use `margins_fast()` or `predictions_fast()`."
