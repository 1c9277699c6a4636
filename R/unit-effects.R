#' Each observation's effects
#'
#' The fitted value and the marginal effects in every row. Their column means, weighted as the fit
#' is, are the table of [margins_fast()].
#'
#' @inheritParams margins_fast
#' @param data A data frame of rows to use, or `NULL` for the estimation sample. With a formula, the
#'   data to fit.
#' @param se `TRUE` or `FALSE`: add delta-method standard errors?
#' @param where A string. `"means"`, `"medians"` and `"modes"` give one row for each `by` group.
#' @param weighted As in [margins_fast()]. Weights matter only to the point of `where`, and to
#'   rules in `change` such as `"sd"`.
#' @param by A character vector of columns to carry along.
#' @returns A data frame of class `marginsfast_units`, with any `at` and `by` columns, `fitted`, and
#'   `dydx_<factor>` for each effect (or `eyex_<factor>`, and so on). With `se = TRUE`, each has a
#'   twin whose name starts with `SE_`. Rows with missing values stay, as `NA`, under `na.exclude`
#'   and in `data`, so that the result lines up with them. With `at`, the rows repeat for each
#'   point, and in an ordered or multinomial model for each `outcome`.
#' @examples
#' fit <- glm(lfp ~ educ + age + kids5, binomial("probit"), mroz87)
#' units <- unit_effects(fit)
#' head(units)
#' colMeans(units)
#' @export
unit_effects <- function(
  model,
  data = NULL,
  variables = NULL,
  at = NULL,
  ...,
  se = FALSE,
  where = "observed",
  by = NULL,
  slope = "dydx",
  change = NULL,
  dummies = "difference",
  type = "response",
  outcomes = NULL,
  random = "integrate",
  weighted = TRUE,
  vcov = NULL,
  information = NULL,
  weight_type = NULL,
  cluster_type = NULL,
  threads = NULL
) {
  check_flag(se, "se")
  if (!missing(model) && (inherits(model, "mira") || is_model_list(model))) {
    abort(
      "`unit_effects()` takes one fit. Call it on each model of a list, or on each ",
      "imputation's fit in `model$analyses`."
    )
  }
  if (identical(where, "outcome_mean")) {
    abort("`where = \"outcome_mean\"` gives no effect for each row. Use `margins_fast()`.")
  }
  vce <- if (se) "delta" else "none" # nolint: object_usage_linter.
  request <- read_request(model, environment(), unit_effects, ...)
  options <- request$options
  # Other rows need not have the fit's weights unless something is summarised.
  if (options$where == "observed" && !any(unlist(options$change) %in% c("sd", "iqr", "minmax"))) {
    options$weighted <- FALSE
  }
  job <- make_job(request$fit, ask_effects, options)
  if (is_streamed(job$observed)) {
    abort_streamed(
      "An effect for each row",
      "Give some rows as a data frame in `data`, with the fit."
    )
  }
  check_unit_size(job)
  check_finite_index(job, rows_shown = TRUE)
  if (se) {
    check_no_levels(job$model, "`se = TRUE`", "the errors of `margins_fast()`")
  }
  model <- verify_model(job$model)
  job <- with_model(job, model)
  choice <- choose_covariance(model, options)
  covariance <- if (se) coefficient_covariance(model, choice) else list(description = "none")
  no_error <- if (has_open_directions(model) || !is.null(covariance$blind)) {
    # The averages name the effects that are missing, and say why.
    run <- list(job = job, averages = screen_averages(job, job_averages(job)))
    job_layout(job)$effect[resting_estimates(run, covariance)]
  }
  job$sample$weights <- NULL
  blind <- column_directions(model, blind_directions(model, covariance))
  spread <- if (se) covariance_spread(model, covariance)
  names <- make.unique(c("fitted", paste0(options$slope, "_", job$labels$factor)))
  points <- over_points(job, function(sample, plan) unit_columns(job, sample, plan, spread, blind))
  columns <- if (length(points) == 1L) points[[1L]] else do.call(Map, c(c, points))
  if (job$sample$fitted && length(model$absorbed$strays) > 0L) {
    strays <- seq_len(model$design$rows) %in% model$absorbed$strays
    columns <- lapply(columns, replace, strays, NA)
  }
  names(columns) <- c(names, if (se) paste0("SE_", names))
  for (name in paste0("SE_", names[no_error + 1L], recycle0 = TRUE)) {
    columns[[name]][] <- NA
  }
  unit_table(job, blank_undefined(columns, names), describe_job(job, choice, covariance))
}

check_unit_size <- function(job) {
  cells <- as.double(job$sample$design$rows) * job$size / job$groups
  if (cells > limits$table_cells) {
    abort(
      "The result would hold ", with_commas(cells), " effects, and the limit is ",
      with_commas(limits$table_cells), ". Ask for fewer `variables` or `at` points."
    )
  }
}

