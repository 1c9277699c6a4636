# The table that every estimating function returns.
#
# Its "sources" attribute lists the calls that its rows came from: one, unless tables were bound
# together. A source keeps the rows as they were made (`keys`) beside their covariance. Rows are
# found again by their contents, so any subsetting or sorting leaves the methods right.

effect_columns <- c("factor", "variable", "contrast", "measure")

fixed_columns <- c(effect_columns, "AME", "Prediction", "SE", "z", "p", "lower", "upper")

new_table <- function(estimates, level) {
  key <- estimates$key
  variance <- core_variances(estimates$root, estimates$meat)
  if (any(variance < 0, na.rm = TRUE)) {
    variance <- drop_negative(variance, estimates)
  }
  error <- sqrt(variance)
  logged <- estimates$scale == "log"
  z <- estimates$estimate / error
  if (any(logged)) {
    z[logged] <- z[logged] * log(estimates$estimate[logged])
  }
  z[error == 0] <- NA
  source <- estimates[c("root", "meat", "draws", "df", "scale", "bounds", "details")]
  interval <- intervals(estimates$estimate, error, source, level)
  heading <- if (identical(estimates$details$kind, "predictions")) "Prediction" else "AME"
  numbers <- list(
    estimates$estimate,
    SE = error,
    z = z,
    p = 2 * pt(-abs(z), estimates$df),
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

as_table <- function(columns, sources) {
  attr(columns, "sources") <- sources
  new_frame(columns, class = "marginsfast")
}

unclash <- function(columns, suffix, taken) {
  if (length(columns) == 0L) {
    return(NULL)
  }
  for (k in which(names(columns) %in% taken)) {
    while (names(columns)[k] %in% c(taken, names(columns)[-k])) {
      names(columns)[k] <- paste0(names(columns)[k], suffix)
    }
  }
  columns
}

drop_negative <- function(variance, estimates) {
  rounding <- 1e-12 * core_variances(abs(estimates$root), abs(estimates$meat))
  negative <- which(variance < -rounding)
  if (length(negative) > 0L) {
    warn(
      "The covariance matrix gives a negative variance for ",
      describe_rows(estimates$key, negative),
      ", as multi-way clustering can with few clusters. That standard error is `NA`."
    )
  }
  replace(pmax(variance, 0), negative, NA)
}

# Percentile intervals from draws, and otherwise Wald intervals on each row's scale.
intervals <- function(estimate, error, source, level) {
  tails <- (1 + c(-1, 1) * level) / 2
  if (!is.null(source$draws)) {
    ends <- apply(source$draws, 2L, quantile, tails, names = FALSE, na.rm = TRUE, type = 6L)
    ends[, is.na(error) | is.na(colSums(source$draws))] <- NA
    return(list(lower = ends[1L, ], upper = ends[2L, ]))
  }
  margin <- qt(tails[2L], source$df) * error
  interval <- list(lower = estimate - margin, upper = estimate + margin)
  for (scale in unique(source$scale[source$scale != "identity"])) {
    rows <- which(
      source$scale == scale & margin > 0 & estimate > 0 & (estimate < 1 | scale == "log")
    )
    link <- new_link(scale)
    centre <- if (scale == "cloglog") {
      log(-log1p(-estimate[rows]))
    } else {
      make.link(scale)$linkfun(c(0.5, estimate[rows]))[-1L]
    }
    reach <- margin[rows] / core_curve(link, centre, 1L)
    if (scale != "log") {
      interval <- lapply(interval, function(ends) {
        ifelse(source$scale == scale & estimate <= 1 + 1e-12, pmin(pmax(ends, 0), 1), ends)
      })
    }
    interval$lower[rows] <- core_curve(link, centre - reach, 0L)
    interval$upper[rows] <- core_curve(link, centre + reach, 0L)
  }
  interval
}
