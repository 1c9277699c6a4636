# Ordered and multinomial models from whole model matrices, sharing no code with the package.

workers <- transform(
  women,
  work = cut(hours, c(-1, 0, 1000, 1900, Inf), c("none", "few", "part", "full")),
  weight = 0.37 + age %% 7 / 3
)

choice_families <- list(ordered_logit(), ordered_probit(), multinomial_logit())

# A function of the data, which gives a function of the coefficients, which gives a matrix with a
# column for each level.
reference_shares <- function(fit) {
  terms <- stats::delete.response(stats::terms(fit))
  function(data) {
    frame <- stats::model.frame(terms, data, xlev = fit$xlevels)
    matrix <- stats::model.matrix(terms, frame)
    function(coefficients) {
      if (fit$family$family == "multinomial") {
        odds <- exp(cbind(0, matrix %*% base::matrix(coefficients, ncol(matrix))))
        return(odds / rowSums(odds))
      }
      slopes <- seq_len(ncol(matrix) - 1)
      index <- drop(matrix[, -1, drop = FALSE] %*% coefficients[slopes]) +
        (stats::model.offset(frame) %||% 0)
      below <- cbind(0, fit$family$linkinv(outer(-index, coefficients[-slopes], `+`)), 1)
      below[, -1, drop = FALSE] - below[, -ncol(below), drop = FALSE]
    }
  }
}

# The quantity, in the sense of `reference_prediction()`, that is one level's probability.
reference_share <- function(fit, level, transform = identity) {
  force(level)
  function(data) {
    shares <- reference_shares(fit)(data)
    function(coefficients) transform(shares(coefficients)[, level])
  }
}

# Each row's score, by differencing its log-probability.
reference_scores <- function(fit, data) {
  shares <- reference_shares(fit)(data)
  own <- cbind(seq_len(nrow(data)), as.integer(fit$y))
  steps <- 0.01 / sqrt(diag(solve(stats::vcov(fit), tol = 0)))
  function(coefficients) {
    sapply(seq_along(coefficients), function(k) {
      moved <- function(shift) log(shares(replace(coefficients, k, coefficients[k] + shift))[own])
      central_difference(moved, steps[k]) * (fit$prior.weights %||% 1)
    })
  }
}

# Checks a table whose rows run through the levels within the quantities that `make` gives.
expect_shares <- function(table, fit, make, data, ..., transform = identity) {
  by_level <- lapply(seq_len(nlevels(fit$y)), function(k) {
    c(make(reference_share(fit, k, transform)))
  })
  expect_reference(table, fit, unlist(do.call(Map, c(list, by_level))), data, ..., tolerance = 1e-6)
}
