# A guess that spares the search its first pass.
#
# The survey can take a Newton step as well, if its first chunk has all the levels and a maximum.
# Each chunk then adds a quadratic that matches its likelihood near the best point so far. Their sum
# only proposes a step, so it cannot change the result.

# `outline(examples)` makes a model from those that the survey has found. `add(chunk, examples)`
# takes the next chunk, and `guess(problem, counts, sampled)` gives what `new_search()` takes. Any
# error ends the draft.
new_draft <- function(family, outline) {
  draft <- NULL
  chunks <- 0L
  add <- function(chunk, examples) {
    chunks <<- chunks + 1L
    if (chunks == 1L || !is.null(draft)) {
      draft <<- tryCatch(error = function(error) NULL, {
        draft <- draft %||% start_draft(suppressMessages(outline(examples)), family, chunk)
        add_to_draft(draft, chunk, chunks)
      })
    }
  }
  guess <- function(problem, counts, sampled) {
    coding <- function(model) {
      list(model$design$levels, levels(model$frame[[1L]]), model$response$outcomes)
    }
    whole <- identical(draft$sums$rows, counts[["rows"]])
    if (whole && identical(coding(draft$problem), coding(problem))) {
      function(request) guess_evaluation(request, draft, counts[["units"]] / sampled)
    }
  }
  list(add = add, guess = guess)
}

start_draft <- function(problem, family, chunk) {
  # With many columns, solving for the guess costs more than the pass that it spares.
  stopifnot(count_parameters(problem$design, problem$response) <= 300L)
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
  model <- chunk_model(draft$problem, chunk)
  sums <- evaluate_chunk(model, draft$request)
  sums$pull <- sums$score + core_product(sums$information, draft$request$point)
  sums$rows <- as.double(model$design$rows)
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
  score <- sums$pull - core_product(sums$information, request$point)
  decrement <- attempt(sum(score * solve_information(sums$information, score)) / share)
  if (is.numeric(decrement) && isTRUE(decrement > 1e-3 && decrement < 20 + 4 * length(score))) {
    # The likelihood is understated, so that the step is sure to be taken.
    list(log_likelihood = 2 * sums$log_likelihood, score = score, information = sums$information)
  }
}
