# Whether estimates exist, given a model's open directions. The core decides from those and from the
# design, and never from where the search stopped.

# A "limit" has no standard error. It is "fixed" if every row in it is at a limit, and "still" if
# each was there before any variable was set. Still rows only dilute the average of other rows.
verdict_names <- c(
  "estimable", "limit", "fixed", "still", "plus infinity", "minus infinity", "undefined"
)

# The verdict on each average that `plan` asks of a `sample`. `observed` is its design before any of
# its variables were set.
judge_plan <- function(model, plan, sample, observed = sample$design) {
  verdicts <- judge_rows(model, plan, sample, observed)
  replace(verdicts, verdicts == "still", "fixed")
}

# The verdicts on several sets of rows together. `counts` has a column for each estimate, with the
# number of sets that got each verdict.
join_verdicts <- function(counts) {
  has <- function(...) colSums(counts[match(c(...), verdict_names), , drop = FALSE]) > 0
  verdicts <- ifelse(has("limit", "fixed"), "limit", "estimable")
  verdicts[!has("estimable", "limit")] <- "fixed"
  verdicts[has("plus infinity")] <- "plus infinity"
  verdicts[has("minus infinity")] <- "minus infinity"
  replace(verdicts, has("undefined") | (has("plus infinity") & has("minus infinity")), "undefined")
}

# Like `judge_plan()`, for rows that may be joined with others, so it tells "still" from "fixed".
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
  tails <- if (plan$response$kind == "index") linear else link_tails(logit_link, FALSE)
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

# With fixed effects, an estimate exists if its gradient is zero along every aliased direction.
# Single rows get the verdict on their average, since a gradient for each would be too large.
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

# `design` with each row as a group of its own.
row_by_row <- function(design, fitted = FALSE) {
  new_sample(design, fitted = fitted, groups = list(codes = seq_len(design$rows)))
}

row_verdicts <- function(model, design) {
  plan <- plan_prediction(logit_link, model$response)
  judge_plan(model, plan, row_by_row(design))[seq_len(design$rows)]
}

# Whether each row of `design` has a prediction (`estimate`), and a standard `error` for it.
prediction_exists <- function(model, design) {
  verdicts <- row_verdicts(model, design)
  list(estimate = verdicts != "undefined", error = verdicts == "estimable")
}

separated_rows <- function(model) {
  row_verdicts(model, model$design) != "estimable" & has_weight(model)
}
