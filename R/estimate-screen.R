# Puts the verdicts on what exists into the numbers, and says why some are missing.

# Adds to the averages their `verdict`, and `no_error`: the positions left without a standard error.
screen_averages <- function(job, averages) {
  verdict <- job_verdicts(job)
  if (job$logarithm && job$link$kind == "identity" && job$sample$fitted) {
    averages$estimate <- screen_logarithms(job$model, averages$estimate)
  }
  if (!all(core_is_finite(averages[c("estimate", "jacobian")]))) {
    broken <- !is.finite(averages$estimate + colSums(averages$jacobian))
    averages$jacobian[, broken] <- 0
    broken <- which(broken & verdict %in% c("estimable", "limit", "fixed"))
    leave_missing(job, broken, describe_undefined(job, job_key(job)$effect$variable[broken]))
  } else {
    broken <- NULL
  }
  if (has_open_directions(job$model)) {
    warn_of_verdicts(job, replace(verdict, broken, "estimable"))
    averages$estimate <- apply_verdicts(averages$estimate, verdict)
  }
  averages$estimate[broken] <- NA
  verdict[broken] <- "undefined"
  # A linear or log link reaches 0 or 1 without separation, and its robust error there is a false
  # zero.
  if (job$predicts && !is_bounded(job$link) && job$options$type == "response") {
    floor <- if (job$link$kind == "identity") abs(averages$estimate) < 1e-10 else FALSE
    ends <- which(floor | abs(averages$estimate - 1) < 1e-7)
    if (length(ends) > 0L && has_binary_outcome(job$model)) {
      verdict[ends] <- "fixed"
      averages$estimate[ends] <- round(averages$estimate[ends]) + 0
    }
  }
  verdict[all_certain(job, averages, verdict)] <- "fixed"
  warn_out_of_range(job, averages$estimate)
  c(averages, list(verdict = verdict, no_error = which(verdict != "estimable")))
}

apply_verdicts <- function(values, verdict) {
  whole <- which(verdict == "fixed" & abs(values - round(values)) < 1e-5)
  values[whole] <- round(values[whole]) + 0
  values[verdict == "plus infinity"] <- Inf
  values[verdict == "minus infinity"] <- -Inf
  values[verdict == "undefined"] <- NA
  values
}

leave_missing <- function(job, rows, ...) {
  if (length(rows) > 0L) {
    warn(..., " That leaves `NA` for ", describe_rows(job_key(job), rows), ".")
  }
}

warn_of_verdicts <- function(job, verdict) {
  model <- job$model
  aliased <- verdict == "undefined" & ncol(model$aliased) > 0L
  if (any(aliased) && is_diverging(model)) {
    job$model$diverging <- NULL
    aliased <- aliased & job_verdicts(job) == "undefined"
  }
  leave_missing(
    job,
    which(aliased),
    "The data cannot identify ",
    ticked(aliased_names(model)),
    ", because ",
    describe_aliasing(model),
    ". What depends on that is not estimable."
  )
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

# Links that are not distributions can predict what no probability is.
warn_out_of_range <- function(job, estimate) {
  model <- job$model
  if (job$predicts && job$link$kind == "log" && is_binomial(model$family)) {
    above <- which(estimate > 1)
    if (length(above) > 0L) {
      warn("The log link gives a probability above 1 for ", describe_rows(job_key(job), above), ".")
    }
  }
}

# A prediction of zero has no logarithm, though rounding may have given it one.
screen_logarithms <- function(model, estimate) {
  index <- over_chunks(model, describe_index, merge = rbind)
  if (sum(index[, "low"]) > 0) {
    warn(
      "The prediction is zero or negative in ", counted(sum(index[, "low"]), "row"),
      ", where a proportional change has no meaning, and rows near zero dominate the average. ",
      "Use `where = \"means\"`."
    )
  }
  if (min(index[, "least"]) < 1e-12 * max(index[, "most"])) estimate * NaN else estimate
}

describe_index <- function(model) {
  cbind(low = sum(model$index <= 0), least = min(abs(model$index)), most = max(abs(model$index)))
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
  paste(
    ticked(names(scope$design$values)[columns], "or"),
    paste(faults, collapse = " or "),
    "at some of the values used."
  )
}

aliased_names <- function(model) {
  columns <- setdiff(involved_coefficients(model$aliased, coefficient_scales(model)), model$kept)
  setdiff(coefficient_names(model$design)[columns], "(Intercept)")
}
