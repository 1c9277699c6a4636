# The words for a table's rows and groups: the labels that came with the data, or else the names.

# Text that is safe to measure and print. Bytes that are not UTF-8 are shown as `<e9>`, and a line
# break or tab, which would break a table, becomes a space.
readable <- function(text) {
  gsub("[[:cntrl:]]", " ", iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "byte"))
}

# Text that would be invisible, or pass for a missing value, is put in quotes.
show_values <- function(values) {
  if (is.list(values) || !is.null(dim(values))) {
    cell <- function(k) toString(readable(format(take_rows(values, k))), 30L)
    return(vapply(seq_len(NROW(values)), cell, ""))
  }
  text <- readable(as_label(values))
  hidden <- grepl("^$|^\\s|\\s$|^NA$", text) & !is.na(values)
  replace(text, hidden, paste0("\"", text[hidden], "\""))
}

# Such as "educ (age = 30, city = 1)".
row_labels <- function(x) {
  effects <- unname(.subset(x, intersect(c("factor", "measure"), names(x))))
  name_values <- function(name) sprintf("%s = %s", name, as_label(x[[name]]))
  settings <- do.call(paste, c(lapply(scenario_columns(x), name_values), sep = ", "))
  if (length(effects) > 0L) {
    paste0(do.call(paste, effects), enclose(settings, " (", ")"))
  } else if (length(settings) > 0L) {
    settings
  } else {
    rep(estimate_column(x), nrow(x))
  }
}

# A unique name for each row.
row_terms <- function(x) make.unique(row_labels(x), " #")

label_names <- function(names, labels) {
  found <- match(names, names(labels$variables))
  readable(ifelse(is.na(found), names, labels$variables[found]))
}

label_values <- function(values, name, labels) {
  if (is.list(values) || !is.null(dim(values))) {
    return(show_values(values))
  }
  book <- labels$values[[name]]
  found <- match(as_label(values), as_label(unname(book)))
  known <- which(!is.na(values) & nzchar(names(book)[found], keepNA = TRUE))
  replace(show_values(values), known, readable(names(book)[found[known]]))
}

# The labels of one call under the user's `choice`, which is `TRUE`, `FALSE` or labels of their own.
# Labels in `others` fill the gaps, so that a variable has one name in every column.
choose_labels <- function(details, choice = TRUE, others = NULL) {
  labels <- details$labels
  if (isFALSE(choice)) {
    return(list(targets = labels$targets))
  }
  labels$variables <- c(if (is.character(choice)) choice, labels$variables, others)
  labels
}

# Calls `describe(rows, source)` on the rows of each call, and joins the lists of vectors that it
# gives. An edited row is described by the first call.
by_source <- function(x, describe) {
  sources <- table_sources(x)
  numbers <- locate_rows(x)$source
  numbers[is.na(numbers)] <- 1L
  parts <- lapply(unique(numbers), function(k) {
    describe(x[numbers == k, , drop = FALSE], if (length(sources) > 0L) sources[[k]])
  })
  lapply(do.call(Map, c(c, parts)), `[`, order(order(match(numbers, numbers))))
}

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
  words[!is.na(found), ] <- known[found[!is.na(found)], ]
  renamed <- !is.na(words$level) & factor %in% setdiff(names(labels$variables), words$variable)
  words$level[renamed] <- label_names(factor[renamed], labels)
  # A test within an effect's rows is no contrast with the reference.
  if (!is.null(tested)) new_words(factor, contrast, whole_words(words)) else words
}

