# Refusals of fits that took the codes in a column for numbers.

# `lm()` and `glm()` read the bits of an `integer64` as a double. They notice SPSS's missing codes
# only if haven is loaded.
check_column_classes <- function(frame) {
  for (name in attr(frame, "names")[!core_is_bare(frame)]) {
    column <- .subset2(frame, name)
    if (inherits(column, "integer64")) {
      abort(
        "`", name, "` holds 64-bit integers, which the fit misread. ",
        "Convert them with `as.numeric()` and refit, or use `glm_fast()`."
      )
    }
    if (declares_missing(column)) check_no_codes(name, unclass(column)[is.na(plain_values(column))])
  }
}

# A call such as `log(x)` takes a declared missing code for a number, unless the formula deals with
# the codes itself through `is.na(x)`.
check_missing_codes <- function(model) {
  call <- model$call
  extras <- list(call$weights, call$offset, call$subset)
  calls <- c(written_variables(model$terms), extras)
  calls <- calls[lengths(calls) > 1L]
  data <- if (length(calls) > 0L) data_at_hand(model)
  if (
    length(calls) == 0L || (is.list(data) && all(core_is_bare(.subset(data, variables_in(calls)))))
  ) {
    return(invisible())
  }
  for (variable in computed_variables(Filter(is.call, calls))) {
    values <- attempt(eval(variable, data, environment(model$terms)))
    if (!declares_missing(values)) {
      next
    }
    handled <- !identical(calls, lapply(calls, replace_code, call("is.na", variable), TRUE))
    fitted <- function(expression) fit_column(model, expression, "data")
    codes <- attempt(fitted(call("unclass", variable))[is.na(fitted(variable))])
    if (!handled && is.atomic(codes)) {
      check_no_codes(leaf_name(variable), codes[!is.na(codes)])
    }
  }
}

check_no_codes <- function(name, codes) {
  if (length(codes) > 0L) {
    abort(
      "`", name, "` has the declared missing code ", quoted(codes[1L]),
      ", which the fit took for a number. Apply `haven::zap_missing()` to the data and refit."
    )
  }
}
