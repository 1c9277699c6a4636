# Takes out, with a warning, the estimates that do not exist. Adds `no_error`: those left without a
# standard error.
screen_estimates <- function(job, result, labels) {
  model <- result$model
  gone <- NULL
  take_out <- function(rows, ...) {
    rows <- setdiff(rows, gone)
    if (length(rows) > 0L) {
      warn(..., " That leaves `NA` for ", describe_rows(labels, rows), ".")
    }
    gone <<- c(gone, rows)
  }
  if (!all(core_is_finite(list(result$estimate, result$jacobian)))) {
    undefined <- which(!is.finite(result$estimate + colSums(result$jacobian)))
    take_out(undefined, describe_undefined(job, labels$effect$variable[undefined]))
    result$jacobian[, undefined] <- 0
  }
  on_index <- if (is_diverging(model)) index_jacobian(job, model)
  if (ncol(model$aliased) > 0L) {
    aliased <- not_estimable(model, result$jacobian, on_index)
    take_out(
      aliased, "The data cannot identify ", ticked(names(model$coefficients)[-model$kept]),
      ", because of collinear terms or an empty cell. What depends on that is not estimable."
    )
  }
  if (is_diverging(model)) {
    verdict <- screen_divergence(job, model, on_index)
    cause <- describe_separation(model)
    limited <- setdiff(verdict$limit_only, c(verdict$lost, gone))
    warn(
      cause,
      if (length(verdict$lost) > 0L) {
        paste0(" There is no estimate for ", describe_rows(labels, verdict$lost), ".")
      },
      if (length(limited) > 0L) {
        paste0(
          " The estimate is a limit, with no standard error, for ", describe_rows(labels, limited),
          "."
        )
      },
      " ",
      firth_advice
    )
    gone <- c(gone, verdict$lost)
    result$no_error <- limited
  }
  result$estimate[gone] <- NA
  result$no_error <- c(result$no_error, gone)
  warn_out_of_range(job, result$estimate, labels)
  result
}

# Links that are not distributions can predict what no probability is.
warn_out_of_range <- function(job, estimate, labels) {
  model <- job$model
  if (
    isTRUE(job$levels) &&
      job$link$kind == "log" &&
      is_binomial(model$family) &&
      any(estimate > 1, na.rm = TRUE)
  ) {
    warn(
      "The log link gives a probability above 1 for ", describe_rows(labels, which(estimate > 1)),
      "."
    )
  }
  if (job$logarithm && job$link$kind == "identity" && job$sample$fitted && min(model$index) <= 0) {
    warn(
      "The prediction is zero or negative in ", counted(sum(model$index <= 0), "row"),
      ", where a proportional change has no meaning, and rows near zero dominate the average. ",
      "Use `where = \"means\"`."
    )
  }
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

# Whether each estimate changes along any of these directions of the coefficients.
leans_on <- function(model, jacobian, directions, tolerance = 1e-8) {
  scales <- coefficient_scales(model)
  directions <- directions * direction_members(model, directions)
  sizes <- abs(jacobian) / scales
  largest <- sizes[cbind(max.col(t(sizes), "first"), seq_len(ncol(sizes)))]
  leaning <- abs(crossprod(jacobian, directions)) >
    tolerance * outer(largest, colSums(abs(directions) * scales))
  rowSums(leaning, na.rm = TRUE) > 0L
}

# Separated rows leave only a trace in the Jacobian, which depends on where the search stopped.
not_estimable <- function(model, jacobian, on_index) {
  which(
    if (is.null(on_index)) {
      leans_on(model, jacobian, model$aliased)
    } else {
      leans_on(model, on_index, model$aliased) | leans_on(model, jacobian, model$aliased, 1e-4)
    }
  )
}
