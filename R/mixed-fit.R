# Fits `y ~ x + (1 | id)`. The pooled fit comes first: it finds aliased columns and separation,
# gives the start, and is the answer if the variance is zero.
fit_mixed <- function(read_frame, random, family, settings) {
  columns <- grouping_columns(random)
  check_mixed_settings(family, settings)
  frame <- read_frame(columns)
  fit <- without_firth_advice(fit_plain(frame, family, settings))
  model <- as_model(fit, threads = settings$threads)
  check_not_separated(model)
  # The engine reports the fit's own covariance, and `mixed_covariance()` makes that.
  fit$errors <- list(weight_type = mixed_weight_type(model, settings$errors))
  name <- deparse1(random[[1L]][[3L]])
  groups <- read_grouping(.subset(frame, paste0("(", names(columns), ")")), name, model)
  core <- maximise_mixed(model, groups, name, settings)
  gain <- core$log_likelihood - (saturated_objective(model) - fit$deviance / 2)
  labels <- do.call(paste, c(unname(groups$labels), sep = ":"))
  fit$random <- list(
    term = random[[1L]],
    name = name,
    count = groups$count,
    codes = groups$codes,
    variance = 0,
    intercepts = data.frame(group = labels, estimate = 0, std.error = 0),
    likelihood_ratio = 0,
    errors = settings$errors
  )
  fit$df.residual <- fit$df.residual - 1L
  class(fit) <- c("glm_fast_mixed", "glm_fast")
  # A smaller gain is within the error of the quadrature.
  if (core$status == "converged" && gain > quadrature_error * groups$count) {
    return(with_intercepts(fit, core, gain, model$threads))
  }
  inform(describe_zero_variance(name))
  fit
}

# The expressions whose crossing makes the groups.
grouping_columns <- function(random) {
  bar <- random[[1L]]
  columns <- crossed_variables(bar[[3L]])
  if (length(random) > 1L || !identical(bar[[2L]], 1) || is.null(columns)) {
    abort(
      "`glm_fast()` fits one random intercept, as in `(1 | id)`, not ",
      ticked(paste0("(", vapply(random, deparse1, ""), ")")), ". Fit slopes, and nested or ",
      "crossed groups, with `lme4::glmer()`: effects can be taken from its result."
    )
  }
  `names<-`(columns, paste0("random", seq_along(columns)))
}

check_mixed_settings <- function(family, settings) {
  if (family$family != "binomial") {
    abort(
      "A random intercept needs a `binomial()` family. For a linear probability model, use fixed ",
      "effects as in `y ~ x | id`, or clusters as in `vcov = ~ id`."
    )
  }
  if (settings$firth) {
    abort("`penalty = \"firth\"` is not available with a random intercept. Leave out one of them.")
  }
  if (identical(settings$errors$information, "expected")) {
    abort("A random intercept's errors use the observed information. Leave out `information`.")
  }
}

mixed_separation_advice <- "Drop the rows or terms that separate, or merge rare levels."

# Firth's penalty is no remedy for a model with random effects.
without_firth_advice <- function(code) {
  withCallingHandlers(code, marginsfast_error = function(error) {
    if (endsWith(conditionMessage(error), firth_advice)) {
      abort(sub(firth_advice, mixed_separation_advice, conditionMessage(error), fixed = TRUE))
    }
  })
}

# What separates the outcome does so at every value of the random effects too.
check_not_separated <- function(model) {
  if (is_diverging(model)) {
    abort(
      describe_separation(model), " A model with random effects then has no finite estimates. ",
      mixed_separation_advice
    )
  }
}

# A weight multiplies its row's log-likelihood within the group, which is right only for counts.
mixed_weight_type <- function(model, errors) {
  if (!has_binary_outcome(model) && !counts_successes(model)) {
    abort(
      "With random effects, the outcome `", names(model$frame)[1L], "` must be 0 or 1, or ",
      "successes out of trials. For other shares, use a pooled model with `vcov = ~ id`."
    )
  }
  type <- fit_weight_type(model, errors)
  if (type == "sampling") {
    abort(
      "A model with random effects takes weights that count trials or repeated rows, and not ",
      "sampling weights. For counts, say `weight_type = \"frequency\"`. Otherwise use a pooled ",
      "model with `vcov = ~ id`, or `survey::svyglm()`."
    )
  }
  type
}

