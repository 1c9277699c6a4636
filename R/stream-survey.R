# The first pass over a model's rows. It counts them, and keeps `examples` that show every level and
# extreme, and a `sample` to start the search from.

# `prepared` is from `read_streamed_terms()`. Gives the stream, and what the pass has found.
# `also(chunk, examples)` is called on each chunk, if given.
survey_stream <- function(prepared, threads, also = NULL) {
  stream <- prepared$stream
  survey <- new_survey(prepared, threads)
  thin_examples <- function(parts) survey_chunk(bind_rows(parts), survey)$examples
  merge <- merging(`+`, piling(thin_examples), piling(thin_sample))
  pass <- fold_stream(stream, survey_chunk, survey, also, merge = merge, threads = threads)
  found <- pass$value %||% abort("`data` has no rows.")
  if (found$counts[["rows"]] == 0) {
    abort("There are no rows to fit once `subset` and missing values are taken out.")
  }
  sample <- thin_sample(found$sample$parts)$parts[[1L]]
  shares <- sample[["(share)"]]
  list(
    stream = remember_pass(stream, pass),
    counts = found$counts,
    examples = thin_examples(found$examples$parts)$parts[[1L]],
    sample = sample[stream$columns],
    shares = shares * (found$counts[["rows"]] / sum(shares))
  )
}

# What is the same for every chunk. A variable that is not `used`, as in `y ~ . - id`, only decides
# which rows are complete. `inputs` are the columns that the model has only inside `terms`. A term
# with no code has a table of levels, and needs every value of the `keys` that it is looked up by.
new_survey <- function(prepared, threads) {
  stream <- prepared$stream
  expressions <- stream_expressions(stream)
  factors <- attr(stream$terms, "factors")
  members <- if (length(factors) > 0L) which(rowSums(factors) > 0L)
  used <- seq_along(expressions) %in% c(1L, attr(stream$terms, "offset"), members)
  terms <- used & vapply(expressions, is.call, NA)
  computed <- terms | (names(expressions) == "(offset)" & vapply(expressions, is.call, NA))
  inputs <- intersect(all.vars(as.expression(expressions[computed])), stream$columns)
  tabled <- expressions[vapply(prepared$codes, is.null, NA)]
  c(
    prepared[c("codes", "riders", "types")],
    list(
      expressions = expressions,
      env = environment(stream$terms),
      used = used,
      terms = terms,
      inputs = setdiff(inputs, names(expressions)[used]),
      keys = unlist(lapply(tabled, inner_calls, stream$columns)),
      # Daemons send few rows, at the cost of a rougher start.
      share = if (stream_store(stream)$distribute) 0 else 1 / 64,
      threads = threads
    )
  )
}

inner_calls <- function(expression, columns) {
  calls <- Filter(
    function(part) is.call(part) && any(all.vars(part) %in% columns),
    as.list(expression)[-1L]
  )
  c(calls, unlist(lapply(calls, inner_calls, columns)))
}

survey_chunk <- function(chunk, survey, also = NULL) {
  chunk <- conform_columns(chunk, survey$types)
  values <- Map(survey_values, survey$expressions, survey$codes, list(chunk), list(survey))
  chosen <- choose_rows(values, survey$threads)
  places <- chosen$rows %||% seq_len(row_count(chunk))
  rows <- length(places)
  counts <- c(rows = rows, units = 0, dropped = chosen$dropped)
  if (rows == 0L) {
    return(list(counts = counts, examples = NULL, sample = NULL))
  }
  values <- lapply(values, take_rows, chosen$rows)
  check_finite(values[chosen$suspects], places)
  weights <- values[["(weights)"]]
  weights <- if (!is.null(weights)) check_weights(weights, "weights")
  if (NCOL(values[[1L]]) == 2L && is.numeric(values[[1L]])) {
    weights <- rowSums(values[[1L]]) * (weights %||% 1)
  }
  counts[["units"]] <- sum(weights %||% rows)
  examples <- pick_rows(chunk, places[example_rows(values, weights, chunk, chosen$rows, survey)])
  found <- list(
    counts = counts,
    examples = new_pile(examples),
    sample = new_pile(draw_sample(chunk, places, max(100, survey$share * rows)))
  )
  if (!is.null(also)) {
    also(chunk, examples)
  }
  found
}