# The first of the `levels` and `codes` is the reference of the others.
new_words <- function(factor, contrast, name, variable = factor, levels = NULL, codes = NULL) {
  words <- data.frame(factor, contrast, name, variable, row.names = NULL)
  parts <- list(levels[-1L], levels[1L], codes[-1L], codes[1L])
  words[c("level", "reference", "code", "base_code")] <- if (is.null(codes)) {
    NA_character_
  } else {
    parts
  }
  words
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
    ends <- if (is.object(target$levels)) codes else as_label(signif(target$levels, 4L))
    move <- if (target$relative) paste("per", ends[2L]) else paste(ends[2L], "vs", ends[1L])
    return(words(paste0(name, ", ", gsub("^-|(?<= )-", "\u2212", move, perl = TRUE))))
  }
  # A step such as `cut(age, 3)` has levels of its own, to which the value labels do not apply.
  endings <- level_labels(target$levels)[-1L]
  own <- all(target$factor == variable | target$factor == paste0(variable, endings))
  suffixed <- all(target$factor != variable & endsWith(target$factor, endings))
  labelled <- own && any(codes %in% as_label(unname(labels$values[[variable]])))
  if (suffixed || labelled) {
    words(name, label_values(target$levels, variable, if (own) labels), codes)
  } else {
    words(label_names(target$factor, labels))
  }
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
    rows <- rev(expand.grid(lapply(sides[rev(pair)], function(side) seq_len(nrow(side)))))
    both <- Map(take_rows, sides[pair], rows)
    names <- lapply(both, whole_words)
    crossed <- cross_labels(sides[[pair[1L]]], sides[[pair[2L]]])
    words <- new_words(crossed$factor, crossed$contrast, "")
    if (nrow(rows) > 1L) {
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

code_positions <- function(codes) {
  codes <- readable(codes)
  numbers <- suppressWarnings(as.numeric(codes))
  dates <- as.Date(codes, "%Y-%m-%d")
  if (!anyNA(numbers)) {
    numbers
  } else if (!anyNA(dates)) {
    dates
  }
}

# Each `factor` of a risk table is a stem and a level, and the last has the last level. A table in
# format 1 has no targets, but has the risk at every level.
risk_words <- function(source, labels) {
  keys <- source$keys
  levels <- labels$targets[[1L]]$levels %||% unique(keys$contrast[keys$measure == "risk"])
  codes <- level_labels(levels)
  factors <- unique(keys$factor)
  last <- readable(c(utils::tail(keys$factor, 1L), utils::tail(codes, 1L)))
  stem <- substring(last[1L], 1L, nchar(last[1L]) - nchar(last[2L]))
  variable <- keys$variable[1L]
  levels <- label_values(levels, variable, if (stem == readable(variable)) labels)
  factor <- factors[match(paste0(stem, readable(codes)), readable(factors))]
  name <- label_names(variable, labels)
  new_words(factor, codes, name, variable, c(levels[1L], levels), c(codes[1L], codes))
}

# The text of `at`, `by` and other such columns.
table_settings <- function(x, names, labels_of = choose_labels) {
  by_source(x, function(rows, source) {
    variables <- setting_variables(names, source$details)
    Map(label_values, as.list(rows)[names], variables, MoreArgs = list(labels_of(source$details)))
  })
}

# The variable whose values each column holds. The column `outcome` has the model's own.
setting_variables <- function(names, details) {
  if (is.null(details$outcomes)) names else replace(names, names == "outcome", details$outcome)
}

# A group's values as a heading. One that is only a number or a yes or no needs its variable's name.
# A table of a list may lack a group that the others have, and then its text is empty.
group_words <- function(settings, labels, bare = NULL) {
  describe <- function(text, name) {
    vague <- grepl("^([-0-9.]+|NA|\".*\"|true|false|yes|no)$", text, ignore.case = TRUE)
    named <- all(vague | text == "") && !name %in% bare
    enclose(text, paste0(", ", if (named) paste0(label_names(name, labels), ": ")))
  }
  substring(do.call(paste0, unname(Map(describe, settings, names(settings)))), 3L)
}

enclose <- function(text, left, right = "") ifelse(nzchar(text), paste0(left, text, right), "")

row_keys <- function(columns) do.call(paste, c(unname(lapply(columns, as.character)), sep = "\r"))

in_order <- function(labels) factor(labels, unique(labels))
