# The directions of the coefficients that the data leave open: aliased ones, and those that diverge
# under separation. The core decides from them, and from the design, what exists.

is_diverging <- function(model) length(model[["diverging"]]) > 0L

has_open_directions <- function(model) is_diverging(model) || ncol(model$aliased) > 0L

# A "limit" has no standard error, and is "fixed" if every row in it is at a limit.
verdict_names <- c("estimable", "limit", "fixed", "plus infinity", "minus infinity", "undefined")

# The verdict on each average that `plan` asks of `design`. `observed` is that design before any of
# its variables were set.
judge_plan <- function(model, plan, design, observed = design, weights = NULL, groups = NULL) {
  tails <- link_tails(plan$link, plan$logarithm)
  open <- open_directions(model)
  verdict_names[core_verdicts(design, plan, tails, open, observed, weights, groups, model$threads)]
}

# How the link's curve, or its logarithm, behaves as the index runs off.
link_tails <- function(link, logarithm) {
  bounded <- any(link$kind == probability_links) || isTRUE(link$bounded)
  list(
    linear = link$kind == if (logarithm) "log" else "identity",
    up = if (bounded) "flat" else "steep",
    down = if (logarithm) {
      if (any(link$kind == c("logit", "cloglog"))) "linear" else "steep"
    } else if (bounded || link$kind == "log") {
      "flat"
    } else {
      "steep"
    }
  )
}

open_directions <- function(model) {
  scales <- coefficient_scales(model)
  list(
    design = model$design,
    outcome = model$outcome,
    weights = model$weights,
    diverging = standardise_directions(model[["diverging"]], scales),
    aliased = standardise_directions(model[["aliased"]], scales)
  )
}

# Scales each direction to move a typical row by at most 1, and clears what is only rounding.
standardise_directions <- function(directions, scales) {
  directions <- matrix(as.double(directions), length(scales))
  directions <- directions / rep(colSums(abs(directions) * scales), each = length(scales))
  replace(directions, abs(directions) * scales < 1e-9, 0)
}

# The typical size of each column. Working weights vanish on separated rows, so they cannot give it.
coefficient_scales <- function(model) {
  design <- model$design
  sizes <- lapply(design$values, function(values) {
    if (is_categorical(values)) {
      return(1)
    }
    size_in <- function(rows) colMeans(abs(as.matrix(unclass(take_rows(values, rows)))))
    sizes <- size_in(spread_rows(design$rows, 2000L))
    if (all(sizes > 0)) sizes else size_in(NULL)
  })
  scales <- lapply(seq_along(design$widths), function(term) {
    parts <- lapply(which(design$coding[, term] > 0L), function(k) {
      rep_len(sizes[[k]], length(column_suffixes(design, k, design$coding[k, term] == 1L)))
    })
    Reduce(function(inner, outer) c(outer(inner, outer)), parts)
  })
  scales <- c(if (design$intercept) 1, unlist(scales))
  replace(scales, scales == 0, 1)
}

# The coefficients that take part in any of these directions.
involved_coefficients <- function(model, directions) {
  if (length(directions) > 0L) {
    which(rowSums(standardise_directions(directions, coefficient_scales(model)) != 0) > 0L)
  }
}

diverging_coefficients <- function(model) involved_coefficients(model, model$diverging)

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

row_verdicts <- function(model, design, link) {
  plan <- c(plan_prediction(), list(link = link, logarithm = FALSE))
  judge_plan(model, plan, design, groups = seq_len(design$rows))
}

# Whether each row of `design` has a prediction (`estimate`), and a standard `error` for it.
prediction_exists <- function(model, design) {
  verdicts <- row_verdicts(model, design, new_link("logit"))
  list(estimate = verdicts != "undefined", error = verdicts == "estimable")
}

separated_rows <- function(model) {
  row_verdicts(model, model$design, new_link("logit")) == "fixed" & (model$weights %||% 1) > 0
}