# The fitted value and each effect in every row, and then their standard errors.
unit_columns <- function(job, sample, plan, spread, blind) {
  model <- job$model
  prediction <- c(plan_prediction(), plan[c("link", "response")], logarithm = FALSE)
  parts <- lapply(list(prediction, plan), function(plan) {
    run <- function(spread) {
      columns <- if (is.null(spread)) {
        job_units(job, sample, plan)
      } else {
        core_units(sample$design, plan, job$coefficients, model$threads, spread)
      }
      broken <- !core_is_finite(columns, model$threads)
      replace(columns, broken, lapply(columns[broken], function(x) replace(x, !is.finite(x), NaN)))
    }
    values <- run(NULL)
    errors <- if (!is.null(spread)) run(spread)
    if (has_open_directions(model)) {
      verdicts <- judge_plan(
        model,
        plan,
        row_by_row(sample$design, sample$fitted),
        job$sample$design
      )
      verdicts <- split(verdicts, rep(seq_along(values), each = sample$design$rows))
      values <- Map(apply_verdicts, values, verdicts)
      errors <- Map(
        function(x, verdict) replace(x, verdict != "estimable", NA),
        errors,
        verdicts[seq_along(errors)]
      )
    }
    list(values = stack_outcomes(values, job), errors = stack_outcomes(errors, job))
  })
  if (!is.null(blind)) {
    model$aliased <- cbind(model$aliased, blind)
    parts[[1L]]$errors[[1L]][!prediction_exists(model, sample$design)$error] <- NA
  }
  # No average speaks for the fitted values, so `blank_undefined()` must.
  if (anyNA(parts[[1L]]$values[[1L]])) {
    parts[[1L]]$values <- lapply(parts[[1L]]$values, function(x) replace(x, is.na(x), NaN))
  }
  c(parts[[1L]]$values, parts[[2L]]$values, parts[[1L]]$errors, parts[[2L]]$errors)
}

# One column for each effect, in which the rows repeat for each outcome that is asked for.
stack_outcomes <- function(columns, job) {
  levels <- job$response$outcomes
  if (is.null(levels) || length(columns) == 0L) {
    return(columns)
  }
  by_effect <- split(columns, ceiling(seq_along(columns) / length(levels)))
  lapply(unname(by_effect), function(each) unlist(each[levels %in% unit_outcomes(job)]))
}

unit_outcomes <- function(job) {
  levels <- job$response$outcomes
  if (is.null(job$options$outcomes)) levels else intersect(levels, as_label(job$options$outcomes))
}

# An infinite slope spoils only its own row.
blank_undefined <- function(columns, names) {
  undefined <- names(columns)[!core_is_finite(columns)]
  undefined <- undefined[vapply(columns[undefined], function(x) any(is.nan(x)), NA)]
  for (name in undefined) {
    columns[[name]][is.nan(columns[[name]])] <- NA
  }
  undefined <- intersect(undefined, names)
  if (length(undefined) > 0L) {
    warn(
      ticked(undefined), " is `NA` in some rows, where a term has an infinite slope or is not ",
      "defined, or where the data cannot identify it."
    )
  }
  columns
}

# Rows that were dropped come back as `NA` under `na.exclude`, and always for `data`.
unit_table <- function(job, columns, details) {
  sample <- job$sample
  rows <- sample$design$rows
  names <- .set_row_names(rows)
  positions <- NULL
  if (job$options$where == "observed" && sample$fitted) {
    names <- .row_names_info(job$model$frame, 0L)
    if (inherits(job$model$omitted, "exclude")) {
      positions <- naresid(
        job$model$omitted,
        `names<-`(seq_len(rows), row.names(job$model$frame))
      )
      names <- make.unique(names(positions))
    }
  } else if (job$options$where == "observed") {
    names <- .row_names_info(job$options$data, 0L)
    if (!is.null(sample$rows)) positions <- match(seq_len(nrow(job$options$data)), sample$rows)
  }
  by <- lapply(sample$by %||% sample$groups$labels, take_rows, positions)
  outcomes <- unit_outcomes(job)
  count <- job$points$count * max(length(outcomes), 1L)
  if (!is.null(positions)) {
    columns <- lapply(
      columns,
      `[`,
      unname(positions) + rep(seq_len(count) - 1L, each = length(positions)) * rows
    )
  }
  length <- length(columns[[1L]])
  at <- lapply(job$points$labels, rep, each = length / job$points$count)
  at <- unclash(at, "_at", c(names(columns), if (!is.null(outcomes)) "outcome"))
  if (!is.null(outcomes)) {
    at <- c(list(outcome = rep(outcomes, each = length / count, length.out = length)), at)
  }
  by <- unclash(lapply(by, rep, count), "_by", c(names(columns), names(at)))
  columns <- c(at, by, columns)
  attr(columns, "details") <- c(
    details, list(at = names(at), by = names(by), format = saved_format)
  )
  new_frame(columns, if (count == 1L) names else .set_row_names(length), "marginsfast_units")
}
