# Each kind of hypothesis as values that are zero under it: their `label`, `estimate`, `gradient` in
# the rows of the table, `draws` if the table has any, and whether they are `logged` ratios.
#
# `estimates` holds the `estimate`, `error`, `logged` and `draws` of the rows that `terms` names.
read_hypothesis <- function(hypothesis, estimates, terms) {
  if (is.function(hypothesis)) {
    return(function_hypothesis(hypothesis, estimates, terms))
  }
  if (is.numeric(hypothesis)) {
    weights <- read_weights(hypothesis, terms)
    return(linear_hypothesis(colnames(weights), sparse_gradient(weights), estimates))
  }
  if (is_named_hypothesis(hypothesis)) {
    return(named_hypothesis(hypothesis, estimates, terms))
  }
  if (!is.character(hypothesis) || length(hypothesis) == 0L || anyNA(hypothesis)) {
    abort(
      "`hypothesis` must be \"pairwise\", \"reference\", \"sequential\", \"joint\", equations, ",
      "weights or a function, not ", describe_value(hypothesis), "."
    )
  }
  equation_hypothesis(hypothesis, estimates, terms)
}

hypothesis_names <- c("pairwise", "reference", "sequential", "joint")

is_named_hypothesis <- function(hypothesis) {
  is.character(hypothesis) && length(hypothesis) == 1L && hypothesis %in% hypothesis_names
}

# Rows against each other, or for "joint" against no effect. All are of one measure, and ratios are
# tested as logarithms.
named_hypothesis <- function(kind, estimates, terms) {
  logged <- estimates$logged[1L]
  slopes <- rep(1, length(terms))
  if (logged) {
    slopes <- 1 / estimates$estimate
    estimates$estimate <- log(estimates$estimate)
    estimates$draws <- if (!is.null(estimates$draws)) suppressWarnings(log(estimates$draws))
  }
  tests <- if (kind == "joint") {
    linear_hypothesis(terms, new_gradient(seq_along(terms), seq_along(terms), 1), estimates)
  } else {
    pairs <- compared_rows(kind, length(terms))
    names <- ifelse(grepl(" ", terms, fixed = TRUE), paste0("[", terms, "]"), terms)
    labels <- paste(names[pairs$later], if (logged) "/" else "-", names[pairs$earlier])
    signs <- rep(c(1, -1), each = length(labels))
    gradient <- new_gradient(c(pairs$later, pairs$earlier), rep(seq_along(labels), 2L), signs)
    linear_hypothesis(labels, gradient, estimates)
  }
  tests$gradient$slope <- tests$gradient$slope * slopes[tests$gradient$from]
  c(tests, logged = logged)
}

compared_rows <- function(kind, count) {
  before <- seq_len(count - 1L)
  switch(
    kind,
    pairwise = list(
      later = sequence(count - before, from = before + 1L),
      earlier = rep(before, count - before)
    ),
    reference = list(later = before + 1L, earlier = rep(1L, count - 1L)),
    sequential = list(later = before + 1L, earlier = before)
  )
}

# From a matrix with a column for each test.
sparse_gradient <- function(slopes) {
  used <- which(is.na(slopes) | slopes != 0, arr.ind = TRUE)
  new_gradient(used[, 1L], used[, 2L], slopes[used])
}

# A matrix with a row for each row of the table, and a column for each test.
read_weights <- function(hypothesis, terms) {
  weights <- as.matrix(hypothesis)
  if (!all(is.finite(weights))) {
    abort("The weights in `hypothesis` must be finite.")
  }
  if (!is.null(rownames(weights))) {
    chosen <- term_positions(rownames(weights), terms)
    weights <- crossprod(outer(chosen, seq_along(terms), `==`), weights)
  }
  if (nrow(weights) != length(terms) || ncol(weights) == 0L) {
    abort(
      "`hypothesis` needs a weight for each of the table's ", counted(length(terms), "row"),
      ", down each column, but has ", nrow(weights), "."
    )
  }
  colnames(weights) <- fill_names(
    colnames(weights),
    apply(weights, 2L, describe_combination, terms)
  )
  weights
}

describe_combination <- function(weights, terms) {
  used <- weights != 0
  sizes <- abs(weights[used])
  factors <- ifelse(sizes == 1, "", paste(as_label(sizes), "* "))
  parts <- paste0(ifelse(weights[used] < 0, "- ", "+ "), factors, terms[used])
  if (any(used)) sub("^\\+ ", "", paste(parts, collapse = " ")) else "0"
}

# Rows go by their names, or else as `b1`, `b2` and so on.
term_positions <- function(names, terms) {
  positions <- match(names, c(terms, paste0("b", seq_along(terms))))
  if (anyNA(positions)) {
    unknown <- names[is.na(positions)][1L]
    abort(
      "`hypothesis` names `", unknown, "`, which is not a row of the table.",
      suggestion(unknown, c(terms, hypothesis_names)),
      " Rows can also be called `b1`, `b2` and so on."
    )
  }
  (positions - 1L) %% length(terms) + 1L
}

