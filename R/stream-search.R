# The passes of a search, and the guess that can spare it the first.

# What the core's search calls for each evaluation. The first also adds up the `outcome`, as its
# deviations from a rough `centre`, which keeps their squares accurate.
new_search <- function(problem, counts, centre = NULL, guess = NULL) {
  found <- new.env(parent = emptyenv())
  weight <- counts[["units"]]
  evaluate <- function(request) {
    guessed <- if (!is.null(guess)) guess(request)
    guess <<- NULL
    if (!is.null(guessed)) {
      return(guessed)
    }
    sums <- over_chunks(problem, evaluate_chunk, request, if (is.null(found$outcome)) centre)
    found$outcome <- found$outcome %||% sums$outcome
    found$share_correct <- sums$hits / weight
    sums
  }
  # Those of `goodness_of_fit()`, given the `sample` as a model.
  parts <- function(sample) {
    shift <- found$outcome$deviations / weight
    found$outcome_mean <- centre + shift
    null <- if (!is_bare_null(problem$design)) {
      problem$design$coding <- problem$design$coding[, 0L, drop = FALSE]
      submodel_fit(sample, 0L, new_search(problem, counts))$log_likelihood
    } else if (is_binomial(problem$family)) {
      bernoulli_objective(weight, centre + shift)
    } else {
      (weight * shift^2 - found$outcome$squares) / 2
    }
    c(found$outcome, null = null)
  }
  list(evaluate = evaluate, rows = counts[["rows"]], weight = weight, parts = parts, found = found)
}

evaluate_chunk <- function(model, request, centre) {
  design <- model$design
  weights <- model$weights
  if (has_choices(model)) {
    response <- model$response
    sums <- core_evaluate_choices(request, design, response, model$outcome, weights, model$threads)
    totals <- outcome_totals(model$outcome, weights, count_outcomes(response)) + 0
    return(c(sums, list(outcome = totals)))
  }
  half <- link_inverse(model$link, 0.5)
  sums <- core_evaluate(request, design, model$link, model$outcome, weights, half, model$threads)
  if (!is.null(centre)) {
    deviations <- model$outcome - centre
    sums$outcome <- c(
      likelihood_constants(model, model$trials),
      deviations = weighted_total(deviations, weights),
      squares = weighted_total(deviations^2, weights)
    )
  }
  sums
}

# The first pass can take a Newton step as well, if its first chunk has all the levels and a
# maximum. Each chunk then adds a quadratic that matches its likelihood near the best point so far.
# Their sum only proposes a step, so it cannot change the result.
#
# `outline(examples)` makes a model from those that the survey has found. `add(chunk, examples)`
# takes the next chunk, and `guess(problem, counts, sampled)` gives what `new_search()` takes.
new_draft <- function(family, outline) {
  draft <- NULL
  chunks <- 0L
  add <- function(chunk, examples) {
    chunks <<- chunks + 1L
    if (chunks == 1L || !is.null(draft)) {
      draft <<- tryCatch(
        add_to_draft(
          draft %||% start_draft(suppressMessages(outline(examples)), family, chunk),
          chunk,
          chunks
        ),
        error = function(error) NULL
      )
    }
  }
  guess <- function(problem, counts, sampled) {
    same <- function(field) identical(field(draft$problem), field(problem))
    if (
      identical(draft$sums$rows, counts[["rows"]]) &&
        same(function(model) model$design$levels) &&
        same(function(model) levels(.subset2(model$frame, 1L))) &&
        same(function(model) model$response$outcomes)
    ) {
      function(request) guess_evaluation(request, draft, counts[["units"]] / sampled)
    }
  }
  list(add = add, guess = guess)
}

start_draft <- function(problem, family, chunk) {
  # With many columns, solving for the guess costs more than the pass that it spares.
  if (count_parameters(problem$design, problem$response) > 300L) {
    return(NULL)
  }
  model <- chunk_model(problem, chunk)
  core <- if (has_choices(model)) {
    search_choices(model, choice_start(model, family), read_control())
  } else {
    core_fit(model$design, model$link, model$outcome, model$weights, read_control(), model$threads)
  }
  columns <- coefficient_count(model$design)
  stopifnot(length(core$kept) == columns, !is_diverging(core), core$movement %||% 0 < 0.01)
  request <- list(
    kept = core$kept,
    replaced = integer(),
    residuals = matrix(0, columns, 0L),
    point = cbind(core$coefficients),
    curved = TRUE,
    observed = TRUE
  )
  list(problem = problem, request = request)
}

# The quadratic's score is `pull - information %*% point`. The point moves as the chunks double.
add_to_draft <- function(draft, chunk, count) {
  model <- if (!is.null(draft)) chunk_model(draft$problem, chunk)
  if (is.null(model)) {
    return(draft)
  }
  sums <- evaluate_chunk(model, draft$request, NULL)
  sums <- list(
    rows = as.double(model$design$rows),
    log_likelihood = sums$log_likelihood,
    pull = sums$score + times_vector(sums$information, draft$request$point),
    information = sums$information
  )
  sums <- draft$sums <- merge_present(draft$sums, sums, add_sums)
  if (log2(count) %% 1 == 0) {
    draft$request$point <- solve_information(sums$information, sums$pull)
  }
  draft
}

# The sample's maximum lies within its own noise of the whole's, or else the guess is a poor one. A
# row of the sample stands for a weight of `share`.
guess_evaluation <- function(request, draft, share) {
  sums <- draft$sums
  if (!identical(request[c("kept", "replaced")], draft$request[c("kept", "replaced")])) {
    return(NULL)
  }
  score <- sums$pull - times_vector(sums$information, request$point)
  decrement <- attempt(sum(score * solve_information(sums$information, score)) / share)
  if (is.numeric(decrement) && isTRUE(decrement > 1e-3 && decrement < 20 + 4 * length(score))) {
    # The likelihood is understated, so that the step is sure to be taken.
    list(log_likelihood = 2 * sums$log_likelihood, score = score, information = sums$information)
  }
}

times_vector <- function(symmetric, vector) cbind(colSums(symmetric * drop(vector)))

solve_information <- function(information, right) {
  triangle <- chol(information)
  solve_upper(triangle, solve_upper(triangle, right, transpose = TRUE))
}
