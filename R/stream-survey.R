# The first pass over a model's rows. It counts them, and keeps `examples` that show every level and
# extreme, and a `sample` to start the search from.

# `prepared` is from `read_streamed_terms()`. Gives the stream, and what the pass has found.
# `also(chunk, found)` is called on each chunk, if given.
survey_stream <- function(prepared, threads, also = NULL) {
  stream <- prepared$stream
  survey <- list(
    expressions = stream_expressions(stream),
    codes = prepared$codes,
    riders = prepared$riders,
    types = prepared$types,
    env = environment(stream$terms),
    used = used_variables(stream$terms),
    # Daemons send few rows, at the cost of a rougher start.
    share = if (stream_store(stream)$distribute) 0 else 1 / 64,
    threads = threads
  )
  pass <- fold_stream(stream, visit_survey, list(survey, also), add_surveys, threads)
  found <- pass$value %||% abort("`data` has no rows.")
  if (found$counts[["rows"]] == 0) {
    abort("There are no rows to fit once `subset` and missing values are taken out.")
  }
  list(
    stream = remember_pass(stream, pass),
    counts = found$counts,
    examples = survey_chunk(bind_rows(found$examples), survey)$examples[[1L]],
    sample = bind_rows(found$sample)
  )
}

# A variable that is taken out again, as in `y ~ . - id`, only decides which rows are complete.
used_variables <- function(terms) {
  factors <- attr(terms, "factors")
  c(1L, attr(terms, "offset"), if (length(factors) > 0L) which(rowSums(factors) > 0L))
}

visit_survey <- function(chunk, survey, also) {
  found <- survey_chunk(chunk, survey)
  if (!is.null(also) && found$counts[["rows"]] > 0) {
    also(chunk, found)
  }
  found
}

survey_chunk <- function(chunk, survey) {
  chunk <- conform_columns(chunk, survey$types)
  values <- Map(survey_values, survey$expressions, survey$codes, list(chunk), list(survey))
  chosen <- choose_rows(values, survey$threads)
  values <- lapply(values, take_rows, chosen$rows)
  rows <- NROW(values[[1L]])
  counts <- c(rows = rows, units = 0, dropped = chosen$dropped)
  if (rows == 0L) {
    return(list(counts = counts, cells = 0, thinning = 1))
  }
  places <- chosen$rows %||% seq_len(rows)
  check_finite(values[chosen$suspects], places)
  weights <- values[["(weights)"]]
  weights <- if (!is.null(weights)) check_weights(weights, "weights")
  if (NCOL(values[[1L]]) == 2L && is.numeric(values[[1L]])) {
    weights <- rowSums(values[[1L]]) * (weights %||% 1)
  }
  counts[["units"]] <- sum(weights %||% rows)
  sampled <- spread_rows(rows, max(100, survey$share * rows))
  sample <- pick_rows(chunk, places[sampled])
  sample[c("(share)", "(number)")] <- list(rows / length(sampled), seq_along(sampled))
  examples <- pick_rows(chunk, places[example_rows(values, weights, chunk, chosen$rows, survey)])
  list(
    counts = counts,
    examples = list(examples),
    sample = list(sample),
    cells = prod(dim(sample)),
    thinning = 1,
    survey = survey
  )
}