linear_hypothesis <- function(labels, gradient, estimates) {
  combine <- function(values) {
    core_combine(values, gradient$from, gradient$to, gradient$slope, length(labels))
  }
  list(
    label = labels,
    estimate = c(combine(rbind(estimates$estimate))),
    gradient = gradient,
    draws = if (!is.null(estimates$draws)) combine(estimates$draws)
  )
}

# Equations are frozen and differentiated as the terms of a formula are, with the table's rows as
# variables.
equation_hypothesis <- function(equations, estimates, terms) {
  # The estimates come twice, since a single value would be frozen as a constant.
  rows <- rbind(estimates$estimate, estimates$estimate, estimates$draws)
  tests <- lapply(unname(equations), function(text) {
    explain_failure(
      evaluate_equation(read_equation(text), rows, terms), "The hypothesis `", text,
      "` cannot be evaluated"
    )
  })
  values <- do.call(cbind, lapply(tests, `[[`, "values"))
  list(
    label = fill_names(names(equations), unname(equations)),
    estimate = values[1L, ],
    gradient = sparse_gradient(do.call(cbind, lapply(tests, `[[`, "gradient"))),
    draws = if (!is.null(estimates$draws)) values[-(1:2), , drop = FALSE]
  )
}

fill_names <- function(names, otherwise) {
  if (is.null(names)) otherwise else ifelse(nzchar(names), names, otherwise)
}

evaluate_equation <- function(expression, rows, terms) {
  names <- all.vars(expression)
  positions <- `names<-`(term_positions(names, terms), names)
  values <- lapply(positions, function(k) rows[, k])
  code <- freeze_equation(expression, values)
  results <- suppressWarnings(eval(code, values, environment(freeze)))
  if (!is.numeric(results) || length(results) != nrow(rows)) {
    abort("The hypothesis `", deparse1(expression), "` does not give one number.")
  }
  gradient <- numeric(length(terms))
  for (name in names) {
    slope <- eval(derivative_code(code, name), lapply(values, `[`, 1L), environment(freeze))
    gradient[positions[name]] <- gradient[positions[name]] + slope
  }
  list(values = results, gradient = gradient)
}

read_equation <- function(text) {
  expression <- explain_failure(str2lang(text), "The hypothesis `", text, "` cannot be read")
  if (is.call(expression) && function_name(expression[[1L]]) %in% c("=", "==")) {
    expression <- call("-", expression[[2L]], expression[[3L]])
  }
  if (
    any(all.names(expression) %in% c(comparisons, "=", "<-")) || length(all.vars(expression)) == 0L
  ) {
    abort(
      "The hypothesis `", text, "` must be one equation in the table's rows, such as \"b1 = b2\"."
    )
  }
  expression
}

freeze_equation <- function(expression, values) {
  findings <- new_findings(length(values[[1L]]))
  code <- freeze(expression, new_place(findings, values, globalenv()))
  if (findings$statistics > 0L) {
    abort(
      "Write `", deparse1(expression), "` out with arithmetic, or give `hypothesis` a function."
    )
  }
  code
}

function_hypothesis <- function(hypothesis, estimates, terms) {
  at <- function(values) {
    explain_failure(hypothesis(`names<-`(values, terms)), "The function in `hypothesis` failed")
  }
  estimate <- at(estimates$estimate)
  if (!is.numeric(estimate) || length(estimate) == 0L) {
    abort("The function in `hypothesis` must return numbers.")
  }
  slopes <- lapply(seq_along(terms), function(k) {
    slope <- if (is.na(estimates$estimate[k])) {
      0 * as.vector(estimate)
    } else {
      row_slope(at, estimates, k)
    }
    if (!is.numeric(slope) || length(slope) != length(estimate)) {
      abort("The function in `hypothesis` must be smooth, but has no slope in `", terms[k], "`.")
    }
    slope
  })
  gradient <- sparse_gradient(do.call(rbind, slopes))
  draws <- if (!is.null(estimates$draws)) {
    do.call(
      rbind,
      lapply(seq_len(nrow(estimates$draws)), function(k) as.vector(at(estimates$draws[k, ])))
    )
  }
  list(
    label = fill_names(names(estimate), paste0("h", seq_along(estimate))),
    estimate = as.vector(estimate),
    gradient = gradient,
    draws = draws
  )
}

# The slope of `f` in row `k`, or `NULL` if none can be found. Moving by standard errors gives the
# steps a scale, even where the estimate is zero.
row_slope <- function(f, estimates, k) {
  values <- estimates$estimate
  size <- max(estimates$error[k], 1e-6 * abs(values[k]), 1e-300, na.rm = TRUE)
  at <- function(value) as.vector(f(replace(values, k, value)))
  base <- at(values[k])
  slope <- attempt(one_sided_slope(at, values[k], base, size / 16))
  if (is.numeric(slope) && !anyNA(slope[!is.na(base)])) slope
}
