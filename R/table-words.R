# Each effect of a table in words, for reports, plots and `tidy()`.

table_words <- function(x, labels_of = choose_labels) {
  by_source(x, function(rows, source) effect_words(rows, source, labels_of(source$details)))
}

# Each row's effect in words: its `name`, and for a contrast between levels its `level` and
# `reference`. Their values before labelling are `code` and `base_code`, and belong to `variable`.
effect_words <- function(x, source, labels) {
  factor <- as.character(x[["factor"]] %||% character(nrow(x)))
  contrast <- as.character(x[["contrast"]] %||% factor)
  plain <- contrast == factor | contrast %in% c(unlist(slope_labels), NA)
  change <- ifelse(plain, "", paste0(" (", readable(contrast), ")"))
  words <- new_words(factor, contrast, paste0(label_names(factor, labels), change))
  tested <- source$details$tested
  kind <- tested %||% source$details$kind %||% "tests"
  known <- switch(
    kind,
    tests = NULL,
    risks = if (is.null(tested)) risk_words(source, labels),
    interactions = interaction_words(labels),
    do.call(rbind, lapply(labels$targets, target_words, labels))
  )
  keys <- c("factor", if (kind != "risks" && !is.null(x[["contrast"]])) "contrast")
  found <- match(row_keys(words[keys]), row_keys(known[keys]))
  if (kind == "risks" && !is.null(x[["contrast"]])) {
    # A row that was bound from elsewhere may have another reference.
    found[is.na(locate_rows(x)$row) & !contrast %in% source$keys$contrast] <- NA
  }
  words[!is.na(found), ] <- known[found[!is.na(found)], ]
  renamed <- !is.na(words$level) & factor %in% setdiff(names(labels$variables), words$variable)
  words$level[renamed] <- label_names(factor[renamed], labels)
  # A test within an effect's rows is no contrast with the reference.
  if (!is.null(tested)) new_words(factor, contrast, whole_words(words)) else words
}

# The first of the `levels` and `codes` is the reference of the others.
new_words <- function(factor, contrast, name, variable = factor, levels = NULL, codes = NULL) {
  words <- data.frame(factor, contrast, name, variable, row.names = NULL)
  parts <- if (!is.null(codes)) list(levels[-1L], levels[1L], codes[-1L], codes[1L])
  replace(words, c("level", "reference", "code", "base_code"), parts %||% NA_character_)
}

target_words <- function(target, labels) {
  variable <- target$variable
  name <- label_names(variable, labels)
  words <- function(name, ...) new_words(target$factor, target$contrast, name, variable, ...)
  if (is.null(target$levels)) {
    return(words(name))
  }
  codes <- as_label(target$levels)
  if (!is.null(target$relative)) {
    ends <- if (is.object(target$levels)) codes else as_label(rounded(target$levels, 4L))
    move <- if (target$relative) paste("per", ends[2L]) else paste(ends[2L], "vs", ends[1L])
    return(words(paste0(name, ", ", gsub("^-|(?<= )-", "\u2212", move, perl = TRUE))))
  }
  # A step such as `cut(age, 3)` has levels of its own, to which the value labels do not apply.
  endings <- level_labels(target$levels)[-1L]
  own <- all(target$factor == variable | target$factor == paste0(variable, endings))
  suffixed <- all(target$factor != variable & endsWith(target$factor, endings))
  labelled <- own && any(codes %in% as_label(unname(labels$values[[variable]])))
  if (suffixed || labelled) {
    name <- if (own) name else step_name(name, target$factor[1L], level_labels(target$levels), 2L)
    words(name, label_values(target$levels, variable, if (own) labels), codes)
  } else {
    words(label_names(target$factor, labels))
  }
}

# The levels of `cut(age, 3)` say what ages they are, but those of `factor(age > 40)` do not. So
# that goes by its own name. `factor` is the row of the level at `position`.
step_name <- function(name, factor, codes, position) {
  vague <- all(codes %in% c("FALSE", "TRUE")) || is.numeric(code_positions(codes))
  if (vague) readable(substr(factor, 1L, nchar(factor) - nchar(codes[position]))) else name
}

# An effect in one phrase, such as "Education (college vs none)".
whole_words <- function(words) {
  # A risk is compared with nothing.
  base <- replace(paste(" vs", words$reference), which(words[["measure"]] == "risk"), "")
  contrast <- paste0(" (", words$level, base, ")")
  paste0(words$name, ifelse(is.na(words$level), "", contrast))
}

# The side that looks like time, or else has more levels, is listed under the other.
interaction_words <- function(labels) {
  sides <- lapply(labels$targets, target_words, labels)
  rank <- vapply(sides, function(side) nrow(side) + 1e6 * is_timeline(side), 0)
  cross <- function(pair) {
    crossed <- cross_labels(sides[[pair[1L]]], sides[[pair[2L]]])
    words <- new_words(crossed$factor, crossed$contrast, "")
    rows <- arrayInd(seq_len(nrow(words)), vapply(sides[rev(pair)], nrow, 0L))
    both <- Map(take_rows, sides[pair], list(rows[, 2L], rows[, 1L]))
    names <- lapply(both, whole_words)
    if (nrow(words) > 1L) {
      listed <- if (rank[pair[1L]] > rank[pair[2L]]) 1L else 2L
      names[[listed]] <- both[[listed]]$name
      words[-(1:2)] <- both[[listed]][-(1:2)]
    }
    replace(words, "name", list(paste(names[[1L]], "\u00d7", names[[2L]])))
  }
  if (length(sides) > 1L) do.call(rbind, utils::combn(length(sides), 2L, cross, FALSE))
}

# Three or more levels that are all numbers or all dates.
is_timeline <- function(words) {
  codes <- unique(c(words$base_code, words$code))
  length(codes) >= 3L && !is.null(code_positions(codes))
}

# A table in format 1 has no targets, but has the risk at every level.
risk_words <- function(source, labels) {
  keys <- source$keys
  levels <- labels$targets[[1L]]$levels %||% unique(keys$contrast[keys$measure == "risk"])
  codes <- level_labels(levels)
  variable <- keys$variable[1L]
  factor <- paste0(variable, codes)
  own <- all(keys$factor %in% factor)
  if (!own) {
    # A step's rows go by its own name. The reference has none if only comparisons were asked for.
    factor <- utils::tail(c(NA, unique(keys$factor, fromLast = TRUE)), length(codes))
  }
  levels <- label_values(levels, variable, if (own) labels)
  name <- label_names(variable, labels)
  name <- if (own) name else step_name(name, factor[length(codes)], codes, length(codes))
  new_words(factor, codes, name, variable, c(levels[1L], levels), c(codes[1L], codes))
}
