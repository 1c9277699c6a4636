# From a table back to its estimates, for their covariance, intervals and tests.

locate_all_rows <- function(x) {
  place <- locate_rows(x)
  if (anyNA(place$row)) {
    abort(
      "The rows of this table were edited, or added from elsewhere, so their covariance is ",
      "not known."
    )
  }
  place
}

source_estimates <- function(source, rows) {
  key <- list(effect = source$keys[intersect(effect_columns, names(source$keys))])
  estimate <- source$keys[[source$details$heading]]
  all <- new_estimates(key, estimate, source, source$scale, source$details, source$bounds)
  select_estimates(all, rows)
}

# The estimates behind the rows that `x` has now. They must come from one call, or from models whose
# roots are in the same coordinates.
table_estimates <- function(x) {
  place <- locate_all_rows(x)
  numbers <- unique(c(place$source, if (nrow(x) == 0L) 1L))
  source <- factor(place$source, numbers)
  parts <- unname(Map(source_estimates, table_sources(x)[numbers], split(place$row, source)))
  if (length(parts) == 1L) {
    return(parts[[1L]])
  }
  select_estimates(join_models(parts), order(order(source)))
}

join_models <- function(parts) {
  gather <- function(name) lapply(parts, `[[`, name)
  marks <- lapply(gather("details"), `[[`, "joint")
  if (is.null(marks[[1L]]) || length(unique(marks)) > 1L) {
    abort(
      "The rows of this table come from different calls, or from models whose errors were worked ",
      "out apart, so the covariance between them is not known. Select one call's rows, or give ",
      "the models in one named list, with \"robust\" or clusters as `vcov` and the delta method. ",
      "A class that only reports its own errors, such as `geeglm`, cannot be tested against ",
      "another."
    )
  }
  by_row <- function(name) unlist(Map(rep_len, gather(name), lengths(gather("estimate"))))
  root <- do.call(cbind, lapply(gather("root"), root_matrix))
  inference <- list(root = root, meat = parts[[1L]]$meat, draws = NULL, df = by_row("df"))
  key <- list(effect = do.call(Map, c(c, lapply(gather("key"), `[[`, "effect"))))
  details <- shared_details(gather("details"))
  new_estimates(key, by_row("estimate"), inference, by_row("scale"), details)
}

# What tests across models say of where they came from.
shared_details <- function(each) {
  details <- each[[1L]]
  all <- function(name) unique(unlist(lapply(each, `[[`, name)))
  for (name in c("outcome", "errors", "weighting")) {
    details[[name]] <- enumerate(all(name))
  }
  details$model <- paste("models", enumerate(all("model_name")))
  details$event <- if (length(all("event")) == 1L) details$event
  details$clusters <- if (!is.null(details$clusters)) min(all("clusters"))
  details[c("n", "dropped")] <- list(details$joint_rows, 0L)
  details$rows <- if (length(all("rows")) == 1L) details$rows else details$n
  details$fit <- replace(details$fit * NA, "nobs", details$n)
  details[c("model_name", "link_name", "outside", "outcome_mean", "point")] <- NULL
  details
}
