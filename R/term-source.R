# Choosing the data that terms are frozen against.

# The first source that reproduces the terms' columns, or else the one that reproduces the most.
freeze_terms <- function(model, expressions, columns, data) {
  best <- NULL
  try_source <- function(source, checked = TRUE) {
    frozen <- with_same_seed(freeze_against(source, expressions, columns, checked))
    if (is.null(best) || frozen$unmatched < best$unmatched) {
      best <<- frozen
    }
    if (frozen$unmatched == 0L) frozen
  }
  frame <- list(data = model$frame, env = term_environment(model), size = model$design$rows)
  from_frame <- function() {
    in_frame <- all(unlist(lapply(expressions, all.vars)) %in% names(model$frame))
    frozen <- if (in_frame) try_source(frame)
    # Statistics were taken before any rows were dropped.
    whole <- is.null(model$call$subset) && is.null(model$omitted)
    if (whole || !has_statistics(frozen)) frozen
  }
  from_fit_data <- function() {
    frozen <- with_fit_data(model, data, try_source)
    if (has_statistics(frozen) && !is.null(data) && is.null(model$data)) {
      check_unambiguous(frozen, with_fit_data(model, NULL, try_source))
    }
    frozen
  }
  from_inverses <- function() {
    frame$data <- c(as.list(model$frame), recover_variables(expressions, columns))
    try_source(frame)
  }
  from_other_rows <- function() {
    if (!is.null(data)) try_source(list(data = data, env = frame$env, size = nrow(data)), FALSE)
  }
  from_frame() %||% from_fit_data() %||% from_inverses() %||% from_other_rows() %||% best
}

has_statistics <- function(frozen) isTRUE(frozen$findings$statistics > 0L)

# `I(x - mean(x))` is the same for a shifted `x`, so two sources can both seem to be the fit's.
check_unambiguous <- function(frozen, rival) {
  for (name in names(rival$values)) {
    if (!same_with_missing(frozen$values[[name]], rival$values[[name]])) {
      abort(
        "`data` and the data in the workspace both reproduce the model frame, but differ in `",
        name, "`, so the statistics inside the terms are not known. Refit the model with `glm()` ",
        "or `glm_fast()`, which keep their data."
      )
    }
  }
}

# Unless `checked`, the source holds other rows than the fit's, and cannot be compared with it.
freeze_against <- function(source, expressions, columns, checked) {
  findings <- new_findings(source$size)
  place <- new_place(findings, source$data, source$env)
  codes <- lapply(seq_along(expressions), function(k) {
    attempt(freeze(expressions[[k]], place, columns[[k]]))
  })
  values <- lapply(findings$variables, function(x) plain_values(take_rows(x, source$rows)))
  unmatched <- 0L
  for (k in seq_along(codes)) {
    if (checked && inherits(codes[[k]], "marginsfast_not_rowwise")) {
      next
    }
    matches <- varies(codes[[k]]) &&
      if (checked) {
        isTRUE(attempt(same_values(eval(codes[[k]], values, environment(freeze)), columns[[k]])))
      } else {
        needs_no_check(findings, values[all.vars(codes[[k]])])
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

# Whether the terms took nothing from the fit's data or workspace: no statistic, constant, level or
# function, and no verdict on whether a variable is a dummy.
needs_no_check <- function(findings, values) {
  findings$statistics + findings$constants + length(findings$categorical) == 0L &&
    !any(vapply(values, is_categorical, NA), core_is_binary(values))
}
