# Which rows several models have in common.

# The `count` of distinct rows, and the `places` of each model's rows among them, or `NULL` for a
# model that has them all in order. Rows go by their names, which must hold the same data.
match_models <- function(models) {
  if (length(models) == 1L) {
    return(list(count = models[[1L]]$design$rows, places = list(NULL)))
  }
  names <- lapply(models, function(model) attr(model$frame, "row.names"))
  count <- length(names[[1L]])
  places <- lapply(models, function(model) NULL)
  if (!all(vapply(names, identical, NA, names[[1L]]))) {
    all <- number_values(unlist(names, use.names = FALSE))
    count <- length(all$first)
    places <- Map(
      function(own, end) {
        rows <- all$codes[(end - length(own) + 1L):end]
        if (length(rows) < count || is.unsorted(rows)) rows
      },
      names,
      cumsum(lengths(names))
    )
  }
  for (second in seq_along(models)[-1L]) {
    for (first in seq_len(second - 1L)) {
      pair <- c(first, second)
      check_same_rows(models[pair], shared_rows(places[pair], count))
    }
  }
  list(count = count, places = places)
}

# Up to 2,000 rows that two models share, as positions in each.
shared_rows <- function(places, count) {
  if (all(lengths(places) == 0L)) {
    return(rep(list(spread_rows(count, 2000L)), 2L))
  }
  places <- lapply(places, `%||%`, seq_len(count))
  second <- replace(integer(count), places[[2L]], seq_along(places[[2L]]))[places[[1L]]]
  first <- which(second > 0L)
  first <- first[spread_rows(length(first), 2000L)]
  list(first, second[first])
}

# Tibbles and `filter()` number their rows afresh, so one name can stand for different rows.
check_same_rows <- function(pair, rows) {
  apart <- length(rows[[1L]]) == 0L
  sizes <- vapply(pair, function(model) model$design$rows, 0)
  if (apart && sizes[1L] != sizes[2L]) {
    return(invisible())
  }
  # Rows with no name in common may still be the same rows.
  columns <- Map(row_contents, pair, if (apart) list(spread_rows(sizes[1L], 2000L)) else rows)
  common <- intersect(names(columns[[1L]]), names(columns[[2L]]))
  alike <- function(x, y) identical(x, y) || identical(as.character(x), as.character(y))
  agree <- vapply(common, function(name) alike(columns[[1L]][[name]], columns[[2L]][[name]]), NA)
  # A column may have been recoded between the fits, but not an outcome, and not most of them.
  outcome_names <- function(model) c(names(model$frame)[1L], all.vars(model$terms[[2L]]))
  outcomes <- common %in% unlist(lapply(pair, outcome_names))
  remedy <- "Fit both to one data frame, and choose each model's rows with `subset`."
  if (apart) {
    if (any(outcomes) && all(agree)) {
      abort("The models ", quoted(names(pair)), " have the same rows under other names. ", remedy)
    }
  } else if (!any(outcomes) || !all(agree[outcomes]) || mean(agree) < 0.5) {
    abort(
      "The rows of the models ", quoted(names(pair)), " cannot be matched: ",
      if (all(agree)) {
        "neither's data has the other's outcome"
      } else {
        paste0("rows with the same name differ in `", common[order(agree, !outcomes)[1L]], "`")
      },
      ". ", remedy
    )
  }
}

row_contents <- function(model, rows) {
  from_data <- with_fit_data(model, NULL, function(lineup) {
    if (is.data.frame(lineup$data)) {
      lapply(lineup$data, take_rows, if (is.null(lineup$rows)) rows else lineup$rows[rows])
    }
  })
  bare <- vapply(written_variables(model$terms), is.symbol, NA)
  # Without the data, the outcome is known only as its term.
  bare[1L] <- bare[1L] || is.null(from_data)
  columns <- c(lapply(.subset(model$frame, which(bare)), take_rows, rows), from_data)
  lapply(columns[!duplicated(names(columns))], unname)
}

# One column over all the rows, from each model's `values` for its own.
merge_column <- function(values, rows, what) {
  if (length(values) == 1L) {
    return(values[[1L]])
  }
  places <- unlist(lapply(rows$places, `%||%`, seq_len(rows$count)), use.names = FALSE)
  values <- do.call(c, unname(values))
  merged <- values[replace(integer(rows$count), rev(places), rev(seq_along(places)))]
  if (any(merged[places] != values, na.rm = TRUE)) {
    abort("The models differ in ", what, " on rows that they share, so they cannot be compared.")
  }
  merged
}
