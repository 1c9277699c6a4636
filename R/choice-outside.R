# Ordered and multinomial fits from other packages.

# `reported` is what the fit says of itself: its outcome's `levels`, its named `coefficients`, the
# `fitted` probabilities (of every level, or of the one observed in each row with weight), whether
# it `converged`, and perhaps its `log_likelihood` and number of `rows`. A fit with a `covariance`
# function keeps its coefficients as they are coded. `...` are further parts of the model.
outside_choice_model <- function(
  fit,
  data,
  family,
  reported,
  frame = fit[["model"]],
  covariance = NULL,
  call = fit[["call"]],
  ...
) {
  note_false_powers(fit$terms)
  problem <- find_choice_problem(fit, data, frame, family, reported)
  if (is.null(covariance)) {
    problem <- without_empty_columns(problem)
  }
  maximum <- judge_choices(problem, family)
  # A fit that separates runs out of iterations, though its other coefficients have settled.
  if (!reported$converged && is.null(maximum$diverging)) {
    abort_not_converged(NULL, "Refit it with a larger `maxit`, or with `glm_fast()`.")
  }
  names <- choice_names(problem$design, problem$response)
  model <- choice_model(
    fit,
    attr(problem$frame, "terms"),
    problem$frame,
    family,
    new_factor(problem$outcome, reported$levels),
    `names<-`(utils::tail(problem$coefficients, length(names)), names),
    first_index(problem),
    maximum,
    covariance = covariance,
    weights = problem$weights,
    call = call,
    contrasts = problem$contrasts,
    ...
  )
  if (!has_choice_likelihood(family)) {
    model[c("scores", "row_information", "refit", "triangle")] <- list(NULL)
  }
  model
}

# The problem whose rows give the fit's own probabilities. `data` may be other rows of the same
# number, so the data that the fit names are tried first.
find_choice_problem <- function(fit, data, frame, family, reported) {
  rows <- reported$rows %||% NROW(reported$fitted)
  if (rows == 0L) {
    abort_stripped("fitted.values")
  }
  for (source in unique(list(NULL, data))) {
    found <- if (NROW(frame) == rows) frame else attempt(rebuild_frame(fit, source, rows))
    problem <- if (is.data.frame(found)) read_choice_problem(fit, found, family, reported)
    if (!is.null(problem) && gives_fitted(problem, reported)) {
      return(problem)
    }
  }
  abort_changed_data("The rows of the \"", class(fit)[1L], "\" fit are needed")
}

# As `choice_problem()`, with the fit's `coefficients` and `contrasts`. `NULL` for other levels.
read_choice_problem <- function(fit, frame, family, reported) {
  terms <- fit$terms
  if (family$family == "ordered") {
    attr(terms, "intercept") <- 1L
  }
  attr(frame, "terms") <- terms
  for (name in intersect(names(fit$xlevels), names(frame)[-1L])) {
    if (!identical(levels(frame[[name]]), fit$xlevels[[name]])) {
      frame[[name]] <- factor(frame[[name]], fit$xlevels[[name]], ordered = FALSE)
    }
  }
  coded <- frame
  if (NCOL(frame[[1L]]) == 1L && !identical(levels(frame[[1L]]), reported$levels)) {
    coded[[1L]] <- factor(as.character(as.factor(frame[[1L]])), reported$levels)
  }
  if (anyNA(coded, recursive = TRUE)) {
    return(NULL)
  }
  weights <- choice_weights(frame)
  design <- make_design(terms, frame, contrasts = fit$contrasts)
  problem <- choice_problem(frame, design, family, read_choices(coded, family, weights), weights)
  problem$contrasts <- fit$contrasts
  problem$coefficients <- place_coefficients(fit, reported$coefficients, problem)
  problem
}

