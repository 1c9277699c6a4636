# An unbalanced panel in no order, with states that hold whole units. With `varying`, it has only
# the units whose outcome varies.
make_panel <- function(units = 60, periods = 8, seed = 1, varying = TRUE) {
  set.seed(seed)
  data <- expand.grid(year = seq_len(periods), id = seq_len(units))
  data <- data[sample.int(nrow(data), 0.9 * nrow(data)), ]
  rows <- nrow(data)
  own <- rnorm(units, sd = if (varying) 0.5 else 1.5)
  data$state <- (data$id - 1L) %% 12L + 1L
  data$shift <- sample(letters[1:5], rows, TRUE)
  data$x <- rnorm(rows) + 0.3 * own[data$id]
  data$treated <- rbinom(rows, 1, 0.4)
  data$g <- factor(sample(letters[1:6], rows, TRUE))
  data$born <- rnorm(units, 1970, 10)[data$id]
  data$w <- runif(rows, 0.5, 2)
  index <- 0.5 * data$x + 0.4 * data$treated + own[data$id] + 0.05 * data$year - 0.4
  data$y <- as.integer(index + rnorm(rows) > 0)
  if (varying) data[stats::ave(data$y + 0, data$id, FUN = stats::var) > 0, ] else data
}

# The same uncorrected model with its `ways` absorbed, and as dummies.
panel_twins <- function(right, ways, family, data, ...) {
  formula <- function(...) stats::as.formula(paste("y ~", right, ...))
  list(
    absorbed = glm_fast(
      formula("|", paste(ways, collapse = " + ")),
      family,
      data,
      correction = "none",
      ...
    ),
    dummies = suppressWarnings(glm_fast(
      formula(paste0("+ factor(", ways, ")", collapse = " ")),
      family,
      data,
      ...
    ))
  )
}

# A table's estimates and standard errors.
table_numbers <- function(table) {
  table <- as.data.frame(table)
  unname(as.matrix(table[match("SE", names(table)) - 1:0]))
}

expect_as_dummies <- function(twins, method = margins_fast, ..., tolerance = 1e-6) {
  testthat::expect_equal(
    table_numbers(method(twins$absorbed, ...)),
    table_numbers(suppressWarnings(method(twins$dummies, ...))),
    tolerance = tolerance
  )
}
