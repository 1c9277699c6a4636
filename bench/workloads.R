# Seeded workloads. Each gives `data` and a `formula` whose outcome follows a probit, and names a
# `numeric` variable, a `second` one and a categorical `exposure` for the functions that need them.
draw_outcome <- function(index) as.integer(index + rnorm(length(index)) > 0)

draw_factor <- function(rows, levels) factor(sample.int(levels, rows, replace = TRUE))

draw_normals <- function(rows, count) {
  list2DF(setNames(replicate(count, rnorm(rows), simplify = FALSE), paste0("x", seq_len(count))))
}

new_workload <- function(data, formula, numeric, second, exposure = NULL) {
  environment(formula) <- globalenv()
  list(data = data, formula = formula, numeric = numeric, second = second, exposure = exposure)
}

mroz_workload <- function() {
  formula <- lfp ~ nwifeinc + educ + exper + I(exper^2) + age + kids5 + kids618
  new_workload(marginsfast::mroz87, formula, "age", "educ")
}

# Twenty numeric regressors.
plain_workload <- function(rows = 1e6, seed = 1) {
  set.seed(seed)
  data <- draw_normals(rows, 20)
  formula <- reformulate(names(data), "y")
  data$y <- draw_outcome(Reduce(`+`, Map(`*`, data, seq(-0.3, 0.3, length.out = 20))) - 0.3)
  new_workload(data, formula, "x1", "x2")
}

# A spline, a square, a log, factors and interactions: 48 coefficients.
rich_workload <- function(rows = 2e5, seed = 1) {
  set.seed(seed)
  data <- data.frame(
    age = runif(rows, 20, 65),
    exper = rgamma(rows, 4, 0.4),
    income = exp(rnorm(rows, 10, 0.7)),
    educ = sample(8:20, rows, replace = TRUE),
    kids = rpois(rows, 1),
    lapply(c(female = 2, race = 5, region = 9, industry = 12), draw_factor, rows = rows)
  )
  career <- -3 +
    0.1 * data$educ +
    0.08 * data$exper -
    0.002 * data$exper^2 +
    0.15 * log(data$income)
  home <- 0.3 * sin(data$age / 10) - 0.2 * data$kids * (data$female == "2")
  data$y <- draw_outcome(career + home + 0.03 * as.integer(data$region))
  formula <- y ~ splines::ns(age, 4) +
    exper +
    I(exper^2) +
    log(income) +
    female * (educ + kids + race) +
    region * educ +
    industry
  new_workload(data, formula, "exper", "educ", "race")
}

# Dummies for 50 states and, by default, 200 occupations: 254 coefficients.
dummies_workload <- function(rows = 1e5, seed = 1, occupations = 200) {
  set.seed(seed)
  data <- draw_normals(rows, 5)
  data$state <- draw_factor(rows, 50)
  data$occupation <- draw_factor(rows, occupations)
  levels <- rnorm(50, sd = 0.3)[data$state] + rnorm(occupations, sd = 0.3)[data$occupation]
  data$y <- draw_outcome(0.3 * data$x1 - 0.2 * data$x2 + 0.1 * data$x3 + levels)
  new_workload(data, y ~ x1 + x2 + x3 + x4 + x5 + state + occupation, "x1", "x2", "state")
}

# Data as it comes from a survey file: integers, text, logicals, gaps, weights and calendar years.
messy_workload <- function(rows = 5e5, seed = 1) {
  set.seed(seed)
  data <- data.frame(
    age = sample(18:90, rows, replace = TRUE),
    year = sample(1990:2020, rows, replace = TRUE),
    income = round(exp(rnorm(rows, 10, 0.8))),
    smoker = runif(rows) < 0.2,
    insured = rbinom(rows, 1, 0.8),
    sex = sample(c("female", "male"), rows, replace = TRUE),
    region = sample(state.name[1:12], rows, replace = TRUE),
    weight = rlnorm(rows, 0, 0.5)
  )
  index <- -2 + 0.02 * data$age + 0.5 * data$smoker - 0.01 * (data$year - 2005)
  data$y <- draw_outcome(index + 0.1 * (data$sex == "male"))
  data$income[runif(rows) < 0.05] <- NA
  data$region[runif(rows) < 0.01] <- NA
  formula <- y ~ sex * age + year + I(year^2) + log(income) + smoker + insured + region
  new_workload(data, formula, "age", "income", "smoker")
}

# Regressors held in one matrix column, and a rare outcome.
matrix_workload <- function(rows = 2e5, seed = 1) {
  set.seed(seed)
  data <- data.frame(treated = rbinom(rows, 1, 0.5))
  data$x <- matrix(rnorm(rows * 60), rows)
  data$y <- draw_outcome(-2.8 + 0.3 * data$treated + 0.05 * rowSums(data$x))
  new_workload(data, y ~ treated + x, "x1", "x2", "treated")
}

# Ten numeric regressors and a factor, for an outcome of five levels that `choose` draws.
choice_workload <- function(n, choose) {
  set.seed(1)
  data <- draw_normals(n, 10)
  data$region <- draw_factor(n, 6)
  data$y <- choose(data)
  list(data = data, formula = reformulate(c(paste0("x", 1:10), "I(x1^2)", "region"), "y"))
}

ordered_workload <- function(n = 2e5) {
  choice_workload(n, function(data) {
    index <- with(data, 0.5 * x1 - 0.1 * x1^2 - 0.3 * x2 + 0.2 * x3 + 0.05 * as.integer(region))
    cut(index + rnorm(n), c(-Inf, -1, -0.2, 0.4, 1.3, Inf), letters[1:5], ordered_result = TRUE)
  })
}

multinomial_workload <- function(n = 2e5) {
  choice_workload(n, function(data) {
    utility <- as.matrix(data[1:10]) %*% matrix(rnorm(50, sd = 0.25), 10) - log(-log(runif(5 * n)))
    factor(letters[max.col(utility)])
  })
}

# The plain workload as thirty Parquet `files`, which take 6 GB of the temporary folder. `data` has
# the rows of the last.
parquet_workload <- function() {
  files <- file.path(tempdir(), sprintf("part-%02d.parquet", 1:30))
  for (k in seq_along(files)) {
    workload <- plain_workload(seed = 1 + k)
    arrow::write_parquet(workload$data, files[k], chunk_size = 125000)
  }
  c(workload, list(files = files))
}
