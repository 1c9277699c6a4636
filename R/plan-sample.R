# The rows that are averaged over: their `design`, the variables' `values`, `weights` and `groups`.
# `fitted` says that they are the estimation sample, as it was.
make_sample <- function(model, scope, options) {
  sample <- if (is.null(options$data)) {
    list(
      design = model$design,
      values = scope$values,
      fitted = TRUE,
      dropped = length(model$omitted)
    )
  } else {
    read_new_rows(model, scope, options$data)
  }
  if (isTRUE(options$weighted) && !sample$fitted && !is.null(model$weights)) {
    # A row whose weight is missing is left out, as it would be from the fit.
    weights <- new_weights(model, options$data, sample$rows)
    sample$dropped <- sample$dropped + sum(is.na(weights))
    sample$weights <- check_weights(replace(weights, is.na(weights), 0), "weights")
  } else {
    sample$weights <- averaging_weights(model, sample, options)
  }
  sample$sampling <- !is.null(model$survey) ||
    identical(options$weight_type %||% model$covariance_defaults$weight_type, "sampling")
  if (!is.null(options$by)) {
    sample$by <- `names<-`(lapply(options$by, by_column, model, sample, options$data), options$by)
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
    weights / mean(weights[weights > 0])
  }
}

averaging_weights <- function(model, sample, options) {
  weighted <- options$weighted
  if (isFALSE(weighted) || (isTRUE(weighted) && is.null(model$weights))) {
    # Rows that the fit gave no weight are outside its sample.
    return(
      if (sample$fitted && !is.null(model$weights) && min(model$weights) == 0) {
        as.double(model$weights > 0)
      }
    )
  }
  if (isTRUE(weighted)) {
    return(model$weights)
  }
  if (length(weighted) != sample$design$rows) {
    rows <- if (sample$fitted) {
      with_fit_data(model, NULL, function(source) if (source$size == length(weighted)) source$rows)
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
  sample$groups$codes <- sample$groups$codes[rows]
  sample
}

# The sample with some variables set to other values.
set_variables <- function(sample, scope, values) {
  if (length(values) == 0L) {
    return(sample)
  }
  sample$values[names(values)] <- values
  changed <- changed_columns(scope, sample$values, names(values))
  sample$design$values[changed$positions] <- changed$values
  sample$fitted <- FALSE
  sample
}
