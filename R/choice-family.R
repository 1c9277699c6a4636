#' Ordered and multinomial models
#'
#' Families for [glm_fast()], and for a formula in [margins_fast()] and its companions.
#'
#' An ordered model has P(y <= j) = G(threshold j - x'b), with no intercept. Its outcome is a
#' factor, in the order of its levels, or whole numbers. Text has no order, and is refused.
#'
#' A multinomial logit has a coefficient for each column and each level but the first, which is the
#' base. Its outcome may be text too.
#'
#' An outcome can have up to 100 levels, and a level without rows is left out, with a message.
#' Standard errors use the observed information, as `MASS::polr()` and Stata do.
#'
#' Tables have a row for each effect and level, named in the column `outcome`. A variable's effects
#' sum to zero over the levels. With `type = "link"`, effects are on x'b, or on each level's
#' log-odds against the base.
#'
#' If some level of the outcome never occurs in some group of rows, the effects that move rows into
#' or out of that group are `NA`, with a warning. Separation that leaves no finite thresholds is an
#' error.
#'
#' @section Fits from other packages:
#' `MASS::polr()`, `ordinal::clm()`, `nnet::multinom()` and `survey::svyolr()` fits are read as they
#' are, once their rows are found to give their fitted probabilities. A fit that stopped short of
#' its maximum is refused. Logit and probit fits have every kind of standard error, from the exact
#' information, and need no `Hess = TRUE`. Under other links the errors are those of `vcov()`, and
#' a survey fit's are those of its design.
#'
#' `multinom()` keeps no rows unless it has `model = TRUE`, and `svyolr()` does not keep its design,
#' so these must still be where the fit found them. Refused are `clm()`'s `scale` and `nominal`
#' terms, structured thresholds and flexible links, and `multinom()`'s `decay`, `summ`, offsets and
#' matrices of counts.
#'
#' @seealso [glm_fast-choices] for the methods of a fit, and `vignette("outcomes")`.
#' @returns A family object.
#' @examples
#' women <- transform(mroz87, work = cut(hours, c(-1, 0, 1500, Inf), c("none", "part", "full")))
#' fit <- glm_fast(work ~ educ + age + kids5, ordered_probit(), women)
#' margins_fast(fit, variables = "kids5")
#' margins_fast(work ~ educ + age + kids5, women, family = multinomial_logit(), outcomes = "full")
#' @export
ordered_logit <- function() choice_family("ordered", "logit")

#' @rdname ordered_logit
#' @export
ordered_probit <- function() choice_family("ordered", "probit")

#' @rdname ordered_logit
#' @export
multinomial_logit <- function() choice_family("multinomial", "logit")

choice_family <- function(kind, link) {
  curves <- if (link == "loglog") loglog_curves else make.link(link)[names(loglog_curves)]
  structure(c(list(family = kind, link = link), curves), class = "family")
}

loglog_curves <- list(
  linkfun = function(mu) -log(-log(mu)),
  linkinv = function(eta) exp(-exp(-eta)),
  mu.eta = function(eta) exp(-eta - exp(-eta))
)

is_choice_family <- function(family) any(family$family == c("ordered", "multinomial"))

# The core has no likelihood for other links, so their errors are those that the fit reports.
has_choice_likelihood <- function(family) any(family$link == c("logit", "probit"))

choice_response <- function(family, levels) {
  steps <- length(levels) - 1L
  ordered <- family$family == "ordered"
  full <- if (ordered) 1L else steps
  new_response(family$family, read_link(family), full, steps * ordered, levels)
}

# The outcome as a factor. Every level has rows with weight.
read_choices <- function(frame, family, weights) {
  values <- .subset2(frame, 1L)
  name <- names(frame)[1L]
  if (
    family$family == "ordered" && attr(attr(frame, "terms"), "dataClasses")[[1L]] == "character"
  ) {
    abort(
      "The outcome `", name, "` is text, which has no order. Make it a factor with its levels ",
      "from lowest to highest, or use `multinomial_logit()`."
    )
  }
  if (NCOL(values) > 1L || !core_is_whole(values)) {
    abort(
      "The outcome `", name, "` must be a factor or whole numbers, with one choice in each row. ",
      "Give counts of identical rows as `weights`."
    )
  }
  if (!is.factor(values)) {
    groups <- find_groups(list(plain_values(values)))
    values <- new_factor(groups$codes, as_label(groups$labels[[1L]]))
  }
  if (nlevels(values) == 1L) {
    abort_constant(name, levels(values))
  }
  if (nlevels(values) > limits$outcomes) {
    abort(
      "The outcome `", name, "` has ", with_commas(nlevels(values)), " levels, and the limit is ",
      limits$outcomes, ". Merge some, or treat it as a number with `gaussian()`."
    )
  }
  empty <- outcome_totals(values, weights, nlevels(values)) == 0
  if (any(empty)) {
    abort(
      "The outcome `", name, "` is ", quoted(levels(values)[empty], "or"), " in no row with ",
      "weight, so no fit exists. Leave out those rows and levels."
    )
  }
  values
}

choice_weights <- function(frame) {
  weights <- .subset2(frame, "(weights)")
  if (!is.null(weights)) check_weights(weights, "weights")
}

outcome_totals <- function(codes, weights, count) {
  if (is.null(weights)) {
    return(tabulate(codes, count))
  }
  totals <- group_totals(weights, codes)
  c(totals, numeric(count - length(totals)))
}
