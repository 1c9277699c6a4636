# Sums and averages over a streamed sample. Each chunk is a sample like any other, with groups of
# its own.

# Merges `visit(sample, ...)` over the chunks of a sample. Data in memory is one chunk.
over_sample <- function(sample, visit, ..., merge) {
  if (!is_streamed(sample)) {
    return(visit(sample, ...))
  }
  fold_sample(sample, visit, ..., merge = merge)$value$found
}

# One pass. Its value has what the visits have `found`, and the count of rows that were `dropped`.
fold_sample <- function(sample, visit, ..., merge) {
  chunks <- sample$chunks
  fold_stream(
    sample$stream,
    visit_sample,
    chunks,
    visit,
    ...,
    merge = merging(merge, `+`),
    threads = chunks$model$threads,
    extra = names(chunks$extra)
  )
}

# The chunk's sample also has its own `model`, and its `data` if those are other rows than the
# fit's. It is not visited if it has no rows to average.
visit_sample <- function(chunk, chunks, visit, ...) {
  model <- chunks$model
  scope <- chunks$scope
  options <- chunks$options
  chunk <- conform_columns(chunk, chunks$factors)
  if (chunks$fitted) {
    model <- chunk_model(model, chunk, chunks$extra)
    if (is.null(model)) {
      return(NULL)
    }
    scope$values <- new_values(scope, model$data, "data")
  } else {
    options$data <- chunk
  }
  unless_empty <- function(code) tryCatch(code, marginsfast_no_rows = function(error) NULL)
  whole <- unless_empty(read_sample(model, scope, options))
  sample <- if (!is.null(whole)) unless_empty(narrow_sample(whole, model, scope, options))
  list(
    found = if (!is.null(sample)) visit(c(sample, list(model = model, data = options$data)), ...),
    dropped = as.double(whole$dropped %||% row_count(chunk))
  )
}

# `visit(sample, ...)` gives a matrix whose columns run through the sample's groups, in one or more
# turns. This adds it up over the chunks, for all the groups.
sum_chunks <- function(sample, visit, ...) {
  if (!is_streamed(sample)) {
    return(visit(sample, ...))
  }
  join_tally(over_sample(sample, tally_chunk, visit, ..., merge = add_tallies)$parts)$sums
}

# The turn is the first label, so that sorting the labels puts the columns back in order.
tally_chunk <- function(sample, visit, ...) {
  sums <- visit(sample, ...)
  cells <- arrayInd(seq_len(ncol(sums)), c(sample$groups$count %||% 1L, ncol(sums)))
  new_tally(
    c(list(turn = cells[, 2L]), lapply(sample$groups$labels, pick_values, cells[, 1L])),
    sums
  )
}

# The same for a visit that gives weighted means.
average_chunks <- function(sample, visit, ...) {
  if (!is_streamed(sample)) {
    return(visit(sample, ...))
  }
  sums <- sum_chunks(sample, weigh_means, visit, ...)
  sums[-1L, , drop = FALSE] / rep(sums[1L, ], each = nrow(sums) - 1L)
}

# The weight of each column's group, above its weighted totals.
weigh_means <- function(sample, visit, ...) {
  means <- rbind(1, visit(sample, ...))
  rows <- sample$design$rows
  weights <- group_totals(sample$weights, sample$groups$codes, rows, sample$model$threads)
  means * rep(weights, each = nrow(means))
}
