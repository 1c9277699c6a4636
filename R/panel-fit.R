# Fits with fixed effects: `glm_fast(y ~ x | id + year)`.

fit_absorbed <- function(read_frame, absorbed, family, settings) {
  variables <- way_variables(absorbed)
  fit_panel(read_frame(way_columns(variables)), variables, family, settings)
}

# A factor with thousands of levels and a term of its own is absorbed too, since its dummies would
# take minutes. `NULL` if there is none.
fit_large_factors <- function(frame, read_frame, family, settings) {
  rows <- .row_names_info(frame, 2L)
  levels <- if (rows >= 4000L) lengths(lapply(unclass(frame), attr, "levels"))
  large <- which(levels >= 2000L & levels <= rows / 2)
  if (length(large) == 0L || settings$firth || !is.null(settings$start)) {
    return(NULL)
  }
  terms <- attr(frame, "terms")
  members <- attr(terms, "factors") > 0L
  is_large <- function(k) {
    identical(colSums(members[, members[k, ], drop = FALSE]), `names<-`(1, rownames(members)[k])) &&
      !names(frame)[k] %in% names(settings$contrasts) &&
      is.null(describe_strays(levels(frame[[k]])))
  }
  large <- Filter(is_large, large[large <= NROW(members)])
  if (length(large) == 0L || length(large) == ncol(members)) {
    return(NULL)
  }
  inform(
    ticked(names(large)), " has thousands of levels, so it is absorbed as fixed effects, ",
    "which get no coefficients. The fit is the same. ",
    "To keep the dummies, name it in `contrasts`."
  )
  absorbed <- written_variables(terms)[large]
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
  model <- read_problem(frame, family, settings)
  model$least_squares <- is_least_squares(family)
  # The effects cost about as much as four more columns.
  work <- as.double(model$design$rows) * (length(model$coefficients) + 4)
  model$threads <- choose_threads(settings$threads, work)
  model$absorbed <- read_ways(variables, frame, model$weights)
  model$absorbed$control <- read_control(settings$control)
  # Whether a weight counts independent observations, and does not merely multiply one.
  model$absorbed$counts <- is.null(model$weights) ||
    fit_weight_type(model, settings$errors) %in% c("frequency", "trials")
  model <- correct_panel(maximise_absorbed(model), settings$correction, settings$lags)
  new_panel_fit(model, panel_errors(model, settings))
}

new_panel_fit <- function(model, errors) {
  absorbed <- model$absorbed
  strays <- absorbed$strays
  rows <- count_rows(model)
  coefficients <- replace(model$coefficients, -model$kept, NA)
  own <- list(
    coefficients = coefficients + (absorbed$shift[seq_along(coefficients)] %||% 0),
    # Those that `linear.predictors`, and so the effects, come from.
    index_coefficients = coefficients,
    fitted.values = if (length(strays) > 0L) replace(model$mean, strays, NA) else model$mean,
    linear.predictors = model$index,
    y = model$outcome,
    trials = model$trials,
    df.residual = rows - parameter_count(model),
    iter = model$iterations,
    errors = errors
  )
  # The null model has an intercept, as that of the fit with dummies has.
  model$design$intercept <- TRUE
  parts <- likelihood_parts(model)
  goodness <- goodness_of_fit(model, model$objective, parts, rows, parameter_count(model))
  own <- c(own, model[c("kept", "triangle", "aliased", "absorbed")], goodness)
  new_fit(model, absorbed$control, own, "glm_fast_panel")
}
