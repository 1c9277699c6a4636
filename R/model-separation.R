# Saying what separates an outcome.

firth_advice <- "For finite estimates, use `glm_fast()` with `penalty = \"firth\"`."

separation_advice <- function(model) {
  if (is_binomial(model$family)) {
    firth_advice
  } else {
    "Merging rare levels would give finite estimates."
  }
}

# Names the fewest terms, from the most influential down, whose share of the index separates.
abort_separated <- function(model, coefficients) {
  design <- model$design
  counted <- has_weight(model)
  outcome <- model$outcome[counted]
  share <- function(terms) {
    own <- coefficients * (coefficient_terms(design) %in% terms)
    design_product(design, own, model$threads)[counted]
  }
  ranked <- order(-vapply(seq_along(design$widths), function(term) sd(share(term)), 0))
  for (count in seq_along(ranked)) {
    index <- share(ranked[seq_len(count)])
    if (max(index[outcome == 0]) < min(index[outcome == 1])) break
  }
  abort(
    if (count > 1L) "A combination of ",
    ticked(colnames(design$coding)[sort(ranked[seq_len(count)])]), " predicts `",
    names(model$frame)[1L],
    "` perfectly (complete separation), so no maximum-likelihood fit exists. ", firth_advice
  )
}

diverging_terms <- function(model) {
  directions <- column_directions(model, model$diverging)
  columns <- involved_coefficients(directions, coefficient_scales(model))
  setdiff(coefficient_terms(model$design)[columns], 0L)
}

term_columns <- function(design, terms) which(rowSums(design$coding[, terms, drop = FALSE]) > 0L)

describe_separation <- function(model, count = sum(separated)) {
  if (!is.null(model$separation)) {
    return(model$separation)
  }
  design <- model$design
  separated <- separated_rows(model)
  in_doubt <- !separated & has_weight(model)
  terms <- diverging_terms(model)
  # The levels, and the values of dummies, that only separated rows have.
  places <- unlist(lapply(term_columns(design, terms), function(k) {
    if (design$level_counts[k] > 0L || core_is_binary(design$values[k])) {
      values <- as.vector(design$values[[k]])
      lost <- sort(setdiff(values, values[in_doubt]))
      sprintf("`%s` is %s", names(design$values)[k], vapply(lost, quoted, ""))
    }
  }))
  what <- if (has_choices(model)) "never takes some of its levels" else "is predicted perfectly"
  where <- if (length(places) > 0L) {
    paste(", where", enumerate(places, "or"))
  } else {
    paste(" by", ticked(colnames(design$coding)[terms]))
  }
  paste0(
    "`", names(model$frame)[1L], "` ", what, " in ", counted(count, "row"), where,
    " (quasi-complete separation)."
  )
}
