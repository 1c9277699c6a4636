# Columns as users hold them, and comparisons between them.

is_categorical <- function(x) !is.double(x) && (!is.integer(x) || is.factor(x))

# Whether some rows have no weight. `NULL` gives every row a weight of 1.
has_zeros <- function(weights) !is.null(weights) && core_count_positive(weights) < length(weights)

# Which rows of a model or sample count, or just `TRUE` if it has no weights.
has_weight <- function(rows) (rows$weights %||% 1) > 0

# Drops classes, such as haven's, that label numbers without changing what they mean.
plain_values <- function(x) {
  if (inherits(x, "integer64")) {
    check_installed("bit64", "to read 64-bit integers")
    return(as.double(x))
  }
  plain_codes(without_declared(x))
}

# The same for values that stand for categories. Missing codes stay, and ids too long for a double
# become a factor.
plain_codes <- function(x) {
  if (inherits(x, "integer64")) {
    numbers <- suppressWarnings(plain_values(x))
    exact <- all(abs(numbers) < 2^53, na.rm = TRUE)
    return(if (exact) numbers else factor(as.character(x), as.character(sort(unique(x)))))
  }
  if (inherits(x, "IDate")) {
    return(.Date(as.double(x)))
  }
  if (is.object(x) && !inherits(x, c("factor", "Date", "POSIXct", "difftime"))) {
    attributes(x) <- list(dim = dim(x))
  }
  x
}

declares_missing <- function(x) inherits(x, "haven_labelled_spss")

# Turns the codes that an SPSS file declares missing into `NA`. haven need not be loaded.
without_declared <- function(x) {
  if (!declares_missing(x)) {
    return(x)
  }
  codes <- unclass(x)
  ends <- attr(x, "na_range") %||% c(NA, NA)
  codes[which(codes %in% attr(x, "na_values") | (codes >= ends[1L] & codes <= ends[2L]))] <- NA
  `class<-`(codes, class(x))
}

replace_undefined <- function(columns, value, threads = 1L) {
  broken <- !core_is_finite(columns, threads)
  replace(columns, broken, lapply(columns[broken], function(x) replace(x, !is.finite(x), value)))
}

# Numbers with the class of a date, duration or factor.
like <- function(numbers, model) {
  if (is.object(model)) {
    attributes(numbers) <- attributes(unname(model[0L]))
  }
  numbers
}

# The `codes` of the values, from 1 in order of appearance, and the `first` row that has each.
number_values <- function(values) {
  numbered <- if (is.character(values) || is.numeric(unclass(values)) || is.logical(values)) {
    core_number(values)
  }
  # Only R can tell that text in two encodings is the same.
  if (is.null(numbered) || (is.character(values) && anyDuplicated(values[numbered$first]))) {
    numbered <- core_number(match(values, values))
  }
  numbered
}

distinct_values <- function(values) unname(values[number_values(values)$first])

# Comparing text by the rules of a locale is slow, and ids are mostly in the order of their bytes.
sort_text <- function(values) {
  values <- values[order(enc2utf8(values), method = "radix", na.last = NA)]
  if (is.unsorted(values)) sort(values) else values
}

# As `match()`, which is slow on long text and factors. These are matched once for each value.
match_values <- function(values, table) {
  if (is.factor(values) && !anyNA(values)) {
    match(levels(values), table)[values]
  } else if (is.character(values) && length(values) > 1000L) {
    numbered <- core_number(values)
    match(values[numbered$first], table)[numbered$codes]
  } else {
    match(values, table)
  }
}

new_factor <- function(codes, levels) {
  `attributes<-`(codes, list(levels = as.character(levels), class = "factor"))
}

# A factor with these levels, matched by label. Other values become missing.
as_levels <- function(values, levels) {
  codes <- if (is.factor(values)) match(levels(values), levels)[values]
  new_factor(codes %||% match_values(as.vector(values), levels), levels)
}

same_values <- function(found, expected) {
  if (is.factor(expected) && (is.factor(found) || is.character(found))) {
    identical(as.integer(as_levels(found, levels(expected))), as.integer(expected))
  } else if (
    is.character(found) || is.character(expected) || is.factor(found) || is.factor(expected)
  ) {
    identical(as.character(found), as.character(expected))
  } else {
    core_agree(found, expected)
  }
}

same_with_missing <- function(found, expected) {
  usable <- if (is_categorical(expected)) !is.na(expected) else is.finite(expected)
  length(found) == length(expected) && same_values(found[usable], expected[usable])
}

# A sentence on the few `levels` that are not numbers, or `NULL`. Levels such as "3+" and "<5" close
# a scale of counts, and are no accident.
describe_strays <- function(levels) {
  levels <- as.character(levels[!is.na(levels)])
  numbers <- !is.na(suppressWarnings(as.numeric(iconv(levels, to = "ASCII"))))
  strays <- levels[!numbers & !grepl("^[<>]|[+]$", levels, useBytes = TRUE)]
  if (length(strays) > 0L && mean(numbers) >= 0.5) {
    paste0(" It holds ", quoted(strays), ", which cannot be read as a number.")
  }
}

# The numbers or dates that some text spells, or `NULL` unless all of it does.
code_positions <- function(codes) {
  codes <- iconv(codes, to = "ASCII")
  numbers <- suppressWarnings(as.numeric(codes))
  dates <- as.Date(replace(codes, !grepl("^[0-9]{4}-[0-9]+-[0-9]+$", codes), NA), "%Y-%m-%d")
  if (!anyNA(numbers)) {
    numbers
  } else if (!anyNA(dates)) {
    dates
  }
}
