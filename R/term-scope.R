# The scope: a map from the user's variables to the design's columns.
#
# `codes` has frozen code for each column, and `values` the variables in the estimation sample.
# Variable `parent[i]` feeds column `owner[i]`. A column with an entry in `blocked` cannot be
# recomputed, for the reason given there, and that is an error only once something moves it.
# `counted` marks the rows with weight, if there are others. `absorbed` variables pick fixed
# effects, so they cannot be moved.
read_scope <- function(model, data = NULL) {
  check_column_classes(model$frame)
  check_missing_codes(model)
  design <- model$design
  expressions <- design_expressions(model)
  names <- own_variable_names(expressions, design)
  plain <- !is.na(names)
  scope <- list(
    design = design,
    expressions = expressions,
    codes = vector("list", length(plain)),
    blocked = vector("list", length(plain)),
    values = list(),
    origins = list(),
    held = list(),
    categorical = NULL,
    absorbed = absorbed_variables(model$absorbed),
    counted = if (has_zeros(model$weights)) model$weights > 0
  )
  scope <- add_plain_variables(scope, names)
  if (!all(plain)) {
    frozen <- freeze_terms(model, expressions[!plain], design$values[!plain], data)
    scope <- add_frozen_terms(scope, which(!plain), frozen)
  }
  scope <- link_parents(merge_twins(scope))
  for (k in which(!plain & design$level_counts > 0L)) {
    scope <- adopt_labels(scope, k)
  }
  scope
}

# A categorical or 0/1 variable that column `k` relabels, as `factor(x, labels = )` does, goes by
# those labels. Its entry in `recoded` has the data's `codes`, and the `labels` that they map to.
adopt_labels <- function(scope, k) {
  name <- scope$parent[scope$owner == k]
  column <- scope$design$values[[k]]
  code <- scope$codes[[k]]
  if (
    !is.factor(column) || !is.call(code) || length(name) != 1L || name %in% names(scope$recoded)
  ) {
    return(scope)
  }
  values <- scope$values[[name]]
  if (!is_categorical(values) && !name %in% scope$categorical && !core_is_binary(list(values))) {
    return(scope)
  }
  first <- number_values(values)$first
  codes <- unname(values[first])
  labels <- unname(column[first])
  shared <- sum(scope$parent == name) > 1L || name %in% variables_in(scope$held)
  # Other terms may tell apart the codes that this one merges.
  if (identical(as.character(codes), as.character(labels)) || (shared && anyDuplicated(labels))) {
    return(scope)
  }
  decoded <- call("look_up", as.name(name), labels, codes)
  scope$codes <- lapply(scope$codes, replace_code, as.name(name), decoded)
  scope$held <- lapply(scope$held, replace_code, as.name(name), decoded)
  scope$codes[[k]] <- as.name(name)
  scope$values[[name]] <- column
  scope$recoded[[name]] <- list(codes = codes, labels = labels)
  scope
}

design_expressions <- function(model) {
  terms <- model$terms
  expressions <- as.vector(attr(terms, "predvars") %||% attr(terms, "variables"), "list")[-1L]
  offset <- match("(offset)", names(model$frame))
  if (!is.na(offset)) {
    # Numbers passed by `do.call()` leave no expression, and stand for themselves.
    expressions[[offset]] <- if (is.language(model$call$offset)) {
      model$call$offset
    } else {
      as.name("(offset)")
    }
  }
  expressions[model$design$positions]
}

# The name of the variable that each column simply is, or `NA`. `factor(x)` counts if `x` is in no
# other column, since levels are matched by label.
own_variable_names <- function(expressions, design) {
  names <- names(design$values)
  for (k in seq_along(expressions)) {
    expression <- expressions[[k]]
    if (is.symbol(expression)) {
      if (k > length(names) - length(design$offsets)) names[k] <- as.character(expression)
    } else if (!is_accessor(expression)) {
      wraps <- length(expression) == 2L &&
        is.symbol(expression[[2L]]) &&
        function_name(expression[[1L]]) %in%
          c("factor", "as.factor", "ordered", "as.ordered", "offset")
      alone <- wraps && !any(variables_in(expressions[-k]) == expression[[2L]])
      names[k] <- if (alone) as.character(expression[[2L]]) else NA
    }
  }
  names
}

