# A table's numbers as text, for the console.

# Estimates, errors and interval ends share their decimals, so that they can be read across.
format_columns <- function(columns, digits) {
  estimates <- c(columns[["AME"]], columns[["Prediction"]]) %||%
    c(columns[["lower"]], columns[["upper"]])
  errors <- decimals_for(columns[["SE"]], max(digits - 1L, 1L))
  decimals <- max(decimals_for(estimates, digits), errors)
  cells <- Map(format_column, columns, names(columns), MoreArgs = list(digits, decimals))
  `names<-`(cells, readable(names(columns)))
}

format_column <- function(values, name, digits, decimals) {
  if (!is.numeric(values) || !is.null(dim(values)) || !name %in% c(number_columns, "chisq", "F")) {
    show_values(values)
  } else if (name %in% c("z", "chisq", "F")) {
    format_fixed(values, 2L)
  } else if (name == "p") {
    format_p(values)
  } else {
    format_estimates(values, digits, decimals)
  }
}

# Smaller values are written as powers of ten, so that one of them does not stretch the rest.
smallest_fixed <- 1e-4

decimals_for <- function(values, digits) {
  sizes <- if (is.numeric(values)) abs(values[is.finite(values)])
  max(0, digits - 1 - floor(log10(min(sizes[sizes >= smallest_fixed], Inf))))
}

format_estimates <- function(values, digits, decimals) {
  text <- format_fixed(values, decimals)
  extreme <- which(abs(values) < max(smallest_fixed, 10^-decimals) | abs(values) >= 1e9)
  text[extreme] <- trimws(formatC(as.double(values[extreme]), digits = digits - 1L, format = "e"))
  replace(text, which(values == 0), "0")
}

format_fixed <- function(values, decimals) trimws(formatC(values, digits = decimals, format = "f"))

format_p <- function(p) {
  replace(format_fixed(p, 3L), which(p < 0.001), paste0("<", format_fixed(0.001, 3L)))
}

# The foot of a link's column.
format_fit <- function(details) {
  measures <- details$fit[c("log_likelihood", "AIC", "BIC", "pseudo_r_squared", "share_correct")]
  text <- replace(mapply(format_fixed, measures, c(1L, 1L, 1L, 3L, 3L)), is.na(measures), "")
  names(text) <- c("Log-likelihood", "AIC", "BIC", "Pseudo R-squared", "Share correct")
  c(text, `Fitted outside [0, 1]` = with_commas(details$outside))
}

text_width <- function(text) nchar(text, "width")
