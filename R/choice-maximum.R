# The maximum of an ordered or multinomial likelihood, and whether it exists.

# The factor for the slopes and all thresholds, from that for the `rank` columns with the intercept
# and the later thresholds.
threshold_triangle <- function(triangle, rank) {
  later <- triangle[, -seq_len(rank), drop = FALSE]
  first <- -triangle[, 1L] - rowSums(later)
  qr.R(qr(
    cbind(triangle[, seq_len(rank)[-1L], drop = FALSE], first, later, deparse.level = 0L),
    tol = 0
  ))
}

# A choice is a set of binary ones: for the outcome against each other level, or against the
# thresholds on either side of it. The model separates exactly where a logit of those does.
choice_divergence <- function(problem) {
  pairs <- binary_choices(problem)
  weights <- if (!is.null(problem$weights)) as.double(problem$weights[pairs$rows] > 0)
  logit <- core_fit(
    pairs$design,
    new_link("logit"),
    pairs$outcome,
    weights,
    read_control(),
    problem$threads
  )
  name <- names(problem$frame)[1L]
  if (logit$status == "completely separated") {
    abort(
      "The model predicts `", name, "` perfectly (complete separation), so no maximum-likelihood ",
      "fit exists. Take out the variable that does so."
    )
  }
  directions <- logit$diverging
  if (length(directions) == 0L || problem$response$kind == "multinomial") {
    return(if (length(directions) > 0L) directions)
  }
  directions <- standardise_directions(rbind(0, directions), parameter_scales(problem))
  thresholds <- directions[-seq_len(coefficient_count(problem$design)), , drop = FALSE]
  if (any(abs(diff(thresholds)) > 1e-8)) {
    problem$diverging <- directions
    abort(
      ticked(colnames(problem$design$coding)[diverging_terms(problem)]),
      " separates some levels of `", name,
      "` perfectly from the others, so the thresholds have no finite estimates. Merge those ",
      "levels, or take it out."
    )
  }
  directions
}

# The `design` and `outcome` of those binary choices, and the `rows` that they come from.
binary_choices <- function(problem) {
  if (is.null(problem$response)) {
    problem[c("design", "outcome")]
  } else if (problem$response$kind == "ordered") {
    threshold_choices(problem)
  } else {
    pairwise_choices(problem)
  }
}

threshold_choices <- function(problem) {
  level <- problem$outcome
  count <- problem$response$constants
  below <- which(level <= count)
  rows <- c(below, which(level > 1L))
  outcome <- as.integer(seq_along(rows) <= length(below))
  slopes <- replace(design_rows(problem$design, rows), "intercept", FALSE)
  thresholds <- columns_design(
    1,
    length(rows),
    list(codes = level[rows] - 1L + outcome, count = count)
  )
  reads <- list(list(design = slopes, multiplier = -1), list(design = thresholds))
  list(design = stack_designs(reads), rows = rows, outcome = outcome)
}

pairwise_choices <- function(problem) {
  levels <- problem$response$full + 1L
  rows <- rep(seq_along(problem$outcome), levels - 1L)
  chosen <- problem$outcome[rows]
  other <- (chosen + rep(seq_len(levels - 1L), each = length(problem$outcome)) - 1L) %% levels + 1L
  # Either of the two may count as the success.
  outcome <- as.integer(chosen > other)
  design <- design_rows(problem$design, rows)
  reads <- lapply(seq_len(levels)[-1L], function(level) {
    list(
      design = design,
      multiplier = (pmax(chosen, other) == level) - (pmin(chosen, other) == level)
    )
  })
  list(design = stack_designs(reads), rows = rows, outcome = outcome)
}
