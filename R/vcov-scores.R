# The rows' scores, as a part of their influence.

score_part <- function(model, choice, triangle) {
  rows <- score_rows(model)
  scores <- rows$multiplier
  within <- if (choice$frequencies) scores_within_rows(model, choice)
  if (choice$kind == "HC2" || choice$kind == "HC3") {
    inflation <- leverage_inflation(model, choice)
    scores <- scores * inflation
    within <- if (!is.null(within)) within * inflation
  }
  if (!is.null(model$absorbed)) {
    return(absorbed_part(model, scores, triangle, within))
  }
  size <- length(model$coefficients)
  design_part(rows$design, scores, size, model$threads, model$kept, triangle, within = within)
}

# The sums of squares of the scores, for independent rows.
sum_scores <- function(model, choice, triangle) {
  copies <- if (choice$frequencies) model$weights
  sum_influence(list(score_part(model, choice, triangle)), model$design$rows, NULL, copies)
}

leverage_inflation <- function(model, choice) {
  asked <- paste0("`vcov = \"", choice$kind, "\"`")
  check_no_levels(model, asked, "\"HC1\", \"robust\" or clusters")
  leverage <- unit_leverages(model, choice)
  if (max(leverage) > 1 - 1e-10) {
    abort(
      "Row ", attr(model$frame, "row.names")[which.max(leverage)], " has a leverage of 1, so ",
      asked, " is not defined. Use \"HC1\" or \"robust\"."
    )
  }
  (1 - leverage)^(if (choice$kind == "HC2") -0.5 else -1)
}

# The successes and failures of one row of trials have scores that differ from the row's mean.
scores_within_rows <- function(model, choice) {
  if (!choice$trials) {
    return(NULL)
  }
  mean <- core_curve(model$link, model$index, 0L)
  spread <- as.vector(model$outcome) * (1 - as.vector(model$outcome))
  sqrt(ifelse(spread > 0, model$row_information(model) * spread / (mean * (1 - mean)), 0))
}
