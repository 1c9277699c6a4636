# Choosing the data that terms are frozen against.

# Tries the model frame, then the fit's data, then variables read back from the terms. Takes the
# first that reproduces all the `columns`, or else the one that reproduces the most.
freeze_terms <- function(model, expressions, columns, data) {
  best <- NULL
  try_lineup <- function(lineup) {
    frozen <- with_same_seed(freeze_against(lineup, expressions, columns))
    if (is.null(best) || frozen$unmatched < best$unmatched) {
      best <<- frozen
    }
    if (frozen$unmatched == 0L) frozen
  }
  frame <- list(data = model$frame, env = term_environment(model), size = model$design$rows)
  if (all(variables_in(expressions) %in% names(model$frame))) {
    frozen <- try_lineup(frame)
    # Statistics were taken before any rows were dropped, so the frame may not give them.
    whole <- is.null(model$call$subset) && is.null(model$omitted)
    if (!is.null(frozen) && (whole || !has_statistics(frozen))) {
      return(frozen)
    }
  }
  frozen <- with_fit_data(model, data, try_lineup)
  if (has_statistics(frozen) && !is.null(data) && is.null(model$data)) {
    check_unambiguous(frozen, with_fit_data(model, NULL, try_lineup))
  }
  if (is.null(frozen)) {
    frame$data <- c(as.list(model$frame), recover_variables(expressions, columns))
    frozen <- try_lineup(frame)
  }
  frozen %||% best
}

has_statistics <- function(frozen) isTRUE(frozen$findings$statistics > 0L)

# `I(x - mean(x))` is the same for a shifted `x`, so two lineups can both seem to be the fit's.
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

# Gives the `codes`, the variables' `values` in the fitted rows, and the `findings`. A term that
# mixes rows gets that error in place of its code, and one that is `unmatched` gets `FALSE`.
freeze_against <- function(lineup, expressions, columns) {
  findings <- new_findings(lineup$size)
  place <- new_place(findings, lineup$data, lineup$env)
  terms <- seq_along(columns)
  codes <- lapply(terms, function(k) attempt(freeze(expressions[[k]], place, columns[[k]])))
  values <- findings$variables
  for (name in names(values)) {
    plain <- if (any(findings$categorical == name)) plain_codes else plain_values
    values[[name]] <- plain(take_rows(values[[name]], lineup$rows))
  }
  is_settled <- function(k) {
    code <- codes[[k]]
    inherits(code, "marginsfast_not_rowwise") ||
      (varies(code) && isTRUE(attempt(same_values(run_code(code, values), columns[[k]]))))
  }
  unmatched <- !vapply(terms, is_settled, NA)
  codes[unmatched] <- list(FALSE)
  list(codes = codes, values = values, findings = findings, unmatched = sum(unmatched))
}
