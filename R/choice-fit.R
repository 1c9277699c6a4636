# Ordered and multinomial fits from `glm_fast()`.

# `declared` are the outcome's levels before any were dropped.
fit_choices <- function(frame, family, settings, declared) {
  if (family$family == "ordered") {
    # The thresholds take the intercept's place, so factors are coded as if it were there.
    attr(attr(frame, "terms"), "intercept") <- 1L
  }
  weights <- choice_weights(frame)
  outcome <- read_choices(frame, family, weights)
  if (length(declared) > nlevels(outcome)) {
    inform(
      "The outcome `", names(frame)[1L], "` is ", quoted(setdiff(declared, levels(outcome)), "or"),
      " in none of the rows used, so the model leaves that out."
    )
  }
  design <- frame_design(frame, settings$contrasts)
  problem <- choice_problem(frame, design, family, outcome, weights, settings$threads)
  names <- choice_names(design, problem$response)
  # An ordered index's intercept is not shown.
  hidden <- as.integer(family$family == "ordered")
  start <- if (is.null(settings$start)) {
    choice_start(problem, family)
  } else {
    c(numeric(hidden), check_thresholds(check_start(settings$start, names), problem$response))
  }
  control <- read_control(settings$control, stream = settings$stream)
  maximum <- describe_maximum(problem, start, control)
  kept <- maximum$kept - hidden
  coefficients <- replace(maximum$coefficients, -maximum$kept, NA)[hidden + seq_along(names)]
  own <- list(
    coefficients = `names<-`(coefficients, names),
    linear.predictors = first_index(c(problem, maximum["coefficients"])),
    y = outcome,
    df.residual = count_rows(problem) - length(kept),
    iter = maximum$iterations,
    errors = settings$errors,
    kept = kept,
    maximum = maximum[names(maximum) != "coefficients"],
    diverging = maximum$diverging,
    log_likelihood = maximum$log_likelihood,
    deviance = -2 * maximum$log_likelihood,
    null.deviance = null_choice_deviance(problem),
    dispersion = 1
  )
  new_fit(problem, control, own, "glm_fast_choice")
}

choice_problem <- function(frame, design, family, outcome, weights, threads = NULL) {
  response <- choice_response(family, levels(outcome))
  count <- count_parameters(design, response)
  if (count > limits$coefficients) {
    abort(
      "With ", nlevels(outcome), " levels of the outcome, the model has ", with_commas(count),
      " coefficients, and the limit is ", with_commas(limits$coefficients), "."
    )
  }
  if (response$kind == "multinomial" && length(design$offsets) > 0L) {
    abort("A multinomial model takes no offset, since it has an index for each level.")
  }
  list(
    frame = frame,
    design = design,
    family = family,
    response = response,
    outcome = as.integer(outcome),
    weights = weights,
    threads = choose_threads(threads, as.double(design$rows) * count)
  )
}

# As in `MASS::polr()`, and in `vcov()` of `nnet::multinom()`.
choice_names <- function(design, response) {
  columns <- coefficient_names(design)
  levels <- response$outcomes
  if (response$kind == "ordered") {
    c(columns[-1L], paste(levels[-length(levels)], levels[-1L], sep = "|"))
  } else {
    paste(rep(levels[-1L], each = length(columns)), columns, sep = ":")
  }
}

check_thresholds <- function(start, response) {
  if (is.unsorted(utils::tail(start, response$constants), strictly = TRUE)) {
    abort("The thresholds at the end of `start` must rise.")
  }
  start
}

#' @export
as_margins_model.glm_fast_choice <- function(fit, data = NULL, ...) {
  check_saved_format(fit$format)
  choice_model(
    fit,
    fit$terms,
    fit$model,
    fit$family,
    fit$y,
    fit$coefficients,
    fit$linear.predictors,
    fit$maximum,
    covariance = if (!is.null(fit[["covariance"]])) function() fit$covariance,
    weights = fit$prior.weights,
    call = fit$call[names(fit$call) != "data"],
    data = fit[["data"]],
    levels = fit$xlevels,
    contrasts = fit$contrasts,
    omitted = fit$na.action,
    covariance_defaults = fit$errors,
    constants = fit[["constants"]]
  )
}
