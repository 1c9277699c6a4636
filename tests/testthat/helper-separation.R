# The rows that some direction separates, by a linear programme. Row i overlaps the others if and
# only if non-negative multiples of the signed rows, its own above zero, can sum to zero.
separated_by_lp <- function(x, y) {
  signed <- t(x * (2 * y - 1))
  rows <- length(y)
  solution <- lpSolve::lp(
    "max",
    rep(1:0, each = rows),
    rbind(cbind(signed, signed), cbind(diag(rows), diag(0, rows))),
    rep(c("=", "<="), c(nrow(signed), rows)),
    rep(0:1, c(nrow(signed), rows))
  )
  stopifnot(solution$status == 0)
  solution$solution[seq_len(rows)] < 0.5
}

sparse_case <- function(seed) {
  withr::local_seed(seed)
  rows <- sample(c(12, 20, 40, 80), 1)
  levels <- function(count) factor(sample(c(1:count, sample(count, rows - count, TRUE, 1:count))))
  data <- data.frame(
    a = levels(4),
    b = levels(3),
    x = round(stats::rnorm(rows), 2),
    k = stats::rpois(rows, 1),
    w = 10^stats::runif(rows, 0, sample(c(0, 2, 5), 1)) * 10^sample(c(-6, 0, 7), 1)
  )
  index <- sample(c(1, 3, 8), 1) * data$x + stats::rnorm(4, sd = 2)[data$a] + data$k - 1
  data$y <- c(0, 1, stats::rbinom(rows, 1, stats::plogis(index))[-(1:2)])
  formulas <- c(y ~ a + b, y ~ a * b, y ~ a + x, y ~ a * x, y ~ a + b + x + k, y ~ b * k + x)
  list(formula = sample(formulas, 1)[[1]], data = data)
}

# The core's fit, with the rows that it finds `separated`.
core_verdict <- function(formula, data, link, weights = NULL, start = NULL) {
  frame <- stats::model.frame(formula, data)
  design <- make_design(attr(frame, "terms"), frame)
  fit <- core_fit(design, new_link(link), data$y, weights, read_control(start = start), 1L)
  moves <- abs(stats::model.matrix(formula, data) %*% fit$diverging)
  fit$separated <- unname(rowSums(moves) > 1e-7) | fit$status == "completely separated"
  fit
}
