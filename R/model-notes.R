# Data that gives a valid fit, but perhaps not the one that the user meant.

# The data that the fit keeps, or that its call names. Nothing says that the latter is unchanged.
data_at_hand <- function(model) {
  name <- model$call$data
  model[["data"]] %||%
    if (is.symbol(name)) attempt(get0(as.character(name), environment(model$terms)))
}

# `lm()` and `glm()` read the bits of an `integer64` as a double, and notice SPSS's missing codes only
# in a bare variable.
check_read_faithfully <- function(model) {
  variables <- as.list(attr(model$terms, "variables"))[-1L]
  for (k in which(vapply(model$frame, inherits, NA, "integer64"))) {
    abort(
      "`", names(model$frame)[k], "` holds 64-bit integers, which the fit misread. ",
      "Convert them with `as.numeric()` and refit, or use `glm_fast()`."
    )
  }
  data <- data_at_hand(model) %||% environment(model$terms)
  names <- all.vars(attr(model$terms, "variables"))
  columns <- if (is.environment(data)) {
    mget(names, data, ifnotfound = list(NULL), inherits = TRUE)
  } else if (is.list(data)) {
    .subset(data, names)
  }
  for (name in names[vapply(columns, declares_missing, NA)]) {
    if (
      !name %in% c(computed_variables(variables), names(model$frame)) ||
        asks_missing(variables, name)
    ) {
      next
    }
    values <- attempt(fit_column(model, as.name(name), "data"))
    codes <- attempt(fit_column(model, call("unclass", as.name(name)), "data"))
    if (is.atomic(values) && is.atomic(codes) && any(is.na(values) & !is.na(codes))) {
      abort(
        "`", name, "` has the declared missing code ", quoted(codes[is.na(values) & !is.na(codes)][1L]),
        ", which the fit took for a number. Apply `haven::zap_missing()` to the data and refit."
      )
    }
  }
}

asks_missing <- function(variables, name) {
  !identical(variables, lapply(variables, replace_code, call("is.na", as.name(name)), TRUE))
}

note_data <- function(model, scope, options) {
  note_grouping(options$data %||% data_at_hand(model), options$by)
  note_products(scope)
  for (k in which(scope$design$level_counts > 2L)) {
    if (is.symbol(scope$expressions[[k]])) {
      note_strays(names(scope$design$values)[k], scope$design$levels[[k]])
    }
  }
}

note_grouping <- function(data, by) {
  groups <- if (inherits(data, "grouped_df")) setdiff(names(attr(data, "groups")), ".rows")
  if (!all(groups %in% by)) {
    inform(
      "The data is grouped by ", ticked(groups), ", but one model covers all its rows. ",
      "For a result in each group, use `by = ", deparse1(groups), "`."
    )
  }
}

is_number_text <- function(text) !is.na(suppressWarnings(as.numeric(iconv(text, to = "ASCII"))))

describe_strays <- function(text) {
  strays <- text[!is_number_text(text) & !is.na(text)]
  if (length(strays) > 0L) {
    paste0(" It holds ", quoted(strays), ", which cannot be read as a number.")
  }
}

# Levels such as "3+" and "<5" close a scale of counts, and are no accident.
note_strays <- function(name, levels) {
  numbers <- is_number_text(levels)
  open_ended <- grepl("^[<>]|[+]$", levels, useBytes = TRUE)
  if (mean(numbers) > 0.5 && !all(numbers | open_ended | is.na(levels))) {
    inform(
      "`", name, "` looks numeric, but was fitted as ", counted(length(levels), "level"), ".",
      describe_strays(levels), " Recode such cells as `NA` and convert it with `as.numeric()`, or ",
      "write `factor(", name, ")` if its values are categories."
    )
  }
}

# A ready-made square or product is a variable of its own, so it stays put when its factors move.
note_products <- function(scope) {
  names <- names(scope$values)
  found <- core_products(scope$values, scope$design$rows)
  for (k in which(lengths(found) > 0L)) {
    factors <- names[found[[k]]]
    written <- vapply(lapply(factors, as.name), deparse1, "", backtick = TRUE)
    term <- if (factors[1L] == factors[2L]) {
      paste0("I(", written[1L], "^", length(factors), ")")
    } else {
      paste(written, collapse = ":")
    }
    inform(
      "`", names[k], "` is a ready-made ", if (factors[1L] == factors[2L]) "power" else "product",
      " of ", ticked(unique(factors)), ", but is held fixed when ", ticked(unique(factors), "or"),
      " changes, which cannot happen. In the formula, write `", term, "` in its place."
    )
  }
}
