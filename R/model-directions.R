# The directions of the coefficients that the data leave open: aliased ones, and those that diverge
# under separation. The core decides from them, and from the design, what exists.

is_diverging <- function(model) length(model[["diverging"]]) > 0L

has_open_directions <- function(model) is_diverging(model) || ncol(model$aliased) > 0L

# A "limit" has no standard error, and is "fixed" if every row in it is at a limit.
verdict_names <- c(
  "estimable", "limit", "fixed", "still", "plus infinity", "minus infinity", "undefined"
)

# The verdict on each average that `plan` asks of a `sample`. `observed` is its design before any of
# its variables were set.
judge_plan <- function(model, plan, sample, observed = sample$design) {
  verdicts <- judge_rows(model, plan, sample, observed)
  replace(verdicts, verdicts == "still", "fixed")
}

# The verdict on several sets of rows together, from the `counts` of their own in each column.
join_verdicts <- function(counts) {
  has <- function(...) colSums(counts[match(c(...), verdict_names), , drop = FALSE]) > 0
  verdicts <- ifelse(has("limit", "fixed"), "limit", "estimable")
  verdicts[!has("estimable", "limit")] <- "fixed"
  verdicts[has("plus infinity")] <- "plus infinity"
  verdicts[has("minus infinity")] <- "minus infinity"
  replace(verdicts, has("undefined") | (has("plus infinity") & has("minus infinity")), "undefined")
}

# Here a fixed limit is "still" if every row was there already, and would only dilute other rows.
judge_rows <- function(model, plan, sample, observed) {
  if (!is.null(model$absorbed)) {
    return(judge_absorbed(model, plan, sample))
  }
  judge <- function(open, tails) {
    plan[c("link", "response")] <- list(identity_link, NULL)
    verdict_names[core_verdicts(
      sample$design,
      plan,
      tails,
      open,
      observed,
      sample$weights,
      sample$groups$codes,
      model$threads
    )]
  }
  open <- open_directions(model)
  if (is.null(model$response)) {
    return(judge(open, link_tails(plan$link, plan$logarithm)))
  }
  # With several indices, a limit in one outcome leaves the others free. So no limit is reported:
  # rows may stay where they were along a diverging direction, or else must lie off it.
  linear <- link_tails(identity_link, FALSE)
  tails <- if (plan$response$kind == "index") linear else link_tails(new_link("logit"), FALSE)
  only_aliased <- replace(open, "diverging", list(open$diverging[, 0L, drop = FALSE]))
  all_aliased <- replace(only_aliased, "aliased", list(cbind(open$aliased, open$diverging)))
  verdicts <- judge(all_aliased, tails)
  if (is_diverging(model) && isTRUE(sample$fitted) && !tails$linear) {
    unmoved <- identical(plan$quantities, plan_prediction()$quantities) |
      judge(all_aliased, linear) == "estimable"
    verdicts[unmoved] <- judge(only_aliased, tails)[unmoved]
  }
  by_effect <- matrix(verdicts, ncol = length(plan$effects) / 4L)
  c(by_effect[, rep(seq_len(ncol(by_effect)), each = count_outcomes(plan$response))])
}

# How the link's curve, or its logarithm, behaves as the index runs off.
link_tails <- function(link, logarithm) {
  up <- if (is_bounded(link)) "flat" else "steep"
  down <- if (logarithm) {
    if (any(link$kind == c("logit", "cloglog"))) "linear" else "steep"
  } else {
    if (link$kind == "log") "flat" else up
  }
  list(linear = link$kind == if (logarithm) "log" else "identity", up = up, down = down)
}

open_directions <- function(model) {
  scales <- coefficient_scales(model)
  rows <- model$separated %||% model
  list(
    design = rows$design,
    outcome = rows$outcome,
    weights = rows$weights,
    diverging = standardise_directions(column_directions(model, model[["diverging"]]), scales),
    aliased = standardise_directions(model[["aliased"]], scales)
  )
}

# Scales each direction to move a typical row by at most 1, and clears what is only rounding.
standardise_directions <- function(directions, scales) {
  directions <- matrix(as.double(directions), length(scales))
  directions <- directions / rep(colSums(abs(directions) * scales), each = length(scales))
  replace(directions, abs(directions) * scales < 1e-9, 0)
}

