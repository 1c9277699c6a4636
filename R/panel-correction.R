# The bias that estimating a fixed effect for each level leaves in everything else, and its
# analytical correction (Fernandez-Val and Weidner 2016).
#
# The bias of an average effect is far smaller than that of a coefficient, and in short panels
# smaller than the error of its own correction. So by default only the coefficients are corrected,
# unless a regressor depends on past outcomes.

corrections <- c("coefficients", "analytical", "none")

# The model with its `correction`, `lags` and their `order` chosen and applied.
correct_panel <- function(model, correction, lags) {
  if (!is.null(correction)) {
    check_choice(correction, "correction", corrections)
  }
  order <- model$absorbed$written[1:2]
  if (!is.null(lags)) {
    lags <- check_lags(lags, correction)
  } else if (is.null(correction) || correction == "analytical") {
    found <- find_lagged_outcome(model)
    lags <- if (!is.null(found)) 1L
    order <- found %||% order
  }
  lags <- lags %||% 0L
  if (is.null(correction)) {
    check_panel_length(model, lags, if (lags > 0L) 60L else 4L)
    correction <- if (lags > 0L) "analytical" else "coefficients"
  }
  # Least squares has no bias, but for that from lags.
  if (model$least_squares && lags == 0L) {
    correction <- "none"
  }
  model$absorbed[c("correction", "lags", "order")] <- list(correction, lags, order)
  apply_correction(model)
}

check_lags <- function(lags, correction) {
  if (!is_number(lags) || lags < 0 || lags %% 1 != 0) {
    abort("`lags` must be a whole number, 0 or more, not ", describe_value(lags), ".")
  }
  if (lags > 0 && !is.null(correction) && correction != "analytical") {
    abort("`lags` are allowed for by `correction = \"analytical\"` alone.")
  }
  lags
}

# `shift` takes the coefficients and effects to their corrected values. The analytical correction
# goes there, and fits the effects again.
apply_correction <- function(model) {
  absorbed <- model$absorbed
  if (absorbed$correction == "none") {
    return(model)
  }
  pushes <- core_within_sums(within_columns(model), effect_noise(model)$push, NULL, model$threads)
  step <- solve_upper(model$triangle, solve_upper(model$triangle, pushes, transpose = TRUE))
  shift <- drop(within_directions(model, with_aliased(model, step)))
  if (absorbed$correction == "coefficients") {
    model$absorbed$shift <- shift
    return(model)
  }
  model <- maximise_absorbed(model, integer(), finite_parameters(model) + shift)
  with_system(model, absorbed_step(model, model$index * 0, row_contributions(model, "expected")))
}

# The unit and time in which some column is the last outcome, with a message, or `NULL`. The first
# units are enough to show it.
find_lagged_outcome <- function(model) {
  values <- model$design$values
  suspects <- names(values)[core_is_binary(values) | model$design$level_counts == 2L]
  if (length(suspects) == 0L) {
    return(NULL)
  }
  written <- model$absorbed$written
  units <- written[level_counts(model$absorbed$ways)[written] > 20L]
  for (unit in units) {
    codes <- unclass(model$absorbed$ways[[unit]])
    first <- which(codes <= max(20, 2000 * length(levels(codes)) / length(codes)))
    for (time in c(setdiff(written, unit), NA)) {
      rows <- time_order(model, c(unit, time), first)
      later <- which(diff(codes[rows]) == 0L) + 1L
      last <- model$outcome[rows[later - 1L]]
      repeats <- function(column) {
        now <- as.integer(column[rows[later]]) - is.factor(column)
        mean(now[last == 1]) - mean(now[last == 0]) > 0.9
      }
      lagged <- Filter(function(name) isTRUE(repeats(values[[name]])), suspects)
      if (length(later) >= 50L && length(lagged) > 0L) {
        inform(
          "`", lagged[1L], "` is the last outcome of each `", unit, "`, so the bias correction ",
          "takes `lags = 1`. Give `lags` to choose another."
        )
        return(c(unit, time))
      }
    }
  }
  NULL
}

# In simulations, the rows of a level with `size` rows lose about size^-2.3 of their effect: all of
# it at one row, 20% at two, and 4% at four. With lags, the loss nears 2% only at 60.
# A panel is too short if it loses much more than one whose levels all have the `least` rows.
check_panel_length <- function(model, lags = 0L, least = 4L, remedy = NULL) {
  if (model$least_squares && lags == 0L) {
    return(invisible())
  }
  absorbed <- model$absorbed
  ways <- absorbed$ways[absorbed$ranks > 0L]
  counts <- if (absorbed$counts) model$weights else as.double(model$weights > 0)
  sizes <- core_level_sums(ways, counts, model$threads)
  rows <- sum(sizes) / length(ways)
  if (sum(sizes^-1.3) / rows > 1.2 * least^-2.3) {
    units <- sizes[seq_len(nlevels(ways[[1L]]))]
    share <- round(100 * sum(units[units < least]) / rows)
    abort(
      "The panel is too short for these fixed effects: ", share,
      "% of the rows are in a level of `", names(ways)[1L], "` with fewer than ", least, " rows. ",
      "The estimates would be biased, with or without a correction. ",
      if (lags == 0L) "Use the linear probability model (`family = gaussian()`), or " else "Use ",
      "the Mundlak probit, which has each unit's means of the regressors",
      if (lags > 0L) " and its first outcome", " in place of its effect. ",
      remedy %||% "To fit it all the same, choose a `correction`."
    )
  }
}
