#' Teach marginsfast a new class of model
#'
#' Every estimating function starts by calling `as_margins_model()` on the fit, and reads nothing
#' else from it. To support a class, write a method that returns `new_margins_model()`.
#'
#' The model must have one index, which is the model matrix of `terms` and `frame` times
#' `coefficients`, plus any offsets. Before a number is reported, that is checked against `index`.
#'
#' @param fit A fitted model.
#' @param data `NULL`, or a data frame. For `as_margins_model()`, the one that the user passed,
#'   which may be the data of the fit or other rows. For `new_margins_model()`, the data that the
#'   fit keeps, if it keeps any.
#' @param terms The model's `terms` object.
#' @param frame Its model frame.
#' @param coefficients A named numeric vector, with `NA` where a coefficient is aliased.
#' @param index A numeric vector: the fit's own linear predictor in each row.
#' @param family A `family` object, which gives the link.
#' @param covariance A function of no arguments. It returns a list of the coefficients' covariance
#'   `matrix`, a `description` for the table's notes, and optionally its degrees of freedom `df`
#'   and its number of `clusters`.
#' @param weights A numeric vector of prior weights, or `NULL`.
#' @param call The fit's call. Its `data`, `subset`, `weights` and `offset` lead to columns that
#'   `frame` lacks, such as `age` behind `log(age)`.
#' @param levels,contrasts Lists named by factor, as `xlevels` and `contrasts` of an `lm`.
#' @param omitted The rows that were dropped for missing values, as `na.action` of an `lm`.
#' @param ... For `as_margins_model()`, the user's `random`. For `new_margins_model()`, further
#'   parts that only the package's own methods supply.
#' @returns A list of class `margins_model`, whose contents are internal.
#' @examples
#' # A class that holds an `lm`, and doubles its variances
#' as_margins_model.cautious <- function(fit, ...) {
#'   inner <- fit$inner
#'   new_margins_model(
#'     fit, terms(inner), model.frame(inner), coef(inner), fitted(inner),
#'     covariance = function() list(matrix = 2 * vcov(inner), description = "doubled")
#'   )
#' }
#' .S3method("as_margins_model", "cautious")
#' margins_fast(structure(list(inner = lm(lfp ~ educ, mroz87)), class = "cautious"))
#' @export
as_margins_model <- function(fit, data = NULL, ...) UseMethod("as_margins_model")

#' @export
as_margins_model.default <- function(fit, data = NULL, ...) abort_class(fit)

#' @rdname as_margins_model
#' @export
new_margins_model <- function(
  fit,
  terms,
  frame,
  coefficients,
  index,
  family = gaussian(),
  covariance = NULL,
  weights = NULL,
  call = NULL,
  data = NULL,
  levels = NULL,
  contrasts = NULL,
  omitted = attr(frame, "na.action"),
  ...
) {
  if (!inherits(terms, "terms") || !inherits(frame, "data.frame") || !is.numeric(coefficients)) {
    abort("A model needs its `terms`, its model `frame` and numeric `coefficients`.")
  }
  design <- make_design(terms, frame, levels, contrasts)
  link <- read_link(family)
  estimated <- !is.na(coefficients)
  coefficients[!estimated] <- 0
  model <- c(
    list(
      design = design,
      weights = weights,
      threads = 1L,
      frame = frame,
      terms = terms,
      coefficients = coefficients,
      index = index,
      family = family,
      link = link,
      least_squares = is_least_squares(family, link$kind),
      covariance = covariance,
      call = call,
      data = data,
      omitted = omitted,
      original = fit
    ),
    optional_parts(...)
  )
  count <- count_parameters(design, model$response)
  if (count != length(coefficients) || length(index) != design$rows) {
    abort(
      "The linear predictor of this \"", class(fit)[1L], "\" model is not its model matrix times ",
      "its coefficients, so its effects are not known. Fit it with `glm()` or `glm_fast()`."
    )
  }
  if (is.null(covariance) && is.null(model$scores)) {
    abort("A model needs a `covariance` function.")
  }
  model$outcome <- model$outcome %||% read_outcome(frame, is_binomial(family))$values
  model$kept <- model$kept %||% which(unname(estimated))
  model$aliased <- model$aliased %||%
    if (length(model$kept) < count) {
      factorise_design(design, weights)$aliased
    } else {
      matrix(0, coefficient_count(design), 0L)
    }
  class(model) <- "margins_model"
  model
}

# What a model may have beyond the documented parts. Later code asks whether one of these is there,
# and never what class the fit had.
optional_parts <- function(
  # For a model of several indices: see `new_response()`.
  response = NULL,
  # The outcome as numbers.
  outcome = NULL,
  # The positions of the coefficients that are not aliased.
  kept = NULL,
  # Directions, as columns: those of the design's coefficients that move no row's index, and those
  # of all coefficients along which the likelihood rises for ever.
  aliased = NULL,
  diverging = NULL,
  # The upper Cholesky factor of the kept coefficients' `information`, of either kind.
  triangle = NULL,
  information = "expected",
  # The dispersion, unless it is to be estimated from the working residuals.
  dispersion = NULL,
  # The working `weights` and `residuals` of the fit's last iteration.
  working = NULL,
  # Functions of the model that give each row's score, and its expected information, in its index.
  # With these and `triangle`, every choice of `vcov` is open. With several indices, see
  # `score_rows()` and `information_rows()`.
  scores = NULL,
  row_information = NULL,
  # The values of `vcov` and its companions that later calls inherit.
  covariance_defaults = NULL,
  # The design of a survey.
  survey = NULL,
  # Present if the core can refit the model: the strength of its `firth` penalty, or 0. Or else
  # `weighted`, a function that gives the model refitted to its weights, or `NULL` if that fails.
  refit = NULL,
  # A function of the audited model. It refuses a fit that is no estimate, or gives the model back.
  check = NULL,
  # A function of the model that gives its `log_likelihood`, `deviance` and `null_deviance`.
  likelihood = NULL,
  # The name of the estimator, such as "Firth", if it is not plain maximum likelihood.
  estimator = NULL,
  # The whole name of the model, if its family does not tell it.
  name = NULL,
  # Fixed effects: their ways, their values and all that was solved out with them.
  absorbed = NULL,
  # The values and functions that the terms took from the workspace at the fit.
  constants = NULL,
  # For data that is not in memory: see `is_streamed()` and `cell_methods()`. Under separation, such
  # a model has the text that describes its `separation`, and some `separated` rows in place of all.
  stream = NULL,
  cells = NULL,
  counts = NULL,
  separation = NULL,
  separated = NULL
) {
  as.list.environment(environment())
}

as_model <- function(fit, data = NULL, threads = NULL, ...) {
  model <- as_margins_model(fit, data = data, ...)
  if (!inherits(model, "margins_model")) {
    abort("A method of `as_margins_model()` must return `new_margins_model()`.")
  }
  # Each `$` on a classed list would look for a method.
  class(model) <- NULL
  work <- model$stream$work %||% (as.double(model$design$rows) * length(model$coefficients))
  model$threads <- choose_threads(threads, work)
  model
}

abort_class <- function(fit) {
  abort(
    "Models of class \"", class(fit)[1L], "\" are not supported. Use a formula, or a fit from ",
    "`glm_fast()`, `glm()`, `lm()` or one of the others in `?\"marginsfast-models\"`. ",
    "`?as_margins_model` shows how to add a class."
  )
}
