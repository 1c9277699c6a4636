# What a fit's weights stand for.

# One of "none", "survey", "frequency", "sampling", "trials" and "prior". `kind` is the covariance
# that the user chose, if any.
read_weight_type <- function(model, stated, kind, binary) {
  if (is.null(model$weights)) {
    return("none")
  }
  if (identical(stated, "frequency")) {
    check_frequencies(model)
  }
  if (!is.null(model$survey)) {
    return("survey")
  }
  if (!is.null(stated) || is.null(model$scores)) {
    return(stated %||% "prior")
  }
  whole <- core_is_whole(model$weights)
  # A sandwich takes each row as one unit, so it does not read weights as counts.
  counts <- whole && (is.null(kind) || any(kind == c("model", "supplied")))
  # `cbind(y, 1 - y)` with weights is a 0/1 outcome with weights.
  paired <- has_count_columns(model$frame) && is.null(.subset2(model$frame, "(weights)"))
  if (is_binomial(model$family) && (!binary || paired)) {
    if (counts_successes(model)) {
      "trials"
    } else if (binary) {
      "sampling"
    } else {
      "prior"
    }
  } else if (binary) {
    if (counts) "frequency" else "sampling"
  } else if (model$family$family == "poisson" && counts) {
    "frequency"
  } else {
    "prior"
  }
}

# Whether the outcome is a whole number of successes, out of a whole number of trials.
counts_successes <- function(model) {
  is_binomial(model$family) &&
    !is.null(model$weights) &&
    core_is_whole(model$weights) &&
    core_is_whole(model$weights * as.vector(model$outcome))
}

check_frequencies <- function(model) {
  if (!is.null(model$survey)) {
    abort(
      "The weights of a survey design are sampling weights, so `weight_type` cannot be ",
      "\"frequency\"."
    )
  }
  if (!core_is_whole(model$weights)) {
    abort(
      "`weight_type = \"frequency\"` needs whole numbers, but one weight is ",
      quoted(model$weights[model$weights %% 1 != 0][1L]), "."
    )
  }
}

# Census weights and cell counts look alike, and their standard errors differ 10 to 200 times.
check_weights_stated <- function(model, stated, weight_type, binary) {
  if (is.null(stated) && binary && weight_type == "frequency" && max(model$weights) > 1) {
    abort(
      "The weights are whole numbers, which can mean two things with very different standard ",
      "errors. If each row is one sampled unit, as in a survey or census, use `weight_type = ",
      "\"sampling\"`. If a row counts identical observations (",
      with_commas(count_rows(model, TRUE)), " in all), use `weight_type = \"frequency\"`."
    )
  }
}
