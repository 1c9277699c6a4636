options(marginsfast.threads = 2)

# Runs `code` once with each build of the kernels that this processor has.
for_each_target <- function(code) {
  code <- substitute(code)
  frame <- parent.frame()
  chosen <- core_use_target("baseline")
  on.exit(core_use_target(chosen))
  for (target in core_targets()) {
    core_use_target(target)
    eval(code, frame)
  }
}

# Every kind of strip: numbers, products, cells, and cells times numbers.
mixed_formula <- y ~ x + I(x^2) + count + z:x + group * side + side:z + offset(shift)

mixed_rows <- function(rows, seed = 1) {
  withr::local_seed(seed)
  data <- data.frame(
    x = stats::rnorm(rows),
    z = stats::runif(rows),
    count = stats::rpois(rows, 3),
    group = factor(sample(letters[1:5], rows, replace = TRUE)),
    side = stats::runif(rows) > 0.4,
    shift = stats::rnorm(rows, sd = 0.1),
    weight = sample(3, rows, replace = TRUE),
    cluster = sample(30, rows, replace = TRUE)
  )
  index <- 0.5 * data$x - 0.1 * data$count + 0.1 * as.integer(data$group) * data$side
  data$y <- as.integer(index + stats::rnorm(rows) > 0)
  data
}
