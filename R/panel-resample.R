# The jackknife and the bootstrap with fixed effects.

# As `core_jackknife()`, and with the `extra` meat of the effects that leave with their cluster.
# Deleting a cluster cannot show the noise in those, but their rows can.
delete_absorbed <- function(model, choice, clusters) {
  scores <- model$scores(model)
  information <- model$row_information(model)
  ways <- model$absorbed$ways
  inner <- seq_along(model$kept)
  triangle <- model$triangle[inner, inner, drop = FALSE]
  index_of <- function(step, rows = NULL) {
    design <- whole_design(model)
    design_product(if (is.null(rows)) design else design_rows(design, rows), step, model$threads)
  }
  if (model$absorbed$correction == "analytical") {
    # Deleting a cluster is a step from where the scores sum to zero.
    scores <- scores - information * index_of(absorbed_step(model, scores, information)$step)[, 1L]
  }
  if (has_extra_columns(model)) {
    loadings <- model$absorbed$loadings()
    nested <- core_nested_levels(ways, clusters, model$weights)
    own <- core_absorbed_solve(ways, information, loadings, nested, model$threads)
    own <- level_values(ways, own, model$threads)
  }
  deletions <- lapply(split(seq_along(clusters), clusters), function(rows) {
    rest <- absorbed_step(model, replace(-scores, rows, 0), replace(information, rows, 0))
    step <- triangle %*% rest$step[model$kept]
    blind <- vapply(rest$aliased, function(one) drop(triangle %*% one[model$kept]), step[, 1L])
    blind <- matrix(blind, length(inner))
    if (ncol(blind) > 0L) {
      blind <- qr.Q(qr(blind))
      step <- step - blind %*% crossprod(blind, step)
    }
    if (has_extra_columns(model)) {
      coefficients <- with_aliased(model, rest$step[model$kept])
      effects <- (rest$step - within_directions(model, coefficients))[-seq_along(coefficients)]
      lost <- crossprod(own[rows, , drop = FALSE], information[rows] * index_of(rest$step, rows))
      step <- rbind(step, crossprod(loadings, effects) - lost)
      blind <- rbind(blind, matrix(0, ncol(own), ncol(blind)))
    }
    list(step = step, blind = blind)
  })
  gather <- function(name) do.call(cbind, unname(lapply(deletions, `[[`, name)))
  extra <- if (has_extra_columns(model)) {
    copies <- if (choice$frequencies) pmax(model$weights, 1) else 1
    block_diagonal(list(0 * triangle, crossprod(own * scores / sqrt(copies))))
  }
  list(steps = gather("step"), blind = gather("blind"), extra = extra)
}

# The model refitted to a resample's weights, or `NULL`. A unit that is drawn twice has twice the
# weight, which is the same as giving each copy an effect of its own.
refit_absorbed <- function(model) {
  model$absorbed$counts <- FALSE
  model$absorbed$control$epsilon <- 1e-12
  tryCatch(
    apply_correction(maximise_absorbed(model, start = finite_parameters(model))),
    marginsfast_error = function(error) NULL
  )
}

check_absorbed_bootstrap <- function(job, clusters) {
  model <- job$model
  absorbed <- model$absorbed
  if (!job$observed$fitted) {
    abort(
      "A bootstrap resample lacks the fixed effects of the units that it leaves out, so it takes ",
      "no other `data`. Choose rows with `among`, or use `vce = \"delta\"`."
    )
  }
  whole <- is_nested(absorbed$ways[1L], clusters, model$weights)
  if (!whole && (!model$least_squares || absorbed$lags > 0L)) {
    abort(
      "The bootstrap must keep each level of `", names(absorbed$ways)[1L], "` whole, or it would ",
      "add to the bias of the fixed effects. Use `vcov = ", deparse1(unit_clusters(model)),
      "`, or clusters that contain those."
    )
  }
  corrected <- corrects_effects(job) ||
    (absorbed$correction != "none" && job$link$kind == "identity")
  if (corrected && absorbed$counts && !is.null(model$weights)) {
    abort(
      "The bootstrap cannot repeat the bias correction where weights count observations. ",
      "Use `vce = \"unconditional\"`."
    )
  }
}
