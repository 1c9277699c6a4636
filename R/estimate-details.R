# What a table says about itself, in plain values that hold none of the data.
describe_job <- function(job, choice, inference) {
  model <- job$model
  options <- job$options
  sample <- job$observed
  one_outcome <- !has_choices(model)
  df <- inference$df
  list(
    kind = job$kind,
    where = options$where,
    slope = options$slope,
    type = options$type,
    outcome = names(model$frame)[1L],
    event = if (one_outcome) attr(.subset2(model$frame, 1L), "levels")[2L],
    outcomes = job$response$outcomes,
    among = if (!is.null(options$among)) deparse1(options$among[[2L]]),
    model = paste0(model_name(model, choice$binary), describe_absorbed(model$absorbed)),
    link = link_name(model),
    probability = choice$binary || is_binomial(model$family),
    n = count_rows(model),
    rows = count_rows(sample),
    new_data = !sample$fitted,
    dropped = sample$dropped,
    weighting = describe_weighting(sample, options$weighted, choice$weight_type, model),
    vce = options$vce,
    errors = inference$description,
    clusters = inference$clusters,
    residual_df = if (isTRUE(df < Inf)) df else choice$units - parameter_count(model),
    widened = !is.null(c(inference$clusters, choice$df)) || options$vce == "simulation",
    outcome_mean = if (one_outcome) model$audit$outcome_mean,
    labels = variable_labels(job),
    group_counts = count_groups(sample),
    point = job$typical,
    point_groups = if (!is.null(job$typical)) sample$groups$labels,
    fit = fit_measures(model, choice$binary)
  )
}

# A standard curve has its own name, whatever the family calls it.
link_name <- function(model) {
  if (any(model$link$kind == c("power", "table"))) model$family$link else model$link$kind
}

model_name <- function(model, binary) {
  family <- model$family
  if (!is.null(model$name)) {
    model$name
  } else if (model$least_squares) {
    if (binary) "linear probability model" else "linear model"
  } else if (family$family == "binomial" && any(model$link$kind == probability_links)) {
    paste(c(model$estimator, model$link$kind, "model"), collapse = " ")
  } else {
    paste0(family$family, " model with ", link_name(model), " link")
  }
}

describe_weighting <- function(sample, weighted, weight_type, model) {
  fit <- if (!is.null(model$weights)) {
    if (weight_type == "trials") "numbers of trials" else paste(weight_type, "weights")
  }
  if (identical(weight_type, "frequency") && !is.null(fit)) {
    fit <- paste0(fit, " (", counted(count_rows(model, TRUE), "unit"), ")")
  }
  if (isTRUE(weighted)) {
    return(fit %||% "none")
  }
  average <- if (isFALSE(weighted)) "none" else "as given"
  if (is.null(fit)) average else paste0(fit, " in the fit, ", average, " in the average")
}

fit_measures <- function(model, binary) {
  # This spares the likelihood another look at the outcome.
  model$binary <- binary
  fit <- if (!is.null(model$likelihood)) model$likelihood(model)
  rows <- count_rows(model)
  log_likelihood <- fit$log_likelihood %||% NA_real_
  choices <- has_choices(model)
  categorical <- choices || is_binomial(model$family)
  parameters <- parameter_count(model) + !(categorical || model$family$family == "poisson")
  explained <- NA_real_
  if (categorical && !is.null(fit$null_deviance) && !is.na(log_likelihood)) {
    # McFadden's measure is that of the single trials, whatever rows they are counted in.
    saturated <- if (binary || choices) 0 else fit$saturated %||% saturated_objective(model)
    explained <- (fit$null_deviance - fit$deviance) / (fit$null_deviance - 2 * saturated)
  }
  c(
    nobs = rows, log_likelihood = log_likelihood, AIC = 2 * (parameters - log_likelihood),
    BIC = log(rows) * parameters - 2 * log_likelihood, pseudo_r_squared = explained,
    share_correct = if (!choices && (binary || categorical)) model$audit$share_correct else NA
  )
}
