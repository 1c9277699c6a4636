# The passes of a search.

# What the core's search calls for each evaluation. The first pass also describes the `outcome`.
new_search <- function(problem, counts, guess = NULL) {
  found <- new.env(parent = emptyenv())
  merge <- merging(add_sums, if (has_choices(problem)) `+` else add_dispersions, `+`)
  evaluate <- function(request) {
    guessed <- if (!is.null(guess)) guess(request)
    guess <<- NULL
    if (!is.null(guessed)) {
      return(guessed)
    }
    pass <- over_chunks(problem, search_chunk, request, is.null(found$outcome), merge = merge)
    if (!identical(pass$rows, counts[["rows"]])) {
      abort(
        "`subset`, `weights` or a term chooses other rows each time that it is worked out. ",
        "Compute it as a column of the data."
      )
    }
    found$outcome <- found$outcome %||% pass$outcome
    found$hits <- pass$sums$hits
    pass$sums
  }
  # Those of `goodness_of_fit()`, given the `sample` as a model.
  parts <- function(sample) {
    outcome <- found$outcome
    null <- if (!is_bare_null(problem$design)) {
      problem$design$coding <- problem$design$coding[, 0L, drop = FALSE]
      submodel_fit(sample, 0L, new_search(problem, counts))$log_likelihood
    } else if (is_binomial(problem$family)) {
      bernoulli_objective(outcome$weight, outcome$total / outcome$weight)
    } else {
      -outcome$squares / 2
    }
    c(outcome, null = null)
  }
  weight <- counts[["units"]]
  list(evaluate = evaluate, rows = counts[["rows"]], weight = weight, parts = parts, found = found)
}

search_chunk <- function(model, request, first) {
  outcome <- if (first && has_choices(model)) {
    outcome_totals(model$outcome, model$weights, count_outcomes(model$response)) + 0
  } else if (first) {
    c(core_dispersion(model$outcome, model$weights), likelihood_constants(model))
  }
  list(sums = evaluate_chunk(model, request), outcome = outcome, rows = model$design$rows + 0)
}

evaluate_chunk <- function(model, request) {
  design <- model$design
  outcome <- model$outcome
  if (has_choices(model)) {
    core_evaluate_choices(request, design, model$response, outcome, model$weights, model$threads)
  } else {
    half <- link_inverse(model$link, 0.5)
    core_evaluate(request, design, model$link, outcome, model$weights, half, model$threads)
  }
}

solve_information <- function(information, right) {
  triangle <- chol(information)
  solve_upper(triangle, solve_upper(triangle, right, transpose = TRUE))
}
