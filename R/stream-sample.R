# Samples that are not in memory. Each chunk is a sample like any other, with groups of its own.

# The sample has the model's stand-ins, and the labels and `sizes` of all its groups.
# `options$store` is the handle of other rows than the fit's, if those were given.
streamed_sample <- function(model, scope, options) {
  check_streamed_options(options)
  fitted <- is.null(options$store)
  stream <- if (fitted) model$stream else list(handle = options$store)
  # A store that is found by name must also last from one pass to the next.
  stream$handle <- hold_store(stream_store(stream))
  known <- names(stream_store(stream)$kinds)
  check_stream_columns(options$by, stream, "by")
  options$among <- portable_among(options$among, known)
  extra <- union(options$by, intersect(all.vars(options$among), known))
  if (!fitted) {
    stream$columns <- union(other_columns(model, scope, options, stream), extra)
  }
  sample <- list(
    design = model$design,
    values = scope$values,
    fitted = fitted,
    weights = if (isTRUE(options$weighted)) model$weights,
    sampling = has_sampling_weights(model, options),
    stream = stream,
    chunks = list(
      model = if (fitted) with_codes(model) else model,
      scope = scope,
      options = options[c("weighted", "among", "by")],
      factors = ranked_factors(options$among, stream, model$threads),
      extra = sapply(extra, as.name, simplify = FALSE)
    ),
    counts = model$counts,
    dropped = count_dropped(model)
  )
  if (fitted && length(extra) == 0L) sample else count_sample(sample, options)
}

check_streamed_options <- function(options) {
  if (any(options$vce == c("bootstrap", "unconditional"))) {
    abort_streamed(paste0("`vce = \"", options$vce, "\"`"), "Use robust or clustered errors.")
  }
  if (any(options$where == c("medians", "modes"))) {
    abort_streamed(
      paste0("`where = \"", options$where, "\"`"),
      "Use \"means\", or give values in `at`."
    )
  }
  if ("iqr" %in% unlist(options$change)) {
    abort_streamed("`change = \"iqr\"`", "Use \"sd\", or give the ends as `c(from, to)`.")
  }
  if (any(vapply(c(as.list(options$at), options$values), is.function, NA))) {
    abort_streamed("A function in `at` or `values`", "Give the values themselves.")
  }
  if (!isTRUE(options$weighted) && !isFALSE(options$weighted)) {
    abort_streamed("A vector in `weighted`", "Give a column as `weights`.")
  }
}

# What the model needs of other rows than its own.
other_columns <- function(model, scope, options, stream) {
  check_unblocked(scope, seq_along(scope$blocked))
  columns <- setdiff(names(scope$values), names(scope$held))
  check_stream_columns(columns, stream, "model")
  needs_outcome <- options$where == "outcome_mean" || is.matrix(.subset2(model$frame, 1L))
  optional <- c(
    if (isTRUE(options$weighted)) all.vars(model$call$weights),
    if (needs_outcome) all.vars(model$terms[[2L]])
  )
  union(columns, intersect(optional, names(stream_store(stream)$kinds)))
}

portable_among <- function(among, columns) {
  if (inherits(among, "formula") && length(among) == 2L) {
    check_has_column(among[[2L]], columns, environment(among))
    environment(among) <- portable_environment(list(among[[2L]]), columns, environment(among))
    if (!is_plain(among[[2L]], columns, environment(among), also = conversions)) {
      abort_streamed(
        paste0("`among = ~ ", deparse1(among[[2L]]), "`, which may depend on other rows,"),
        "Compute it as a column of the data, or write its statistics as numbers."
      )
    }
  }
  among
}

# The factors whose order `among` may use, with no rows but the levels of the whole data. A piece
# may lack the level that they are compared with.
ranked_factors <- function(among, stream, threads) {
  store <- stream_store(stream)
  columns <- intersect(all.vars(among), names(store$kinds)[store$kinds %in% c("a factor", NA)])
  ranks <- c("<", ">", "<=", ">=", "pmin", "pmax", "ifelse", "as.numeric", "as.integer")
  if (length(columns) == 0L || !any(all.names(among) %in% ranks)) {
    return(NULL)
  }
  join <- function(...) bind_rows(list(...))
  whole <- fold_store(store, new_reading(columns, pick_rows, list(0L), join, threads))$value
  for (name in names(Filter(is.ordered, whole))) {
    check_order(whole[[name]], name)
  }
  whole
}

# One pass for the groups and the counts.
count_sample <- function(sample, options) {
  pass <- fold_sample(sample, count_chunk, list(), add_counts)
  if (is.null(pass$value$tally)) {
    if (is.null(options$among)) {
      abort("No row of `data` is complete and has weight.")
    }
    abort_none_among(options$among)
  }
  tally <- join_tally(pass$value$tally)
  if (!sample$fitted) {
    sample$stream <- remember_pass(sample$stream, pass)
    sample$dropped <- pass$value$dropped
  }
  sample$counts <- c(rows = sum(tally$sums[1L, ]))
  if (!is.null(options$by)) {
    labels <- lapply(tally$labels, function(x) `attr<-`(x, "orders", NULL))
    sample$groups <- list(labels = labels, count = ncol(tally$sums), sizes = tally$sums[1L, ])
  }
  sample
}

