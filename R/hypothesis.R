# Each kind of hypothesis as values that are zero under it: their `label`, `estimate`, `gradient`
# in the rows of the table, and their `draws` if the table has any.
read_hypothesis <- function(hypothesis, estimates, terms) {
  if (is.function(hypothesis)) {
    return(function_hypothesis(hypothesis, estimates, terms))
  }
  if (is.numeric(hypothesis)) {
    return(linear_hypothesis(read_weights(hypothesis, terms), estimates))
  }
  if (!is.character(hypothesis) || length(hypothesis) == 0L || anyNA(hypothesis)) {
    abort(
      "`hypothesis` must be \"pairwise\", \"reference\", \"sequential\", \"joint\", equations, ",
      "weights or a function, not ", describe_value(hypothesis), "."
    )
  }
  if (identical(hypothesis, "joint")) {
    return(null_hypothesis(estimates, terms))
  }
  if (length(hypothesis) == 1L && hypothesis %in% c("pairwise", "reference", "sequential")) {
    return(linear_hypothesis(difference_weights(hypothesis, terms), estimates))
  }
  equation_hypothesis(hypothesis, estimates, terms)
}

# Each row against no effect, on the scale that the table tests it on.
null_hypothesis <- function(estimates, terms) {
  count <- length(terms)
  check_table_size(count, count)
  values <- estimates$estimate
  logged <- rep_len(estimates$scale == "log", count)
  list(
    label = terms,
    estimate = replace(values, logged, log(values[logged])),
    gradient = diag(ifelse(logged, 1 / values, 1), count)
  )
}

difference_weights <- function(kind, terms) {
  count <- length(terms)
  if (count < 2L) {
    abort("`hypothesis = \"", kind, "\"` compares rows, but the table has only one.")
  }
  check_table_size(if (kind == "pairwise") choose(count, 2) else count - 1, count)
  pairs <- switch(
    kind,
    pairwise = which(lower.tri(diag(count)), arr.ind = TRUE),
    reference = cbind(2:count, 1L),
    sequential = cbind(2:count, 2:count - 1L)
  )
  names <- ifelse(grepl(" ", terms, fixed = TRUE), paste0("[", terms, "]"), terms)
  weights <- matrix(
    0,
    count,
    nrow(pairs),
    dimnames = list(NULL, paste(names[pairs[, 1L]], "-", names[pairs[, 2L]]))
  )
  weights[cbind(c(pairs), seq_len(nrow(pairs)))] <- rep(c(1, -1), each = nrow(pairs))
  weights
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
      suggestion(unknown, c(terms, "pairwise", "reference", "sequential", "joint")),
      " Rows can also be called `b1`, `b2` and so on."
    )
  }
  (positions - 1L) %% length(terms) + 1L
}

linear_hypothesis <- function(weights, estimates) {
  combine <- function(values) {
    missing <- is.na(values)
    replace(replace(values, missing, 0) %*% weights, missing %*% abs(weights) > 0, NA)
  }
  list(
    label = colnames(weights),
    estimate = c(combine(rbind(estimates$estimate))),
    gradient = unname(weights),
    draws = if (!is.null(estimates$draws)) unname(combine(estimates$draws))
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
    gradient = do.call(cbind, lapply(tests, `[[`, "gradient")),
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
  gradient <- do.call(rbind, slopes)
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
