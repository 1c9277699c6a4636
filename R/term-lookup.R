# Functions of categorical values, frozen as tables.

# A function of one categorical value is a table, whatever else it looked at to make it.
hold_categories <- function(expression, varying, value, place) {
  name <- function_name(expression[[1L]])
  makes_factor <- name %in% factor_makers
  if (makes_factor) {
    place$findings$categorical <- c(
      place$findings$categorical, as.character(Filter(is.symbol, varying))
    )
  }
  # These look at a second variable only to put the levels in order.
  reorders <- name %in% c("reorder", "fct_reorder")
  several <- length(varying) > 1L && !reorders
  # On chunks, `%in%` may meet values that a table would not have seen.
  if (several || name == "%in%" || !is.atomic(value) || is.matrix(value)) {
    return(NULL)
  }
  key <- plain_codes(fit_time_value(varying[[1L]], place))
  if ((makes_factor || is_categorical(key)) && is.atomic(key) && is.null(dim(key))) {
    lookup_code(varying[[1L]], key, value)
  }
}

# `NULL` unless `value` is the same wherever `key` is.
lookup_code <- function(code, key, value) {
  bare <- function(x) as.vector(unclass(x))
  first <- number_values(key)$first
  keys <- unname(key[first])
  values <- `dim<-`(plain_values(unname(value[first])), NULL)
  if (identical(bare(look_up(key, keys, values)), bare(value))) {
    call("look_up", code, keys, values)
  }
}

look_up <- function(key, keys, values) values[match_values(key, keys)]
