# A formula made ready for a store: its statistics written in, and each term as code for one chunk.

# Gives the `stream`, with its `terms` and the expressions for the `extras` in `call`. For the first
# pass there are also its `codes`, and for terms whose levels are not known yet, `riders`: rows that
# show every value of their variables, and that are evaluated along with each chunk. `types` has the
# columns that terms compute with, and no rows.
read_streamed_terms <- function(formula, call, store, threads) {
  known <- names(store$kinds)
  blank <- new_frame(lapply(store$kinds, function(kind) NA))
  terms <- read_terms(formula, blank)
  extras <- as.list(call)[intersect(c("weights", "offset", "subset"), names(call))]
  env <- portable_environment(c(attr(terms, "variables"), extras), known, environment(formula))
  environment(terms) <- env
  extras <- Filter(function(extra) is_given(extra, known, env), extras)
  stream <- list(handle = hold_store(store), terms = terms, extras = extras)
  written <- stream_expressions(stream)
  for (expression in written) {
    check_has_column(expression, known, env)
    check_time_units(expression, store$kinds, env)
  }
  stream$columns <- intersect(all.vars(as.expression(written)), known)
  factors <- known[store$kinds %in% "a factor"]
  plain <- vapply(written, FUN.VALUE = NA, function(expression) {
    is.symbol(expression) ||
      (is_plain(expression, known, env) && !any(all.vars(expression) %in% factors))
  })
  if (all(plain)) {
    return(list(stream = stream, codes = written, riders = NULL, types = NULL))
  }
  seen <- look_at_columns(
    store,
    intersect(all.vars(as.expression(written[!plain])), known),
    threads
  )
  describe <- column_describer(store, seen, env, threads)
  expressions <- lapply(written, write_statistics, known, env, describe)
  count <- length(written_variables(terms))
  attr(stream$terms, "predvars") <- as.call(c(quote(list), unname(expressions[seq_len(count)])))
  stream$extras[] <- expressions[-seq_len(count)]
  codes <- expressions
  codes[!plain] <- Map(first_code, expressions[!plain], written[!plain], list(seen), list(env))
  tabled <- vapply(codes, function(code) is.null(code) || "look_up" %in% all.names(code), NA)
  riding <- intersect(names(seen$rows), c(all.vars(as.expression(expressions[tabled])), factors))
  riders <- if (length(riding) > 0L) pad_rows(distinct_rows(seen$rows[riding], threads)$rows)
  list(stream = stream, codes = codes, riders = riders, types = pick_rows(seen$rows, 0L))
}

is_given <- function(extra, columns, env) {
  if (any(all.vars(extra) %in% columns)) {
    return(TRUE)
  }
  value <- attempt(eval(extra, env))
  !is.null(value) && !isTRUE(value)
}

check_has_column <- function(expression, columns, env) {
  names <- all.vars(expression)
  unknown <- names[!names %in% columns & !vapply(names, exists, NA, env)]
  if (length(unknown) > 0L && !any(all.names(expression) %in% c("$", "function", "C"))) {
    abort("`", unknown[1L], "` is not a column of `data`.", suggestion(unknown[1L], columns))
  }
  if (!any(names %in% columns)) {
    what <- if (is.language(expression)) {
      ticked(deparse1(expression))
    } else {
      describe_value(expression)
    }
    abort("Data that is not in memory must hold all variables and weights, but not ", what, ".")
  }
}

# The columns of the model frame, and then any subset.
stream_expressions <- function(stream) {
  names <- vapply(written_variables(stream$terms), leaf_name, "")
  extras <- sprintf("(%s)", names(stream$extras))
  `names<-`(c(fitted_variables(stream$terms), stream$extras), c(names, extras))
}

# One pass for `rows` that show these columns' values, and the `moments` of the numeric ones. Those
# with `many` values show only a few.
look_at_columns <- function(store, columns, threads) {
  pass <- fold_store(store, columns, look_at_chunk, threads, merge = add_looks, threads = threads)
  seen <- pass$value %||% abort("`data` has no rows.")
  check_few_levels(names(Filter(is_categorical, seen$rows[seen$many])))
  list(rows = pad_rows(seen$rows), many = columns[seen$many], moments = seen$moments)
}

look_at_chunk <- function(chunk, threads) {
  moments <- lapply(chunk, function(x) if (!is.character(x)) column_moments(x))
  c(distinct_rows(chunk, threads), list(moments = moments))
}

# The `rows` that show each value. A column that is known to have `many` need not prove it again.
distinct_rows <- function(rows, threads, many = FALSE) {
  telling <- telling_rows(rows, ifelse(many, limits$steps, limits$coefficients), threads)
  list(rows = pick_rows(rows, telling$rows), many = telling$many | many)
}

