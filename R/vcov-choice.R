# Which covariance is asked for, with the defaults filled in.

covariance_arguments <- c("vcov", "information", "weight_type", "cluster_type", "df")

# `options` holds any of `covariance_arguments`, and perhaps `vce` and the `data` in which to look
# for clusters. The choice's `kind` is "model", "robust", "HC0" to "HC3", "cluster" or "supplied".
# With `own`, the fit's own covariance is the answer. With `frequencies`, a row of weight w counts
# as w of the `units`. With `trials`, its outcome is the share of successes among those.
choose_covariance <- function(model, options = list()) {
  given <- covariance_arguments[lengths(options[covariance_arguments]) > 0L]
  asked <- asked_covariance(model$covariance_defaults, options[given])
  # One choice in each row is weighted as a 0/1 outcome is.
  binary <- has_choices(model) || has_binary_outcome(model)
  kind <- if (!is.null(asked$vcov)) covariance_kind(asked$vcov, model)
  if (is.null(model$scores) && !is.null(model$covariance_defaults)) {
    check_settled_errors(model, options)
  }
  reports_own <- is.null(model$scores) || !is.null(model$survey)
  unchanged <- all(given == "df") && !is.null(model$covariance)
  own <- if (reports_own) !identical(kind, "supplied") else unchanged
  weight_type <- read_weight_type(model, asked$weight_type, kind, binary)
  if (is.null(kind) && !reports_own && !identical(options$vce, "none")) {
    check_weights_stated(model, asked$weight_type, weight_type, binary)
  }
  stated <- !is.null(asked$weight_type) && !is.null(model$weights)
  frequencies <- stated && weight_type == "frequency"
  list(
    kind = kind %||% default_kind(model, weight_type, binary),
    own = own,
    vcov = asked$vcov,
    information = asked$information %||% model$information %||% "expected",
    cluster_type = asked$cluster_type,
    df = asked$df,
    weight_type = weight_type,
    stated = stated,
    frequencies = frequencies,
    units = count_rows(model, frequencies),
    binary = binary,
    trials = !binary && counts_successes(model),
    data = options$data
  )
}

# What the weights stand for in a model that is still being fitted, and will have scores.
fit_weight_type <- function(model, errors) {
  choose_covariance(replace(model, "scores", list(identity)), errors)$weight_type
}

# A mixed model's errors rest on how its fit read the weights and the information.
check_settled_errors <- function(model, options) {
  settled <- c(list(information = model$information), model$covariance_defaults)
  for (name in c("information", if (!is.null(model$weights)) "weight_type")) {
    if (!is.null(options[[name]]) && options[[name]] != settled[[name]]) {
      abort("`", name, "` is \"", settled[[name]], "\" for this fit. Leave it out.")
    }
  }
}

# The checked arguments that were `given`, over those that the fit was `asked` for.
asked_covariance <- function(asked, given) {
  asked <- asked %||% list()
  if (!is.null(given$vcov)) {
    # The fit's choices for its own clusters say nothing of other errors.
    asked$df <- NULL
    asked$cluster_type <- if (inherits(given$vcov, "formula")) asked$cluster_type
  }
  for (name in names(given)) {
    asked[[name]] <- given[[name]]
    if (!is.null(argument_choices[[name]])) check_choice(asked[[name]], name)
  }
  if (!is.null(asked$df) && !(is.numeric(asked$df) && isTRUE(asked$df > 0))) {
    abort("`df` must be a positive number or `Inf`, not ", describe_value(asked$df), ".")
  }
  if (!is.null(asked$cluster_type) && !inherits(asked$vcov, "formula")) {
    abort("`cluster_type` needs clusters, as in `vcov = ~ id`.")
  }
  asked
}

covariance_kind <- function(vcov, model) {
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
    return("model")
  }
  if (!is.null(model$survey)) {
    abort(
      "A survey fit takes its errors from its design, so leave out `vcov`. ",
      "Put clusters in `svydesign()`."
    )
  }
  check_known_scores(model, "Robust and clustered errors")
  if (!is.null(model$response) && is.character(vcov) && vcov %in% c("HC2", "HC3")) {
    abort("`vcov = \"", vcov, "\"` needs a model with one index. Use \"robust\".")
  }
  if (is.character(vcov)) vcov else "cluster"
}

check_known_scores <- function(model, what) {
  if (is.null(model$scores)) {
    abort(
      what, " are not available for a model of class \"", class(model$original)[1L],
      "\". Choose the errors when you fit it, or give `vcov` a matrix or a function."
    )
  }
}

# The model's own variance holds for a binomial 0/1 outcome and for successes out of trials. It does
# not for other shares (Papke and Wooldridge 1996), or for 0/1 in another family (Zou 2004).
default_kind <- function(model, weight_type, binary) {
  robust <- if (binary) {
    model$family$family != "binomial" && !has_choices(model)
  } else {
    has_share_outcome(model) && !counts_successes(model)
  }
  if (robust || weight_type == "sampling") "robust" else "model"
}

has_share_outcome <- function(model) {
  within <- function(values) min(values) >= 0 && max(values) <= 1
  outcome <- unclass(model$outcome)
  within(outcome[spread_rows(length(outcome), 20L)]) && within(outcome)
}
