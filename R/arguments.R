# Checks at the door. Each returns the value that it has checked.

argument_choices <- list(
  where = c("observed", "means", "medians", "modes", "outcome_mean"),
  slope = c("dydx", "eyex", "eydx", "dyex"),
  dummies = c("difference", "slope"),
  type = c("response", "link"),
  vce = c("delta", "unconditional", "bootstrap", "simulation", "none"),
  information = c("expected", "observed"),
  weight_type = c("frequency", "sampling"),
  cluster_type = c("conventional", "jackknife"),
  random = c("integrate", "zero"),
  penalty = c("none", "firth")
)

check_choice <- function(value, name, choices = argument_choices[[name]]) {
  if (!is.character(value) || length(value) != 1L || !any(value == choices, na.rm = TRUE)) {
    abort("`", name, "` must be ", quoted(choices, "or"), ", not ", describe_value(value), ".")
  }
  value
}

check_flag <- function(value, name) {
  if (!isTRUE(value) && !isFALSE(value)) {
    abort("`", name, "` must be `TRUE` or `FALSE`, not ", describe_value(value), ".")
  }
  value
}

is_number <- function(value) is.numeric(value) && length(value) == 1L && is.finite(value)

check_count <- function(value, name, least = 1L) {
  if (!is_number(value) || value < least || value != round(value) || value > .Machine$integer.max) {
    abort(
      "`", name, "` must be a whole number of at least ", least, ", not ", describe_value(value),
      "."
    )
  }
  as.integer(value)
}

check_level <- function(level, name = "level") {
  if (!is_number(level) || level <= 0 || level >= 1) {
    abort(
      "`", name, "` must be a number between 0 and 1, such as 0.95, not ", describe_value(level),
      "."
    )
  }
  level
}

check_names <- function(value, name) {
  if (!is.character(value) || length(value) == 0L || anyNA(value) || !all(nzchar(value))) {
    abort("`", name, "` must be names in a character vector, not ", describe_value(value), ".")
  }
  value
}

# Refuses the first of `names` that is not `known`, and says `what` it should have been.
check_known <- function(names, known, argument, what) {
  for (name in names[!names %in% known]) {
    abort("`", argument, "` names `", name, "`, which is not ", what, ".", suggestion(name, known))
  }
  names
}

has_distinct_names <- function(x) length(setdiff(names(x), c("", NA))) == length(x)

check_data <- function(data, name = "data") {
  if (!is.data.frame(data)) {
    abort("`", name, "` must be a data frame, not ", describe_value(data), ".")
  }
  if (nrow(data) == 0L) {
    abort("`", name, "` has no rows.")
  }
  data
}

# `given` is `...names()`, which is `NULL` if none of the `count` arguments is named.
check_dots <- function(count, given, caller, allowed = NULL) {
  if (count == 0L) {
    return(invisible())
  }
  unknown <- setdiff(given %||% "", allowed)
  if (length(unknown) == 0L) {
    return(invisible())
  }
  if (!nzchar(unknown[1L]) || is.na(unknown[1L])) {
    abort("There is an argument too many. Give each option by name.")
  }
  known <- setdiff(c(names(formals(caller)), allowed), "...")
  meant <- foreign_arguments[[unknown[1L]]]
  abort(
    "There is no argument `", unknown[1L], "`.",
    suggestion(unknown[1L], if (any(meant %in% known)) meant else known)
  )
}

# What other packages and Stata call our arguments.
foreign_arguments <- list(
  cluster = "vcov",
  robust = "vcov",
  atmean = "where",
  atmeans = "where",
  wts = "weighted",
  over = "by",
  newdata = "data",
  link = "family",
  conf_level = "level",
  conf.level = "level"
)

check_installed <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort(
      "The ", package, " package is needed ", purpose, ". Install it with `install.packages(\"",
      package, "\")`."
    )
  }
}

option_defaults <- list(
  where = "observed",
  slope = "dydx",
  dummies = "difference",
  type = "response",
  random = "integrate",
  vce = "delta",
  weighted = TRUE,
  level = 0.95
)

# The checked arguments of an estimating function, read from its frame, with defaults for those it
# lacks.
read_options <- function(frame) {
  options <- explain_failure(
    mget(option_names, frame, ifnotfound = list(NULL)),
    "An argument cannot be evaluated. Columns are named in quotes, or in a formula after `~`"
  )
  own <- options[names(option_defaults)]
  for (name in if (!identical(own, option_defaults)) names(own)) {
    if (is.null(own[[name]])) {
      options[[name]] <- option_defaults[[name]]
    } else if (!is.null(argument_choices[[name]])) {
      check_choice(own[[name]], name)
    }
  }
  # A panel's default errors differ, so it matters whether "delta" was asked for.
  options$vce_given <- !is.null(own$vce) && !eval(quote(missing(vce)), frame)
  check_level(options$level)
  if (!is.null(options$iterations)) {
    check_count(options$iterations, "iterations", 2L)
  }
  if (!is.null(options$variables)) {
    check_names(options$variables, "variables")
  }
  if (inherits(options$by, "formula")) {
    options$by <- formula_columns(options$by)
  }
  if (!is.null(options$by)) {
    options$by <- unique(check_names(options$by, "by"))
  }
  options
}

has_functions <- function(options) {
  any(vapply(c(as.list(options$at), options$values), is.function, NA))
}

formula_columns <- function(formula) {
  if (!all(all.names(formula) %in% c(all.vars(formula), "~", "+", "*", ":"))) {
    abort("`by` takes columns, not `", deparse1(formula), "`. Add the groups to the data first.")
  }
  all.vars(formula)
}

option_names <- c(
  names(option_defaults), "data", "variables", "at", "by", "among", "outcomes", "change", "vcov",
  "information", "weight_type", "cluster_type", "df", "iterations", "threads"
)
