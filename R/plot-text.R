# Fits text to a figure of 7 by 4 inches.

# Room for `lines` of `width` characters, in type of this `size`. Words seldom fill a line, so it
# `holds` somewhat less than their product.
new_room <- function(width, lines, size = 8.8) {
  list(width = width, holds = floor(width * (0.75 * lines + 0.25)), size = size)
}

# For each of `count` names that share `height` points. They wrap while they can, and then shrink.
axis_room <- function(count, height = 200) {
  lines <- min(max(height %/% (10 * count), 1L), 3L)
  new_room(if (lines == 1L) 56L else 40L, lines, min(8.8, max(0.85 * height / count, 5)))
}

# For the heading of each of `count` panels, beside a legend that has `taken` some characters.
strip_room <- function(count, taken = 0L) {
  shape <- ggplot2::wrap_dims(count)
  size <- if (count > 4L) 7 else 8.8
  width <- ((680 - 7 * taken) / shape[2L] - 60) %/% size
  new_room(max(width, 10L), if (shape[1L] > 2L) 2L else 3L, size)
}

# The `names` of effects in a room. A variable whose contrasts are too long is cut short, and leaves
# its reference to a sentence on `references`.
fit_effects <- function(words, room) {
  whole <- whole_words(words)
  listed <- !is.na(words$level)
  long <- listed & words$name %in% words$name[listed & text_width(whole) > room$holds]
  levels <- ave(text_width(words$level) + 2L, words$name, FUN = max)
  name <- shorten(words$name, pmax(room$holds - levels, room$holds %/% 3L))
  short <- ifelse(long, paste0(name, ": ", words$level), whole)
  # Names that became the same would merge their effects.
  if (!any(long) || length(unique(short)) < length(unique(whole))) {
    return(list(names = whole))
  }
  list(names = short, references = paste("Compared with", enumerate(unique(words$reference[long]))))
}

# Cuts text between words, and keeps up to `ending` characters from its end.
shorten <- function(text, width, ending = 0L) {
  start <- sub("\\s+\\S*$", "", strtrim(text, pmax(width - ending - 3L, 1L)))
  letters <- (ending * nchar(text)) %/% pmax(text_width(text), 1L)
  end <- sub("^\\S*\\s+", " ", substring(text, nchar(text) - letters + 1L))
  ifelse(text_width(text) > width, paste0(start, "...", end), text)
}

# Text that is too long loses its middle, since names often differ at the end.
fit_text <- function(text, room) {
  wrap_text(shorten(as.character(text), room$holds, room$holds %/% 3L), room$width)
}

wrap_text <- function(text, width) {
  wrap <- function(one) {
    # Some scripts have no spaces, and letters of double width.
    run <- max(floor((1.1 * width + 3) * nchar(one) / max(text_width(one), 1L)), 1L)
    one <- gsub(sprintf("(\\S{%d})(?=\\S)", run), "\\1 ", one, perl = TRUE)
    paste(strwrap(one, width + 1L), collapse = "\n")
  }
  if (!is.null(text)) vapply(text, wrap, "", USE.NAMES = FALSE)
}

# An estimand breaks before its outcome, if it must break.
wrap_title <- function(title, width) {
  if (text_width(title) > width) {
    title <- strsplit(sub(" (on|of) ", " \\1\n", title), "\n", fixed = TRUE)[[1L]]
  }
  paste(wrap_text(title, width), collapse = "\n")
}