read_grouping <- function(columns, name, model) {
  if (any(vapply(columns, NCOL, 0L) != 1L)) {
    abort("The grouping variable `", name, "` is not a simple column.")
  }
  groups <- find_groups(lapply(columns, plain_codes), model$weights)
  if (groups$count < 2L) {
    abort("`", name, "` forms a single group, and a random intercept needs at least two.")
  }
  if (count_rows(model, frequencies = TRUE) <= groups$count) {
    abort(
      "Each group of `", name, "` has one observation, so the variance of its intercept cannot be ",
      "estimated. Leave out `(1 | ", name, ")`."
    )
  }
  groups
}

# Roughly, in each group's log-likelihood.
quadrature_error <- 1e-9

# A standard deviation of the index that means about the same under each link.
link_spreads <- c(logit = 1.7, probit = 1, cloglog = 1.2, cauchit = 2)

maximise_mixed <- function(model, groups, name, settings) {
  unit <- link_spreads[[model$link$kind]]
  asked <- read_control(settings$control)
  search <- list(
    # Averaging over intercepts of this size shrinks the coefficients by about this factor.
    start = sqrt(1.5) * model$coefficients,
    tolerance = max(asked$epsilon * count_rows(model, frequencies = TRUE), 1e-12),
    maxit = asked$maxit,
    least_sd = 1e-5 * unit,
    most_sd = 50 * unit
  )
  core <- evaluate_mixed(model, groups$codes, model, sqrt(0.5) * unit, search = search)
  if (core$status == "infinite variance") {
    abort(
      "The variance of `(1 | ", name, ")` grows without limit, so no fit exists: the groups and ",
      "the terms predict `", names(model$frame)[1L], "` perfectly (separation within groups). If ",
      "it never varies within a group, fit one row for each, or use a pooled model with `vcov = ~ ",
      name, "`."
    )
  }
  if (core$status == "not converged") {
    remedy <- "Refit it with a larger `maxit` in `control`, or with fewer terms."
    abort_not_converged(core$iterations, remedy)
  }
  core
}

# The core's quadrature at the model's coefficients and this standard deviation, or at the end of a
# `search` from there.
evaluate_mixed <- function(model, codes, pooled, sd, error = quadrature_error, search = NULL) {
  still <- list(start = model$coefficients, tolerance = 0, maxit = 0L, least_sd = 0, most_sd = Inf)
  core_mixed_fit(
    model$design,
    model$link,
    model$outcome,
    model$weights,
    codes,
    pooled[c("kept", "triangle")],
    c(search %||% still, sd = unname(sd), error = error),
    model$threads
  )
}

# The pooled fit, moved to the maximum with intercepts. The core's last parameter is their standard
# deviation, and the fit's is their variance.
with_intercepts <- function(fit, core, gain, threads) {
  triangle <- core$triangle
  triangle[, ncol(triangle)] <- triangle[, ncol(triangle)] / (2 * core$sd)
  fit$coefficients[fit$kept] <- core$coefficients[fit$kept]
  fit$linear.predictors <- core$index
  fit$iter <- core$iterations
  fit$log_likelihood <- fit$log_likelihood + gain
  fit$deviance <- fit$deviance - 2 * gain
  fit$random$variance <- core$sd^2
  fit$random$intercepts[c("estimate", "std.error")] <- core[c("intercepts", "intercept_errors")]
  fit$random$likelihood_ratio <- 2 * gain
  fit$random$triangle <- triangle
  model <- as_model(fit, threads = threads, random = "integrate")
  fit$fitted.values <- choice_probabilities(model)[, 1L]
  fit
}

describe_zero_variance <- function(name) {
  paste0(
    "The variance of `(1 | ", name, ")` is estimated at zero, so the results are those of the ",
    "pooled model."
  )
}
