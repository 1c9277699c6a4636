# Objects that users saved with earlier versions, brought up to today's layout.

saved_format <- 2L

check_saved_format <- function(format) {
  if (!isTRUE(format <= saved_format)) {
    abort("This object was saved by a newer marginsfast. Update the package to use it.")
  }
}

# A fit in format 1 keeps the errors that it was made with, so the defaults of its day are written
# into it as choices.
upgrade_fit <- function(fit) {
  format <- .subset2(fit, "format")
  check_saved_format(format)
  if (format == 1L) {
    fit$covariance$df <- fit$df
    if (!is.null(fit$covariance$clusters)) {
      fit$errors[c("cluster_type", "df")] <- list("conventional", fit$df)
    }
    if (fit$weight_type == "frequency") {
      fit$errors$weight_type <- "frequency"
    }
    fit$format <- 2L
  }
  fit
}

# A table in format 1 has no `residual_df`, and names only the models of `compare_links()`.
upgrade_source <- function(source) {
  check_saved_format(source$format)
  if (source$format == 1L) {
    source$details$residual_df <- min(source$df, source$details$n)
    source$details$model_name <- source$details$link_name
    source$format <- 2L
  }
  source
}
