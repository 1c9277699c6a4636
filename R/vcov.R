# Which standard errors are asked for, with the defaults filled in.
#
# `type` is "model", "robust", "HC0" to "HC3", "cluster", "survey" or "supplied". With
# `frequencies`, a row of weight w counts as w of the `units`.
read_errors <- function(model, vcov = NULL, information = NULL, weight_type = NULL) {
  inherited <- model$fit[["errors"]]
  errors <- list(
    as_fitted = !is.null(model$fit[["covariance"]]) &&
      is.null(c(information, weight_type)) &&
      is.null(vcov),
    vcov = vcov %||% inherited$vcov,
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
    (errors$stated || !(errors$type == "model" || startsWith(errors$type, "HC")))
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

# The covariance of the kept coefficients: `scale` * inverse(triangle) %*% meat %*%
# t(inverse(triangle)). A missing `triangle` or `meat` is the identity.
coefficient_covariance <- function(model, errors) {
  if (errors$as_fitted) {
    return(model$fit$covariance)
  }
  if (errors$type == "supplied") {
    supplied <- if (is.function(errors$vcov)) {
      explain_failure(errors$vcov(model$fit), "The function in `vcov` failed")
    } else {
      errors$vcov
    }
    return(list(
      meat = match_covariance(supplied, model),
      scale = 1,
      description = "supplied by the user"
    ))
  }
  if (model$origin == "survey" || model$origin == "foreign") {
    if (errors$information == "observed") {
      abort(
        "`information = \"observed\"` is not available for a model of class \"",
        class(model$fit)[1L], "\"."
      )
    }
    description <- if (model$origin == "survey") "design-based" else "model-based"
    return(list(
      meat = match_covariance(vcov(model$fit), model),
      scale = 1,
      description = description
    ))
  }
  covariance <- list(triangle = information_triangle(model, errors), scale = 1)
  if (errors$type == "model") {
    covariance$scale <- model_dispersion(model, errors)
    covariance$description <- describe_errors(model, errors)
    return(covariance)
  }
  clusters <- read_clusters(model, errors)
  covariance$meat <- sandwich_meat(model, errors, covariance$triangle, clusters)
  covariance$description <- describe_errors(model, errors, clusters)
  covariance
}

model_dispersion <- function(model, errors) {
  estimated <- !any(model$family$family == c("binomial", "poisson")) &&
    !inherits(model$fit, "negbin")
  if (!errors$stated) {
    model$dispersion
  } else if (estimated) {
    model$dispersion *
      (count_rows(model) - length(model$kept)) /
      (errors$units - length(model$kept))
  } else if (errors$weight_type == "sampling") {
    sum(model$weights) / count_rows(model)
  } else {
    1
  }
}

describe_errors <- function(model, errors, clusters = NULL) {
  text <- switch(
    errors$type,
    model = "model-based",
    robust = "robust",
    cluster = describe_clusters(clusters),
    paste0("robust (", errors$type, ")")
  )
  if (errors$information == "observed") paste0(text, ", observed information") else text
}

match_covariance <- function(covariance, model) {
  covariance <- attempt(as.matrix(covariance))
  if (!is.numeric(covariance) || nrow(covariance) != ncol(covariance)) {
    abort("`vcov` must be, or return, a square numeric matrix.")
  }
  rows <- covariance_positions(
    rownames(covariance) %||% colnames(covariance),
    nrow(covariance),
    model
  )
  columns <- covariance_positions(
    colnames(covariance) %||% rownames(covariance),
    nrow(covariance),
    model
  )
  covariance <- unname(covariance[rows, columns, drop = FALSE])
  if (!all(is.finite(covariance))) {
    abort(
      "`vcov` has missing or infinite entries for ",
      ticked(names(model$coefficients)[model$kept][!is.finite(rowSums(covariance))]), "."
    )
  }
  spread <- sqrt(abs(diag(covariance)))
  if (
    any(diag(covariance) < 0) || any(abs(covariance - t(covariance)) > 1e-6 * outer(spread, spread))
  ) {
    abort("`vcov` is not a covariance matrix: it must be symmetric, with no negative variance.")
  }
  covariance
}

covariance_positions <- function(given, size, model) {
  all <- names(model$coefficients)
  wanted <- all[model$kept]
  if (identical(given, all) || (is.null(given) && size == length(all))) {
    return(model$kept)
  }
  if (identical(given, wanted) || (is.null(given) && size == length(wanted))) {
    return(seq_along(wanted))
  }
  if (is.null(given)) {
    abort(
      "`vcov` has ", counted(size, "row"), " and no names, but the model has ",
      counted(length(all), "coefficient"), "."
    )
  }
  if (!all(wanted %in% given)) {
    abort("`vcov` has no row for ", ticked(setdiff(wanted, given)), ".")
  }
  if (anyDuplicated(wanted) || anyDuplicated(given)) {
    abort("Two coefficients share a name, so `vcov` must be in the model's own order.")
  }
  match(wanted, given)
}

# The Jacobian in the coordinates that the covariance's meat is in.
whiten <- function(covariance, jacobian, threads = 1L) {
  root <- if (is.null(covariance$triangle)) {
    jacobian
  } else {
    solve_upper(covariance$triangle, jacobian, transpose = TRUE, threads)
  }
  if (covariance$scale == 1) root else root * sqrt(covariance$scale)
}

kept_rows <- function(model, jacobian) {
  if (length(model$kept) == nrow(jacobian)) jacobian else jacobian[model$kept, , drop = FALSE]
}

delta_inference <- function(job, result, errors) {
  covariance <- coefficient_covariance(job$model, errors)
  root <- whiten(covariance, kept_rows(job$model, result$jacobian), job$model$threads)
  if (is.null(covariance$triangle)) {
    check_cancellation(
      root[, setdiff(seq_len(ncol(root)), result$no_error), drop = FALSE],
      covariance$meat
    )
  }
  list(root = root, meat = covariance$meat, description = covariance$description)
}

# A plain matrix cannot carry the covariance of nearly collinear coefficients.
check_cancellation <- function(root, meat) {
  rounding <- .Machine$double.eps * colSums(abs(root) * (abs(meat) %*% abs(root)))
  if (any(rounding > 1e-3 * abs(variances(root, meat)))) {
    abort(
      "The model's terms are so nearly collinear that rounding in its covariance matrix would ",
      "swamp the standard errors. ",
      "Centre the variables, use `poly()`, or choose the errors by name, as in `vcov = \"robust\"`."
    )
  }
}

variances <- function(root, meat) {
  .colSums(root * if (is.null(meat)) root else meat %*% root, nrow(root), ncol(root))
}

covariances <- function(root, meat) {
  if (is.null(meat)) {
    return(crossprod(root))
  }
  product <- crossprod(root, meat %*% root)
  (product + t(product)) / 2
}
