# Fits to data that is not in memory. The search starts from a fit to a sample of the rows, and each
# further step is one pass.

fit_streamed <- function(formula, data, call, family, settings, na_action) {
  check_streamable(formula, family, settings, na_action)
  if (!is_choice_family(family)) {
    # A family's functions hold the variables of the function that called for it.
    family <- do.call(family$family, list(family$link), envir = topenv())
  }
  store <- as_store(data)
  threads <- settings$threads <- choose_threads(settings$threads, stream_work(store))
  prepared <- read_streamed_terms(formula, call, store, threads)
  outline <- function(examples, stream = prepared$stream) {
    outline_problem(examples, stream, prepared$riders, family, settings)
  }
  # Least squares needs no guess, and a daemon's chunks cannot wait for each other's.
  draft <- if (!store$distribute && !is_least_squares(family)) new_draft(family, outline)
  survey <- survey_stream(prepared, threads, draft$add)
  counts <- survey$counts
  if (counts[["dropped"]] > 0 && identical(match.fun(na_action %||% na.omit), na.fail)) {
    abort("`na.action` refuses the missing values in ", counted(counts[["dropped"]], "row"), ".")
  }
  problem <- outline(survey$examples, survey$stream)
  problem$stream$complete <- counts[["rows"]] == sum(problem$stream$prints[1L, ])
  problem$stream$work <- stream_work(store)
  size <- 2000L + 20L * count_parameters(problem$design, problem$response)
  some <- pick_rows(survey$sample, spread_rows(nrow(survey$sample), size))
  open <- complete_sample(problem, bind_rows(list(survey$examples, some)))
  sample <- chunk_model(problem, bind_rows(list(survey$sample, survey$examples, open$strays)))
  note_products(list(values = Filter(is.numeric, open$sample$data), design = open$sample$design))

  # Examples weigh as much as a sampled row. With less, a level that the sample has with only one
  # outcome would start far out in a tail, and each halving of a step from there costs a pass.
  shares <- survey$shares
  shares <- c(shares, rep(mean(shares), sample$design$rows - length(shares)))
  frame <- sample$frame
  frame[["(weights)"]] <- as.double(unclass(frame[["(weights)"]] %||% 1)) * shares
  guess <- if (!is.null(draft)) draft$guess(problem, counts, nrow(survey$sample))
  settings$stream <- new_search(problem, counts, guess)
  fit <- if (has_choices(problem)) {
    fit_choices(frame, family, settings, levels(problem$data[[names(frame)[1L]]]))
  } else {
    fit_plain(frame, family, settings)
  }
  fit <- replace_sample(fit, problem, counts, settings$stream$found)
  fit$stream$name <- if (is.symbol(call$data)) as.character(call$data)
  # `do.call()` would leave the store itself in the call, and the formula with its environment.
  call$data <- if (is.language(call$data)) call$data else quote(data)
  environment(formula) <- environment(fit$terms)
  call$formula <- if (inherits(call$formula, "formula")) formula else call$formula
  fit[c("call", "formula")] <- list(call, formula)
  if (is_diverging(fit)) with_separation(fit, open) else fit
}

check_streamable <- function(formula, family, settings, na_action) {
  bars <- split_bars(formula)
  if (!is.null(c(bars$absorbed, bars$random))) {
    abort_streamed(
      "A model with fixed or random effects",
      "Use `factor()`, or read the columns that it needs into a data frame."
    )
  }
  if (settings$firth) {
    abort_streamed("`penalty = \"firth\"`", "Fit it to counts of the distinct rows.")
  }
  if (family$link == "cauchit") {
    abort_streamed("The cauchit link, which can have several maxima,", "Use another link.")
  }
  action <- explain_failure(match.fun(na_action %||% na.omit), "`na.action` must be a function")
  if (!any(vapply(c(na.omit, na.exclude, na.fail), identical, NA, action))) {
    abort_streamed("This `na.action`", "Use `na.omit` or `na.fail`.")
  }
}

# The fit with the stand-ins in place of the sample, and the measures of the whole data.
replace_sample <- function(fit, problem, counts, found) {
  stream <- problem$stream[names(problem$stream) != "codes"]
  stream[c("counts", "data", "frame")] <- list(counts, problem$data, problem$frame)
  if (has_choices(problem)) {
    fit$df.residual <- counts[["rows"]] - fit$rank
    fit$null.deviance <- if (length(problem$design$offsets) > 0L) {
      NA_real_
    } else {
      shares_deviance(found$outcome)
    }
  } else {
    totals <- c(outcome_mean = found$outcome$total, share_correct = found$hits)
    stream$audit <- as.list(totals / found$outcome$weight)
    stream$saturated <- found$outcome$saturated
  }
  fit[c("model", "prior.weights", "trials", "linear.predictors", "fitted.values")] <- NULL
  fit$y <- if (has_choices(problem)) fit$y[0L]
  fit$stream <- stream
  class(fit) <- c("glm_fast_streamed", class(fit))
  fit
}

with_separation <- function(fit, open) {
  sample <- open$sample
  sample[c("aliased", "diverging")] <- list(fit$aliased %||% fit$maximum$aliased, fit$diverging)
  fit$stream$separation <- describe_separation(sample, open$count)
  fit$stream$separated <- if (is.null(sample$response)) separated_examples(sample)
  fit
}
