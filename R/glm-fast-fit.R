# Fits a model frame, and gives the parts of a `glm_fast` object that need no covariance.
fit_frame <- function(frame, family, settings) {
  firth <- settings$firth
  terms <- attr(frame, "terms")
  binomial <- family$family == "binomial"
  outcome <- read_outcome(frame, binomial)
  design <- make_design(
    terms,
    frame,
    contrasts = if (!is.null(settings$contrasts)) check_contrasts(settings$contrasts, frame)
  )
  names <- coefficient_names(design)
  model <- list(
    frame = frame,
    design = design,
    outcome = outcome$values,
    weights = outcome$weights,
    link = read_link(family),
    family = family,
    threads = choose_threads(settings$threads, as.double(design$rows) * length(names))
  )
  control <- read_control(
    settings$control,
    if (firth) firth_strength(model, settings$errors) else 0,
    if (!is.null(settings$start)) check_start(settings$start, names),
    settings$stream
  )
  core <- maximise(model, control)
  rank <- length(core$kept)
  coefficients <- rep(NA_real_, length(names))
  coefficients[core$kept] <- core$coefficients[core$kept]
  rows <- settings$stream$rows %||% count_rows(model)
  fit <- list(
    format = saved_format,
    coefficients = `names<-`(coefficients, names),
    fitted.values = core$mean,
    linear.predictors = core$index,
    y = outcome$values,
    prior.weights = outcome$weights,
    trials = outcome$trials,
    family = family,
    rank = rank,
    df.residual = rows - rank,
    iter = core$iterations,
    converged = TRUE,
    penalty = if (firth) "firth" else "none",
    firth = control$firth,
    control = control[c("epsilon", "maxit")],
    errors = settings$errors,
    kept = core$kept,
    triangle = core$triangle,
    aliased = core$aliased,
    diverging = core$diverging,
    terms = terms,
    model = frame,
    na.action = attr(frame, "na.action"),
    contrasts = design$contrast_choices,
    xlevels = `names<-`(design$levels, names(design$values))[vapply(design$values, is.factor, NA)]
  )
  parts <- if (is.null(settings$stream)) {
    likelihood_parts(model, outcome$trials)
  } else {
    settings$stream$parts(model)
  }
  fit <- c(fit, goodness_of_fit(model, core$log_likelihood, parts, rows, rank))
  class(fit) <- "glm_fast"
  fit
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
  # The choice depends on the fit's rows alone, and on its having scores.
  choice <- choose_covariance(c(model, scores = identity), errors)
  if (choice$weight_type == "sampling") sum(model$weights) / count_rows(model) else 1
}

# `objective` is the core's: the Bernoulli log-likelihood, or minus half the sum of squares. `parts`
# are as in `likelihood_parts()`.
goodness_of_fit <- function(model, objective, parts, rows, rank) {
  deviance <- max(2 * (parts$saturated - objective), 0)
  binomial <- model$family$family == "binomial"
  list(
    deviance = deviance,
    null.deviance = 2 * (parts$saturated - parts$null),
    df.null = rows - model$design$intercept,
    dispersion = if (binomial) 1 else deviance / (rows - rank),
    log_likelihood = parts$constant +
      if (binomial) objective else normal_log_likelihood(deviance, rows, NULL)
  )
}

likelihood_parts <- function(model, trials) {
  c(likelihood_constants(model, trials), null = null_objective(model))
}

# The sums over rows that no coefficient moves.
likelihood_constants <- function(model, trials) {
  binomial <- model$family$family == "binomial"
  list(
    saturated = saturated_objective(model),
    constant = if (binomial) {
      log_binomial_coefficients(model, trials)
    } else {
      log_weights(model$weights)
    }
  )
}

# Counts of successes have a binomial likelihood, as in `glm()`.
log_binomial_coefficients <- function(model, trials) {
  if (is.null(model$weights) || has_binary_outcome(model)) {
    return(0)
  }
  trials <- trials %||% model$weights
  successes <- trials * model$outcome
  sum((model$weights /
    trials *
    (lgamma(trials + 1) - lgamma(successes + 1) - lgamma(trials - successes + 1)))[trials > 0])
}

# The objective with just the intercept and offsets.
null_objective <- function(model) {
  if (is_bare_null(model$design) && model$family$family == "binomial") {
    total <- count_rows(model, frequencies = TRUE)
    return(bernoulli_objective(total, weighted_total(model$outcome, model$weights) / total))
  }
  submodel_fit(model, 0L)$log_likelihood
}

is_bare_null <- function(design) design$intercept && length(design$offsets) == 0L

bernoulli_objective <- function(weight, mean) weight * (x_log_x(mean) + x_log_x(1 - mean))

# The core's fit of the first `count` terms.
submodel_fit <- function(model, count, stream = NULL) {
  design <- model$design
  design$coding <- design$coding[, seq_len(count), drop = FALSE]
  control <- read_control(stream = stream)
  core_fit(design, model$link, model$outcome, model$weights, control, model$threads)
}

fit_plain <- function(frame, family, settings) {
  force(frame)
  withCallingHandlers(
    fit_frame(frame, family, settings),
    # A level for each value of a number is a likely cause of separation, or of too many columns.
    marginsfast_error = function(error) note_strays(attr(frame, "terms"), frame)
  )
}