# A coefficient that the fit dropped is zero, and so is an ordered index's intercept.
place_coefficients <- function(fit, coefficients, problem) {
  names <- choice_names(problem$design, problem$response)
  places <- match(make.unique(names(coefficients)), make.unique(names))
  if (anyNA(places)) {
    abort(
      "The \"", class(fit)[1L], "\" fit has the coefficient ",
      ticked(names(coefficients)[is.na(places)]), ", which its formula does not give. An ordered ",
      "model needs its intercept, so refit it without `- 1` or `+ 0`."
    )
  }
  placed <- replace(numeric(length(names)), places, replace(coefficients, is.na(coefficients), 0))
  c(if (problem$response$kind == "ordered") 0, placed)
}

# The probabilities vouch for the predictors, and the likelihood for the outcome and weights.
gives_fitted <- function(problem, reported) {
  probabilities <- choice_probabilities(problem)
  observed <- observed_probabilities(problem, probabilities)
  own <- if (is.matrix(reported$fitted)) probabilities else observed[has_weight(problem)]
  expected <- reported$log_likelihood
  # nnet rounds probabilities within 3e-7 of 0 or 1.
  total <- sum(problem$weights %||% problem$design$rows)
  length(own) == length(reported$fitted) &&
    isTRUE(all(abs(own - reported$fitted) < 1e-5)) &&
    (is.null(expected) ||
      isTRUE(abs(choice_log_likelihood(problem, observed) - expected) < 1e-6 * total))
}

# These packages keep levels that have no rows, and `multinom()` shares an effect among collinear
# columns. Least squares writes the same indices without either.
without_empty_columns <- function(problem) {
  old <- problem$design
  lacks_level <- function(x) is.factor(x) && any(tabulate(x, nlevels(x)) == 0L)
  sparse <- names(Filter(lacks_level, old$values))
  slopes <- seq_len(coefficient_count(old) * problem$response$full)
  by_index <- matrix(problem$coefficients[slopes], coefficient_count(old))
  if (length(sparse) > 0L) {
    problem$frame[sparse] <- lapply(problem$frame[sparse], droplevels)
    problem$contrasts[sparse] <- NULL
    terms <- attr(problem$frame, "terms")
    problem$design <- make_design(terms, problem$frame, contrasts = problem$contrasts)
  } else if (all(by_index[-factorise_design(old, problem$weights)$kept, ] == 0)) {
    return(problem)
  }
  bare <- replace(problem$design, "offsets", list(integer()))
  found <- apply(design_product(old, by_index, problem$threads), 2L, function(index) {
    core <- core_fit(bare, identity_link, index, problem$weights, read_control(), problem$threads)
    replace(numeric(coefficient_count(bare)), core$kept, core$coefficients[core$kept])
  })
  problem$coefficients <- if (problem$response$kind == "ordered") {
    c(0, found[-1L], problem$coefficients[-slopes] - found[1L])
  } else {
    c(found)
  }
  problem
}

# As `describe_maximum()`, at the fit's own coefficients.
judge_choices <- function(problem, family) {
  if (!has_choice_likelihood(family)) {
    # Collinearity and separation are the same under every link.
    logit <- ordered_logit()
    twin <- replace(problem, "response", list(choice_response(logit, problem$response$outcomes)))
    maximum <- describe_maximum(twin, choice_start(twin, logit), read_control())
    return(replace(maximum, "log_likelihood", choice_log_likelihood(problem)))
  }
  # Weights that add up to a population, or to 1, say nothing of how precise the fit must be.
  unit <- 1
  if (!is.null(problem$weights)) {
    total <- sum(problem$weights)
    unit <- total / max(min(total, 1e4), count_rows(problem))
    problem$weights <- problem$weights / unit
  }
  maximum <- describe_maximum(problem, problem$coefficients, replace(read_control(), "maxit", 0L))
  maximum$triangle <- maximum$triangle * sqrt(unit)
  maximum$log_likelihood <- maximum$log_likelihood * unit
  maximum
}

# A subclass, such as that of `arm::bayespolr()`, may not maximise the likelihood.
check_plain_class <- function(fit, class) {
  if (class(fit)[1L] != class) {
    abort_class(fit)
  }
}

abort_feature <- function(fit, feature, remedy = "Refit it without.") {
  abort("A \"", class(fit)[1L], "\" fit with ", feature, " is not supported. ", remedy)
}
