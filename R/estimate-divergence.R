# Which estimates survive quasi-complete separation.

# An effect exists unless it involves a diverging direction. A change to a separated level may still
# have a limit, but the delta method says nothing about its error.
screen_divergence <- function(job, model, on_index) {
  all_separated <- is.na(on_index[1L, ])
  involved <- leans_on(model, on_index, model$diverging)
  has_limit <- rep(job$discrete, each = job$groups * job$points$count) &
    (is_diluted(job) && !limits_depend_on_path(model))
  lost <- (involved & !has_limit) | (all_separated & at_unseen_values(job, model))
  if (!is_diluted(job) && !has_bounded_weights(job)) {
    lost <- lost | leans_on(model, index_jacobian(job, model, first_states), model$diverging)
  }
  list(lost = which(lost), limit_only = which(involved | all_separated))
}

# Whether `at` gives a separating variable a value that no row has. The search stops once the rows
# are at their limits, which says nothing of a dummy set to 0.1.
at_unseen_values <- function(job, model) {
  scope <- job$scope
  separating <- scope$parent[scope$owner %in% term_columns(model$design, diverging_terms(model))]
  unseen <- logical(job$points$count)
  for (name in intersect(names(job$points$values), separating)) {
    unseen <- unseen | !job$points$values[[name]] %in% scope$values[[name]]
  }
  rep(unseen, each = job$groups, length.out = job$size)
}

# Whether separated rows, with their probabilities of 0 or 1 and no slope, just dilute an average.
is_diluted <- function(job) {
  job$options$where == "observed" &&
    any(job$link$kind == c(probability_links, "log")) &&
    !job$logarithm
}

# Whether an effect stays put as the index itself runs off. A typical row's does not, and nor does a
# probit's elasticity.
has_bounded_weights <- function(job) {
  kind <- job$link$kind
  if (job$logarithm) {
    kind == "log" || (kind == "logit" && job$options$where == "observed")
  } else {
    kind == "identity"
  }
}

# The Jacobian on the scale of the index, where a diverging direction shows. It is `NA` for an
# average of separated rows alone.
index_jacobian <- function(job, model, replan = identity) {
  diluted <- is_diluted(job)
  job[c("link", "logarithm", "multipliers")] <- list(identity_link, FALSE, NULL)
  parts <- over_points(job, function(sample, plan) {
    weights <- sample$weights
    if (diluted) {
      # Uneven weights keep rows that diverge in opposite senses from cancelling.
      uneven <- 2 + sin(seq_len(sample$design$rows))
      weights <- (weights %||% 1) * uneven * !diverging_rows(model, sample$design)
    }
    groups <- sample$groups$codes
    core_averages(
      sample$design,
      replan(plan),
      model$coefficients,
      weights,
      groups,
      NULL,
      model$threads
    )
  })
  join_points(job, lapply(parts, `[[`, "jacobian"))
}

# The plan for the prediction at which each effect is taken.
first_states <- function(plan) {
  plan$quantities <- lapply(plan$quantities, function(one) new_quantity(one$changed))
  plan$effects <- plan$effects * c(1L, 0L, 0L, 0L)
  plan
}

# Changing one variable can put a row between two infinities: across a continuous variable's cut, or
# in one factor's level of failures and another's level of successes.
limits_depend_on_path <- function(model) {
  design <- model$design
  columns <- term_columns(design, diverging_terms(model))
  continuous <- design$level_counts == 0L & !core_is_binary(design$values)
  any(continuous[columns]) ||
    (length(columns) > 1L && length(unique(model$outcome[separated_rows(model)])) > 1L)
}
