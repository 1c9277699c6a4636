#' Methods for ordered and multinomial fits
#'
#' A [glm_fast()] fit with the family [ordered_logit()], [ordered_probit()] or [multinomial_logit()]
#' has the methods in [glm_fast-methods], [anova.glm_fast()] and [glm_fast-sandwich]. Those below
#' differ.
#'
#' Coefficients are one vector. An ordered model has its slopes and then its thresholds, such as
#' `low|high`. A multinomial has those of each level in turn, such as `high:age`. `tidy()` tells
#' them apart as broom does, in the column `coef.type` or `y.level`.
#'
#' Whatever needs a single index is refused: leverages and the diagnostics built on them, working
#' weights, `sandwich::vcovBS()`, `car::vif()`, and the methods for emmeans, ggeffects, gtsummary,
#' marginaleffects, parameters and performance.
#'
#' @param object,x,mod An ordered or multinomial `glm_fast` fit.
#' @param type A string. For `predict()`, `"response"` (or `"probs"`) gives each level's
#'   probability, `"class"` the likeliest level, and `"link"` x'b or each level's log-odds against
#'   the base. For `residuals()`, `"response"` gives each level's indicator less its probability,
#'   and `"deviance"` the root of each row's deviance, which has no sign. For `sandwich::vcovHC()`,
#'   `"HC0"` or `"HC1"`. `car::Anova()` gives Wald tests of type `"II"`.
#' @param ... For `tidy()`, the arguments in [marginsfast-tidy]. Otherwise not used.
#' @inheritParams predict.glm_fast
#' @returns `fitted()` and `predict()` give a matrix with a column for each level. The likeliest
#'   level is a factor, and an ordered model's index a vector. With `se.fit = TRUE` the result is a
#'   list of `fit` and `se.fit`. `simulate()` gives a data frame of factors, with one draw for each
#'   row whatever its weight.
#' @examples
#' women <- transform(mroz87, work = cut(hours, c(-1, 0, 1500, Inf), c("none", "part", "full")))
#' fit <- glm_fast(work ~ educ + kids5, ordered_logit(), women)
#' tidy(fit)
#' predict(fit, data.frame(educ = 12, kids5 = 0:2))
#' table(predict(fit, type = "class"), women$work)
#' @name glm_fast-choices
NULL

#' @rdname glm_fast-choices
#' @export
predict.glm_fast_choice <- function(
  object,
  newdata = NULL,
  type = "response",
  se.fit = FALSE,
  ...
) {
  check_dots(...length(), ...names(), predict.glm_fast_choice)
  check_choice(type, "type", c("response", "probs", "class", "link"))
  if (check_flag(se.fit, "se.fit") && type == "class") {
    abort("The likeliest level has no standard error. Use `type = \"response\"`.")
  }
  model <- verify_model(as_model(object))
  response <- if (type == "link") index_response(model$response) else model$response
  rows <- prediction_rows(model, newdata)
  results <- lapply(predict_choices(model, rows$design, response, se.fit), function(values) {
    outcomes <- response$outcomes
    rows$place(if (is.null(outcomes)) values[, 1L] else `colnames<-`(values, outcomes))
  })
  if (type == "class") {
    return(`names<-`(as_outcome(object, max.col(results$fit, "first")), rownames(results$fit)))
  }
  if (se.fit) results else results$fit
}

# The matrix of the `fit`, and with `errors` that of `se.fit`.
predict_choices <- function(model, design, response, errors) {
  plan <- plan_prediction(model$link, response)
  run <- function(spread) {
    do.call(cbind, core_units(design, plan, model$coefficients, model$threads, spread))
  }
  results <- list(fit = run(NULL))
  if (errors) {
    if (length(blind_directions(model, model$covariance())) > 0L) {
      abort("Some coefficient rests on one cluster. Use `predictions_fast()` for standard errors.")
    }
    results$se.fit <- run(covariance_spread(model, model$covariance()))
  }
  if (has_open_directions(model)) {
    verdicts <- judge_plan(model, plan, row_by_row(design, identical(design, model$design)))
    results$fit <- apply_verdicts(results$fit, verdicts)
    warn_unidentified(results$fit)
    if (errors) results$se.fit[!prediction_exists(model, design)$error, ] <- NA
  }
  results
}

as_outcome <- function(fit, codes) {
  levels <- levels(fit$y)
  factor(levels[codes], levels, ordered = is.ordered(fit$y))
}

#' @rdname glm_fast-choices
#' @export
fitted.glm_fast_choice <- function(object, ...) {
  by_row(object, `colnames<-`(choice_probabilities(as_model(object)), levels(object$y)))
}

#' @rdname glm_fast-choices
#' @export
residuals.glm_fast_choice <- function(object, type = "response", ...) {
  model <- as_model(object)
  if (check_choice(type, "type", c("response", "deviance")) == "deviance") {
    return(by_row(object, sqrt(-2 * (model$weights %||% 1) * log(observed_probabilities(model)))))
  }
  probabilities <- `colnames<-`(choice_probabilities(model), levels(object$y))
  by_row(object, (col(probabilities) == model$outcome) - probabilities)
}

#' @export
draw_outcome.glm_fast_choice <- function(fit) {
  probabilities <- choice_probabilities(as_model(fit))
  count <- ncol(probabilities)
  below <- probabilities %*% upper.tri(diag(count), diag = TRUE)[, -count, drop = FALSE]
  as_outcome(fit, 1L + rowSums(runif(nrow(below)) > below))
}

#' @rdname glm_fast-choices
#' @export
tidy.glm_fast_choice <- function(x, ...) {
  table <- NextMethod()
  levels <- levels(x$y)[-1L]
  if (x$family$family == "ordered") {
    kinds <- rep(c("coefficient", "scale"), c(nrow(table) - length(levels), length(levels)))
    return(data.frame(table, coef.type = kinds))
  }
  # modelsummary needs each term once, unless its `shape` tells the levels apart.
  request <- modelsummary_request(...)
  if (is.null(request) || "y.level" %in% request$groups) {
    table$term <- rep(coefficient_names(as_model(x)$design), length(levels))
  }
  data.frame(y.level = rep(levels, each = nrow(table) / length(levels)), table)
}

# sandwich's default method takes each score for a multiple of a row of the model matrix.
#' @rdname glm_fast-choices
#' @exportS3Method sandwich::vcovHC
vcovHC.glm_fast_choice <- function(x, type = "HC0", ...) {
  sandwich::sandwich(x, adjust = check_choice(type, "type", c("HC0", "HC1")) == "HC1")
}

# car's default method takes each coefficient for a column of the model matrix.
#' @rdname glm_fast-choices
#' @exportS3Method car::Anova
Anova.glm_fast_choice <- function(mod, type = "II", ...) {
  check_dots(...length(), ...names(), Anova.glm_fast_choice)
  check_choice(as.character(type), "type", c("II", "2"))
  wald_by_term(mod)
}

#' @exportS3Method car::vif
vif.glm_fast_choice <- function(mod, ...) {
  check_one_index(mod, "method for `vif()`", "it on a linear model with the same terms")
}
