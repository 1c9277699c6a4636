# A slow reference that shares no code with the package: whole model matrices, R's own link
# functions, and high-order central differences.

central_difference <- function(f, step) {
  weights <- c(4 / 5, -1 / 5, 4 / 105, -1 / 280)
  Reduce(`+`, lapply(1:4, function(k) weights[k] * (f(k * step) - f(-k * step)))) / step
}

with_values <- function(data, ...) {
  values <- c(...)
  for (name in names(values)) {
    data[[name]] <- if (is.factor(data[[name]])) {
      replace(data[[name]], TRUE, values[[name]])
    } else {
      values[[name]]
    }
  }
  data
}

# A quantity is a function of the data that gives a function of the coefficients, with a value for
# each row.
reference_prediction <- function(fit, transform = stats::family(fit)$linkinv) {
  terms <- stats::delete.response(stats::terms(fit))
  function(data) {
    frame <- stats::model.frame(terms, data, xlev = fit$xlevels)
    matrix <- stats::model.matrix(terms, frame, contrasts.arg = fit$contrasts)
    offset <- stats::model.offset(frame) %||% 0
    function(coefficients) transform(drop(matrix %*% coefficients) + offset)
  }
}

reference_slope <- function(quantity, name, elastic = FALSE, step = NULL) {
  force(quantity)
  function(data) {
    step <- step %||% (stats::sd(c(data[[name]], 0)) / 200)
    shifts <- c(-4:-1, 1:4)
    shifted <- lapply(shifts, function(k) {
      quantity(`[[<-`(data, name, value = data[[name]] + k * step))
    })
    function(coefficients) {
      slope <- central_difference(
        function(shift) shifted[[match(round(shift / step), shifts)]](coefficients),
        step
      )
      if (elastic) slope * data[[name]] else slope
    }
  }
}

# `from` and `to` are values, or functions of the observed ones.
reference_change <- function(quantity, name, from, to) {
  force(quantity)
  function(data) {
    at <- function(value) {
      quantity(with_values(
        data,
        stats::setNames(list(if (is.function(value)) value(data[[name]]) else value), name)
      ))
    }
    ends <- list(at(from), at(to))
    function(coefficients) ends[[2]](coefficients) - ends[[1]](coefficients)
  }
}

reference_average <- function(
  fit,
  quantity,
  data,
  weights = rep(1, nrow(data)),
  covariance = stats::vcov(fit)
) {
  rows <- quantity(data)
  average <- function(coefficients) stats::weighted.mean(rows(coefficients), weights)
  coefficients <- stats::coef(fit)
  steps <- 0.01 / sqrt(diag(solve(stats::vcov(fit), tol = 0)))
  jacobian <- vapply(
    seq_along(coefficients),
    function(k) {
      central_difference(
        function(shift) average(replace(coefficients, k, coefficients[k] + shift)),
        steps[k]
      )
    },
    0
  )
  list(
    estimate = average(coefficients),
    error = sqrt(drop(jacobian %*% covariance %*% jacobian)),
    jacobian = jacobian
  )
}

# The default effect of each variable: a slope, or a change from the first level.
reference_quantities <- function(quantity, data, names) {
  unlist(lapply(names, function(name) {
    values <- data[[name]]
    if (is.numeric(values) && !all(values %in% 0:1)) {
      return(reference_slope(quantity, name))
    }
    levels <- sort(unique(values))
    lapply(seq_along(levels)[-1], function(k) {
      reference_change(quantity, name, levels[1], levels[k])
    })
  }))
}

# Compares each value with its own size, where `expect_equal()` would let large values hide small
# ones.
expect_close <- function(actual, expected, tolerance = 1e-8) {
  actual <- as.vector(unlist(actual))
  expected <- as.vector(unlist(expected))
  testthat::expect_identical(is.na(actual), is.na(expected))
  gaps <- abs(actual - expected) / pmax(abs(expected), 1e-300)
  testthat::expect_lt(max(gaps[actual != expected], 0, na.rm = TRUE), tolerance)
}

expect_reference <- function(table, fit, quantities, data, ..., tolerance = 1e-8) {
  expected <- lapply(c(quantities), function(quantity) reference_average(fit, quantity, data, ...))
  expect_close(stats::coef(table), lapply(expected, `[[`, "estimate"), tolerance)
  expect_close(table$SE, lapply(expected, `[[`, "error"), tolerance)
}

expect_same_numbers <- function(actual, expected, tolerance = 1e-8) {
  expect_close(c(stats::coef(actual), actual$SE), c(stats::coef(expected), expected$SE), tolerance)
}

expect_refusal <- function(code, message) {
  testthat::expect_error(code, message, class = "marginsfast_error")
}

expect_caution <- function(code, message) {
  testthat::expect_warning(code, message, class = "marginsfast_warning")
}
