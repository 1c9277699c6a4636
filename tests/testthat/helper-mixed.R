# Slow references for mixed models, on one very fine grid and with R's own link functions.

mixed_data <- function(groups = 60, size = 6, sd = 1, link = "logit", slope = 0, seed = 1) {
  withr::local_seed(seed)
  rows <- groups * size
  data <- data.frame(id = sample(rep(seq_len(groups), size)), x = stats::rnorm(rows))
  data$f <- factor(sample(c("a", "b", "c"), rows, replace = TRUE))
  data$between <- stats::rnorm(groups)[data$id]
  data$wave <- sample(12, rows, replace = TRUE)
  index <- -0.3 + 0.7 * data$x + 0.4 * (data$f == "b") + 0.3 * data$between
  random <- stats::rnorm(groups, sd = sd)[data$id] +
    slope * stats::rnorm(groups)[data$id] * data$x
  data$y <- stats::rbinom(rows, 1, stats::make.link(link)$linkinv(index + random))
  data
}

normal_grid <- function(step = 0.05) {
  nodes <- seq(-9, 9, by = step)
  list(nodes = nodes, masses = stats::dnorm(nodes) * step)
}

# Each group's log-likelihood, as a function of the coefficients and then the variance.
reference_groups <- function(formula, data, link, step = 0.05) {
  frame <- stats::model.frame(formula, data)
  matrix <- stats::model.matrix(formula, frame)
  y <- stats::model.response(frame)
  grid <- normal_grid(step)
  function(parameters) {
    index <- drop(matrix %*% utils::head(parameters, -1)) + (stats::model.offset(frame) %||% 0)
    shifts <- sqrt(utils::tail(parameters, 1)) * grid$nodes
    p <- stats::make.link(link)$linkinv(outer(index, shifts, `+`))
    logs <- rowsum(log(y * p + (1 - y) * (1 - p)), data$id)
    peaks <- apply(logs, 1, max)
    peaks + log(drop(exp(logs - peaks) %*% grid$masses))
  }
}

reference_jacobian <- function(f, at, step = 1e-3) {
  sapply(seq_along(at), function(k) {
    along <- function(shift) f(at + shift * (seq_along(at) == k))
    (8 * (along(step) - along(-step)) - along(2 * step) + along(-2 * step)) / (12 * step)
  })
}

reference_mixture <- function(mean, variance, link) {
  grid <- normal_grid(0.1)
  index <- mean + outer(rep_len(sqrt(variance), length(mean)), grid$nodes)
  drop(stats::make.link(link)$linkinv(index) %*% grid$masses)
}

# `quantity` is as in `reference_slope()`. Gives its average and that average's standard error.
reference_delta <- function(quantity, data, parameters, covariance) {
  rows <- quantity(data)
  average <- function(parameters) mean(rows(parameters))
  gradient <- reference_jacobian(average, unname(parameters))
  c(average(unname(parameters)), sqrt(drop(gradient %*% covariance %*% gradient)))
}

estimate_and_error <- function(table, row = 1) {
  unlist(generics::tidy(table)[row, c("estimate", "std.error")], use.names = FALSE)
}
