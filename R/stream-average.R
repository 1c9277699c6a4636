# Sums and averages over a streamed sample. Each chunk is a sample like any other, with groups of
# its own.

fold_sample <- function(sample, visit, ..., merge) {
  chunks <- sample$chunks
  fold_stream(
    sample$stream,
    visit,
    chunks,
    ...,
    merge = merge,
    threads = chunks$model$threads,
    extra = names(chunks$extra)
  )
}

# `NULL` if the chunk has no rows to average. The sample also has its own `model`, and its `data` if
# those are other rows than the fit's.
chunk_sample <- function(chunk, chunks) {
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
  tryCatch(
    c(read_sample(model, scope, options), list(model = model, data = options$data)),
    marginsfast_no_rows = function(error) NULL
  )
}

# Merges `visit(sample, ...)` over the chunks of a sample. Data in memory is one chunk.
over_sample <- function(sample, visit, ..., merge) {
  if (!is_streamed(sample)) {
    return(visit(sample, ...))
  }
  fold_sample(sample, visit_sample, visit, ..., merge = merge)$value
}

visit_sample <- function(chunk, chunks, visit, ...) {
  sample <- chunk_sample(chunk, chunks)
  if (!is.null(sample)) visit(sample, ...)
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
  new_tally(c(list(cells[, 2L]), lapply(sample$groups$labels, pick_values, cells[, 1L])), sums)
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
  ones <- columns_design(1, sample$design$rows)
  weights <- core_group_sums(ones, sample$weights, sample$groups$codes, sample$model$threads)
  means * rep(weights, each = nrow(means))
}
