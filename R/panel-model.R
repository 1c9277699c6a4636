# Fixed effects in the engine. The model's design and coefficients are those of the covariates, and
# its `absorbed` part has the rest. A sample's design has a term for each way too, so that a plan's
# Jacobian covers every level's effect.

#' @export
as_margins_model.glm_fast_panel <- function(fit, data = NULL, ...) {
  model <- NextMethod()
  model$coefficients[fit$kept] <- fit$index_coefficients[fit$kept]
  model$absorbed <- fit$absorbed
  model$refit <- list(weighted = refit_absorbed)
  model
}

# The index of a row whose outcome never varies is infinite, and only stands in for that.
check_finite_index <- function(job, rows_shown = FALSE) {
  absorbed <- job$model$absorbed
  on_index <- job$options$type == "link" && (job$predicts || rows_shown)
  if (!isTRUE(absorbed$certain_rows > 0) || !(on_index || job$logarithm)) {
    return(invisible())
  }
  ways <- utils::tail(job$sample$design$values, length(absorbed$ways))
  count <- sum(is_certain(job$model, ways) & has_weight(job$sample))
  if (count > 0L) {
    abort(
      "The outcome never varies in the levels of ", counted(count, "row"), ". Their ",
      "probability is 0 or 1 and their index is infinite, so they have no ",
      if (job$logarithm) "proportional change" else "prediction with `type = \"link\"`",
      ". Use the default scale, or leave them out of the fit."
    )
  }
}

# The estimates that rest on those rows alone, with a warning. Nothing moves them.
all_certain <- function(job, averages, verdict) {
  if (!isTRUE(job$model$absorbed$certain_rows > 0)) {
    return(NULL)
  }
  own <- averages$jacobian[seq_along(job$model$coefficients), , drop = FALSE]
  still <- which(colSums(abs(own) / coefficient_scales(job$model)) < 1e-14 & verdict == "estimable")
  still <- still[colSums(abs(averages$jacobian[, still, drop = FALSE])) < 1e-14]
  reason <- ", where every row is in a level whose outcome never varies."
  warn_of_rows(job, still, "There is no standard error for ", reason)
  still
}
