# The discrete changes that `change` asks for.

# These take their ends from the sample.
change_rules <- c("sd", "iqr", "minmax")

has_rules <- function(change) any(unlist(change) %in% change_rules)

# Splits `change` into what it says of `each` named variable, and of `all` continuous ones. Rules
# such as "sd" get their `ends` from the sample.
read_changes <- function(change, scope, sample) {
  if (is.null(change)) {
    return(NULL)
  }
  ends <- rule_ends(sample)
  if (!is.list(change) && !names_variables(names(change), scope)) {
    return(list(all = check_change(unname(change), "change"), ends = ends))
  }
  if (length(change) == 0L || !has_distinct_names(change)) {
    abort("A list in `change` must name each variable once, as in `list(age = 10)`.")
  }
  check_variables(scope, names(change), "change")
  check <- function(entry, name) {
    if (is_categorical_variable(scope, name)) {
      check_pair(entry, name, scope)
    } else if (length(step_values(scope, name, entry)) == 2L && !anyDuplicated(entry)) {
      as_levels(entry, scope$design$levels[[columns_fed(scope, name)]])
    } else {
      check_change(entry, paste0("change$", name))
    }
  }
  list(each = Map(check, as.list(change), names(change)), ends = ends)
}

check_pair <- function(pair, name, scope) {
  levels <- if (is.atomic(pair) && length(pair) == 2L) match_levels(scope, name, pair, "change")
  if (is.null(levels) || anyDuplicated(levels)) {
    abort(
      "`change` names `", name, "`, which is categorical. Give two different levels, as ",
      "`c(from, to)`. Its levels are ", quoted(variable_levels(scope, name)), "."
    )
  }
  levels
}

# The names of `c(from = 30, to = 50)`, or those that `quantile()` leaves, are only labels. Any
# other is taken for a variable, so that a misspelt one is refused.
names_variables <- function(names, scope) {
  any(names %in% scope$parent) ||
    (!identical(names, c("from", "to")) && any(names == make.names(names)))
}

check_change <- function(change, name) {
  if (is.character(change)) {
    return(check_choice(change, name, c(change_rules, "dydx")))
  }
  if (
    !is.numeric(unclass(change)) ||
      is.factor(change) ||
      !length(change) %in% 1:2 ||
      !all(is.finite(change))
  ) {
    abort(
      "`", name, "` must be an increment, `c(from, to)`, \"sd\", \"iqr\" or \"minmax\", not ",
      describe_value(change), "."
    )
  }
  change
}

change_target <- function(name, change, values, ends, options) {
  relative <- length(change) == 1L && !is.character(change)
  if (is.character(change)) {
    levels <- ends(change, name)
    if (!all(is.finite(levels))) {
      abort("`change = \"", change, "\"` needs more than one value of `", name, "`.")
    }
  } else {
    levels <- c(if (relative) 0, in_own_units(change, values, name))
  }
  if (relative) {
    labels <- c(
      "x", paste0("(x ", if (levels[2L] < 0) "- " else "+ ", as_label(abs(levels[2L])), ")")
    )
  } else {
    levels <- like(levels, values)
    labels <- as_label(if (is.object(levels)) levels else rounded(levels, 6L))
    labels <- ifelse(startsWith(labels, "-"), paste0("(", labels, ")"), labels)
  }
  new_target(name, name, difference_label(labels[2L], labels[1L], options), levels, relative)
}

# A change as plain numbers. A duration is converted to the units that the variable is stored in.
in_own_units <- function(change, values, name) {
  change <- plain_values(change)
  increment <- length(change) == 1L
  wanted <- if (increment && is.object(values)) values[0L] - values[0L] else values
  if (is.object(change) && !identical(class(change), class(wanted))) {
    abort(
      "`change` gives `", name, "` ", describe_value(change), ", but ",
      if (increment) "its increment" else "its ends", " must be numeric",
      if (is.object(wanted)) paste(" or a", class(wanted)[1L]), "."
    )
  }
  if (inherits(change, "difftime")) as.numeric(change, units(wanted)) else as.numeric(change)
}

# A function of a rule and a variable's name, which gives the two ends in the sample.
rule_ends <- function(sample) {
  spreads <- list()
  function(rule, name) {
    if (rule == "iqr") {
      rows <- sample$design$rows
      weights <- unit_weights(sample)
      return(drop(core_quantiles(sample$values[name], rows, weights, NULL, c(0.25, 0.75), 1L)))
    }
    if (is.null(spreads[[name]])) {
      # One pass over chunks costs as much for one variable as for all.
      names <- if (is_streamed(sample)) names(Filter(Negate(is.character), sample$values)) else name
      spreads <<- over_sample(sample, value_spreads, names, merge = merging(add_dispersions))
    }
    spread_ends(rule, spreads[[name]], sample$sampling)
  }
}

value_spreads <- function(sample, names) {
  fractions <- !is.null(sample$weights) && !core_is_whole(sample$weights)
  lapply(sample$values[names], function(x) {
    c(core_dispersion(x, sample$weights), fractions = fractions)
  })
}

# As in margins, "sd" runs from one standard deviation below the mean to one above. Only weights
# that are counts stand for several units.
spread_ends <- function(rule, spread, sampling) {
  if (rule == "minmax") {
    return(spread$range)
  }
  units <- if (sampling || spread$fractions > 0) spread$count else spread$weight
  deviation <- sqrt(spread$squares / spread$weight * units / (units - 1))
  spread$total / spread$weight + c(-1, 1) * deviation
}