# Each sampled row has the `(share)` of rows that it stands for, and a `(rank)`. Those below any
# rank are evenly spread, as multiples of the golden ratio are.
draw_sample <- function(chunk, places, size) {
  sampled <- places[spread_rows(length(places), size)]
  count <- length(sampled)
  marks <- list(
    `(share)` = rep(length(places) / count, count),
    `(rank)` = (seq_len(count) * (1 + sqrt(5)) / 2) %% 1
  )
  new_frame(c(pick_rows(chunk, sampled), marks))
}

thin_sample <- function(parts, cells = 6e6) {
  sample <- bind_rows(parts)
  most <- cells %/% length(sample)
  new_pile(pick_rows(sample, if (nrow(sample) > most) sort(order(sample$`(rank)`)[seq_len(most)])))
}

survey_values <- function(expression, code, chunk, survey) {
  if (is.null(code)) {
    return(with_riders(expression, chunk, survey$riders, survey$env))
  }
  if (is.symbol(code) || !identical(code, expression)) {
    return(run_chunk_code(code, chunk))
  }
  explain_failure(
    without_overflow(eval(code, lapply(chunk, plain_codes), survey$env)),
    "`", deparse1(code), "` cannot be evaluated"
  )
}

# The rows with weight that `subset` chooses and that miss no value, or `NULL` for all. `dropped`
# counts the incomplete ones, and `suspects` marks the columns that are not all finite.
choose_rows <- function(values, threads) {
  chosen <- values[["(subset)"]] %||% TRUE
  if (!is.logical(chosen)) {
    abort_streamed("A `subset` of numbers or names", "Give a condition on the columns.")
  }
  suspects <- !core_is_finite(values, threads)
  complete <- if (any(suspects)) complete.cases(lapply(values[suspects], unclass)) else TRUE
  kept <- chosen & complete & unclass(values[["(weights)"]] %||% 1) != 0
  if (has_count_columns(values)) {
    kept <- kept & rowSums(values[[1L]] != 0) > 0
  }
  list(
    rows = if (!isTRUE(all(kept))) which(kept),
    dropped = sum(!complete & !chosen %in% FALSE),
    suspects = suspects
  )
}

# Each level is shown with each outcome, so that the examples are seldom separated when the whole is
# not.
example_rows <- function(values, weights, chunk, rows, survey) {
  outcome <- values[[1L]]
  used <- survey$used
  variables <- c(values[used], lapply(.subset(chunk, survey$inputs), take_rows, rows))
  # A term may be a step, and a numeric outcome may be a set of choices.
  stepped <- c(TRUE, survey$terms[used][-1L], logical(length(survey$inputs)))
  simple <- !vapply(variables, is.matrix, NA)
  categorical <- vapply(variables[simple], is_categorical, NA)
  keys <- lapply(table_keys(chunk, survey), take_rows, rows)
  others <- c(
    Filter(Negate(is.matrix), values[startsWith(names(values), "(") & !used]),
    if (is.matrix(outcome)) lapply(seq_len(ncol(outcome)), function(k) outcome[, k]),
    if (!is.null(weights) && is.numeric(outcome)) list(weights * as.matrix(outcome)[, 1L])
  )
  most <- c(
    ifelse(categorical, limits$coefficients, ifelse(stepped[simple], limits$steps, 3L)),
    rep(c(limits$coefficients, 3L), c(length(keys), length(others)))
  )
  columns <- c(variables[simple], keys, others)
  telling <- telling_rows(columns, most, survey$threads, outcome_classes(outcome))
  check_few_levels(names(which(categorical & telling$many[seq_along(categorical)])))
  telling$rows
}

table_keys <- function(chunk, survey) {
  inner <- lapply(survey$keys, function(key) {
    attempt(with_riders(key, chunk, survey$riders, survey$env))
  })
  is_key <- function(values) is.atomic(values) && length(values) == nrow(chunk)
  c(.subset(chunk, names(survey$riders)), Filter(is_key, inner))
}

outcome_classes <- function(outcome) {
  if (is.matrix(outcome)) {
    (outcome[, 1L] > 0) + 2L * (outcome[, ncol(outcome)] > 0)
  } else if (is.character(outcome)) {
    match(outcome, unique(outcome))
  } else {
    suppressWarnings(as.integer(unclass(outcome)))
  }
}
