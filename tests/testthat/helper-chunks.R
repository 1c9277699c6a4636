# People with columns of every kind, sorted so that no piece is like the whole.
claims_data <- function(n = 1500, seed = 1) {
  withr::local_seed(seed)
  data <- data.frame(
    x = rnorm(n),
    age = sample(20:70, n, replace = TRUE),
    income = exp(rnorm(n, 3)),
    treated = rbinom(n, 1, 0.4),
    urban = runif(n) < 0.3,
    region = sample(c("north", "east", "south", "west"), n, replace = TRUE),
    plan = factor(sample(c("low", "mid", "high"), n, replace = TRUE), c("low", "mid", "high")),
    year = sample(2001:2004, n, replace = TRUE),
    clinic = sample(12L, n, replace = TRUE),
    family = sprintf("f%03d", sample(400L, n, replace = TRUE)),
    w = runif(n, 0.5, 3),
    count = sample(4L, n, replace = TRUE)
  )
  latent <- with(data, 0.5 * x + 0.02 * (age - 45) + 0.4 * treated - 0.3 * (region == "east")) +
    rnorm(n)
  data$y <- as.integer(latent > 0)
  data$grade <- cut(latent, c(-Inf, -0.7, 0, 0.8, Inf), c("d", "c", "b", "a"))
  data <- data[order(data$region, data$year, data$treated), ]
  `rownames<-`(data, NULL)
}

# Runs of rows that each lack levels, with an empty piece in front.
in_pieces <- function(data, count = 7L, ...) {
  pieces <- lapply(split(data, sort(rep_len(seq_len(count), nrow(data)))), droplevels)
  data_chunks(c(list(data[0L, ]), unname(pieces)), identity, ...)
}

expect_same_table <- function(found, expected, tolerance = 1e-8) {
  plain <- function(table) `attributes<-`(as.list(table), list(names = names(table)))
  expect_equal(plain(found), plain(expected), tolerance = tolerance)
  expect_equal(vcov(found), vcov(expected), tolerance = tolerance)
  expect_equal(glance(found), glance(expected), tolerance = tolerance)
  expect_identical(capture.output(print(found)), capture.output(print(expected)))
}

# Makes the same call on the data and on its pieces.
expect_streams <- function(estimator, formula, data, ..., pieces = in_pieces(data)) {
  found <- estimator(formula, data = pieces, ...)
  expect_same_table(found, estimator(formula, data = data, ...))
  invisible(found)
}

# Other processes load the installed package, and not what `load_all()` has loaded here.
skip_unless_installed <- function() {
  skip_if_not(dir.exists(file.path(getNamespaceInfo("marginsfast", "path"), "Meta")))
}
