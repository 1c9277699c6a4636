# Columns as they come out of a store, where each chunk may have its own levels or lack all values.

# `NA` if the values do not tell. Whole numbers and fractions are one kind.
column_kind <- function(x) {
  if (!is_simple_column(x)) {
    describe_value(x[0L])
  } else if (is_blank(x) && (length(x) > 0L || is.logical(x))) {
    NA_character_
  } else if (is.factor(x)) {
    "a factor"
  } else if (inherits(x, "difftime")) {
    paste("a duration in", units(x))
  } else if (inherits(x, c("Date", "POSIXct"))) {
    if (inherits(x, "Date")) "a date" else "a time"
  } else {
    switch(typeof(x), character = "text", logical = "logical", "numeric")
  }
}

is_simple_column <- function(x) is.atomic(x) && is.null(dim(x)) && !is.complex(x) && !is.raw(x)

is_blank <- function(x) is.na(.subset(x, 1L)) && all(is.na(unclass(x)))

# What is `known` of the columns' kinds, with what has been `found`. Text may come as a factor.
agree_kinds <- function(known, found, where = "") {
  before <- known[names(found)]
  if (is.null(known) || identical(before, found)) {
    return(known %||% found)
  }
  text <- before %in% c("text", "a factor") & found %in% c("text", "a factor")
  changed <- which(before != found & !text)
  if (length(changed) > 0L) {
    k <- changed[1L]
    abort(where, "`", names(found)[k], "` is ", found[k], ", but was ", before[k], " before.")
  }
  replace(known, names(found)[is.na(before)], found[is.na(before)])
}

# The wanted columns, as a plain data frame. A column with no values is logical, whatever it was.
tidy_chunk <- function(chunk, columns) {
  lacking <- columns[!columns %in% names(chunk)]
  if (length(lacking) > 0L) {
    abort("There is no column ", ticked(lacking, "or"), ".")
  }
  values <- .subset(chunk, columns)
  for (k in which(!core_is_bare(values) | vapply(values, is_blank, NA))) {
    x <- values[[k]]
    if (!is_simple_column(x)) {
      abort("`", columns[k], "` is ", describe_value(x), ", and not a simple column.")
    }
    x <- if (inherits(x, "integer64")) exact_numbers(x, columns[k]) else without_declared(x)
    values[[k]] <- if (is_blank(x)) rep(NA, length(x)) else x
  }
  new_frame(values, .set_row_names(row_count(chunk)))
}

# Methods for data frames, as behind `nrow()` and `[[`, would take most of a small chunk's time.
row_count <- function(chunk) .row_names_info(chunk, 2L)

exact_numbers <- function(x, name) {
  numbers <- suppressWarnings(plain_values(x))
  if (any(abs(numbers) >= 2^53, na.rm = TRUE)) {
    abort(
      "`", name, "` has integers with too many digits for a double. Read it as text if it is an ",
      "id, or else convert it with `as.numeric()`."
    )
  }
  numbers
}

# Keeps every attribute, labels included, whichever packages are loaded.
pick_values <- function(x, rows) with_attributes(.subset(x, rows), x)

with_attributes <- function(values, model) {
  attributes(values) <- attributes(model)[names(attributes(model)) != "names"]
  values
}

pick_rows <- function(data, rows) {
  if (is.null(rows)) data else new_frame(lapply(unclass(data), pick_values, rows))
}

# Joins lists of the same columns. A factor remembers the `orders` of its levels in the parts.
bind_rows <- function(parts) {
  parts <- lapply(unname(parts[lengths(parts) > 0L]), unclass)
  new_frame(do.call(Map, c(function(...) bind_values(list(...)), parts)))
}

bind_values <- function(parts) {
  typed <- Filter(Negate(is.logical), parts)
  plain <- Filter(Negate(is.factor), typed)
  if (length(plain) > 0L || length(typed) == 0L) {
    bare <- lapply(parts, function(x) if (is.factor(x)) as.character(x) else unclass(x))
    return(with_attributes(unlist(bare, use.names = FALSE), c(plain, parts)[[1L]]))
  }
  orders <- unique(do.call(c, lapply(typed, function(x) attr(x, "orders") %||% list(levels(x)))))
  model <- typed[[1L]]
  if (length(orders) > 1L) {
    attributes(model)[c("levels", "orders")] <- list(merge_orders(orders), orders)
    attr(model, "contrasts") <- NULL
  }
  codes <- lapply(parts, function(x) unclass(conform_factor(x, model)))
  with_attributes(unlist(codes), model)
}

# A level goes before those that follow it in its own part, and otherwise last, as with `rbind()`.
merge_orders <- function(orders) {
  insert <- function(merged, levels) {
    places <- match(levels, merged, length(merged) + 1L)
    fresh <- places > length(merged)
    c(merged, levels[fresh])[order(c(seq_along(merged), rev(cummin(rev(places)))[fresh] - 0.5))]
  }
  Reduce(insert, orders[order(-lengths(orders))])
}

# Where the order matters, the pieces must agree on it, and leave no doubt.
check_order <- function(x, name) {
  places <- lapply(attr(x, "orders"), match, levels(x))
  neighbours <- unlist(lapply(places, function(place) place[c(diff(place) == 1L, FALSE)]))
  settled <- all(seq_len(nlevels(x) - 1L) %in% neighbours) && !any(vapply(places, is.unsorted, NA))
  if (length(places) > 0L && !settled) {
    abort(
      "The pieces of `data` do not settle the order of the levels of `", name,
      "`. Give it the same levels in each, or write `factor(", name, ", levels = )`."
    )
  }
}

# Gives the chunk's factors the levels that they have in `whole`, and its blank columns their types.
conform_columns <- function(chunk, whole) {
  class(chunk) <- NULL
  for (name in names(whole)[names(whole) %in% names(chunk)]) {
    model <- .subset2(whole, name)
    if (is.factor(model)) {
      chunk[[name]] <- conform_factor(chunk[[name]], model)
    } else if (is.logical(chunk[[name]]) && !is.logical(model)) {
      chunk[[name]] <- pick_values(model, as.integer(chunk[[name]]))
    }
  }
  `class<-`(chunk, "data.frame")
}

conform_factor <- function(x, model) {
  same <- identical(attributes(x), attributes(model))
  if (same) x else with_attributes(as_levels(x, levels(model)), model)
}
