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
  fixed <- read_fixed_part(parts)
  model <- unclass(do.call(
    new_margins_model,
    c(list(fit = fit, covariance = identity), fixed),
    quote = TRUE
  ))
  model$threads <- choose_threads(NULL, as.double(model$design$rows) * length(model$coefficients))
  # These fits take every weight for a count.
  weight_type <- mixed_weight_type(model, list(vcov = "model"))
  pooled <- check_fixed_part(model)
  joint <- parts$covariance(model, pooled)
  fixed[c("kept", "aliased")] <- model[c("kept", "aliased")]
  fixed$covariance_defaults <- list(weight_type = weight_type)
  fixed$likelihood <- mixed_likelihood(parts$log_likelihood, parts$parameters)
  # lme4 calls a fit singular below this standard deviation.
  at_zero <- max(vapply(parts$spreads(parts$theta), max, 0)) < 1e-4^2
  variance <- if (identical(random, "integrate") && !at_zero) {
    read_variance(parts, fixed, model$design)
  }
  covariance <- function() {
    jacobian <- block_diagonal(c(list(diag(length(fixed$kept))), variance["jacobian"]))
    used <- seq_len(nrow(jacobian))
    meat <- covariances(jacobian, joint[used, used, drop = FALSE])
    new_covariance("model-based, observed information", Inf, meat = meat)
  }
  effects <- if (all(vapply(parts$blocks, is_intercept_block, NA))) "intercepts" else "effects"
  groups <- unique(vapply(parts$blocks, `[[`, "", "group"))
  name <- mixed_name(fixed$family, effects, groups, random, at_zero)
  mixed_model(fit, fixed, variance, covariance, name)
}

is_intercept_block <- function(block) identical(block$columns, "(Intercept)")

read_fixed_part <- function(parts) {
  family <- parts$family
  if (family$family != "binomial" || !any(known_link(family)$kind == probability_links)) {
    abort(
      "A mixed model must be `binomial()` with the link ", quoted(probability_links, "or"),
      ", not `", family$family, "(\"", family$link, "\")`. Refit it with one of those."
    )
  }
  note_false_powers(parts$terms)
  fixed <- frame_within(parts$terms, parts$frame)
  for (name in intersect(c("(weights)", "(offset)"), names(parts$frame))) {
    fixed$frame[[name]] <- parts$frame[[name]]
  }
  outcome <- read_outcome(fixed$frame, TRUE)
  c(
    fixed,
    parts[c("coefficients", "index", "family", "call", "contrasts")],
    list(
      weights = outcome$weights,
      outcome = outcome$values,
      omitted = attr(parts$frame, "na.action"),
      dispersion = 1
    )
  )
}

# Neither package notices separation, which a pooled logit shows. Returns that fit.
check_fixed_part <- function(model) {
  logit <- new_link("logit")
  weights <- model$weights
  pooled <- core_fit(model$design, logit, model$outcome, weights, read_control(), model$threads)
  if (pooled$status == "completely separated") {
    without_firth_advice(abort_separated(model, pooled$coefficients))
  }
  model$diverging <- pooled$diverging
  check_not_separated(model)
  pooled
}

# The variance index, as `mixed_model()` takes it, with its `jacobian`: a row for each of `theta`.
read_variance <- function(parts, fixed, design) {
  blocks <- parts$blocks
  sloped <- !vapply(blocks, is_intercept_block, NA)
  variance <- if (any(sloped)) variance_design(fixed, design, read_sides(parts, sloped))
  entries <- variance$entries
  has_intercept <- vapply(blocks, function(block) block$columns[1L] == "(Intercept)", NA)
  entry <- function(k, items, pick) pick(items[[entries[k, "block"]]], entries[k, 2:3])
  coefficients <- function(theta) {
    spreads <- parts$spreads(theta)
    cells <- vapply(seq_len(NROW(entries)), entry, 0, spreads, function(x, at) x[at[1L], at[2L]])
    c(sum(vapply(spreads[has_intercept], `[`, 0, 1L)), cells * entries[, "times"])
  }
  labels <- vapply(seq_len(NROW(entries)), entry, "", blocks, function(block, at) {
    paste0("cov(", toString(block$columns[at]), " | ", block$group, ")")
  })
  theta <- parts$theta
  steps <- 1e-5 * pmax(abs(theta), 1)
  variance$coefficients <- `names<-`(coefficients(theta), make.unique(c("(Variance)", labels)))
  variance$jacobian <- do.call(
    rbind,
    lapply(seq_along(theta), function(k) {
      step <- steps * (seq_along(theta) == k)
      (coefficients(theta + step) - coefficients(theta - step)) / (2 * steps[k])
    })
  )
  variance
}

# For each block with slopes, what `read_side()` gives.
read_sides <- function(parts, sloped) {
  rows <- spread_rows(length(parts$index), 20L)
  values <- as.matrix(parts$random_rows(rows))
  sizes <- vapply(parts$blocks, function(block) length(block$columns) * block$levels, 0)
  lapply(seq_along(sloped), function(k) {
    if (sloped[k]) {
      block <- parts$blocks[[k]]
      # A row has values under one level only.
      own <- values[, sum(sizes[seq_len(k - 1L)]) + seq_len(sizes[k])]
      dim(own) <- c(length(rows), length(block$columns), block$levels)
      block$values <- rowSums(own, dims = 2L)
      read_side(block, parts$formula, parts$frame, rows)
    }
  })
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
