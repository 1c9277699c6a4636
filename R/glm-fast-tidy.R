#' @rdname marginsfast-tidy
#' @export
tidy.glm_fast <- function(
  x,
  conf.int = FALSE,
  conf.level = 0.95,
  exponentiate = FALSE,
  vcov = NULL,
  ...
) {
  x <- with_errors(x, vcov)
  columns <- coefficient_table(x)
  if (check_flag(conf.int, "conf.int")) {
    ends <- confint(x, level = check_level(conf.level, "conf.level"))
    columns <- cbind(columns, conf.low = ends[, 1L], conf.high = ends[, 2L])
  }
  if (check_flag(exponentiate, "exponentiate")) {
    columns[, -(2:4)] <- exp(columns[, -(2:4)])
  }
  data.frame(term = names(x$coefficients), columns, row.names = NULL)
}

with_errors <- function(fit, vcov) {
  if (!is.null(vcov)) {
    model <- as_model(fit)
    fit$covariance <- coefficient_covariance(model, choose_covariance(model, list(vcov = vcov)))
    fit$df <- fit$covariance$df
  }
  fit
}

#' @rdname marginsfast-tidy
#' @export
glance.glm_fast <- function(x, vcov = NULL, ...) {
  model <- verify_model(as_model(x))
  fit_row(
    fit_measures(model, has_binary_outcome(model)),
    with_errors(x, vcov)$covariance$description
  )
}
