# The labels of effects and levels.

slope_labels <- list(dydx = "dy/dx", eyex = "ey/ex", eydx = "ey/dx", dyex = "dy/ex")

# A discrete change has no proportional version in x, but can be one in the log of y.
difference_label <- function(to, from, options) {
  if (startsWith(options$slope, "ey")) {
    paste0("log(", to, " / ", from, ")")
  } else {
    paste(to, "-", from)
  }
}

# A level that is empty, or has space at either end, is quoted so that it can be seen.
level_labels <- function(levels) {
  if (is.numeric(levels) || is.logical(levels)) {
    return(if (is.double(levels) || anyNA(levels)) as_label(levels) else as.character(levels))
  }
  labels <- as_label(levels)
  hidden <- grepl("^$|^(\\s|\\xc2\\xa0)|(\\s|\\xc2\\xa0)$", labels, perl = TRUE, useBytes = TRUE)
  if (any(hidden)) replace(labels, hidden, encodeString(labels[hidden], quote = "\"")) else labels
}
