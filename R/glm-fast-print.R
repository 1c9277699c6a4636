#' @rdname glm_fast-methods
#' @param digits A whole number: the significant digits to print.
#' @export
print.glm_fast <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  cat_lines(fit_title(x), "", "Coefficients:")
  print.default(format(x$coefficients, digits = digits), print.gap = 2L, quote = FALSE)
  cat_lines("", strwrap(fit_notes(x, digits), exdent = 2L))
  invisible(x)
}

#' @rdname glm_fast-methods
#' @export
summary.glm_fast <- function(object, ...) {
  table <- coefficient_table(object)
  letter <- if (is.finite(object$df)) "t" else "z"
  colnames(table) <- c(
    "Estimate", "Std. Error", paste(letter, "value"), paste0("Pr(>|", letter, "|)")
  )
  summary <- object[c("call", "family", "deviance", "null.deviance", "df.residual", "dispersion")]
  summary$title <- fit_title(object)
  summary$coefficients <- table[object$kept, , drop = FALSE]
  summary$notes <- fit_notes(object, 6L)
  `class<-`(summary, "summary.glm_fast")
}

#' @rdname glm_fast-methods
#' @export
print.summary.glm_fast <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  cat_lines(x$title, "")
  printCoefmat(x$coefficients, digits = digits, na.print = "NA", ...)
  cat_lines("", strwrap(x$notes, exdent = 2L))
  invisible(x)
}

coefficient_table <- function(fit) {
  error <- sqrt(diag(vcov(fit)))
  statistic <- fit$coefficients / error
  p <- 2 * pt(-abs(statistic), fit$df)
  cbind(estimate = fit$coefficients, std.error = error, statistic, p.value = p)
}

cat_lines <- function(...) cat(paste0(c(...), "\n"), sep = "")

capitalised <- function(text) paste0(toupper(substring(text, 1L, 1L)), substring(text, 2L))

fit_title <- function(fit) {
  model <- as_model(fit)
  name <- capitalised(model_name(model, has_binary_outcome(model)))
  strwrap(paste0(name, ": ", deparse1(formula(fit))), exdent = 2L)
}

describe_count <- function(rows, dropped) {
  paste0(
    "N = ", with_commas(rows),
    if (dropped > 0L) paste0(" (", counted(dropped, "row"), " dropped for missing values)")
  )
}

# The sentences below the coefficients. Fits with fixed or random effects add their own.
fit_notes <- function(fit, digits) UseMethod("fit_notes")

#' @export
fit_notes.glm_fast <- function(fit, digits) {
  model <- as_model(fit)
  aliased <- names(fit$coefficients)[-fit$kept]
  count <- describe_count(nobs(fit), count_dropped(model))
  show <- function(value) format(value, digits = digits + 2L)
  c(
    paste0(count, ". Weights: ", describe_weighting(NULL, TRUE, fit$weight_type, model), "."),
    paste0("Standard errors: ", fit$covariance$description, "."),
    paste0("Log-likelihood: ", show(fit$log_likelihood), ". AIC: ", show(AIC(fit)), "."),
    if (length(aliased) > 0L) {
      paste0("Not identified: ", ticked(aliased), ", because ", describe_aliasing(model), ".")
    },
    if (is_diverging(model)) describe_separation(model)
  )
}