# One direction that stands for all. Unrelated multipliers keep them from cancelling.
blend_directions <- function(directions) directions %*% (2 + sin(seq_len(ncol(directions))^2))

# `coefficient_scales()` for all the coefficients of a model with several indices.
parameter_scales <- function(model) {
  response <- model$response
  c(rep(coefficient_scales(model), response$full %||% 1L), rep(1, response$constants %||% 0L))
}

# Directions of all the coefficients, as those of the design's columns that they move. Raising every
# threshold is lowering the intercept.
column_directions <- function(model, directions) {
  response <- model$response
  if (is.null(response) || length(directions) == 0L) {
    return(directions)
  }
  directions <- standardise_directions(directions, parameter_scales(model))
  columns <- coefficient_count(model$design)
  if (response$kind == "ordered") {
    directions[1L, ] <- -directions[columns + 1L, ]
  }
  blocks <- matrix(directions[seq_len(columns * response$full), ], columns)
  blocks[, colSums(blocks != 0) > 0L, drop = FALSE]
}

# The coefficients that take part in any of these directions.
involved_coefficients <- function(directions, scales) {
  which(rowSums(standardise_directions(directions, scales) != 0) > 0L)
}

diverging_coefficients <- function(model) {
  involved_coefficients(model$diverging, parameter_scales(model))
}

# Coefficients so far along the diverging directions that every limit is reached, wherever the
# search stopped. The Cauchy's tails are heavy, so it has to go much further.
limit_coefficients <- function(model) {
  open <- open_directions(model)
  outwards <- drop(open$diverging %*% core_outwards(open))
  reach <- if (model$link$kind == "cauchit") 1e6 else 100
  # Going too far would spoil, by rounding, the rows that should not move.
  size <- max(abs(outwards) * coefficient_scales(model))
  model$coefficients + outwards * min(reach, 1e7 / size)
}

# `design` with each row as a group of its own.
row_by_row <- function(design, fitted = FALSE) {
  list(design = design, groups = list(codes = seq_len(design$rows)), fitted = fitted)
}

row_verdicts <- function(model, design) {
  curve <- list(link = new_link("logit"), logarithm = FALSE, response = model$response)
  plan <- c(plan_prediction(), curve)
  judge_plan(model, plan, row_by_row(design))[seq_len(design$rows)]
}

# Whether each row of `design` has a prediction (`estimate`), and a standard `error` for it.
prediction_exists <- function(model, design) {
  verdicts <- row_verdicts(model, design)
  list(estimate = verdicts != "undefined", error = verdicts == "estimable")
}

separated_rows <- function(model) {
  row_verdicts(model, model$design) != "estimable" & (model$weights %||% 1) > 0
}

# An estimate exists if it stays as it is along every aliased direction. Rows on their own share
# the verdict on their average.
judge_absorbed <- function(model, plan, sample) {
  design <- sample$design
  by_row <- identical(sample$groups$codes, seq_len(design$rows))
  groups <- if (!by_row) sample$groups$codes
  parameters <- all_parameters(model)
  averages <- core_averages(design, plan, parameters, sample$weights, groups, NULL, model$threads)
  jacobian <- averages$jacobian
  own <- seq_along(model$coefficients)
  directions <- absorbed_directions(model)
  sizes <- crossprod(abs(directions[-own, , drop = FALSE]), abs(jacobian[-own, , drop = FALSE]))
  largest <- apply(abs(jacobian[own, , drop = FALSE]) / coefficient_scales(model), 2L, max)
  moves <- abs(crossprod(directions, jacobian)) > 1e-7 * (sizes + rep(largest, each = nrow(sizes)))
  verdicts <- ifelse(colSums(moves, na.rm = TRUE) > 0L, "undefined", "estimable")
  if (by_row) rep(verdicts, each = design$rows) else verdicts
}

# The aliased directions of all parameters, on the scale of `standardise_directions()`.
absorbed_directions <- function(model) {
  own <- seq_along(model$coefficients)
  scales <- coefficient_scales(model)
  directions <- model$absorbed$aliased
  sizes <- colSums(abs(directions[own, , drop = FALSE]) * scales)
  rbind(
    standardise_directions(directions[own, , drop = FALSE], scales),
    t(t(directions[-own, , drop = FALSE]) / sizes)
  )
}
