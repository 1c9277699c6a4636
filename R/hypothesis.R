# Each kind of hypothesis as values that are zero under it: their `label`, `estimate`, `gradient`
# in the rows of the table, and their `draws` if the table has any.
read_hypothesis <- function(hypothesis, estimates, terms) {
  count <- length(terms)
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
    return(equation_hypothesis(
      paste0("b", seq_len(count), " = ", as.integer(estimates$scale == "log")),
      estimates,
      terms,
      terms
    ))
  }
  if (length(hypothesis) == 1L && hypothesis %in% c("pairwise", "reference", "sequential")) {
    return(linear_hypothesis(difference_weights(hypothesis, terms), estimates))
  }
  equation_hypothesis(hypothesis, estimates, terms)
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
  if (!is.matrix(hypothesis) && !is.null(names(hypothesis))) {
    check_terms(names(hypothesis), terms)
    weights <- crossprod(outer(names(hypothesis), terms, `==`), weights)
  }
  if (nrow(weights) != length(terms)) {
    abort(
      "`hypothesis` needs a weight for each of the table's ", counted(length(terms), "row"),
      ", down each column, but has ", nrow(weights), "."
    )
  }
  colnames(weights) <- colnames(weights) %||%
    apply(weights, 2L, function(column) {
      used <- column != 0
      parts <- paste0(
        ifelse(column[used] < 0, "- ", "+ "),
        ifelse(abs(column[used]) == 1, "", paste(as_label(abs(column[used])), "* ")), terms[used]
      )
      sub("^\\+ ", "", paste(parts, collapse = " "))
    })
  weights
}

check_terms <- function(names, terms) {
  unknown <- setdiff(names, terms)
  if (length(unknown) > 0L) {
    abort(
      "`hypothesis` names `", unknown[1L], "`, which is not a row of the table.",
      suggestion(unknown[1L], c(terms, "pairwise", "reference", "sequential", "joint")),
      " Rows can also be called `b1`, `b2` and so on."
    )
  }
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
equation_hypothesis <- function(equations, estimates, terms, labels = NULL) {
  numbers <- paste0("b", seq_along(terms))
  positions <- `names<-`(rep(seq_along(terms), 2L), c(terms, numbers))
  tests <- lapply(equations, function(text) {
    expression <- read_equation(text)
    names <- all.vars(expression)
    check_terms(names, names(positions))
    values <- rbind(estimates$estimate, estimates$estimate, estimates$draws)[,
      positions[names],
      drop = FALSE
    ]
    values <- `names<-`(lapply(seq_along(names), function(k) values[, k]), names)
    code <- explain_failure(
      freeze_equation(expression, values), "The hypothesis `", text, "` cannot be evaluated"
    )
    gradient <- numeric(length(terms))
    for (name in names) {
      slope <- eval(derivative_code(code, name), lapply(values, `[`, 1L), environment(freeze))
      gradient[positions[name]] <- gradient[positions[name]] + slope
    }
    list(values = eval(code, values, environment(freeze)), gradient = gradient)
  })
  values <- do.call(cbind, lapply(tests, `[[`, "values"))
  list(
    label = labels %||%
      ifelse(
        nzchar(names(equations) %||% character(length(equations))),
        names(equations),
        equations
      ),
    estimate = values[1L, ],
    gradient = do.call(cbind, lapply(tests, `[[`, "gradient")),
    draws = if (!is.null(estimates$draws)) values[-(1:2), , drop = FALSE]
  )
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
  gradient <- do.call(
    rbind,
    lapply(seq_along(terms), function(k) {
      if (is.na(estimates$estimate[k])) {
        return(numeric(length(estimate)))
      }
      # Moving by standard errors gives the steps a scale, even where the estimate is zero.
      size <- max(estimates$error[k], 1e-6 * abs(estimates$estimate[k]), 1e-300, na.rm = TRUE)
      moved <- function(shift) {
        unname(at(replace(estimates$estimate, k, estimates$estimate[k] + shift * size)))
      }
      eval(
        call("numeric_slope", call("quote", as.call(list(moved, as.name(terms[k])))), terms[k]),
        `names<-`(list(0), terms[k]),
        environment(freeze)
      ) /
        size
    })
  )
  draws <- if (!is.null(estimates$draws)) {
    do.call(
      rbind,
      lapply(seq_len(nrow(estimates$draws)), function(k) unname(at(estimates$draws[k, ])))
    )
  }
  label <- if (is.null(names(estimate))) paste0("h", seq_along(estimate)) else names(estimate)
  list(label = label, estimate = unname(estimate), gradient = gradient, draws = draws)
}
