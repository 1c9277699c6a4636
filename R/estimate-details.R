# What a table says about itself, in plain values that hold none of the data.
describe_job <- function(job, choice, inference) {
  model <- job$model
  options <- job$options
  sample <- job$observed
  list(
    kind = job$kind,
    where = options$where,
    slope = options$slope,
    type = options$type,
    outcome = names(model$frame)[1L],
    event = levels(.subset2(model$frame, 1L))[2L],
    among = if (!is.null(options$among)) deparse1(options$among[[2L]]),
    model = model_name(model, choice$binary),
    link = model$family$link,
    probability = choice$binary || is_binomial(model$family),
    n = count_rows(model),
    rows = count_rows(sample),
    new_data = !sample$fitted,
    dropped = sample$dropped,
    weighting = describe_weighting(sample, options$weighted, choice$weight_type, model),
    vce = options$vce,
    errors = inference$description,
    clusters = inference$clusters,
    residual_df = if (isTRUE(is.finite(inference$df))) {
      inference$df
    } else {
      choice$units - length(model$kept)
    },
    widened = !is.null(inference$clusters),
    outcome_mean = model$audit$outcome_mean,
    labels = variable_labels(job),
    group_counts = count_groups(sample),
    point = job$typical,
    point_groups = if (!is.null(job$typical)) sample$groups$labels,
    fit = fit_measures(model, choice$binary)
  )
}

count_groups <- function(sample) {
  groups <- sample$groups
  if (!is.null(groups)) {
    codes <- if (is.null(sample$weights)) groups$codes else groups$codes[sample$weights > 0]
    c(groups$labels, list(n = tabulate(codes, groups$count)))
  }
}

model_name <- function(model, binary) {
  family <- model$family
  if (model$least_squares) {
    if (binary) "linear probability model" else "linear model"
  } else if (family$family == "binomial" && any(model$link$kind == probability_links)) {
    paste(c(model$estimator, model$link$kind, "model"), collapse = " ")
  } else {
    paste0(family$family, " model with ", family$link, " link")
  }
}

weight_names <- list(
  frequency = "frequency weights",
  sampling = "sampling weights",
  survey = "survey weights",
  trials = "numbers of trials",
  prior = "prior weights"
)

describe_weighting <- function(sample, weighted, weight_type, model) {
  fit <- if (!is.null(model$weights)) weight_names[[weight_type]]
  if (identical(weight_type, "frequency") && !is.null(fit)) {
    fit <- paste0(fit, " (", counted(sum(model$weights), "unit"), ")")
  }
  if (isTRUE(weighted)) {
    return(fit %||% "none")
  }
  average <- if (isFALSE(weighted)) "none" else "as given"
  if (is.null(fit)) average else paste0(fit, " in the fit, ", average, " in the average")
}

fit_measures <- function(model, binary) {
  fit <- if (!is.null(model$likelihood)) model$likelihood(model)
  rank <- length(model$kept)
  rows <- count_rows(model)
  log_likelihood <- fit$log_likelihood %||% NA_real_
  parameters <- rank +
    (model$least_squares || !(is_binomial(model$family) || model$family$family == "poisson"))
  # McFadden's measure is that of the single trials, whatever rows they are counted in.
  explained <- if (is_binomial(model$family) && !is.na(log_likelihood)) {
    (fit$null_deviance - fit$deviance) /
      (fit$null_deviance - if (binary) 0 else 2 * saturated_objective(model))
  }
  c(
    nobs = rows, log_likelihood = log_likelihood, AIC = 2 * (parameters - log_likelihood),
    BIC = log(rows) * parameters - 2 * log_likelihood, pseudo_r_squared = explained %||% NA_real_,
    share_correct = if (binary || is_binomial(model$family)) model$audit$share_correct else NA_real_
  )
}

normal_log_likelihood <- function(squares, rows, weights) {
  (if (is.null(weights)) 0 else sum(log(weights[weights > 0])) / 2) -
    rows / 2 * (log(2 * pi * squares / rows) + 1)
}
