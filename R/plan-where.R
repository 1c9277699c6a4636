# The sample reduced to one typical row for each group.
typical_sample <- function(sample, scope, where, threads) {
  # A step is a factor in all but name, so it is at its shares and not at the step of the mean.
  steps <- if (where == "means") step_columns(scope, option_defaults)
  check_unblocked(scope, setdiff(seq_along(scope$blocked), steps))
  count <- sample$groups$count %||% 1L
  values <- if (where == "means") {
    mean_values(sample, scope, threads)
  } else {
    central_values(sample, scope, where, threads)
  }
  at_steps <- lapply(steps, step_means, sample, threads)
  names(at_steps) <- names(sample$design$values)[steps]
  smooth <- setdiff(seq_along(scope$codes), steps)
  design <- replace(sample$design, "rows", count)
  design$values[steps] <- lapply(at_steps, function(x) if (is.list(x)) x$shares else x)
  design$values[smooth] <- lapply(smooth, function(k) {
    column_values(scope, k, scope$codes[[k]], values)
  })
  groups <- if (!is.null(sample$groups)) replace(sample$groups, "codes", list(seq_len(count)))
  new_sample(design, values, groups = groups, point = describe_point(c(values, at_steps)))
}

step_means <- function(k, sample, threads) {
  column <- sample$design$values[[k]]
  levels <- if (is.logical(column)) c(FALSE, TRUE) else levels(column)
  means <- t(average_chunks(sample, column_means, k, threads))
  if (is.null(levels)) drop(means) else new_mix(levels, means)
}

column_means <- function(sample, k, threads) {
  column <- sample$design$values[[k]]
  group_means(
    list(if (is.logical(column)) level_codes(column, c(FALSE, TRUE)) else column),
    sample,
    threads
  )
}

# A 0/1 variable is a mix of its two values, and not a value between them. In terms that are
# straight lines in it, that comes to the same.
mixed_levels <- function(name, scope) {
  if (is_categorical_variable(scope, name)) {
    return(variable_levels(scope, name))
  }
  codes <- scope$codes[columns_fed(scope, name)]
  is_straight <- function(code) {
    arithmetic <- all(called_functions(code) %in% c("+", "-", "*", "/", "cbind"))
    opaque <- is.call(code) && !is.symbol(code[[1L]])
    arithmetic && !opaque && is_zero(differentiate(differentiate(code, name), name))
  }
  if (is_binary_variable(scope, name) && !all(vapply(codes, is_straight, NA))) 0:1
}

mean_values <- function(sample, scope, threads) {
  values <- sample$values
  levels <- lapply(names(values), mixed_levels, scope)
  means <- t(average_chunks(sample, value_means, levels, threads))
  last <- cumsum(pmax(lengths(levels), 1L))
  for (k in seq_along(values)) {
    values[[k]] <- if (is.null(levels[[k]])) {
      like(means[, last[k]], values[[k]])
    } else {
      new_mix(levels[[k]], means[, last[k] - rev(seq_along(levels[[k]])) + 1L, drop = FALSE])
    }
  }
  values
}

value_means <- function(sample, levels, threads) {
  values <- sample$values
  columns <- Map(
    function(x, levels) if (is.null(levels)) x else level_codes(x, levels),
    values,
    levels
  )
  # Terms such as `ifelse(is.na(x), 0, x)` let a variable be missing in the sample.
  gappy <- !core_is_finite(columns, threads)
  if (any(gappy)) {
    abort(
      "`", names(values)[gappy][1L],
      "` has missing or unexpected values in the rows used, so it has no mean."
    )
  }
  group_means(columns, sample, threads)
}

level_codes <- function(values, levels) {
  if (is.factor(values) && identical(levels(values), as.character(levels)) && !anyNA(values)) {
    return(values)
  }
  new_factor(match_values(values, levels), seq_along(levels))
}

# Categorical variables have no median, and take their mode. Ties go to the first level or least
# value.
central_values <- function(sample, scope, where, threads) {
  values <- sample$values
  modal <- where == "modes" | vapply(names(values), is_categorical_variable, NA, scope = scope)
  weights <- unit_weights(sample)
  rows <- sample$design$rows
  codes <- sample$groups$codes
  medians <- core_quantiles(values[!modal], rows, weights, codes, 0.5, threads)
  values[!modal] <- Map(like, split(medians, col(medians)), values[!modal])
  text <- vapply(values, is.character, NA)
  encoded <- lapply(values[text], function(column) find_groups(list(column)))
  values[text] <- lapply(encoded, `[[`, "codes")
  modes <- core_modes(values[modal], rows, weights, codes, threads)
  values[modal] <- Map(
    function(mode, column) like(as.vector(mode, typeof(column)), column),
    split(modes, col(modes)),
    values[modal]
  )
  values[text] <- Map(function(mode, groups) groups$labels[[1L]][mode], values[text], encoded)
  values
}

describe_point <- function(values) {
  columns <- Map(
    function(x, name) {
      if (!is.list(x)) {
        return(`names<-`(list(x), name))
      }
      `names<-`(
        lapply(seq_along(x$levels)[-1L], function(k) x$shares[, k]),
        paste0(name, level_labels(x$levels[-1L]))
      )
    },
    values,
    names(values)
  )
  unlist(unname(columns), recursive = FALSE)
}

# For `where = "outcome_mean"`: each group's mean outcome, and the link's slope where it predicts
# that.
outcome_mean_slopes <- function(model, sample, options, link, logarithm) {
  means <- average_chunks(sample, outcome_means, model, options$data)[1L, ]
  index <- suppressWarnings(link_inverse(model$link, means))
  slopes <- core_curve(link, index, 1L, logarithm)
  list(
    point = `names<-`(list(means), names(model$frame)[1L]),
    slopes = replace(slopes, !is.finite(index), NA)
  )
}

outcome_means <- function(sample, model, data) {
  model <- sample$model %||% model
  outcome <- if (sample$fitted) {
    model$outcome
  } else {
    new_outcome(model, sample$data %||% data, sample$rows)
  }
  group_means(list(outcome), sample, model$threads)
}

new_outcome <- function(model, data, rows) {
  values <- take_rows(outcome_in_data(model, data), rows)
  fitted <- .subset2(model$frame, 1L)
  if (!is.null(values) && is.factor(fitted)) {
    values <- as.integer(as_levels(values, levels(fitted))) - 1L
  }
  if (is.null(values) || anyNA(values)) {
    abort(
      "`where = \"outcome_mean\"` needs the outcome `", names(model$frame)[1L],
      "` in every row of `data`."
    )
  }
  outcome_numbers(values, NULL)$values
}
