# Each kind of hypothesis as quantities that are zero under it. The result is a gradient in the rows
# of the table, with each quantity's `label` and stacked `values`.
#
# `rows` has the stacked `values` and the `errors` of the rows that `terms` names, and says whether
# they are `logged` ratios.
read_hypothesis <- function(hypothesis, rows, terms) {
  if (is.function(hypothesis)) {
    function_hypothesis(hypothesis, rows, terms)
  } else if (is.numeric(hypothesis)) {
    weights <- read_weights(hypothesis, terms)
    new_hypothesis(colnames(weights), sparse_gradient(weights), rows)
  } else if (is_named_hypothesis(hypothesis)) {
    named_hypothesis(hypothesis, rows, terms)
  } else if (is.character(hypothesis) && length(hypothesis) > 0L && !anyNA(hypothesis)) {
    equation_hypothesis(hypothesis, rows, terms)
  } else {
    abort(
      "`hypothesis` must be \"pairwise\", \"reference\", \"sequential\", \"joint\", equations, ",
      "weights or a function, not ", describe_value(hypothesis), "."
    )
  }
}

# The gradient of a linear hypothesis gives its values too.
new_hypothesis <- function(label, gradient, rows, values = combine_columns(rows$values, gradient)) {
  c(gradient, list(label = label, values = values))
}

hypothesis_names <- c("pairwise", "reference", "sequential", "joint")

is_named_hypothesis <- function(hypothesis) {
  is.character(hypothesis) && length(hypothesis) == 1L && hypothesis %in% hypothesis_names
}

# Later rows against earlier ones, or for "joint" each row against no effect.
named_hypothesis <- function(kind, rows, terms) {
  all <- seq_along(terms)
  if (kind == "joint") {
    return(new_hypothesis(terms, new_gradient(all, all, 1, length(all)), rows))
  }
  # How many of the rows that follow it each row is compared with.
  reach <- length(all) - all
  reach <- switch(kind, pairwise = reach, reference = reach * (all == 1L), sequential = reach > 0L)
  earlier <- rep(all, reach)
  later <- sequence(reach, from = all + 1L)
  names <- ifelse(grepl(" ", terms, fixed = TRUE), paste0("[", terms, "]"), terms)
  labels <- paste(names[later], if (rows$logged[1L]) "/" else "-", names[earlier])
  signs <- rep(c(1, -1), each = length(labels))
  gradient <- new_gradient(c(later, earlier), rep(seq_along(labels), 2L), signs, length(labels))
  new_hypothesis(labels, gradient, rows)
}

# From a matrix with a column for each test.
sparse_gradient <- function(slopes) {
  used <- unname(which(is.na(slopes) | slopes != 0, arr.ind = TRUE))
  new_gradient(used[, 1L], used[, 2L], as.double(slopes[used]), ncol(slopes))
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
  `colnames<-`(weights, fill_names(colnames(weights), apply(weights, 2L, write_weights, terms)))
}

write_weights <- function(weights, terms) {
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

fill_names <- function(names, otherwise) {
  if (is.null(names)) otherwise else ifelse(nzchar(names), names, otherwise)
}

equation_hypothesis <- function(equations, rows, terms) {
  tests <- lapply(equations, function(text) {
    explain_failure(
      evaluate_equation(read_equation(text), rows$values, terms), "The hypothesis `", text,
      "` cannot be evaluated"
    )
  })
  bind <- function(name) do.call(cbind, lapply(tests, `[[`, name))
  labels <- fill_names(names(equations), unname(equations))
  new_hypothesis(labels, sparse_gradient(bind("slopes")), values = bind("values"))
}

read_equation <- function(text) {
  equation <- explain_failure(str2lang(text), "The hypothesis `", text, "` cannot be read")
  if (is.call(equation) && function_name(equation[[1L]]) %in% c("=", "==")) {
    equation <- call("-", equation[[2L]], equation[[3L]])
  }
  if (any(all.names(equation) %in% c(comparisons, "=", "<-")) || length(all.vars(equation)) == 0L) {
    abort(
      "The hypothesis `", text, "` must be one equation in the table's rows, such as \"b1 = b2\"."
    )
  }
  equation
}

# An equation is frozen and differentiated as a term of a formula is, with the table's rows as its
# variables.
evaluate_equation <- function(equation, stacked, terms) {
  names <- all.vars(equation)
  positions <- `names<-`(term_positions(names, terms), names)
  # The estimates come twice, since a single value would be frozen as a constant.
  values <- lapply(positions, function(k) c(stacked[1L, k], stacked[, k]))
  findings <- new_findings(nrow(stacked) + 1L)
  code <- freeze(equation, new_place(findings, values, globalenv()))
  if (findings$statistics > 0L) {
    abort("Write `", deparse1(equation), "` out with arithmetic, or give `hypothesis` a function.")
  }
  results <- suppressWarnings(eval(code, values, environment(freeze)))
  if (!is.numeric(results) || length(results) != nrow(stacked) + 1L) {
    abort("The hypothesis `", deparse1(equation), "` does not give one number.")
  }
  slopes <- numeric(length(terms))
  for (name in names) {
    slope <- eval(derivative_code(code, name), lapply(values, `[`, 1L), environment(freeze))
    slopes[positions[name]] <- slopes[positions[name]] + slope
  }
  list(values = results[-1L], slopes = slopes)
}

function_hypothesis <- function(hypothesis, rows, terms) {
  at <- function(values) {
    explain_failure(hypothesis(`names<-`(values, terms)), "The function in `hypothesis` failed")
  }
  estimates <- rows$values[1L, ]
  result <- at(estimates)
  if (!is.numeric(result) || length(result) == 0L) {
    abort("The function in `hypothesis` must return numbers.")
  }
  base <- as.vector(result)
  slopes <- lapply(seq_along(terms), function(k) {
    moved <- function(value) as.vector(at(replace(estimates, k, value)))
    # Moving by standard errors gives the steps a scale, even where the estimate is zero.
    size <- max(rows$errors[k], 1e-6 * abs(estimates[k]), 1e-300, na.rm = TRUE) / 16
    slope <- if (is.na(estimates[k])) {
      0 * base
    } else {
      attempt(one_sided_slope(moved, estimates[k], base, size))
    }
    if (!is.numeric(slope) || length(slope) != length(base) || anyNA(slope[is.finite(base)])) {
      abort("The function in `hypothesis` must be smooth, but has no slope in `", terms[k], "`.")
    }
    slope
  })
  values <- apply(rows$values, 1L, function(values) as.vector(at(values)), simplify = FALSE)
  slopes <- do.call(rbind, slopes)
  # R names `b["x"] / b["z"]` after its first row, which it no longer is.
  names <- names(result) %||% character(length(base))
  if (!identical(names, terms)) {
    names[names %in% terms & colSums(slopes != 0, na.rm = TRUE) > 1L] <- ""
  }
  labels <- fill_names(names, paste0("h", seq_along(base)))
  new_hypothesis(labels, sparse_gradient(slopes), values = do.call(rbind, values))
}
