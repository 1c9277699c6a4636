# The jackknife with fixed effects. A level that is nested in a cluster leaves with it, and the
# shared levels, such as years, take part in the step.

# As `core_jackknife()`, and with the `extra` meat of the effects that leave with their cluster.
# Deleting a cluster cannot show the noise in those, but their rows can.
delete_absorbed <- function(model, choice, way) {
  rows <- list(scores = model$scores(model), information = model$row_information(model))
  if (model$absorbed$correction == "analytical") {
    # Deleting a cluster is a step from where the scores sum to zero.
    step <- absorbed_step(model, rows$scores, rows$information)$step
    moves <- design_product(whole_design(model), step, model$threads)[, 1L]
    rows$scores <- rows$scores - rows$information * moves
  }
  nested <- core_nested_levels(model$absorbed$ways, way$codes, model$weights)
  loadings <- whitened_loadings(model)
  own <- level_values(model, solve_levels(model, rows$information, loadings, nested))
  most <- min(way$count, 300L, most_level_columns(model$absorbed, model$design$rows))
  deleted <- if (sum(!nested) < most) {
    delete_with_dummies(model, rows, way, nested, loadings)
  } else {
    delete_by_solving(model, rows, way, own, loadings)
  }
  list(
    steps = deleted$steps,
    blind = rbind(deleted$blind, matrix(0, ncol(own), ncol(deleted$blind))),
    extra = nested_meat(model, choice, own * rows$scores)
  )
}

# From each row's `influence` on the extra columns through the nested levels.
nested_meat <- function(model, choice, influence) {
  copies <- if (choice$frequencies) pmax(model$weights, 1) else 1
  block_diagonal(list(diag(0, length(model$kept)), crossprod(influence / sqrt(copies))))
}

# Clusters that hold whole levels cannot show the noise in a prediction either, so it gets that meat
# without a jackknife too. Errors that were asked for as "conventional" are left as they are.
missed_meat <- function(run, covariance) {
  model <- run$job$model
  clustered <- !is.null(covariance$clusters) && !isTRUE(covariance$jackknife)
  wanted <- run$job$predicts && clustered && is.null(run$choice$cluster_type)
  if (!wanted || !has_extra_columns(model)) {
    return(NULL)
  }
  in_way <- function(way) core_nested_levels(model$absorbed$ways, way$codes, model$weights)
  nested <- Reduce(`|`, lapply(single_ways(read_clusters(model, run$choice)), in_way))
  if (any(nested)) {
    effects <- solve_levels(model, model$row_information(model), whitened_loadings(model), nested)
    nested_meat(model, run$choice, level_values(model, effects) * model$scores(model))
  }
}

# What turns a step in the effects into a whitened one in the extra columns.
whitened_loadings <- function(model) {
  if (!has_extra_columns(model)) {
    return(matrix(0, length(model$absorbed$effects), 0L))
  }
  extra <- -seq_along(model$kept)
  triangle <- model$triangle[extra, extra, drop = FALSE]
  t(solve_upper(triangle, t(model$absorbed$loadings()), transpose = TRUE))
}

# A few shared levels can be columns of their own, once the nested ones are solved out of them. Each
# deletion then reads only its own cluster's rows.
delete_with_dummies <- function(model, rows, way, nested, loadings) {
  totals <- core_level_sums(model$absorbed$ways, rows$information, model$threads)
  shared <- which(!nested & totals > 1e-150)
  check_jackknife_size(way, length(shared) + length(model$kept))
  dummies <- matrix(0, length(shared), length(nested))
  dummies[cbind(seq_along(shared), shared)] <- 1 / sqrt(totals[shared])
  columns <- within_columns(model)
  columns[c("mix", "shift")] <- list(matrix(0, nrow(columns$mix), length(shared)), -dummies)
  crossed <- lapply(columns$ways, function(codes) {
    t(core_within_sums(columns, rows$information, codes, model$threads))
  })
  effects <- dummies - solve_levels(model, rows$information, do.call(rbind, crossed), nested)

  inner <- seq_along(model$kept)
  whitening <- solve_upper(model$triangle[inner, inner, drop = FALSE], diag(length(inner)))
  covariates <- crossprod(whitening, model$absorbed$projection[inner, , drop = FALSE])
  columns$mix <- cbind(columns$mix, with_aliased(model, whitening))
  columns$shift <- rbind(-effects, covariates)
  deleted <- core_jackknife_within(columns, length(shared), rows, way$codes, model$threads)
  inner <- length(shared) + inner
  extra <- crossprod(effects %*% loadings, deleted$steps[-inner, , drop = FALSE])
  list(
    steps = rbind(deleted$steps[inner, , drop = FALSE], extra),
    blind = deleted$blind[inner, , drop = FALSE]
  )
}

# With many shared levels, each deletion solves the whole model again. `own` is the share of each
# extra column that lies in nested levels.
delete_by_solving <- function(model, rows, way, own, loadings) {
  check_jackknife_size(way, rows = model$design$rows)
  inner <- seq_along(model$kept)
  triangle <- model$triangle[inner, inner, drop = FALSE]
  deletions <- lapply(split(seq_along(way$codes), way$codes), function(gone) {
    rest <- absorbed_step(model, replace(-rows$scores, gone, 0), replace(rows$information, gone, 0))
    coefficients <- with_aliased(model, rest$step[model$kept])
    blind <- qr.Q(qr(triangle %*% rest$aliased[model$kept, , drop = FALSE]))
    step <- triangle %*% rest$step[model$kept]
    effects <- (rest$step - within_directions(model, coefficients))[-seq_along(coefficients)]
    moves <- design_product(design_rows(whole_design(model), gone), rest$step, model$threads)
    lost <- crossprod(own[gone, , drop = FALSE], rows$information[gone] * moves)
    steps <- rbind(step - blind %*% crossprod(blind, step), crossprod(loadings, effects) - lost)
    list(steps = steps, blind = blind)
  })
  do.call(Map, c(cbind, unname(deletions)))
}
