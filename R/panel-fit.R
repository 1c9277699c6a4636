# Fits with fixed effects: `glm_fast(y ~ x | id + year)`.

fit_absorbed <- function(read_frame, absorbed, family, settings) {
  variables <- way_variables(absorbed)
  fit_panel(read_frame(way_columns(variables)), variables, family, settings)
}

# A factor with thousands of levels and a term of its own is absorbed too, since its dummies would
# take minutes. `NULL` if there is none.
fit_large_factors <- function(frame, read_frame, family, settings) {
  levels <- lengths(lapply(unclass(frame), attr, "levels"))
  if (max(levels) < 2000L || settings$firth || !is.null(settings$start)) {
    return(NULL)
  }
  terms <- attr(frame, "terms")
  members <- attr(terms, "factors") > 0L
  is_large <- function(k) {
    identical(colSums(members[, members[k, ], drop = FALSE]), `names<-`(1, rownames(members)[k])) &&
      !names(frame)[k] %in% names(settings$contrasts) &&
      is.null(describe_strays(levels(frame[[k]])))
  }
  large <- which(levels >= 2000L & levels <= nrow(frame) / 2)
  large <- Filter(is_large, large[large <= NROW(members)])
  if (length(large) == 0L || length(large) == ncol(members)) {
    return(NULL)
  }
  inform(
    ticked(names(large)), " has thousands of levels, so it is absorbed as fixed effects, ",
    "which get no coefficients. The fit is the same. ",
    "To keep the dummies, name it in `contrasts`."
  )
  absorbed <- as.list(attr(terms, "variables"))[large + 1L]
  rest <- Reduce(function(right, way) call("-", right, way), absorbed, quote(.))
  rest <- update(formula(terms), call("~", quote(.), rest))
  settings$correction <- "none"
  fit <- fit_absorbed(function(groups) read_frame(groups, rest), absorbed, family, settings)
  fit$absorbed$implied <- TRUE
  fit
}

fit_panel <- function(frame, variables, family, settings) {
  if (settings$firth || !is.null(settings$start)) {
    abort(
      "Fixed effects take neither `penalty` nor `start`. Use `correction` against their bias, or ",
      "add them as dummies, with `factor()`."
    )
  }
  attributes(attr(frame, "terms"))[c("intercept", "absorbed")] <- list(1L, TRUE)
  terms <- attr(frame, "terms")
  outcome <- read_outcome(frame, family$family == "binomial")
  contrasts <- if (!is.null(settings$contrasts)) check_contrasts(settings$contrasts, frame)
  design <- make_design(terms, frame, contrasts = contrasts)
  names <- coefficient_names(design)
  ways <- read_ways(variables, frame, outcome$weights)
  model <- list(
    frame = frame,
    design = design,
    coefficients = `names<-`(numeric(length(names)), names),
    outcome = outcome$values,
    weights = outcome$weights,
    link = read_link(family),
    family = family,
    least_squares = is_least_squares(family),
    threads = choose_threads(settings$threads, as.double(design$rows) * (length(names) + 4)),
    absorbed = c(
      list(ways = ways$codes, ranks = way_ranks(ways$codes, outcome$weights)),
      ways[c("labels", "variables", "written", "strays")],
      list(control = read_control(settings$control))
    )
  )
  model$absorbed$counts <- weights_count(model, settings$errors)
  model <- maximise_absorbed(model)
  model <- correct_panel(model, settings$correction, settings$lags)
  new_panel_fit(model, outcome$trials, panel_errors(model, settings))
}

# Whether a weight counts independent observations, and does not merely multiply one.
weights_count <- function(model, errors) {
  is.null(model$weights) ||
    any(
      choose_covariance(c(model, scores = identity), errors)$weight_type == c("frequency", "trials")
    )
}

new_panel_fit <- function(model, trials, errors) {
  design <- model$design
  rows <- count_rows(model)
  rank <- length(model$kept)
  parameters <- parameter_count(model)
  strays <- model$absorbed$strays
  own <- seq_along(model$coefficients)
  coefficients <- replace(model$coefficients, -model$kept, NA)
  fit <- list(
    format = saved_format,
    coefficients = coefficients + (model$absorbed$shift[own] %||% 0),
    # Those that `linear.predictors`, and so the effects, come from.
    index_coefficients = coefficients,
    fitted.values = if (length(strays) > 0L) replace(model$mean, strays, NA) else model$mean,
    linear.predictors = model$index,
    y = model$outcome,
    prior.weights = model$weights,
    trials = trials,
    family = model$family,
    rank = rank,
    df.residual = rows - parameters,
    iter = model$iterations,
    converged = TRUE,
    penalty = "none",
    firth = 0,
    control = model$absorbed$control[c("epsilon", "maxit")],
    errors = errors,
    kept = model$kept,
    triangle = model$triangle,
    aliased = model$aliased,
    absorbed = model$absorbed,
    terms = attr(model$frame, "terms"),
    model = model$frame,
    na.action = attr(model$frame, "na.action"),
    contrasts = design$contrast_choices,
    xlevels = `names<-`(design$levels, names(design$values))[vapply(design$values, is.factor, NA)]
  )
  # The null model has an intercept, as that of the fit with dummies has.
  model$design$intercept <- TRUE
  parts <- likelihood_parts(model, trials)
  fit <- c(fit, goodness_of_fit(model, model$objective, parts, rows, parameters))
  structure(fit, class = c("glm_fast_panel", "glm_fast"))
}