count_chunk <- function(chunk, chunks, fitted) {
  sizes <- function(sample) rbind(count_groups(sample)$n %||% count_rows(sample))
  tally <- visit_sample(chunk, chunks, fitted, tally_chunk, sizes)
  chunks$options[c("among", "by")] <- NULL
  dropped <- if (fitted) {
    0
  } else {
    visit_sample(chunk, chunks, fitted, `[[`, "dropped") %||% nrow(chunk)
  }
  list(tally = tally, dropped = dropped + 0)
}

add_counts <- function(left, right) {
  list(
    tally = merge_present(left$tally, right$tally, add_tallies),
    dropped = left$dropped + right$dropped
  )
}

fold_sample <- function(sample, visit, arguments, merge) {
  chunks <- sample$chunks
  arguments <- c(list(chunks, sample$fitted), arguments)
  fold_stream(sample$stream, visit, arguments, merge, chunks$model$threads, names(chunks$extra))
}

# The chunk's sample also has its own `model`, and its `data` if those are other rows.
visit_sample <- function(chunk, chunks, fitted, visit, ...) {
  model <- chunks$model
  scope <- chunks$scope
  options <- chunks$options
  chunk <- conform_columns(chunk, chunks$factors)
  if (fitted) {
    model <- chunk_model(model, chunk, chunks$extra)
    if (is.null(model)) {
      return(NULL)
    }
    scope$values <- new_values(scope, model$data, "data")
  } else {
    options$data <- chunk
  }
  sample <- tryCatch(read_sample(model, scope, options), marginsfast_no_rows = function(error) NULL)
  if (!is.null(sample)) visit(c(sample, list(model = model, data = options$data)), ...)
}

# `visit(sample, ...)` gives a matrix whose columns run through the sample's groups, perhaps several
# times over. This adds it up over the chunks, for all the groups. Data in memory is one chunk.
sum_chunks <- function(sample, visit, ..., average = FALSE) {
  if (!is_streamed(sample)) {
    return(visit(sample, ...))
  }
  pass <- fold_sample(
    sample,
    visit_sample,
    list(tally_chunk, visit, ..., average = average),
    add_tallies
  )
  sums <- join_tally(pass$value)$sums
  count <- ncol(sums)
  # The last two rows hold the weight, and the number of rows times the weight of one visit.
  last <- nrow(sums)
  height <- round(sums[last, 1L] / sums[last - 1L, 1L])
  values <- sums[seq_len(last - 2L), , drop = FALSE]
  if (average) {
    values <- values / rep(sums[last - 1L, ], each = nrow(values))
  }
  matrix(aperm(array(values, c(height, nrow(values) / height, count)), c(1L, 3L, 2L)), height)
}

# The same for a visit that gives weighted means.
average_chunks <- function(sample, visit, ...) sum_chunks(sample, visit, ..., average = TRUE)

tally_chunk <- function(sample, visit, ..., average = FALSE) {
  values <- visit(sample, ...)
  count <- sample$groups$count %||% 1L
  ones <- columns_design(1, sample$design$rows)
  weights <- drop(core_group_sums(ones, sample$weights, sample$groups$codes, sample$model$threads))
  sums <- aperm(array(values, c(nrow(values), count, ncol(values) / count)), c(1L, 3L, 2L))
  sums <- matrix(sums, ncol = count)
  if (average) {
    sums <- sums * rep(weights, each = nrow(sums))
  }
  new_tally(sample$groups$labels %||% list(1L), rbind(sums, weights, weights * nrow(values)))
}

# The options with the rules "sd" and "minmax" in `change` replaced by the ends that they give on
# the whole sample. `targets` are those that the stand-ins gave.
settle_streamed_change <- function(targets, sample, options) {
  change <- options$change
  moves <- Filter(function(target) isFALSE(target$relative), targets)
  names <- unique(vapply(moves, `[[`, "", "variable"))
  listed <- is.list(change) || any(names(change) %in% names)
  rules <- if (listed) as.list(change)[names] else rep(list(change), length(names))
  ruled <- vapply(rules, is.character, NA)
  if (!any(ruled)) {
    return(options)
  }
  moments <- fold_sample(
    sample,
    visit_sample,
    list(value_moments, names[ruled]),
    add_each_moments
  )$value
  ends <- Map(moment_ends, moments, rules[ruled], sample$sampling)
  options$change <- replace(if (listed) as.list(change) else list(), names[ruled], ends)
  options
}

value_moments <- function(sample, names) lapply(sample$values[names], new_moments, sample$weights)

# As `change_ends()` has them.
moment_ends <- function(moments, rule, sampling) {
  if (rule == "minmax") {
    return(c(moments$low, moments$high))
  }
  units <- if (sampling || moments$fractions > 0) moments$count else moments$weight
  moments$mean + c(-1, 1) * sqrt(moments$squares / moments$weight * units / (units - 1))
}

# The model, set to average over the store in `options`. That may be the data that it has lost.
with_store <- function(model, options) {
  if (!is.null(model$absorbed)) {
    abort_streamed("Averaging a model with fixed effects", "Give a data frame as `data`.")
  }
  model$threads <- choose_threads(options$threads, stream_work(held_store(options$store)))
  if (is_streamed(model) && is.null(held_store(model$stream$handle))) {
    model$stream$handle <- options$store
  }
  model
}