add_looks <- function(left, right) {
  seen <- distinct_rows(bind_rows(list(left$rows, right$rows)), 1L, left$many | right$many)
  c(seen, list(moments = merging(add_dispersions)(left$moments, right$moments)))
}

column_describer <- function(store, seen, env, threads) {
  summaries <- list()
  function(expression) {
    name <- deparse1(expression)
    if (is.null(summaries[[name]])) {
      columns <- intersect(all.vars(expression), names(store$kinds))
      value <- attempt(eval(expression, seen$rows, env))
      if (!is.numeric(value) && !is.logical(value)) {
        abort("A statistic of `", name, "` needs plain numbers. Write `as.numeric(", name, ")`.")
      }
      if (NCOL(value) > 1L) {
        abort_chunkwise(expression)
      }
      expression <- if (is.matrix(value)) call("as.numeric", expression) else expression
      over <- function(visit, merge, ...) {
        types <- pick_rows(seen$rows[columns], 0L)
        reader <- list(expression = expression, types = types, env = env)
        fold_store(
          store,
          columns,
          visit_values,
          reader,
          visit,
          ...,
          merge = merge,
          threads = threads
        )$value
      }
      summaries[[name]] <<- new_column_summary(
        expression,
        over,
        (if (is.symbol(expression)) seen$moments[[as.character(expression)]]) %||%
          over(column_moments, add_dispersions)
      )
    }
    summaries[[name]]
  }
}

visit_values <- function(chunk, reader, visit, ...) {
  chunk <- conform_columns(chunk, reader$types)
  visit(suppressWarnings(eval(reader$expression, chunk, reader$env)), ...)
}

# The term's frozen code, or `NULL` if that holds a table of levels that may not be complete.
first_code <- function(expression, written, seen, env) {
  code <- freeze_streamed(expression, seen$rows, env, written)
  variables <- all.vars(code)
  settled <- length(variables) == 1L &&
    !variables %in% seen$many &&
    is_plain(expression, variables, env, also = level_functions)
  if (settled || !"look_up" %in% all.names(code)) {
    return(code)
  }
  # No chunk may be large enough to show that a term counts its rows.
  with_riders(expression, pick_rows(seen$rows, rep(1L, 1e5)), seen$rows, env)
  NULL
}

# The riders give a term all its levels. If their own values depend on the chunk, it counts rows.
with_riders <- function(expression, chunk, riders, env) {
  columns <- intersect(all.vars(expression), names(chunk))
  evaluate <- function(rows) suppressWarnings(with_same_seed(eval(expression, rows, env)))
  own <- seq_len(nrow(riders))
  values <- evaluate(bind_rows(list(riders[columns], chunk[columns])))
  pattern <- function(x) {
    if (is.factor(x)) list(as.vector(x), levels(droplevels(x))) else as.vector(x)
  }
  if (!identical(pattern(take_rows(values, own)), pattern(evaluate(riders)))) {
    abort_chunkwise(expression)
  }
  take_rows(values, -own)
}

# Code that gives the expression's value from the columns of any chunk. `rows` must show their
# values.
freeze_streamed <- function(expression, rows, env, written = expression) {
  if (is.symbol(expression)) {
    return(expression)
  }
  value <- explain_failure(
    suppressWarnings(with_same_seed(eval(expression, rows, env))),
    "`", deparse1(written), "` cannot be evaluated"
  )
  findings <- new_findings(nrow(rows))
  code <- with_same_seed(attempt(freeze(expression, new_place(findings, rows, env), value)))
  rowwise <- varies(code) &&
    findings$statistics == 0L &&
    NROW(value) == nrow(rows) &&
    all(all.vars(code) %in% names(rows)) &&
    isTRUE(attempt(same_with_missing(run_chunk_code(code, rows), value))) &&
    isTRUE(attempt(NROW(run_chunk_code(code, pick_rows(rows, 1L))) == 1L))
  if (rowwise) code else abort_chunkwise(written)
}

run_chunk_code <- function(code, chunk) {
  if (is.symbol(code)) {
    return(.subset2(chunk, as.character(code)))
  }
  without_overflow(run_code(code, lapply(.subset(chunk, all.vars(code)), plain_codes)))
}

# A column may be integer in only some pieces, whose rows would then be lost as missing. Other
# warnings would repeat with every chunk.
without_overflow <- function(code) {
  withCallingHandlers(code, warning = function(warning) {
    if (conditionMessage(warning) == gettext("NAs produced by integer overflow", domain = "R")) {
      abort("A term is too large for an integer. Write `as.numeric()` around one of its columns.")
    }
    invokeRestart("muffleWarning")
  })
}
