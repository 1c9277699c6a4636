# fixest's `i()`, written as factors with contrasts of their own.

# The `formula` with `i(g, x)` written as `factor(g):x`, and the `calls` of `i()` that give each
# such factor its columns.
read_indicators <- function(formula, data) {
  calls <- list()
  as_factor <- function(variable, arguments) {
    term <- call("factor", variable)
    # A variable can be in several terms, with other columns in each.
    while (deparse1(term) %in% c(names(calls), plain)) {
      term <- call("factor", term)
    }
    calls[[deparse1(term)]] <<- c(list(variable), arguments)
    term
  }
  rewrite <- function(x) {
    if (is_call_to(x, c("+", "-", "*", ":", "("))) {
      return(as.call(c(x[[1L]], lapply(as.list(x)[-1L], rewrite))))
    }
    if (!is_call_to(x, "i")) {
      return(x)
    }
    given <- as.list(match.call(fixest::i, x))
    # What comes second may be the reference, or a factor.
    value <- attempt(eval(given[["var"]], data, environment(formula)))
    if (is.atomic(value) && length(value) > 0L && NROW(value) != nrow(data)) {
      names(given)[names(given) == "var"] <- "ref"
    }
    second <- given[intersect(c("ref2", "keep2", "bin2"), names(given))]
    first <- as_factor(given$factor_var, given[intersect(c("ref", "keep", "bin"), names(given))])
    other <- given[["var"]]
    marked <- is.symbol(other) && startsWith(as.character(other), "i.")
    if (
      !is.null(other) && (marked || length(second) > 0L || is.factor(value) || is.character(value))
    ) {
      other <- if (marked) as.name(sub("^i[.]", "", other)) else other
      other <- as_factor(other, `names<-`(second, sub("2", "", names(second))))
    }
    if (is.null(other)) first else call("(", call(":", first, other))
  }
  plain <- vapply(written_variables(terms(formula)), deparse1, "")
  formula[[3L]] <- rewrite(formula[[3L]])
  list(formula = formula, calls = calls)
}

# The columns that `i()` gives each level of a factor, under fixest's names.
indicator_contrasts <- function(arguments, column, fit, data, env) {
  values <- sort(unique(eval(arguments[[1L]], data, env)))
  columns <- eval(
    as.call(c(quote(fixest::i), quote(.values), arguments[-1L])),
    list(.values = values),
    env
  )
  # `i()` may or may not put a name of its own before each level.
  labels <- sub("^.*::", "", colnames(columns))
  colnames(columns) <- paste0(deparse1(arguments[[1L]]), "::", labels)
  used <- colnames(columns) %in% fixest_column_parts(fit)
  columns[match(levels(column), as.character(values)), used, drop = FALSE]
}

# The parts of the names of all the columns that fixest made, with those it dropped as collinear.
fixest_column_parts <- function(fit) {
  unlist(name_parts(c(names(fit$coefficients), fit$collin.var)))
}

name_parts <- function(names) strsplit(as.character(names), "(?<!:):(?!:)", perl = TRUE)
