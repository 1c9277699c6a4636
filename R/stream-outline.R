# What a streamed model has in place of rows.

# A model without coefficients, whose rows are stand-ins. They have every level and extreme of the
# data, so whatever asks what a variable is like gets the answer for the whole.
outline_problem <- function(examples, stream, riders, family, settings) {
  expressions <- stream_expressions(stream)
  # Whether successes are whole depends on the outcome and the weights together.
  together <- c(expressions, call("c", expressions[[1L]], stream$extras$weights))
  data <- shuffle_apart(pad_rows(examples), together)
  call <- stream$extras
  call$subset <- NULL
  if (!is.null(riders)) {
    call$subset <- rep(c(TRUE, FALSE), c(nrow(data), nrow(riders)))
    padding <- pick_rows(data, rep_len(seq_len(nrow(data)), nrow(riders)))
    data <- bind_rows(list(data, replace(padding, names(riders), shuffle_apart(riders, together))))
  }
  ordinal <- if (family$family == "ordered") all.vars(expressions[[1L]])
  for (name in names(data)[vapply(data, is.factor, NA)]) {
    if (is.ordered(data[[name]]) || identical(name, ordinal) && is.symbol(expressions[[1L]])) {
      check_order(data[[name]], name)
    }
    attr(data[[name]], "orders") <- NULL
  }
  frame <- suppressWarnings(build_frame(stream$terms, data, call, na.omit, 1L))
  if (family$family == "ordered") {
    attr(attr(frame, "terms"), "intercept") <- 1L
  }
  note_false_powers(attr(frame, "terms"))
  design <- frame_design(frame, settings$contrasts)
  problem <- if (is_choice_family(family)) {
    choice_problem(frame, design, family, read_choices(frame, family, NULL), NULL)
  } else {
    list(frame = frame, design = design, outcome = read_outcome(frame, is_binomial(family))$values)
  }
  problem[c("data", "stream", "family")] <- list(data, stream, family["family"])
  problem[c("link", "threads")] <- list(read_link(family), settings$threads)
  with_codes(problem)
}
