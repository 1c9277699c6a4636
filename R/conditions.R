abort <- function(..., class = NULL) {
  stop(errorCondition(paste0(...), class = c(class, "marginsfast_error")))
}

warn <- function(..., class = NULL) {
  warning(warningCondition(paste0(...), class = c(class, "marginsfast_warning")))
}

inform <- function(...) {
  note <- simpleMessage(paste0(..., "\n"))
  class(note) <- c("marginsfast_message", class(note))
  message(note)
}

# Evaluates the user's own code, and says what was being done if that fails.
explain_failure <- function(code, ...) {
  withCallingHandlers(code, error = function(error) {
    if (!inherits(error, "marginsfast_error")) abort(..., ": ", conditionMessage(error))
  })
}

enumerate <- function(items, conjunction = "and", most = 8L) {
  if (length(items) > most) {
    items <- c(items[seq_len(most - 1L)], paste(length(items) - most + 1L, "more"))
  }
  last <- length(items)
  if (last <= 1L) {
    paste(items, collapse = "")
  } else {
    paste(toString(items[-last]), conjunction, items[last])
  }
}

ticked <- function(names, ...) enumerate(paste0("`", names, "`"), ...)

quoted <- function(values, ...) {
  enumerate(
    if (is.numeric(values)) as_label(values) else encodeString(as.character(values), quote = "\""),
    ...
  )
}

as_label <- function(values) {
  labels <- if (is.numeric(values)) {
    trimws(formatC(values, digits = 7L, format = "fg", decimal.mark = "."))
  } else {
    as.character(values)
  }
  labels[is.na(labels)] <- "NA"
  labels
}

# Every digit before the point stays, so that a year is still a year.
rounded <- function(x, digits) signif(x, pmax(digits, ceiling(log10(abs(x)))))

with_commas <- function(count) {
  formatC(count, format = "f", digits = 0L, big.mark = ",", decimal.mark = ".")
}

counted <- function(count, noun) paste0(with_commas(count), " ", noun, if (count != 1) "s")

describe_value <- function(value) {
  if (is.atomic(value) && length(value) == 1L && !is.object(value)) {
    deparse(value, control = NULL)
  } else {
    paste0(
      if (grepl("^[aeio]", class(value)[1L])) "an " else "a ", class(value)[1L],
      if (is.vector(value)) paste(" of length", length(value))
    )
  }
}

suggestion <- function(wrong, known) {
  known <- known[!is.na(known)]
  if (length(known) == 0L || is.na(wrong)) {
    return("")
  }
  paste0(" Did you mean `", known[which.min(utils::adist(wrong, known, ignore.case = TRUE))], "`?")
}

# Shows each distinct message or warning once, however many fits give it.
once_each <- function(code) {
  seen <- NULL
  muffle_repeats <- function(restart) {
    function(condition) {
      if (conditionMessage(condition) %in% seen) {
        invokeRestart(restart)
      }
      seen <<- c(seen, conditionMessage(condition))
    }
  }
  withCallingHandlers(
    code,
    marginsfast_message = muffle_repeats("muffleMessage"),
    marginsfast_warning = muffle_repeats("muffleWarning")
  )
}
