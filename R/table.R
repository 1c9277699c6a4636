# The table that every estimating function returns.
#
# Its "sources" attribute lists the calls that its rows came from: one, unless tables were bound
# together. A source keeps the rows as they were made (`keys`) beside their covariance. Rows are
# found again by their contents, so any subsetting or sorting leaves the methods right.

fixed_columns <- c(effect_columns, "AME", "Prediction", "SE", "z", "p", "lower", "upper")

new_table <- function(estimates, level) {
  key <- estimates$key
  variance <- root_variances(estimates$root, estimates$meat)
  if (any(variance < 0, na.rm = TRUE)) {
    variance <- drop_negative(variance, estimates)
  }
  error <- sqrt(variance)
  z <- test_statistics(estimates, error)
  source <- estimates[c("root", "meat", "draws", "df", "scale", "bounds", "details")]
  interval <- intervals(estimates$estimate, error, source, level)
  heading <- if (identical(estimates$details$kind, "predictions")) "Prediction" else "AME"
  numbers <- list(
    estimates$estimate,
    SE = error,
    z = z,
    p = switch(
      estimates$details$alternative %||% "two.sided",
      two.sided = 2 * pt(-abs(z), estimates$df),
      less = pt(z, estimates$df),
      greater = pt(-z, estimates$df)
    ),
    lower = interval$lower,
    upper = interval$upper
  )
  names(numbers)[1L] <- heading
  at <- unclash(key$at, "_at", fixed_columns)
  by <- unclash(key$by, "_by", c(fixed_columns, names(at)))
  leading <- names(key$effect) == "factor"
  columns <- c(key$effect[leading], at, by, numbers, key$effect[!leading])
  source$details[c("level", "heading", "at", "by")] <- list(level, heading, names(at), names(by))
  source$keys <- columns[!names(columns) %in% c("z", "p", "lower", "upper")]
  source$format <- saved_format
  as_table(columns, list(source))
}

# A ratio is tested against 1 as its logarithm, and a number needed to treat as its difference. That
# a risk is not 0 needs no test.
test_statistics <- function(estimates, error) {
  z <- estimates$estimate / error
  if (!identical(estimates$scale, "identity")) {
    logged <- which(rep_len(estimates$scale == "log", length(z)))
    z[logged] <- z[logged] * log(estimates$estimate[logged])
    inverse <- which(estimates$scale == "inverse")
    z[inverse] <- 1 / (estimates$estimate[inverse] * estimates$bounds$error[inverse])
  }
  z[error == 0] <- NA
  if (estimates$details$kind == "risks") {
    z[estimates$key$effect$measure == "risk"] <- NA
  }
  z
}

as_table <- function(columns, sources) {
  attr(columns, "sources") <- sources
  new_frame(columns, class = "marginsfast")
}

drop_negative <- function(variance, estimates) {
  negative <- which(variance < 0)
  root <- root_matrix(select_root(estimates$root, negative))
  negative <- negative[variance[negative] < -1e-12 * core_variances(abs(root), abs(estimates$meat))]
  if (length(negative) > 0L) {
    warn(
      "The covariance matrix gives a negative variance for ",
      describe_rows(estimates$key, negative),
      ", as multi-way clustering can with few clusters. That standard error is `NA`."
    )
  }
  replace(pmax(variance, 0), negative, NA)
}
