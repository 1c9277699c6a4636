# A report's numbers as text. Spaces that must not break are "\u00a0".

# The text of each part of each estimate. Rows with the same `line` share their decimals.
report_numbers <- function(rows, style, line = seq_len(nrow(rows))) {
  treated <- rows$measure %in% "number needed to treat"
  scaled <- c("estimate", "SE", "lower", "upper")
  if (style$percent) {
    rows[scaled] <- rows[scaled] * ifelse(rows$ratio | treated, 1, 100)
  }
  decimals <- stats::ave(row_decimals(rows, style, treated), line, FUN = max)
  text <- lapply(rows[scaled], format_number, decimals, style$digits)
  marks <- rowSums(outer(rows$p, as.double(style$stars), "<"), na.rm = TRUE)
  through <- ifelse(treated & rows$lower > rows$upper, " to \u221e to ", "\u00a0to\u00a0")
  ends <- function(between) {
    ifelse(is.na(rows$lower) | is.na(rows$upper), "", paste0(text$lower, between, text$upper))
  }
  list(
    estimate = paste0(ifelse(is.na(rows$estimate), "NA", text$estimate), strrep("*", marks)),
    std.error = text$SE,
    conf.int = if (style$risks) {
      enclose(ends(through), "(", ")")
    } else {
      enclose(ends(",\u00a0"), "[", "]")
    },
    statistic = format_number(rows$z, 2L, style$digits),
    p.value = ifelse(is.na(rows$p), "", format_p(rows$p))
  )
}

# The standard error shows how many decimals mean something. Risks and ratios follow the custom of
# journals, unless that would round them away.
row_decimals <- function(rows, style, treated) {
  digits <- style$digits
  fewer <- max(digits - 1L, 1L)
  error <- ifelse(is.na(rows$SE), (rows$upper - rows$lower) / 4, rows$SE)
  usual <- decimals_keeping(error, fewer)
  usual[is.na(usual)] <- decimals_keeping(rows$estimate, digits)[is.na(usual)]

  customary <- digits - ifelse(treated, 2, ifelse(rows$ratio, 1, 2 * style$percent))
  reach <- ifelse(treated, NA, 2 * error)
  size <- pmax(abs(rows$estimate), replace(reach, rows$ratio, NA), na.rm = TRUE)
  customary <- pmax(
    customary,
    decimals_keeping(size, fewer),
    decimals_keeping(reach, 1L),
    na.rm = TRUE
  )
  pmax(ifelse(rows$ratio | style$risks, customary, usual), 0, na.rm = TRUE)
}

# The decimals that keep this many significant `digits`, or `NA` for zero and infinity.
decimals_keeping <- function(values, digits) {
  decimals <- digits - 1 - floor(log10(abs(signif(values, digits))))
  replace(decimals, !is.finite(decimals), NA)
}

# A true minus sign, unlike a hyphen, never parts from its digits at the end of a line.
format_number <- function(values, decimals, digits) {
  text <- sprintf("%.*f", as.integer(pmin(decimals, 20)), values)
  extreme <- which(values != 0 & (decimals > 8 | abs(values) >= 1e9))
  text[extreme] <- sprintf("%.*e", digits - 1L, values[extreme])
  text <- sub("Inf", "\u221e", chartr(".", getOption("OutDec"), text), fixed = TRUE)
  replace(with_minus(text), is.na(values), "")
}

with_minus <- function(text) gsub("-", "\u2212", text, fixed = TRUE)

# Each estimate with its statistics in one cell.
joined_cells <- function(numbers, style, separator = "\n") {
  numbers$std.error <- enclose(
    numbers$std.error,
    if (style$risks) "SE\u00a0" else "(",
    if (style$risks) "" else ")"
  )
  numbers$statistic <- enclose(numbers$statistic, paste0(style$letter, "\u00a0=\u00a0"))
  numbers$p.value <- sub("=\u00a0<", "<\u00a0", enclose(numbers$p.value, "p\u00a0=\u00a0"))
  parts <- lapply(numbers[style$statistic %||% "conf.int"], enclose, separator)
  do.call(paste0, c(list(numbers$estimate), unname(parts)))
}

shows_intervals <- function(style) is.null(style$statistic) || "conf.int" %in% style$statistic

stars_note <- function(stars) {
  if (length(stars) > 0L) {
    marks <- paste0(strrep("*", seq_along(stars)), " p\u00a0<\u00a0", as_label(stars))
    paste0("Significance: ", toString(marks), ".")
  }
}
