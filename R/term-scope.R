# How the design's columns depend on the user's variables.
#
# `codes` has frozen code for each column, and `values` the variables in the estimation sample.
# Variable `parent[i]` feeds column `owner[i]`. A column with an entry in `blocked` cannot be
# recomputed, for the reason given there, and that is an error only once something moves it.
read_scope <- function(model, data = NULL) {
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
    categorical = NULL
  )
  scope <- add_plain_variables(scope, names)
  if (all(plain)) {
    return(link_parents(scope))
  }
  link_parents(merge_twins(add_frozen_terms(
    scope,
    which(!plain),
    freeze_terms(model, expressions[!plain], design$values[!plain], data)
  )))
}

design_expressions <- function(model) {
  terms <- model$fit$terms
  expressions <- as.list(attr(terms, "predvars") %||% attr(terms, "variables"))[-1L]
  offset <- match("(offset)", names(model$frame))
  if (!is.na(offset)) {
    # Numbers passed by `do.call()` leave no expression, and stand for themselves.
    expressions[[offset]] <- if (is.language(model$fit$call$offset)) {
      model$fit$call$offset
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
      alone <- wraps && !any(unlist(lapply(expressions[-k], all.vars)) == expression[[2L]])
      names[k] <- if (alone) as.character(expression[[2L]]) else NA
    }
  }
  names
}

add_plain_variables <- function(scope, names) {
  columns <- scope$design$values
  for (k in which(!is.na(names))) {
    column <- columns[[k]]
    if (is.matrix(column)) {
      parts <- split_variable(names[k], unclass(column))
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

# Freezes the terms against the first source that reproduces their columns, or else the best.
freeze_terms <- function(model, expressions, columns, data) {
  best <- NULL
  try_source <- function(source, checked = TRUE) {
    frozen <- with_same_seed(freeze_against(source, expressions, columns, checked))
    if (is.null(best) || frozen$unmatched < best$unmatched) {
      best <<- frozen
    }
    if (frozen$unmatched == 0L) frozen
  }
  env <- term_environment(model$fit)
  in_frame <- all(unlist(lapply(expressions, all.vars)) %in% names(model$frame))
  (if (in_frame) try_source(list(data = model$frame, env = env, size = model$design$rows))) %||%
    with_fit_data(model, data, try_source) %||%
    # Terms that took nothing from the fit's data can be read from other rows.
    (if (!is.null(data)) {
      try_source(list(data = data, env = env, size = nrow(data)), checked = FALSE)
    }) %||%
    best %||%
    list(codes = rep(list(simpleError("")), length(expressions)))
}

freeze_against <- function(source, expressions, columns, checked) {
  findings <- new_findings(source$size)
  place <- new_place(findings, source$data, source$env)
  codes <- lapply(seq_along(expressions), function(k) {
    attempt(freeze(expressions[[k]], place, columns[[k]]))
  })
  values <- lapply(findings$variables, function(x) plain_values(take_rows(x, source$rows)))
  unmatched <- 0L
  for (k in seq_along(codes)) {
    if (inherits(codes[[k]], "marginsfast_not_rowwise")) {
      next
    }
    matches <- varies(codes[[k]]) &&
      if (checked) {
        isTRUE(attempt(same_values(eval(codes[[k]], values, environment(freeze)), columns[[k]])))
      } else {
        findings$statistics + findings$constants == 0L
      }
    if (!matches) {
      codes[[k]] <- simpleError("")
      unmatched <- unmatched + 1L
    }
  }
  list(
    codes = codes,
    values = values,
    findings = findings,
    unmatched = unmatched,
    checked = checked
  )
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
  if (is.null(frozen$findings)) {
    return(scope)
  }
  used <- intersect(
    names(frozen$values),
    unlist(lapply(c(scope$codes[positions], frozen$findings$held), all.vars))
  )
  if (!frozen$checked) {
    used <- setdiff(used, names(scope$values))
  }
  scope$values[used] <- frozen$values[used]
  scope$origins[names(frozen$findings$origins)] <- frozen$findings$origins
  scope$held <- frozen$findings$held
  scope$categorical <- frozen$findings$categorical
  scope
}

# `d$age` and `age` in one formula are one variable if they hold the same values.
merge_twins <- function(scope) {
  for (name in names(scope$origins)) {
    origin <- scope$origins[[name]]$expression
    field <- if (is_accessor(origin)) as.character(origin[[length(origin)]])[1L] else name
    if (field != name && identical(scope$values[[field]], scope$values[[name]])) {
      scope$codes <- lapply(scope$codes, replace_code, as.name(name), as.name(field))
      scope$values[[name]] <- NULL
    }
  }
  scope
}

replace_code <- function(code, old, new) {
  if (identical(code, old)) {
    new
  } else if (is.call(code)) {
    as.call(c(code[[1L]], lapply(as.list(code)[-1L], replace_code, old, new)))
  } else {
    code
  }
}

link_parents <- function(scope) {
  parents <- lapply(scope$codes, all.vars)
  for (k in which(lengths(scope$blocked) > 0L)) {
    parents[[k]] <- all.vars(scope$expressions[[k]])
  }
  scope$parent <- unlist(parents) %||% character()
  scope$owner <- rep(seq_along(parents), lengths(parents))
  scope
}

check_unblocked <- function(scope, k) {
  reason <- scope$blocked[[k]]
  if (inherits(reason, "marginsfast_error")) {
    stop(reason)
  }
  if (!is.null(reason)) {
    abort_changed_data(
      "The model frame does not hold what `", names(scope$design$values)[k], "` was computed from"
    )
  }
}
