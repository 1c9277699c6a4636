# The scope: a map from the user's variables to the design's columns.
#
# `codes` has frozen code for each column, and `values` the variables in the estimation sample.
# Variable `parent[i]` feeds column `owner[i]`. A column with an entry in `blocked` cannot be
# recomputed, which is an error only once something moves it: see `check_unblocked()`.
# `counted` marks the rows with weight, if there are others. `absorbed` variables pick fixed
# effects, so they cannot be moved. For the other fields, see `new_findings()`.
read_scope <- function(model, data = NULL) {
  check_column_classes(model$frame)
  check_missing_codes(model)
  design <- model$design
  expressions <- design_expressions(model)
  # Most columns are bare numbers under a bare name, and need no more than listing.
  bare <- core_is_bare(design$values) & vapply(expressions, is.symbol, NA)
  names <- variables_in(expressions[bare], unique = FALSE)
  scope <- list(
    design = design,
    codes = expressions,
    values = `names<-`(design$values[bare], names),
    parent = names,
    owner = seq_along(names),
    blocked = vector("list", length(bare)),
    expressions = expressions,
    origins = list(),
    held = list(),
    written = list(),
    categorical = NULL,
    absorbed = absorbed_variables(model$absorbed),
    counted = if (has_zeros(model$weights)) model$weights > 0
  )
  if (all(bare) && !anyDuplicated(names)) scope else add_columns(scope, which(!bare), model, data)
}

design_expressions <- function(model) {
  terms <- model$terms
  expressions <- fitted_variables(terms)
  if (length(model$design$offsets) > length(attr(terms, "offset"))) {
    # Numbers passed by `do.call()` leave no expression, and stand for themselves.
    given <- if (is.language(model$call$offset)) model$call$offset else quote(`(offset)`)
    expressions[[max(model$design$positions)]] <- given
  }
  expressions[model$design$positions]
}

add_columns <- function(scope, positions, model, data) {
  columns <- scope$design$values
  # An offset may also be a predictor.
  scope$values <- scope$values[unique.default(names(scope$values))]
  computed <- NULL
  for (k in positions) {
    leaf <- own_variable(scope$expressions, k)
    if (is.null(leaf)) {
      code <- arithmetic_code(scope$expressions[[k]], scope$values, columns[[k]])
      if (is.null(code)) computed <- c(computed, k) else scope$codes[[k]] <- code
    } else {
      variable <- new_leaf(leaf, plain_values(columns[[k]]))
      scope$values[names(variable$values)] <- variable$values
      scope$origins[names(variable$values)] <- variable$origins
      scope$codes[[k]] <- variable$code
    }
  }
  if (length(computed) > 0L) {
    frozen <- freeze_terms(model, scope$expressions[computed], columns[computed], data)
    scope <- add_frozen_terms(scope, computed, frozen)
  }
  scope <- link_parents(merge_twins(scope))
  Reduce(adopt_labels, computed[scope$design$level_counts[computed] > 0L], scope)
}

# The variable that column `k` simply is, or `NULL`. `factor(x)` counts if `x` is in no other
# column, since levels are matched by label.
own_variable <- function(expressions, k) {
  expression <- expressions[[k]]
  if (is.symbol(expression) || is_accessor(expression)) {
    return(expression)
  }
  wrappers <- c("factor", "as.factor", "ordered", "as.ordered", "offset")
  inner <- if (length(expression) == 2L && is_call_to(expression, wrappers)) expression[[2L]]
  if (is.symbol(inner) && !as.character(inner) %in% variables_in(expressions[-k])) inner
}

# The commonest term, such as `I(age^2)`, is arithmetic on numbers that are columns already, and so
# is frozen as it stands. `NULL` for any other, and if it does not give the `column`.
arithmetic_code <- function(expression, values, column) {
  code <- if (length(expression) == 2L && identical(expression[[1L]], quote(I))) expression[[2L]]
  names <- all.vars(code, unique = FALSE)
  others <- sum(!all.names(code) %in% arithmetic_operators) - length(names)
  simple <- is.call(code) && others == 0L && all(core_is_bare(values[names]))
  # A vector that was spliced into the formula would not follow the variables to other rows.
  rowwise <- simple && length(run_code(code, lapply(values[names], `[`, 1L))) == 1L
  if (rowwise && core_agree(run_code(code, values), column)) code
}

add_frozen_terms <- function(scope, positions, frozen) {
  usable <- vapply(frozen$codes, varies, NA)
  scope$codes[positions] <- replace(frozen$codes, !usable, list(NULL))
  scope$blocked[positions[!usable]] <- frozen$codes[!usable]
  findings <- frozen$findings
  used <- names(frozen$values) %in% variables_in(c(frozen$codes[usable], findings$held))
  scope$values[names(frozen$values)[used]] <- frozen$values[used]
  scope$origins[names(findings$origins)] <- findings$origins
  scope[c("held", "written")] <- mget(c("held", "written"), findings)
  scope["categorical"] <- list(findings$categorical)
  scope
}

# Writes `code` wherever the scope's code has the variable `name`.
replace_variable <- function(scope, name, code) {
  scope$codes <- lapply(scope$codes, replace_code, as.name(name), code)
  scope$held <- lapply(scope$held, replace_code, as.name(name), code)
  scope
}

# `age`, `d$age` and `d[, 5]` in one formula are one variable if they hold the same values.
merge_twins <- function(scope) {
  accessed <- names(scope$origins)[vapply(scope$origins, function(x) is.call(x$expression), NA)]
  for (name in if (length(accessed) > 0L) rev(intersect(names(scope$values), accessed))) {
    twin <- Find(function(other) are_twins(scope, name, other), names(scope$values))
    if (!is.null(twin)) {
      scope <- replace_variable(scope, name, as.name(twin))
      scope$categorical[scope$categorical == name] <- twin
      scope$values[[name]] <- NULL
    }
  }
  scope
}

# Equal columns with different names are collinear variables, and not one variable.
are_twins <- function(scope, name, other) {
  own <- scope$origins[[name]]$expression
  origin <- scope$origins[[other]] %||% list(expression = as.name(other))
  fields <- c(field_name(own), if (is.null(origin$column)) field_name(origin$expression))
  !identical(own, origin$expression) &&
    length(unique(fields)) <= 1L &&
    same_values(scope$values[[name]], scope$values[[other]])
}

link_parents <- function(scope) {
  parents <- lapply(scope$codes, all.vars)
  for (k in which(lengths(scope$blocked) > 0L)) {
    parents[[k]] <- possible_parents(scope, scope$expressions[[k]])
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

# A categorical or 0/1 variable that column `k` relabels, as `factor(x, labels = )` does, goes by
# those labels. Its entry in `recoded` has the data's `codes`, and the `labels` that they map to.
adopt_labels <- function(scope, k) {
  name <- scope$parent[scope$owner == k]
  column <- scope$design$values[[k]]
  relabels <- is.factor(column) && is.call(scope$codes[[k]]) && length(name) == 1L
  values <- if (relabels && !name %in% names(scope$recoded)) scope$values[[name]]
  discrete <- is_categorical(values) || name %in% scope$categorical || core_is_binary(list(values))
  if (is.null(values) || !discrete) {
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
  scope <- replace_variable(scope, name, call("look_up", as.name(name), labels, codes))
  scope$codes[[k]] <- as.name(name)
  scope$values[[name]] <- column
  scope$recoded[[name]] <- list(codes = codes, labels = labels)
  scope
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