add_plain_variables <- function(scope, names) {
  columns <- scope$design$values
  # Most columns are bare numbers under a bare name, and need no more than listing.
  bare <- core_is_bare(columns) & lengths(scope$expressions) == 1L
  scope$values[names[bare]] <- columns[bare]
  scope$codes[bare] <- lapply(names[bare], as.name)
  for (k in which(!bare & !is.na(names))) {
    column <- columns[[k]]
    if (is.matrix(column)) {
      parts <- split_variable(names[k], column)
      scope$values[names(parts)] <- parts
      scope$origins[names(parts)] <- lapply(seq_along(parts), function(j) {
        list(expression = scope$expressions[[k]], column = j)
      })
      scope$codes[[k]] <- variable_code(names(parts), TRUE)
    } else {
      scope$values[[names[k]]] <- if (is.object(column)) plain_values(column) else column
      scope$codes[[k]] <- as.name(names[k])
      if (is_accessor(scope$expressions[[k]])) {
        scope$origins[[names[k]]] <- list(expression = scope$expressions[[k]])
      }
    }
  }
  scope
}

add_frozen_terms <- function(scope, positions, frozen) {
  for (j in seq_along(positions)) {
    k <- positions[j]
    code <- frozen$codes[[j]]
    if (varies(code)) {
      scope$codes[[k]] <- code
    } else {
      scope$blocked[[k]] <- code
    }
  }
  used <- names(frozen$values) %in% variables_in(c(scope$codes[positions], frozen$findings$held))
  scope$values[names(frozen$values)[used]] <- frozen$values[used]
  scope$origins[names(frozen$findings$origins)] <- frozen$findings$origins
  scope$held <- frozen$findings$held
  scope$categorical <- frozen$findings$categorical
  scope
}

link_parents <- function(scope) {
  parents <- scope$codes
  for (k in seq_along(parents)) {
    code <- parents[[k]]
    parents[[k]] <- if (is.symbol(code)) {
      as.character(code)
    } else if (is.null(scope$blocked[[k]])) {
      all.vars(code)
    } else {
      possible_parents(scope, scope$expressions[[k]])
    }
  }
  scope$parent <- as.character(unlist(parents))
  scope$owner <- rep(seq_along(parents), lengths(parents))
  scope
}

# Every variable that a term which cannot be recomputed might depend on.
possible_parents <- function(scope, expression) {
  appears <- function(origin) !identical(replace_code(expression, origin$expression, 0), expression)
  known <- scope$origins[intersect(names(scope$origins), names(scope$values))]
  names <- union(names(Filter(appears, known)), all.vars(expression))
  if (length(names) > 0L) names else deparse1(expression)
}

# Refuses if any of these columns cannot be recomputed.
check_unblocked <- function(scope, columns) {
  k <- columns[lengths(scope$blocked[columns]) > 0L][1L]
  if (is.na(k)) {
    return(invisible())
  }
  if (inherits(scope$blocked[[k]], "marginsfast_error")) {
    stop(scope$blocked[[k]])
  }
  others <- setdiff(all.names(scope$expressions[[k]]), names(scope$values))
  others <- others[vapply(lapply(others, standard_function), is.null, NA)]
  abort_changed_data(
    "The model frame does not hold what `", names(scope$design$values)[k], "` was computed from",
    also = if (length(others) > 0L) {
      paste0(" Check too that what it names (", ticked(others), ") is as it was at the fit.")
    }
  )
}

# The design's columns that any of the named variables feed.
columns_fed <- function(scope, names) scope$owner[scope$parent %in% names]
