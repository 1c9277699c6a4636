# What the adapters for other packages' mixed models share.

# An adapter reads a fit into these `parts`:
# - `formula`, with its bars, and the model `frame` of all its variables;
# - `terms`, `contrasts`, `coefficients` (with `NA` if aliased) and `index` of the fixed part;
# - `family`, `call`, `log_likelihood`, and the number of `parameters` in all;
# - `blocks`, each with its `group`, the names of its `columns`, and its number of `levels`;
# - `random_rows(rows)`, those rows of the random effects' model matrix;
# - `theta`, and `spreads(theta)`, which gives each block's covariance matrix;
# - `covariance(model, pooled)`, the matrix for the kept coefficients and `theta`. It refuses a fit
#   that did not converge.
foreign_mixed_model <- function(fit, parts, random) {
  model <- read_fixed_part(fit, parts)
  # These fits take every weight for a count.
  model$covariance_defaults <- list(weight_type = mixed_weight_type(model, list(vcov = "model")))
  pooled <- check_fixed_part(model)
  joint <- parts$covariance(model, pooled)
  # lme4 calls a fit singular below this standard deviation, even for a slope in large units.
  spread <- sqrt(max(unlist(parts$spreads(parts$theta))))
  rows <- spread_rows(length(parts$index), 20L)
  at_zero <- spread < 1e-4 && spread * max(abs(as.matrix(parts$random_rows(rows)))) < 1e-4
  variance <- if (identical(random, "integrate") && !at_zero) read_variance(parts, model)
  covariance <- function() {
    jacobian <- block_diagonal(c(list(diag(length(model$kept))), variance["jacobian"]))
    used <- seq_len(nrow(jacobian))
    meat <- covariances(jacobian, joint[used, used, drop = FALSE])
    new_covariance("model-based, observed information", Inf, meat = meat)
  }
  effects <- if (all(vapply(parts$blocks, is_intercept_block, NA))) "intercepts" else "effects"
  groups <- unique(vapply(parts$blocks, `[[`, "", "group"))
  name <- mixed_name(model$family, effects, groups, random, at_zero)
  likelihood <- structure(parts$log_likelihood, df = parts$parameters)
  mixed_model(model, variance, covariance, name, likelihood)
}

read_fixed_part <- function(fit, parts) {
  family <- parts$family
  if (family$family != "binomial" || !any(known_link(family)$kind == probability_links)) {
    abort(
      "A mixed model must be `binomial()` with the link ", quoted(probability_links, "or"),
      ", not `", family$family, "(\"", family$link, "\")`. Refit it with one of those."
    )
  }
  note_false_powers(parts$terms)
  fixed <- frame_within(parts$terms, parts$frame)
  extras <- intersect(c("(weights)", "(offset)"), names(parts$frame))
  fixed$frame[extras] <- parts$frame[extras]
  model <- new_margins_model(
    fit,
    fixed$terms,
    fixed$frame,
    parts$coefficients,
    parts$index,
    family,
    # `mixed_model()` brings the covariance.
    covariance = identity,
    weights = read_outcome(fixed$frame, TRUE)$weights,
    call = parts$call,
    contrasts = parts$contrasts,
    omitted = attr(parts$frame, "na.action"),
    dispersion = 1
  )
  model$threads <- choose_threads(NULL, as.double(model$design$rows) * length(model$coefficients))
  model
}

# Neither package notices separation, which a pooled logit shows. Returns that fit.
check_fixed_part <- function(model) {
  weights <- model$weights
  pooled <- core_fit(
    model$design,
    logit_link,
    model$outcome,
    weights,
    read_control(),
    model$threads
  )
  if (pooled$status == "completely separated") {
    without_firth_advice(abort_separated(model, pooled$coefficients))
  }
  model$diverging <- pooled$diverging
  check_not_separated(model)
  pooled
}

# The variance index, as `mixed_model()` takes it, with its `jacobian`: a row for each of `theta`.
read_variance <- function(parts, model) {
  sloped <- !all(vapply(parts$blocks, is_intercept_block, NA))
  variance <- if (sloped) variance_design(model, read_sides(parts))
  # The entries of all the blocks' covariance matrices, in the order of `unlist()`.
  labels <- unlist(lapply(parts$blocks, function(block) {
    paste0("cov(", outer(block$columns, block$columns, paste, sep = ", "), " | ", block$group, ")")
  }))
  intercepts <- startsWith(labels, "cov((Intercept), (Intercept) |")
  coefficients <- function(theta) {
    entries <- unlist(parts$spreads(theta))
    c(sum(entries[intercepts]), entries[variance$entries] * variance$times)
  }
  theta <- parts$theta
  slope <- function(k) {
    step <- replace(0 * theta, k, 1e-5 * max(abs(theta[k]), 1))
    (coefficients(theta + step) - coefficients(theta - step)) / (2 * step[k])
  }
  names <- make.unique(c("(Variance)", labels[variance$entries]))
  variance$coefficients <- `names<-`(coefficients(theta), names)
  variance$jacobian <- do.call(rbind, lapply(seq_along(theta), slope))
  variance
}

# From the lists `cnms` and `flist`, which both packages have.
read_blocks <- function(columns, factors) {
  levels <- vapply(factors, nlevels, 0L)[attr(factors, "assign")]
  block <- function(group, columns, levels) list(group = group, columns = columns, levels = levels)
  unname(Map(block, names(factors)[attr(factors, "assign")], columns, levels))
}

abort_mixed_not_converged <- function(package) {
  abort_not_converged(
    NULL,
    paste0(
      "Its random effects may be more than the data can identify. Simplify them, rescale the ",
      "variables, or try another optimiser in ", package, "."
    )
  )
}

# The inverse of an information matrix, or `NULL` if that is not positive definite.
invert_information <- function(information) {
  root <- attempt(chol(information))
  if (is.matrix(root) && all(is.finite(root))) chol2inv(root)
}

check_structures <- function(kinds, known) {
  if (!all(known)) {
    abort(
      "The covariance structure `", kinds[!known][1L], "` is not supported. Use correlated ",
      "effects, as in `(1 + x | id)`, or uncorrelated ones, as in `(1 + x || id)`."
    )
  }
}
