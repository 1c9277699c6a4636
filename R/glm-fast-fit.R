# Fits a model frame, and gives the parts of a `glm_fast` object that need no covariance.
fit_frame <- function(frame, family, settings) {
  model <- read_problem(frame, family, settings)
  names <- names(model$coefficients)
  control <- read_control(
    settings$control,
    if (settings$firth) firth_strength(model, settings$errors) else 0,
    if (!is.null(settings$start)) check_start(settings$start, names),
    settings$stream
  )
  core <- maximise(model, control)
  rank <- length(core$kept)
  rows <- settings$stream$rows %||% count_rows(model)
  parts <- if (is.null(settings$stream)) {
    likelihood_parts(model)
  } else {
    settings$stream$parts(model)
  }
  own <- list(
    coefficients = `names<-`(replace(core$coefficients, -core$kept, NA), names),
    fitted.values = core$mean,
    linear.predictors = core$index,
    y = model$outcome,
    trials = model$trials,
    df.residual = rows - rank,
    iter = core$iterations,
    errors = settings$errors
  )
  goodness <- goodness_of_fit(model, core$log_likelihood, parts, rows, rank)
  new_fit(model, control, c(own, core[c("kept", "triangle", "aliased", "diverging")], goodness))
}

maximise <- function(model, control) {
  core <- withCallingHandlers(
    core_fit(model$design, model$link, model$outcome, model$weights, control, model$threads),
    `std::overflow_error` = function(error) {
      largest <- which.max(vapply(
        model$design$values,
        function(values) max(abs(unclass(values))),
        0
      ))
      abort(
        "The squares of `", names(largest),
        "` or of the weights are too large for a double. Rescale them."
      )
    }
  )
  if (length(core$kept) == 0L) {
    abort("The model has no coefficients that can be estimated.")
  }
  if (core$status == "completely separated") {
    abort_separated(model, core$coefficients)
  }
  if (model$link$kind == "cauchit" && control$firth == 0) {
    check_cauchit(model, core)
  }
  if (core$status == "not converged") {
    abort_not_converged(core$iterations)
  }
  core
}

# Under separation, the cauchit's heavy tails can send its coefficients so far that rounding swamps
# the rest of the fit.
check_cauchit <- function(model, core) {
  model$diverging <- core$diverging
  if (is_diverging(model) && !(core$status == "separated" && max(abs(core$index)) < 1e11)) {
    abort(describe_separation(model), " A cauchit fit cannot reach that limit. ", firth_advice)
  }
}

# The penalty is worth a fixed number of observations, so it scales with weights that do not count
# any.
firth_strength <- function(model, errors) {
  if (fit_weight_type(model, errors) == "sampling") sum(model$weights) / count_rows(model) else 1
}

fit_plain <- function(frame, family, settings) {
  force(frame)
  withCallingHandlers(
    fit_frame(frame, family, settings),
    # A level for each value of a number is a likely cause of separation, or of too many columns.
    marginsfast_error = function(error) note_strays(attr(frame, "terms"), frame)
  )
}
