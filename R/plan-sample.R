# The sample that a question asks for: the fit's rows or other data, with its weights and groups.

make_sample <- function(model, scope, options) {
  note_data(model, scope, options)
  sample <- narrow_sample(read_sample(model, scope, options), model, scope, options)
  sample$sampling <- has_sampling_weights(model, options)
  if (has_functions(options)) {
    names <- intersect(
      c(names(options$at), options$exposure),
      names(Filter(is.factor, sample$values))
    )
    names <- setdiff(names, c(names(model$frame), names(scope$recoded)))
    sample$unconverted <- sapply(
      names,
      sample_column,
      "at",
      model,
      scope,
      sample,
      options$data,
      simplify = FALSE
    )
  }
  sample
}

# Weights of unstated type are refused later, if standard errors are needed.
has_sampling_weights <- function(model, options) {
  choice <- if (!is.null(model$weights)) choose_covariance(model, replace(options, "vce", "none"))
  any(c(options$weight_type, choice$weight_type) %in% c("sampling", "survey"))
}

read_sample <- function(model, scope, options) {
  sample <- if (is.null(options$data)) {
    new_sample(model$design, scope$values, fitted = TRUE, dropped = length(model$omitted))
  } else {
    read_new_rows(model, scope, options$data)
  }
  if (!is.null(model$absorbed)) {
    sample <- absorbed_sample(sample, model, options)
  }
  if (isTRUE(options$weighted) && !sample$fitted && !is.null(model$weights)) {
    # A row whose weight is missing is left out, as it would be from the fit.
    weights <- new_weights(model, options$data, sample$rows)
    sample$dropped <- sample$dropped + sum(is.na(weights))
    sample$weights <- weight_values(replace(weights, is.na(weights), 0), "weights")
  } else {
    sample$weights <- averaging_weights(model, sample, options)
  }
  if (sample$fitted && any(sample$weights[model$absorbed$strays] > 0)) {
    abort("`weighted` gives weight to a level that had none in the fit, and has no fixed effect.")
  }
  sample
}

# The sample with `among` and `by` applied.
narrow_sample <- function(sample, model, scope, options) {
  if (!sample$fitted) {
    check_some_weight(sample$weights, "weights")
  }
  if (!is.null(options$among)) {
    sample$weights <- among_weights(options$among, model, scope, sample, options$data)
  }
  if (!is.null(options$by)) {
    sample$by <- sapply(options$by, by_column, model, scope, sample, options$data, simplify = FALSE)
    sample$groups <- find_groups(sample$by, sample$weights)
  }
  sample
}

# The weights for spreads and quantiles. Those that are not counts must give the same at any scale.
unit_weights <- function(sample) {
  weights <- sample$weights
  if (is.null(weights) || (!sample$sampling && core_is_whole(weights))) {
    weights
  } else {
    weights * (core_count_positive(weights) / sum(weights))
  }
}

averaging_weights <- function(model, sample, options) {
  weighted <- options$weighted
  if (isFALSE(weighted) || (isTRUE(weighted) && is.null(model$weights))) {
    # Rows that the fit gave no weight are outside its sample.
    return(
      if (sample$fitted && has_zeros(model$weights)) {
        as.double(model$weights > 0)
      }
    )
  }
  if (isTRUE(weighted)) {
    return(model$weights)
  }
  if (length(weighted) != sample$design$rows) {
    rows <- if (sample$fitted) {
      with_fit_data(model, NULL, function(lineup) if (lineup$size == length(weighted)) lineup$rows)
    } else if (length(weighted) == nrow(options$data)) {
      sample$rows
    }
    if (is.null(rows)) {
      abort(
        "`weighted` must be `TRUE`, `FALSE` or a weight for each of the ",
        counted(sample$design$rows, "row"), ", not ", describe_value(weighted), "."
      )
    }
    weighted <- weighted[rows]
  }
  check_weights(weighted, "weighted")
}

sample_rows <- function(sample, rows) {
  sample$design <- design_rows(sample$design, rows)
  sample$values <- lapply(sample$values, function(x) {
    if (is.list(x)) new_mix(x$levels, x$shares[rows, , drop = FALSE]) else x[rows]
  })
  sample$weights <- sample$weights[rows]
  sample$effect_errors <- sample$effect_errors[rows, , drop = FALSE]
  sample$groups$codes <- sample$groups$codes[rows]
  sample
}

# The sample with some variables set to other values.
set_variables <- function(sample, scope, values) {
  sample$values[names(values)] <- values
  changed <- changed_columns(scope, sample$values, names(values), sample$weights)
  sample$design$values[changed$positions] <- changed$values
  sample$fitted <- FALSE
  sample
}
