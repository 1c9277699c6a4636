#' Predictions for each row from a `glm_fast()` fit
#'
#' Statistics inside a term, such as the mean in `I(age - mean(age))`, keep their values from the
#' fit. For averages of predictions, use [predictions_fast()].
#'
#' @param object A `glm_fast` fit.
#' @param newdata A data frame, or `NULL` for the rows of the fit. A row with a missing value
#'   gets `NA`. So does one whose prediction the fit cannot identify, with a warning.
#' @param type `"link"` for the index, or `"response"` for the probability.
#' @param se.fit `TRUE` or `FALSE`: also give standard errors, from the fit's covariance?
#' @param ... Not used.
#' @returns A named numeric vector, or with `se.fit = TRUE` a list of `fit`, `se.fit` and
#'   `residual.scale`.
#' @examples
#' fit <- glm_fast(deny ~ pirat + afam, binomial("probit"), hmda)
#' applicants <- data.frame(pirat = 0.3, afam = c("no", "yes"))
#' predict(fit, applicants, type = "response", se.fit = TRUE)
#' @export
predict.glm_fast <- function(object, newdata = NULL, type = "link", se.fit = FALSE, ...) {
  check_dots(...length(), ...names(), predict.glm_fast, ignored_in_predict)
  model <- as_model(object)
  link <- if (check_choice(type, "type") == "link") identity_link else model$link
  if (check_flag(se.fit, "se.fit") || !is.null(newdata)) {
    model <- verify_model(model)
  }
  rows <- prediction_rows(model, newdata)
  index <- if (is.null(newdata)) model$index else new_index(model, rows$design)
  curve <- function(order) replace(core_curve(link, index, order), is.na(index), NA)
  fit <- rows$place(curve(0L))
  if (!se.fit) {
    return(fit)
  }
  errors <- rows$place(curve(1L) * index_errors(model, rows$design))
  list(fit = fit, se.fit = errors, residual.scale = sqrt(object$dispersion))
}

# The `design` of the rows, and a function to `place` their values among those that were dropped.
# Other rows are the `complete` ones of their `data`.
prediction_rows <- function(model, newdata) {
  if (is.null(newdata)) {
    return(list(design = model$design, place = function(values) by_row(model$original, values)))
  }
  if (is.list(newdata)) {
    newdata <- as.data.frame(newdata, optional = TRUE)
  }
  sample <- tryCatch(
    read_new_rows(model, read_scope(model), check_data(newdata, "newdata"), "newdata"),
    marginsfast_no_rows = function(error) NULL
  )
  if (is.null(sample)) {
    # The fit's rows give the result its shape.
    missing <- function(values) {
      name_rows(take_rows(values, rep(NA_integer_, nrow(newdata))), newdata)
    }
    return(list(design = model$design, place = missing))
  }
  places <- if (!is.null(sample$rows)) match(seq_len(nrow(newdata)), sample$rows)
  list(
    design = sample$design,
    data = newdata,
    complete = sample$rows,
    place = function(values) name_rows(take_rows(values, places), newdata)
  )
}

new_index <- function(model, design) {
  index <- design_product(design, model$coefficients, model$threads, offset = TRUE)[, 1L]
  if (has_open_directions(model)) {
    index[!prediction_exists(model, design)$estimate] <- NA
    warn_unidentified(index)
  }
  index
}

warn_unidentified <- function(predictions) {
  if (anyNA(predictions)) {
    warn(
      "The fit cannot identify the prediction for ",
      counted(sum(!complete.cases(predictions)), "row"),
      ", because of collinear terms, an empty cell or separation."
    )
  }
}

index_errors <- function(model, design) {
  covariance <- model$covariance()
  identity <- diag(length(model$kept))
  triangle <- covariance$triangle %||% identity
  meat <- covariance$meat %||% identity
  variance <- core_quadratics(design, model$kept, triangle, meat, model$threads)
  # What rests on one cluster is as unknown to the jackknife as what is aliased.
  model$aliased <- cbind(model$aliased, blind_directions(model, covariance))
  if (has_open_directions(model)) {
    variance[!prediction_exists(model, design)$error] <- NA
  }
  sqrt(covariance$scale * pmax(variance, 0))
}

# Other packages pass these to every kind of model.
ignored_in_predict <- c("re.form", "allow.new.levels", "interval", "level", "verbose", "model_info")
