# A few rows that tell what a whole column is like.

# The `rows` that show each of these columns' values within each of the `classes`. A column with
# more than `most` values has `many`, and shows its ends and enough others to prove that.
telling_rows <- function(columns, most, threads, classes = NULL) {
  classes <- classes %||% integer(length(columns[[1L]]))
  core_telling_rows(columns, classes, rep_len(most, length(columns)), limits$steps + 1L, threads)
}

check_few_levels <- function(many) {
  if (length(many) > 0L) {
    abort(
      "`", many[1L], "` has over ", with_commas(limits$coefficients), " levels, which is the ",
      "limit. Is it an id, or a number stored as text?"
    )
  }
}

# With as many rows as a term has labels or breaks, those would pass for a variable.
pad_rows <- function(rows) pick_rows(rows, rep_len(seq_len(nrow(rows)), nrow(rows) + 41L))

# The same values, with no row left as it was: each set of columns that some of `expressions` use
# together is sorted on its own.
shuffle_apart <- function(rows, expressions) {
  sets <- `names<-`(seq_along(rows), names(rows))
  for (names in lapply(expressions, all.vars)) {
    joined <- sets[intersect(names, names(rows))]
    sets[sets %in% joined] <- joined[1L]
  }
  for (columns in split(names(rows), sets)) {
    keys <- unname(lapply(.subset(rows, columns), function(x) sort_key(unclass(x))))
    rows[columns] <- pick_rows(rows[columns], do.call(order, c(keys, method = "radix")))
  }
  rows
}
