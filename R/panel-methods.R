# Where a fit with fixed effects answers differently from other `glm_fast()` fits.

#' @export
fit_notes.glm_fast_panel <- function(fit, digits) {
  absorbed <- fit$absorbed
  levels <- level_counts(absorbed$ways)[absorbed$written]
  counts <- paste0(names(levels), " (", with_commas(levels), ")")
  c(
    NextMethod(),
    paste0("Fixed effects: ", enumerate(counts), "."),
    if (absorbed$certain_rows > 0) {
      paste0(
        "The outcome never varies in ", counted(sum(absorbed$certain != 0L), "level"), ", with ",
        counted(absorbed$certain_rows, "row"), ". They count in averages, with an effect of zero."
      )
    },
    if (absorbed$correction != "none" || !is_least_squares(fit$family)) {
      describe_correction(absorbed)
    }
  )
}

describe_correction <- function(absorbed) {
  corrected <- sub("analytical", "coefficients and effects", absorbed$correction)
  order <- absorbed$order
  lags <- if (absorbed$lags > 0L) {
    paste0(
      ", for ", counted(absorbed$lags, "lag"), " within ", order[1L], " in the order of ",
      if (is.na(order[2L])) "the rows" else order[2L]
    )
  }
  paste0("Bias correction: ", corrected, lags, ".")
}

#' @export
formula.glm_fast_panel <- function(x, ...) {
  join_bars(formula(x$terms), lapply(x$absorbed$written, str2lang))
}

#' @export
predict.glm_fast_panel <- function(object, newdata = NULL, type = "link", se.fit = FALSE, ...) {
  check_dots(...length(), ...names(), predict.glm_fast, ignored_in_predict)
  model <- as_model(object)
  if (check_flag(se.fit, "se.fit")) {
    check_no_levels(model, "`se.fit = TRUE`", "`predictions_fast()`")
  }
  ways <- model$absorbed$ways
  index <- model$index
  rows <- prediction_rows(if (is.null(newdata)) model else verify_model(model), newdata)
  if (!is.null(rows$data)) {
    ways <- new_ways(model, rows$data, rows$complete, "newdata")
    design <- with_terms(rows$design, ways)
    index <- design_product(design, all_parameters(model), model$threads, offset = TRUE)[, 1L]
  }
  certain <- is_certain(model, ways)
  values <- if (check_choice(type, "type") == "link") {
    replace(index, certain, index[certain] * Inf)
  } else {
    replace(core_curve(model$link, index, 0L), certain, index[certain] > 0)
  }
  if (is.null(rows$data)) {
    return(rows$place(replace(values, model$absorbed$strays, NA)))
  }
  if (has_open_directions(model)) {
    moved <- design_product(design, absorbed_directions(model), model$threads)
    unknown <- rowSums(abs(moved) > 1e-7) > 0L & !certain
    values[unknown] <- NA
    if (any(unknown)) {
      warn(
        "The fit cannot identify ", ticked(names(model$coefficients)[-model$kept]), ", because ",
        describe_aliasing(model), ". That leaves `NA` in ", counted(sum(unknown), "row"), "."
      )
    }
  }
  rows$place(values)
}

#' @exportS3Method sandwich::estfun
estfun.glm_fast_panel <- function(x, ...) {
  model <- verify_model(as_model(x))
  columns <- within_columns(with_information(model, choose_covariance(model)))
  scores <- model$scores(model) * core_within_rows(columns, model$threads)
  naresid(x$na.action, `colnames<-`(scores, names(x$coefficients)[x$kept]))
}

#' @export
model.matrix.glm_fast_panel <- function(object, ...) abort_absorbed("A model matrix")

#' @export
hatvalues.glm_fast_panel <- function(model, ...) abort_absorbed("A row's leverage")

#' @export
drop1.glm_fast_panel <- function(object, scope, ...) abort_absorbed("`drop1()`", "Use `anova()`.")

#' @export
add1.glm_fast_panel <- function(object, scope, ...) abort_absorbed("`add1()`", "Use `anova()`.")

#' @exportS3Method sandwich::vcovBS
vcovBS.glm_fast_panel <- function(x, ...) {
  abort_absorbed("`vcovBS()`", "Use `vce = \"bootstrap\"` in `margins_fast()`.")
}

#' @exportS3Method emmeans::recover_data
recover_data.glm_fast_panel <- function(object, ...) abort_absorbed("emmeans", use_own_averages)

#' @exportS3Method emmeans::emm_basis
emm_basis.glm_fast_panel <- function(object, trms, xlev, grid, ...) {
  abort_absorbed("emmeans", use_own_averages)
}

#' @exportS3Method marginaleffects::get_predict
get_predict.glm_fast_panel <- function(model, ...) {
  abort_absorbed("marginaleffects", use_own_averages)
}

#' @exportS3Method performance::model_performance
model_performance.glm_fast_panel <- function(model, ...) {
  abort_absorbed("`model_performance()`", "Use `glance()`.")
}

#' @exportS3Method performance::r2
r2.glm_fast_panel <- function(model, ...) abort_absorbed("`r2()`", "Use `glance()`.")

#' @exportS3Method broom::augment
augment.glm_fast_panel <- function(x, newdata = NULL, ...) {
  if (is.null(newdata)) abort_absorbed("`augment()`", "Give it `newdata`.") else NextMethod()
}
