# Which standard errors are asked for, with the defaults filled in.
#
# `type` is "model", "robust", "HC0" to "HC3", "cluster", "survey" or "supplied". With
# `frequencies`, a row of weight w counts as w of the `units`. Clusters are sought in `data` if
# the fit's own data is lost.
read_errors <- function(model, vcov = NULL, information = NULL, weight_type = NULL, data = NULL) {
  inherited <- model$fit[["errors"]]
  errors <- list(
    as_fitted = !is.null(model$fit[["covariance"]]) &&
      is.null(c(information, weight_type)) &&
      is.null(vcov),
    vcov = vcov %||% inherited$vcov,
    data = data,
    binary = has_binary_outcome(model),
    information = if (is.null(information)) {
      inherited$information %||% "expected"
    } else {
      check_choice(information, "information")
    }
  )
  stated <- if (is.null(weight_type)) {
    inherited$weight_type
  } else {
    check_choice(weight_type, "weight_type")
  }
  errors$weight_type <- read_weight_type(model, stated, errors$binary)
  errors$stated <- !is.null(stated) && !is.null(model$weights)
  errors$type <- if (is.null(errors$vcov)) {
    default_error_type(model, errors)
  } else {
    error_type(errors$vcov, model)
  }
  errors$frequencies <- errors$weight_type == "frequency" &&
    (errors$stated || errors$type == "robust" || errors$type == "cluster")
  errors$units <- count_rows(model, errors$frequencies)
  errors$df <- if (model$origin == "survey") {
    survey_df(model)
  } else if (model$least_squares) {
    errors$units - length(model$kept)
  } else {
    Inf
  }
  if (errors$df < 1) {
    abort("The model has as many coefficients as rows, so it has no standard errors.")
  }
  errors
}

job_errors <- function(job) {
  options <- job$options
  read_errors(job$model, options$vcov, options$information, options$weight_type, options$data)
}

read_weight_type <- function(model, stated, binary) {
  if (is.null(model$weights)) {
    return("none")
  }
  if (model$origin == "survey") {
    if (identical(stated, "frequency")) {
      abort(
        "The weights of a survey design are sampling weights, so `weight_type` cannot be ",
        "\"frequency\"."
      )
    }
    return("survey")
  }
  if (identical(stated, "frequency") && !core_is_whole(model$weights)) {
    abort(
      "`weight_type = \"frequency\"` needs whole numbers, but one weight is ",
      quoted(model$weights[model$weights %% 1 != 0][1L]), "."
    )
  }
  stated %||%
    if (binary) {
      if (core_is_whole(model$weights)) "frequency" else "sampling"
    } else if (is_binomial(model$family)) {
      "trials"
    } else if (model$family$family == "poisson" && core_is_whole(model$weights)) {
      "frequency"
    } else {
      "prior"
    }
}

default_error_type <- function(model, errors) {
  if (model$origin == "survey") {
    "survey"
  } else if (
    model$origin != "foreign" &&
      (errors$weight_type == "sampling" || (model$least_squares && errors$binary))
  ) {
    "robust"
  } else {
    "model"
  }
}

error_type <- function(vcov, model) {
  if (is.function(vcov) || length(dim(vcov)) == 2L) {
    return("supplied")
  }
  names <- c("model", "robust", "HC0", "HC1", "HC2", "HC3")
  if (
    !inherits(vcov, "formula") && !(is.character(vcov) && length(vcov) == 1L && vcov %in% names)
  ) {
    abort(
      "`vcov` must be ", quoted(names, "or"),
      ", clusters as in `~ id`, a matrix or a function, not ", describe_value(vcov), "."
    )
  }
  if (identical(vcov, "model")) {
    return(if (model$origin == "survey") "survey" else "model")
  }
  if (model$origin == "survey") {
    abort(
      "A survey fit takes its errors from its design, so leave out `vcov`. ",
      "Put clusters in `svydesign()`."
    )
  }
  check_known_scores(model, "Robust and clustered errors")
  if (is.character(vcov)) vcov else "cluster"
}

check_known_scores <- function(model, what) {
  if (model$origin == "foreign") {
    abort(
      what, " are not available for a model of class \"", class(model$fit)[1L],
      "\". Give `vcov` a matrix or a function."
    )
  }
}