survey_values <- function(expression, code, chunk, survey) {
  if (is.null(code)) {
    return(with_riders(expression, chunk, survey$riders, survey$env))
  }
  if (is.symbol(code) || !identical(code, expression)) {
    return(run_chunk_code(code, chunk))
  }
  explain_failure(
    suppressWarnings(eval(code, lapply(chunk, plain_codes), survey$env)),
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
  if (is.matrix(values[[1L]])) {
    kept <- kept & rowSums(values[[1L]] != 0) > 0
  }
  list(
    rows = if (!isTRUE(all(kept))) which(kept),
    dropped = sum(!complete & !chosen %in% FALSE),
    suspects = suspects
  )
}

# Each level is shown with each outcome, so that the examples are seldom separated when the whole is
# not. A term with a table of levels needs every value that it is looked up by.
example_rows <- function(values, weights, chunk, rows, survey) {
  outcome <- values[[1L]]
  used <- seq_along(values) %in% survey$used
  terms <- used & vapply(survey$expressions, is.call, NA)
  inputs <- all.vars(as.expression(survey$expressions[terms]))
  inputs <- setdiff(intersect(inputs, names(chunk)), names(values)[used])
  variables <- c(values[used], lapply(.subset(chunk, inputs), take_rows, rows))
  simple <- !vapply(variables, is.matrix, NA)
  categorical <- simple & vapply(variables, is_categorical, NA)
  # A term may be a step, and a numeric outcome may be a set of choices.
  stepped <- c(TRUE, terms[used][-1L], logical(length(inputs)))
  most <- ifelse(categorical, limits$coefficients, ifelse(stepped, limits$steps, 3L))
  keys <- lapply(table_keys(chunk, survey), take_rows, rows)
  others <- c(
    Filter(Negate(is.matrix), values[startsWith(names(values), "(") & !used]),
    if (is.matrix(outcome)) lapply(seq_len(ncol(outcome)), function(k) outcome[, k]),
    if (!is.null(weights) && is.numeric(outcome)) list(weights * as.matrix(outcome)[, 1L])
  )
  telling <- telling_rows(
    c(variables[simple], keys, others),
    c(most[simple], rep(c(limits$coefficients, 3L), c(length(keys), length(others)))),
    survey$threads,
    outcome_classes(outcome)
  )
  for (name in names(variables)[simple][categorical[simple] & telling$many[seq_len(sum(simple))]]) {
    abort_many_levels(name)
  }
  telling$rows
}

table_keys <- function(chunk, survey) {
  tabled <- survey$expressions[vapply(survey$codes, is.null, NA)]
  inner <- lapply(unlist(lapply(tabled, inner_calls, names(chunk))), function(call) {
    attempt(with_riders(call, chunk, survey$riders, survey$env))
  })
  is_key <- function(values) is.atomic(values) && length(values) == nrow(chunk)
  c(.subset(chunk, names(survey$riders)), Filter(is_key, inner))
}

inner_calls <- function(expression, columns) {
  calls <- Filter(
    function(part) is.call(part) && any(all.vars(part) %in% columns),
    as.list(expression)[-1L]
  )
  c(calls, unlist(lapply(calls, inner_calls, columns)))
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

# Examples are thinned to the telling ones whenever they have doubled, and the sample to every
# second row whenever it has too many `cells`.
add_surveys <- function(left, right) {
  survey <- left$survey %||% right$survey
  examples <- c(left$examples, right$examples)
  sizes <- vapply(examples, nrow, 0L)
  if (length(sizes) > 50L || isTRUE(sum(sizes) > 2L * sizes[1L] + 2000L)) {
    examples <- survey_chunk(bind_rows(examples), survey)$examples
  }
  thinning <- max(left$thinning, right$thinning)
  sample <- c(
    thin_sample(left$sample, left$thinning, thinning),
    thin_sample(right$sample, right$thinning, thinning)
  )
  cells <- (left$cells * left$thinning + right$cells * right$thinning) / thinning
  if (cells > 1.2e7) {
    cells <- cells / 2
    sample <- thin_sample(sample, thinning, 2 * thinning)
    thinning <- 2 * thinning
  }
  list(
    counts = left$counts + right$counts,
    examples = examples,
    sample = sample,
    cells = cells,
    thinning = thinning,
    survey = survey
  )
}

thin_sample <- function(parts, from, to) {
  if (from == to) {
    return(parts)
  }
  lapply(parts, function(part) {
    part <- pick_rows(part, which(part[["(number)"]] %% to == 0))
    replace(part, "(share)", list(part[["(share)"]] * to / from))
  })
}
