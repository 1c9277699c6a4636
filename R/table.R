# The table that every estimating function returns.
#
# Its "sources" attribute lists the calls that its rows came from: one, unless tables were bound
# together. A source keeps the rows as they were made (`keys`) beside their covariance. Rows are
# found again by their contents, so any subsetting or sorting leaves the methods right.

effect_columns <- c("factor", "variable", "contrast", "measure")
error_columns <- c("SE", "z", "p", "lower", "upper")
number_columns <- c("AME", "Prediction", error_columns)
fixed_columns <- c(effect_columns, number_columns)

new_table <- function(estimates, level) {
  error <- reported_errors(estimates)
  z <- test_statistics(estimates, error)
  p <- switch(
    estimates$details$alternative %||% "two.sided",
    two.sided = 2 * pt(-abs(z), estimates$df),
    less = pt(z, estimates$df),
    greater = pt(-z, estimates$df)
  )
  ends <- intervals(estimates, error, level)
  heading <- if (estimates$details$kind == "predictions") "Prediction" else "AME"
  numbers <- list(estimates$estimate, error, z, p, ends[, 1L], ends[, 2L])
  names(numbers) <- c(heading, error_columns)
  key <- estimates$key
  at <- unclash(key$at, "_at", fixed_columns)
  by <- unclash(key$by, "_by", c(fixed_columns, names(at)))
  leading <- names(key$effect) == "factor"
  before <- c(key$effect[leading], at, by)
  after <- key$effect[!leading]

  source <- estimates[c("root", "meat", "draws", "df", "scale", "bounds", "details")]
  source$details[c("level", "heading", "at", "by")] <- list(level, heading, names(at), names(by))
  source[c("keys", "format")] <- list(
    c(before, numbers[c(heading, "SE", "p")], after),
    saved_format
  )
  as_table(c(before, numbers, after), list(source))
}

as_table <- function(columns, sources) {
  attr(columns, "sources") <- sources
  new_frame(columns, class = "marginsfast")
}

# A variance that is negative by more than rounding leaves no standard error.
reported_errors <- function(estimates) {
  variance <- root_variances(estimates$root, estimates$meat)
  if (!any(variance < 0, na.rm = TRUE)) {
    return(sqrt(variance))
  }
  negative <- which(variance < 0)
  root <- root_matrix(select_root(estimates$root, negative))
  negative <- negative[variance[negative] < -1e-12 * core_variances(abs(root), abs(estimates$meat))]
  if (length(negative) > 0L) {
    warn(
      "The covariance matrix gives a negative variance for ",
      describe_rows(estimates$key, negative), ", as multi-way clustering can with few clusters. ",
      "That standard error is `NA`."
    )
  }
  sqrt(replace(pmax(variance, 0), negative, NA))
}

# The distance from `null`, in standard errors. A ratio is tested as its logarithm, and a number
# needed to treat as its difference. That a risk is not 0 needs no test.
test_statistics <- function(estimates, error, null = 0) {
  estimate <- estimates$estimate
  z <- (estimate - null) / error
  if (any(estimates$scale != "identity")) {
    logged <- has_scale(estimates, "log")
    z[logged] <- (log(estimate[logged]) - null) / (error[logged] / estimate[logged])
    inverse <- has_scale(estimates, "inverse")
    z[inverse] <- 1 / (estimate[inverse] * estimates$bounds$error[inverse])
  }
  z[error == 0] <- NA
  if (estimates$details$kind == "risks") {
    z[estimates$key$effect$measure == "risk"] <- NA
  }
  z
}
