# From targets to the core's plan.

# The states that a target passes through. A slope has just one. An empty state leaves the rows as
# they are.
target_states <- function(target, sample) {
  if (is.null(target$levels)) {
    return(list(list(slope = target$variable)))
  }
  lapply(seq_along(target$levels), function(k) {
    level <- target$levels[k]
    if (!is.null(target$column) || !is.null(target$code)) {
      return(list(step = list(column = target$column, code = target$code, value = level)))
    }
    # At a typical point, steps are at their shares, which no value of the variable gives.
    if (isTRUE(target$relative) && level == 0 && is.null(sample$point)) {
      return(list())
    }
    if (isTRUE(target$relative)) {
      level <- shifted(sample$values[[target$variable]], level)
    }
    list(name = target$variable, value = level)
  })
}

shifted <- function(values, step) {
  if (is.list(values)) new_mix(values$levels + step, values$shares) else values + step
}

# The prediction, slope or cross-derivative with all of `states` in force.
make_quantity <- function(states, scope, sample, elastic) {
  values <- sample$values
  moved <- slopes <- NULL
  for (state in states) {
    if (!is.null(state$slope)) {
      slopes <- c(slopes, state$slope)
    } else if (!is.null(state$name)) {
      values[[state$name]] <- state$value
      moved <- c(moved, state$name)
    } else if (!is.null(state$step)) {
      scope <- set_step(scope, state$step)
    }
  }
  stepped <- scope$stepped
  weights <- sample$weights
  slopes_in <- function(names) column_slopes(scope, values, names, elastic, weights)
  new_quantity(
    if (length(c(moved, stepped)) > 0L) changed_columns(scope, values, moved, weights, stepped),
    if (length(slopes) > 0L) slopes_in(slopes[1L]),
    if (length(slopes) > 1L) slopes_in(slopes[2L]),
    if (length(slopes) > 1L) slopes_in(slopes)
  )
}

target_quantities <- function(target, scope, sample, elastic) {
  if (!is.null(target$own_column)) {
    return(lapply(target$own_column, function(k) {
      new_quantity(NULL, list(positions = k, values = list(1)))
    }))
  }
  # Most variables with levels are one column and nothing else, which then just takes each level.
  k <- columns_fed(scope, target$variable)
  plain <- length(k) == 1L && is.symbol(scope$codes[[k]]) && !isTRUE(target$relative)
  levels <- if (plain && !is.null(target$levels)) as_column(scope$design, k, target$levels)
  if (!is.null(levels) && !is.matrix(levels)) {
    return(lapply(unclass(levels), function(x) new_quantity(list(positions = k, values = list(x)))))
  }
  lapply(target_states(target, sample), function(state) {
    make_quantity(list(state), scope, sample, elastic)
  })
}

# One effect for each slope, and for each level against the first. With `differences = FALSE`, one
# for each level.
plan_effects <- function(targets, scope, sample, options, differences = TRUE) {
  elastic <- is_elastic(options)
  quantities <- effects <- vector("list", length(targets))
  count <- 0L
  for (k in seq_along(targets)) {
    states <- target_quantities(targets[[k]], scope, sample, elastic)
    numbers <- count + seq_along(states)
    effects[[k]] <- if (differences && !is.null(targets[[k]]$levels)) {
      rbind(numbers[-1L], numbers[1L], 0L, 0L)
    } else {
      rep(numbers, each = 4L) * c(1L, 0L, 0L, 0L)
    }
    quantities[[k]] <- states
    count <- count + length(states)
  }
  new_plan(unlist(quantities, recursive = FALSE), unlist(effects))
}

# The change in each effect of `first` with `second`. Rows run through `second` within `first`.
plan_interaction <- function(first, second, scope, sample, options) {
  outer <- target_states(first, sample)
  inner <- target_states(second, sample)
  quantities <- unlist(
    recursive = FALSE,
    lapply(outer, function(a) {
      lapply(inner, function(b) make_quantity(list(a, b), scope, sample, is_elastic(options)))
    })
  )
  moves <- function(states) {
    if (length(states) == 1L) list(1L) else lapply(seq_along(states)[-1L], c, 1L)
  }
  effects <- lapply(moves(outer), function(a) {
    lapply(moves(inner), function(b) {
      c(rep(a - 1L, each = length(b)) * length(inner) + b, 0L, 0L, 0L)[1:4]
    })
  })
  # An interaction that cannot exist is left empty, since its four parts cancel only to rounding.
  exists <- !options$linear || share_a_term(first, second, scope)
  new_plan(quantities, unlist(effects) * exists)
}

share_a_term <- function(first, second, scope) {
  columns <- lapply(list(first, second), function(target) {
    variables <- c(target$variable, scope$parent[scope$owner %in% target$column])
    columns_fed(scope, variables)
  })
  terms <- lapply(columns, function(k) colSums(scope$design$coding[k, , drop = FALSE]) > 0L)
  any(columns[[1L]] %in% columns[[2L]]) || any(terms[[1L]] & terms[[2L]])
}

join_plans <- function(plans) {
  counts <- vapply(plans, function(plan) length(plan$quantities), 0L)
  effects <- Map(
    function(plan, before) plan$effects + before * (plan$effects > 0L),
    plans,
    cumsum(counts) - counts
  )
  new_plan(unlist(lapply(plans, `[[`, "quantities"), recursive = FALSE), unlist(effects))
}

target_labels <- function(targets) {
  factor <- variable <- contrast <- NULL
  for (target in targets) {
    factor <- c(factor, target$factor)
    variable <- c(variable, rep_len(target$variable, length(target$factor)))
    contrast <- c(contrast, target$contrast)
  }
  list(factor = factor, variable = variable, contrast = contrast)
}
