# Samples that are not in memory.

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
  options$among <- portable_among(options$among, stream_store(stream)$kinds)
  extra <- union(options$by, intersect(all.vars(options$among), known))
  if (!fitted) {
    stream$columns <- union(other_columns(model, scope, options, stream), extra)
  }
  chunks <- list(
    fitted = fitted,
    model = if (fitted) with_codes(model) else model,
    scope = scope,
    options = options[c("weighted", "among", "by")],
    factors = ranked_factors(options$among, stream, model$threads),
    extra = sapply(extra, as.name, simplify = FALSE)
  )
  sample <- new_sample(
    model$design,
    scope$values,
    fitted,
    weights = if (isTRUE(options$weighted)) model$weights,
    sampling = has_sampling_weights(model, options),
    stream = stream,
    # A job has its sample in several places, but an environment is sent to daemons only once.
    chunks = list2env(chunks, parent = emptyenv()),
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
  if (has_functions(options)) {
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
  needs_outcome <- options$where == "outcome_mean" || has_count_columns(model$frame)
  optional <- c(
    if (isTRUE(options$weighted)) all.vars(model$call$weights),
    if (needs_outcome) all.vars(model$terms[[2L]])
  )
  union(columns, intersect(optional, names(stream_store(stream)$kinds)))
}

portable_among <- function(among, kinds) {
  columns <- names(kinds)
  if (inherits(among, "formula") && length(among) == 2L) {
    check_has_column(among[[2L]], columns, environment(among))
    check_time_units(among[[2L]], kinds, environment(among))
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
  # Two factors can be compared only if they have the same levels.
  if (length(columns) == 0L || (length(columns) == 1L && !any(all.names(among) %in% ranks))) {
    return(NULL)
  }
  join <- function(...) bind_rows(list(...))
  whole <- fold_store(store, columns, pick_rows, 0L, merge = join, threads = threads)$value
  for (name in names(Filter(is.ordered, whole))) {
    check_order(whole[[name]], name)
  }
  whole
}

# One pass for the groups and the counts.
count_sample <- function(sample, options) {
  pass <- fold_sample(sample, tally_chunk, group_sizes, merge = add_tallies)
  if (is.null(pass$value$found)) {
    if (is.null(options$among)) {
      abort("No row of `data` is complete and has weight.")
    }
    abort_none_among(options$among)
  }
  tally <- join_tally(pass$value$found$parts)
  sizes <- tally$sums[1L, ]
  if (!sample$fitted) {
    sample$stream <- remember_pass(sample$stream, pass)
    sample$dropped <- pass$value$dropped
  }
  sample$counts <- c(rows = sum(sizes))
  if (!is.null(options$by)) {
    labels <- lapply(tally$labels[-1L], `attr<-`, "orders", NULL)
    sample$groups <- list(labels = labels, count = length(sizes), sizes = sizes)
  }
  sample
}

group_sizes <- function(sample) rbind(as.double(count_groups(sample)$n %||% count_rows(sample)))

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
