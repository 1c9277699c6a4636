# Functions that can only be called: they must treat each row on its own, and are differentiated
# numerically, with a check on the error.

opaque_code <- function(expression, code, value, place) {
  variables <- place$findings$variables[all.vars(code)]
  usable <- which(
    if (is.atomic(value)) complete.cases(as.matrix(unclass(value))) else rep(TRUE, NROW(value))
  )
  rows <- rev(usable[spread_rows(length(usable), 40L)])
  on_rows <- function(rows) lapply(variables, function(x) plain_values(x[rows]))
  for (chosen in list(rows, rows[1L], rows[length(rows)])) {
    found <- attempt(eval(code, on_rows(chosen), environment(freeze)))
    if (!isTRUE(attempt(same_with_missing(unlist(found), unlist(take_rows(value, chosen)))))) {
      abort_not_rowwise(expression)
    }
  }
  if (is.factor(value)) {
    levels <- unname(value[!duplicated(value)])
    return(call("look_up", code, levels, levels))
  }
  if (is.logical(value) || is.character(value) || is_flat(code, on_rows(rows))) {
    call("stepwise", code)
  } else {
    code
  }
}

# Whether no numeric variable has a slope, just off the values that the data take.
is_flat <- function(code, variables) {
  at <- function(name, share) {
    variables[[name]] <- variables[[name]] + share * typical_step(variables[[name]])
    attempt(eval(code, variables, environment(freeze)))
  }
  numeric <- names(variables)[!vapply(variables, is_categorical, NA)]
  all(vapply(numeric, function(name) identical(at(name, 1.37e-5), at(name, 1.71e-5)), NA))
}

typical_step <- function(x) {
  x <- as.numeric(x)
  steps <- c(sd(x[is.finite(x)]), abs(x[1L]), 1)
  steps[is.finite(steps) & steps > 0][1L]
}

# Marks code whose derivative is zero wherever it has one.
stepwise <- function(x) x

# The derivative from the right, by Richardson's extrapolation over halving steps. Each row keeps
# the estimate with the least error, since no one step suits both a logarithm near zero and a large
# value.
numeric_slope <- function(code, name) {
  frame <- parent.frame()
  x <- get(name, frame)
  at <- function(x) unclass(suppressWarnings(eval(code, `names<-`(list(x), name), frame))) + 0
  base <- at(x)
  best <- base * NA
  least_error <- rep(Inf, length(base))
  first_step <- 2^floor(log2(typical_step(x)) - 1)
  earlier <- list()
  for (halvings in 0:44) {
    moved <- x + first_step / 2^halvings
    step <- as.numeric(moved) - as.numeric(x)
    estimates <- list((at(moved) - base) / step)
    rounding <- 8 * .Machine$double.eps * (abs(base) + abs(estimates[[1L]] * as.numeric(x))) / step
    for (order in seq_len(min(length(earlier), 6L))) {
      estimate <- estimates[[order]] + (estimates[[order]] - earlier[[order]]) / (2^order - 1)
      error <- abs(estimate - earlier[[order]]) + rounding
      better <- which(error < least_error)
      best[better] <- estimate[better]
      least_error[better] <- error[better]
      estimates[[order + 1L]] <- estimate
    }
    earlier <- estimates
    if (
      !any(
        rounding < least_error & least_error > 1e-11 * abs(best),
        is.na(best) & !is.na(base),
        na.rm = TRUE
      )
    ) {
      break
    }
  }
  tolerance <- 1e-7 * (abs(best) + mean(abs(best), na.rm = TRUE)) + 1e-11 * abs(base) / first_step
  failed <- !is.na(base) & (is.na(best) | least_error > tolerance)
  if (any(failed)) {
    abort(
      "A function in the formula has no derivative in `", name,
      "` that can be found accurately at `", name, "` = ",
      quoted(rep_len(x, length(base))[failed][1L]),
      ". Write the term with standard functions, or ask for a discrete `change`."
    )
  }
  best
}
