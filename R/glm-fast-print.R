#' @rdname glm_fast-methods
#' @param digits A whole number: the significant digits to print.
#' @export
print.glm_fast <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  cat_lines(fit_title(x), "", "Coefficients:")
  print.default(format(x$coefficients, digits = digits), print.gap = 2L, quote = FALSE)
  cat_lines("", fit_notes(x, digits))
  invisible(x)
}

#' @rdname glm_fast-methods
#' @export
summary.glm_fast <- function(object, ...) {
  error <- sqrt(diag(vcov(object)))
  statistic <- object$coefficients / error
  table <- cbind(object$coefficients, error, statistic, 2 * pt(-abs(statistic), object$df))
  letter <- if (is.finite(object$df)) "t" else "z"
  colnames(table) <- c(
    "Estimate", "Std. Error", paste(letter, "value"), paste0("Pr(>|", letter, "|)")
  )
  summary <- list(
    title = fit_title(object),
    coefficients = table[object$kept, , drop = FALSE],
    notes = fit_notes(object, 6L)
  )
  structure(
    c(
      summary,
      object[c("call", "family", "deviance", "null.deviance", "df.residual", "dispersion")]
    ),
    class = "summary.glm_fast"
  )
}

#' @rdname glm_fast-methods
#' @export
print.summary.glm_fast <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  cat_lines(x$title, "")
  printCoefmat(x$coefficients, digits = digits, na.print = "NA", ...)
  cat_lines("", x$notes)
  invisible(x)
}

cat_lines <- function(...) cat(paste0(c(...), "\n"), sep = "")

capitalised <- function(text) paste0(toupper(substring(text, 1L, 1L)), substring(text, 2L))

fit_title <- function(fit) {
  model <- as_model(fit)
  strwrap(
    paste0(capitalised(model_name(model, has_binary_outcome(model))), ": ", deparse1(formula(fit))),
    exdent = 2L
  )
}

describe_count <- function(rows, dropped) {
  paste0(
    "N = ", with_commas(rows),
    if (dropped > 0L) paste0(" (", counted(dropped, "row"), " dropped for missing values)")
  )
}

fit_notes <- function(fit, digits) {
  model <- as_model(fit)
  aliased <- names(fit$coefficients)[-fit$kept]
  strwrap(
    exdent = 2L,
    c(
      paste0(
        describe_count(nobs(fit), count_dropped(model)), ". Weights: ",
        describe_weighting(NULL, TRUE, fit$weight_type, model), "."
      ),
      paste0("Standard errors: ", fit$covariance$description, "."),
      paste0(
        "Log-likelihood: ", format(fit$log_likelihood, digits = digits + 2L), ". AIC: ",
        format(AIC(fit), digits = digits + 2L), "."
      ),
      if (length(aliased) > 0L) {
        paste0(
          "Not identified, because of collinear terms or an empty cell: ", ticked(aliased), "."
        )
      },
      if (is_diverging(model)) describe_separation(model)
    )
  )
}
