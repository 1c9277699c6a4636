# The maximum of an ordered or multinomial likelihood, and whether it exists.

# The core frees an ordered index's intercept and holds its first threshold at zero instead.
search_choices <- function(problem, start, control) {
  first <- coefficient_count(problem$design) + 1L
  control$start <- if (problem$response$kind == "ordered") {
    c(-start[first], start[seq_len(first - 1L)[-1L]], start[-seq_len(first)] - start[first])
  } else {
    start
  }
  core_fit_choices(
    problem$design,
    problem$response,
    problem$outcome,
    problem$weights,
    control,
    problem$threads
  )
}

# `problem` has a model's `frame`, `design`, `response`, `outcome`, `weights` and `threads`. The
# search begins at `start`, and with `control$maxit` of 0 it judges that point as it is. Gives the
# `coefficients`, the `log_likelihood`, and the fields of a model from `kept` to `diverging`.
describe_maximum <- function(problem, start, control) {
  response <- problem$response
  columns <- coefficient_count(problem$design)
  ordered <- response$kind == "ordered"
  core <- search_choices(problem, start, control)
  maximum <- core[c("iterations", "log_likelihood", "triangle", "aliased")]
  if (ordered) {
    found <- drop(core$coefficients)
    thresholds <- c(0, found[-seq_len(columns)]) - found[1L]
    maximum$coefficients <- c(0, found[seq_len(columns)[-1L]], thresholds)
    maximum$kept <- c(core$kept[-1L], columns + seq_along(thresholds))
    maximum$triangle <- threshold_triangle(core$triangle, length(core$kept))
  } else {
    maximum$coefficients <- drop(core$coefficients)
    maximum$kept <- as.integer(outer(core$kept, (seq_len(response$full) - 1L) * columns, `+`))
  }
  settled <- isTRUE(core$movement < 0.01) && !core$singular
  maximum["diverging"] <- list(if (!settled) choice_divergence(problem))
  # Other packages stop well short of ours. This allows a tenth of a standard error.
  if (!isTRUE(core$decrement < if (control$maxit == 0L) 0.01 else 1e-8)) {
    abort_not_converged(
      if (control$maxit > 0L) core$iterations,
      if (control$maxit == 0L) {
        "Refit it with a larger `maxit` and a smaller tolerance, or with `glm_fast()`."
      }
    )
  }
  maximum
}

# The factor for the slopes and all thresholds, from that for the `rank` columns with the intercept
# and the later thresholds.
threshold_triangle <- function(triangle, rank) {
  later <- triangle[, -seq_len(rank), drop = FALSE]
  first <- -triangle[, 1L] - rowSums(later)
  slopes <- triangle[, seq_len(rank)[-1L], drop = FALSE]
  qr.R(qr(cbind(slopes, first, later, deparse.level = 0L), tol = 0))
}

# A choice is a set of binary ones: for the outcome against each other level, or against the
# thresholds on either side of it. The model separates exactly where a logit of those does.
choice_divergence <- function(problem) {
  pairs <- binary_choices(problem)
  weights <- if (!is.null(problem$weights)) as.double(problem$weights[pairs$rows] > 0)
  logit <- core_fit(
    pairs$design,
    logit_link,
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
  crossed <- list(codes = level[rows] - 1L + outcome, count = count)
  thresholds <- columns_design(1, length(rows), crossed)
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
    sign <- (pmax(chosen, other) == level) - (pmin(chosen, other) == level)
    list(design = design, multiplier = sign)
  })
  list(design = stack_designs(reads), rows = rows, outcome = outcome)
}

# The fit that gives each level its share of the sample.
choice_start <- function(problem, family) {
  response <- problem$response
  totals <- outcome_totals(problem$outcome, problem$weights, count_outcomes(response))
  start <- matrix(0, coefficient_count(problem$design), response$full)
  if (response$kind == "ordered") {
    return(c(start, family$linkfun(cumsum(totals)[-length(totals)] / sum(totals))))
  }
  if (problem$design$intercept) {
    start[1L, ] <- log(totals[-1L] / totals[1L])
  }
  c(start)
}

# The maximum with the first `count` terms alone.
choice_submodel <- function(model, count) {
  model$design$coding <- model$design$coding[, seq_len(count), drop = FALSE]
  model$design$widths <- model$design$widths[seq_len(count)]
  describe_maximum(model, choice_start(model, model$family), read_control())
}
