# Puts the verdicts on what exists into the numbers, and says why some are missing.

# Adds to the averages their `verdict`, and `no_error`: the positions left without a standard error.
screen_averages <- function(job, averages) {
  verdict <- job_verdicts(job)
  if (job$logarithm && job$link$kind == "identity") {
    averages$estimate <- screen_logarithms(job, averages$estimate)
  }
  broken <- NULL
  if (!all(core_is_finite(averages[c("estimate", "jacobian")]))) {
    broken <- !is.finite(averages$estimate + colSums(averages$jacobian))
    averages$jacobian[, broken] <- 0
    broken <- which(broken & verdict %in% c("estimable", "limit", "fixed"))
    leave_missing(job, broken, describe_undefined(job, job_key(job)$effect$variable[broken]))
    averages$estimate[broken] <- NA
  }
  if (has_open_directions(job$model)) {
    warn_of_verdicts(job, replace(verdict, broken, "estimable"))
    averages$estimate <- apply_verdicts(averages$estimate, verdict)
  }
  verdict[broken] <- "undefined"
  if (job$predicts && !is_bounded(job$link) && job$options$type == "response") {
    ends <- screen_range(job, averages$estimate)
    verdict[ends] <- "fixed"
    averages$estimate[ends] <- round(averages$estimate[ends]) + 0
  }
  verdict[all_certain(job, averages, verdict)] <- "fixed"
  c(averages, list(verdict = verdict, no_error = which(verdict != "estimable")))
}

# A linear or log link reaches 0 or 1 without separation, and its robust error there is a false
# zero. Gives the positions of such predictions, and warns of those that go further.
screen_range <- function(job, estimate) {
  above <- if (job$link$kind == "log" && is_binomial(job$model$family)) which(estimate >= 1 + 1e-7)
  warn_of_rows(job, above, "The log link gives a probability above 1 for ", ".")
  ends <- which(abs(estimate - 1) < 1e-7 | (job$link$kind == "identity" & abs(estimate) < 1e-10))
  if (length(ends) > 0L && has_binary_outcome(job$model)) ends
}

apply_verdicts <- function(values, verdict) {
  whole <- which(verdict == "fixed" & abs(values - round(values)) < 1e-5)
  values[whole] <- round(values[whole]) + 0
  values[verdict == "plus infinity"] <- Inf
  values[verdict == "minus infinity"] <- -Inf
  values[verdict == "undefined"] <- NA
  values
}

leave_missing <- function(job, rows, cause) {
  warn_of_rows(job, rows, paste0(cause, " That leaves `NA` for "), ".")
}

warn_of_verdicts <- function(job, verdict) {
  model <- job$model
  aliased <- verdict == "undefined" & ncol(model$aliased) > 0L
  if (any(aliased) && is_diverging(model)) {
    job$model$diverging <- NULL
    aliased <- aliased & job_verdicts(job) == "undefined"
  }
  leave_missing(job, which(aliased), describe_unidentified(model))
  if (is_diverging(model)) {
    say <- function(text, rows) {
      if (any(rows)) paste0(" ", text, " for ", describe_rows(job_key(job), which(rows)), ".")
    }
    warn(
      describe_separation(model), say("There is no estimate", verdict == "undefined" & !aliased),
      say("The estimate is infinite", endsWith(verdict, "infinity")),
      say("The estimate is a limit, with no standard error,", verdict %in% c("limit", "fixed")),
      " ", separation_advice(model)
    )
  }
}

# A prediction of zero has no logarithm, though rounding may have given it one.
screen_logarithms <- function(job, estimate) {
  rounding <- 1e-12 * max(abs(job$model$index))
  counts <- sum_chunks(job$sample, on_chunk, job, count_low_rows, rounding)
  # Every effect has the same rows, so the first one's groups are added up at each point.
  low <- max(colSums(matrix(counts[1L, seq_len(job$groups * job$points$count)], job$groups)))
  if (low > 0) {
    warn(
      "The prediction is zero or negative in ", counted(low, "row"),
      ", where a proportional change has no meaning",
      if (job$options$where == "observed") {
        ", and rows near zero dominate the average. Use `where = \"means\"`"
      }, "."
    )
  }
  replace(estimate, counts[2L, ] > 0, NaN)
}

# For each estimate, how many of its rows have a prediction that is not positive, and that is zero.
count_low_rows <- function(job, rounding) {
  first <- first_index_parameters(job$model, job$coefficients)
  parts <- over_points(job, function(sample, plan) {
    index <- design_product(sample$design, first, job$model$threads, offset = TRUE)[, 1L]
    marks <- lapply(list(index < rounding, abs(index) < rounding), function(x) {
      holds(x) & has_weight(sample)
    })
    counts <- core_group_sums(columns_design(marks, length(index)), NULL, sample$groups$codes, 1L)
    matrix(counts, 2L, job$size / job$points$count)
  })
  join_points(job, parts)
}

describe_undefined <- function(job, variables) {
  scope <- job$scope
  columns <- scope$owner[scope$parent %in% c(variables, names(job$points$values))]
  columns <- unique(columns[!vapply(scope$codes[columns], is.symbol, NA)])
  if (length(columns) == 0L) {
    return("The prediction or its logarithm is not finite at some of the values used.")
  }
  categorical <- scope$design$level_counts[columns] > 0L
  faults <- c(
    if (!all(categorical)) "has an infinite slope, or is not defined,",
    if (any(categorical)) "takes a level that the fit never saw"
  )
  terms <- ticked(names(scope$design$values)[columns], "or")
  paste(terms, paste(faults, collapse = " or "), "at some of the values used.")
}

describe_unidentified <- function(model) {
  columns <- setdiff(involved_coefficients(model$aliased, coefficient_scales(model)), model$kept)
  names <- setdiff(coefficient_names(model$design)[columns], "(Intercept)")
  paste0(
    "The data cannot identify ", ticked(names), ", because ", describe_aliasing(model),
    ". What depends on that is not estimable."
  )
}
