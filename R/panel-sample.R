# The rows to average over, with their fixed effects and the bias that those bring.

absorbed_sample <- function(sample, model, options) {
  absorbed <- model$absorbed
  if (any(options$where == c("means", "medians", "modes"))) {
    abort(
      "`where = \"", options$where, "\"` needs a typical unit, and fixed effects have none. Set ",
      "the covariates with `at`, which averages over the units as they are."
    )
  }
  corrected <- absorbed$correction == "analytical" && !model$least_squares
  if (corrected && !sample$fitted) {
    abort(
      "`correction = \"analytical\"` corrects averages over the estimation sample, so it takes no ",
      "other `data`. Choose rows with `among`, and values with `at`."
    )
  }
  ways <- if (sample$fitted) absorbed$ways else new_ways(model, options$data, sample$rows, "data")
  sample$design <- with_terms(sample$design, ways)
  if (corrected) with_effect_errors(sample, model) else sample
}

# The fit's own levels of each way, in some `rows` of other data.
new_ways <- function(model, data, rows, argument) {
  absorbed <- model$absorbed
  ways <- Map(absorbed$variables, absorbed$labels, f = function(parts, labels) {
    values <- Map(parts, names(labels), f = function(part, name) {
      take_rows(way_values(way_in_data(part, name, model, data, argument), name), rows)
    })
    key <- function(columns) {
      places <- Map(level_positions, columns, labels)
      if (length(places) == 1L) places[[1L]] else do.call(paste, unname(places))
    }
    codes <- match(key(values), key(labels))
    if (anyNA(codes)) {
      unseen <- vapply(values, function(column) quoted(column[is.na(codes)][1L]), "")
      abort(
        "`", argument, "` has ", enumerate(paste0("`", names(labels), "` = ", unseen)),
        ", which is not in the estimation sample, and so has no fixed effect. Drop such rows."
      )
    }
    as_way(codes, length(labels[[1L]]))
  })
  check_linked(model, ways, argument)
  ways
}

# A way such as `ntile(income, 10)` would put other rows in other levels, unless it is frozen.
way_in_data <- function(part, name, model, data, argument) {
  columns <- all.vars(part)
  if (!any(columns %in% names(data))) {
    abort("`", argument, "` has no column `", columns[1L], "`, which the fixed effects need.")
  }
  # Levels that are made of the values themselves are the same in any rows.
  labelling <- c(factor_makers, "paste", "paste0", "substr", "substring", "tolower", "toupper")
  if (all(called_functions(part) %in% labelling) && is.null(names(part))) {
    return(eval(part, data, term_environment(model)))
  }
  evaluate_in_data(part, .subset2(model$frame, way_column(name)), data, model) %||%
    abort(
      "The fixed effect `", name, "` cannot be worked out for the rows of `", argument,
      "` as it was for the fit's. Compute it as a column of the data before fitting."
    )
}

# The sample with the error in each row's estimated effects: its mean `drift`, and its `spread`.
with_effect_errors <- function(sample, model) {
  noise <- effect_noise(model)
  undone <- level_step(model, row_contributions(model, "expected"), noise$push)
  drift <- (noise$echo %||% 0) - level_values(model, undone)[, 1L]
  sample$effect_errors <- cbind(drift, noise$spread)
  sample
}

corrects_effects <- function(job) {
  identical(job$model$absorbed$correction, "analytical") && job$link$kind != "identity"
}

# `values` less their bias, which is their slope in the index times the drift, plus half their
# curvature times the squared spread. One second difference gives both, from `evaluate(design,
# parameters)`.
less_bias <- function(values, job, sample, evaluate) {
  if (!corrects_effects(job)) {
    return(values)
  }
  design <- with_terms(sample$design, list(sample$effect_errors))
  step <- 5e-4
  low <- evaluate(design, c(job$coefficients, step^2, -step))
  high <- evaluate(design, c(job$coefficients, step^2, step))
  remove <- function(middle, low, high) middle - (low + high - 2 * middle) / (2 * step^2)
  if (is.list(values)) Map(remove, values, low, high) else remove(values, low, high)
}

# Effects can be added up only if rows that inform the fit link their levels. Any effects less
# their own regression leave those rows as they are, and move the others.
check_linked <- function(model, ways, argument) {
  absorbed <- model$absorbed
  if (length(ways) == 1L) {
    return(invisible())
  }
  weights <- (!is_certain(model) & has_weight(model)) + 0
  open <- rbind(sin(seq_along(absorbed$effects)^2))
  open <- open - level_step(model, weights, weights * level_values(model, open))
  unlinked <- which(abs(level_values(model, open, ways)) > 1e-5 & !is_certain(model, ways))
  if (length(unlinked) > 0L) {
    abort(
      "In ", counted(length(unlinked), "row"), " of `", argument, "`, ", ticked(absorbed$written),
      " have levels that no rows of the fit link, so the sum of their effects is not identified."
    )
  }
}
