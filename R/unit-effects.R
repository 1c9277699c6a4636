#' Each observation's effects
#'
#' The fitted value and the marginal effects in every row. Their column means, weighted as the fit
#' is, are the table of [margins_fast()]. It takes one fit, and no list of models or imputations.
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
#' @seealso [marginsfast-plots]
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
  if (options$where == "observed" && !has_rules(options$change)) {
    options$weighted <- FALSE
  }
  job <- make_job(request$fit, ask_effects, options)
  check_unit_job(job, se)
  estimate_units(start_run(job), se)
}

check_unit_job <- function(job, se) {
  if (is_streamed(job$observed)) {
    remedy <- "Give some rows as a data frame in `data`, with the fit."
    abort_streamed("An effect for each row", remedy)
  }
  cells <- as.double(job$sample$design$rows) * job$size / job$groups
  if (cells > limits$table_cells) {
    abort(
      "The result would hold ", with_commas(cells), " effects, and the limit is ",
      with_commas(limits$table_cells), ". Ask for fewer `variables` or `at` points."
    )
  }
  check_finite_index(job, rows_shown = TRUE)
  if (se) {
    check_no_levels(job$model, "`se = TRUE`", "the errors of `margins_fast()`")
  }
}

estimate_units <- function(run, se) {
  job <- run$job
  model <- job$model
  covariance <- if (se) coefficient_covariance(model, run$choice) else list(description = "none")
  names <- make.unique(c("fitted", paste0(job$options$slope, "_", job$labels$factor)))
  unexplained <- names
  resting <- NULL
  if (has_open_directions(model) || !is.null(covariance$blind)) {
    # The averages name the effects that are missing, and say why.
    run$averages <- screen_averages(job, job_averages(job))
    resting <- unique(job_layout(job)$effect[resting_estimates(run, covariance)])
    unexplained <- "fitted"
  }
  job$sample$weights <- NULL
  spread <- if (se) covariance_spread(model, covariance)
  blind <- column_directions(model, blind_directions(model, covariance))
  blocks <- over_points(job, function(sample, plan) {
    columns <- unit_columns(job, sample, plan, spread, blind, resting)
    outcomes <- unname(split(columns, seq_len(count_outcomes(job$response))))
    lapply(outcomes, `names<-`, c(names, if (se) paste0("SE_", names)))
  })
  unit_table(job, do.call(c, blocks), unexplained, describe_job(job, run$choice, covariance))
}

# The fitted value and each effect, and then their standard errors. Each has a column for every
# outcome.
unit_columns <- function(job, sample, plan, spread, blind, resting) {
  fitted <- unit_estimates(job, sample, plan_prediction(job$link, job$response), spread)
  effects <- unit_estimates(job, sample, plan, spread)
  if (!is.null(blind)) {
    job$model$aliased <- cbind(job$model$aliased, blind)
    unknown <- !prediction_exists(job$model, sample$design)$error
    fitted$errors <- lapply(fitted$errors, replace, unknown, NA)
    resting <- rep(seq_len(job$count) %in% resting, each = length(fitted$errors))
    effects$errors <- Map(replace, effects$errors, resting, NA)
  }
  c(fitted$values, effects$values, fitted$errors, effects$errors)
}

# The `values` and `errors` of a plan's results in every row. An infinite slope spoils only its own.
unit_estimates <- function(job, sample, plan, spread) {
  threads <- job$model$threads
  values <- replace_undefined(job_units(job, sample, plan), NA, threads)
  errors <- if (!is.null(spread)) core_units(sample$design, plan, job$coefficients, threads, spread)
  errors <- if (!is.null(spread)) replace_undefined(errors, NA, threads)
  if (has_open_directions(job$model)) {
    rows <- row_by_row(sample$design, sample$fitted)
    verdicts <- matrix(judge_plan(job$model, plan, rows, job$sample$design), ncol = length(values))
    values <- Map(apply_verdicts, values, asplit(verdicts, 2L))
    errors <- if (!is.null(spread)) Map(replace, errors, asplit(verdicts != "estimable", 2L), NA)
  }
  list(values = values, errors = errors)
}

# Stacks the `blocks` of columns, of which there is one for each outcome within each point.
unit_table <- function(job, blocks, unexplained, details) {
  at <- block_settings(job)
  asked <- asked_outcomes(job, at) %||% seq_along(blocks)
  rows <- unit_rows(job)
  blocks <- lapply(blocks[asked], lapply, take_rows, rows$estimated)
  columns <- if (length(blocks) == 1L) blocks[[1L]] else do.call(Map, c(c, blocks))
  warn_of_gaps(columns[unexplained], length(blocks) * sum(is.na(rows$estimated)))
  size <- length(blocks[[1L]]$fitted)
  at <- unclash(lapply(at, function(x) rep(x[asked], each = size)), "_at", names(columns))
  by <- lapply(job$sample$by %||% job$sample$groups$labels, take_rows, rows$positions)
  by <- unclash(lapply(by, rep, length(blocks)), "_by", c(names(columns), names(at)))
  details <- c(details, list(at = names(at), by = names(by), format = saved_format))
  names <- if (length(blocks) == 1L) rows$names else .set_row_names(size * length(blocks))
  new_frame(`attr<-`(c(at, by, columns), "details", details), names, "marginsfast_units")
}

# The outcome and point of each block, which are those of one effect in one group.
block_settings <- function(job) {
  job[c("size", "count", "groups")] <- list(job$size / job$count / job$groups, 1L, 1L)
  lapply(job_key(job)$at, `[`, order(job_layout(job)$point))
}

# Names the columns that miss more values than the rows that were `dropped`.
warn_of_gaps <- function(columns, dropped) {
  columns <- Filter(function(x) sum(is.na(x)) > dropped, columns[!core_is_finite(columns)])
  if (length(columns) > 0L) {
    warn(
      ticked(names(columns)), " is `NA` in some rows, where a term has an infinite slope or is ",
      "not defined, or where the data cannot identify it."
    )
  }
}

# The `names` of the user's rows, and their `positions` in the sample, which are `NULL` if they are
# the same rows. Those that were dropped come back under `na.exclude`, and always for `data`.
# `estimated` also leaves out the rows whose fixed effects do not exist.
unit_rows <- function(job) {
  model <- job$model
  sample <- job$sample
  own <- seq_len(sample$design$rows)
  positions <- NULL
  if (job$options$where != "observed") {
    names <- .set_row_names(length(own))
  } else if (!sample$fitted) {
    names <- .row_names_info(job$options$data, 0L)
    positions <- if (!is.null(sample$rows)) match(seq_len(nrow(job$options$data)), sample$rows)
  } else if (inherits(model$omitted, "exclude")) {
    positions <- naresid(model$omitted, `names<-`(own, row.names(model$frame)))
    names <- make.unique(names(positions))
  } else {
    names <- .row_names_info(model$frame, 0L)
  }
  strays <- if (sample$fitted) model$absorbed$strays
  estimated <- if (length(strays) > 0L) take_rows(replace(own, strays, NA), positions)
  list(names = names, positions = positions, estimated = estimated %||% positions)
}
