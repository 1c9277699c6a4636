# Fits text to a figure of 7 by 4 inches. A room is a `width` in characters, a number of `lines`
# and a `size` of type.

# For each of `count` names that share `height` points. They wrap while they can, and then shrink.
axis_room <- function(count, height = 200) {
  lines <- min(max(height %/% (10 * count), 1L), 3L)
  list(
    width = if (lines == 1L) 56L else 40L,
    lines = lines,
    size = min(8.8, max(0.85 * height / count, 5))
  )
}

# For the heading of each of `count` panels.
strip_room <- function(count) {
  shape <- ggplot2::wrap_dims(count)
  size <- if (count > 4L) 7 else 8.8
  list(
    width = max((680 / shape[2L] - 60) %/% size, 10L),
    lines = if (shape[1L] > 2L) 2L else 3L,
    size = size
  )
}

# The `names` of effects in a room. A variable whose contrasts are too long is cut short, and leaves
# its reference to a sentence on `references`.
fit_effects <- function(words, room) {
  whole <- whole_words(words)
  fits <- function(text) lengths(strwrap(text, room$width + 1L, simplify = FALSE)) <= room$lines
  long <- stats::ave(!fits(whole) & !is.na(words$level), words$name, FUN = any)
  space <- floor(room$width * (room$lines - 0.25 * (room$lines - 1L)))
  levels <- stats::ave(text_width(words$level) + 2L, words$name, FUN = max)
  name <- shorten(words$name, pmax(space - levels, space %/% 3L))
  short <- ifelse(long & !is.na(words$level), paste0(name, ": ", words$level), whole)
  # Names that became the same would merge their effects.
  if (length(unique(short)) < length(unique(whole))) {
    return(list(names = whole))
  }
  list(
    names = short,
    references = if (any(long)) {
      paste("Compared with", enumerate(unique(stats::na.omit(words$reference[long]))))
    }
  )
}

shorten <- function(text, width) {
  cut <- paste0(sub("\\s+\\S*$", "", strtrim(text, pmax(width - 2L, 1L))), "...")
  ifelse(text_width(text) > width, cut, text)
}

# An estimand breaks before its outcome, if it must break.
wrap_title <- function(title, width) {
  if (text_width(title) > width) {
    title <- strsplit(sub(" (on|of) ", " \\1\n", title), "\n", fixed = TRUE)[[1L]]
  }
  paste(wrap_text(title, width), collapse = "\n")
}

# Text that needs more than `lines` loses its middle, since names often differ at the end.
wrap_text <- function(text, width, lines = Inf) {
  wrap <- function(one) {
    parts <- strwrap(one, width + 1L)
    keep <- min(nchar(one), width * lines)
    too_wide <- function() is.finite(lines) && max(text_width(parts), 0L) > 1.1 * width + 3L
    while (keep > 2L && (length(parts) > lines || too_wide())) {
      keep <- keep - 2L
      start <- sub("\\s+\\S*$", "", substring(one, 1L, keep / 2))
      end <- sub("^\\S*\\s+", "", substring(one, nchar(one) - keep / 2 + 1))
      parts <- strwrap(paste0(start, "... ", end), width + 1L)
    }
    paste(parts, collapse = "\n")
  }
  if (!is.null(text)) vapply(as.character(text), wrap, "", USE.NAMES = FALSE)
}
