# A random intercept: the fit and its effects beside their peers, and at ten times the size.

# A probit with an intercept for each of `groups` groups, of about twenty rows.
mixed_data <- function(groups = 2500, seed = 1) {
  set.seed(seed)
  rows <- 20 * groups
  data <- as.data.frame(setNames(replicate(5, rnorm(rows), simplify = FALSE), paste0("x", 1:5)))
  data$id <- factor(sample.int(groups, rows, replace = TRUE))
  data$treated <- rbinom(groups, 1, 0.5)[data$id]
  intercepts <- rnorm(groups, sd = 0.8)[data$id]
  data$y <- draw_outcome(0.4 * data$x1 - 0.3 * data$x2 + 0.3 * data$treated + intercepts - 0.5)
  data
}

formula <- y ~ x1 + x2 + x3 + x4 + x5 + treated + (1 | id)
data <- mixed_data()

# The peers take from seconds to a minute, so each runs once, with its package already loaded.
invisible(lapply(c("lme4", "glmmTMB", "marginaleffects"), loadNamespace))
time_once <- function(code) system.time(suppressWarnings(code))[["elapsed"]]

ours <- time_call(glm_fast(formula, probit, data))
tmb_time <- time_once(glmmTMB::glmmTMB(formula, data, probit))
glmer_time <- time_once(glmer_fit <- lme4::glmer(formula, data, probit))
publish(
  "mixed",
  rbind(
    versus("Fit, 50,000 rows in 2,500 groups", ours, "glmmTMB", tmb_time),
    versus("Fit, 50,000 rows in 2,500 groups", ours, "glmer", glmer_time),
    versus(
      "Effects of that glmer fit",
      time_call(margins_fast(glmer_fit)),
      "marginaleffects",
      time_once(marginaleffects::avg_slopes(glmer_fit))
    )
  )
)

size_row <- function(groups) {
  inputs <- list(formula = formula, probit = probit, data = mixed_data(groups))
  fit <- glm_fast(formula, probit, inputs$data)
  row <- data.frame(
    Rows = format(20 * groups, big.mark = ",", scientific = FALSE),
    Groups = format(groups, big.mark = ","),
    Fit = show_seconds(time_call(glm_fast(formula, probit, inputs$data))),
    Effects = show_seconds(time_call(margins_fast(fit))),
    Memory = paste(round(peak_memory(glm_fast(formula, probit, data), inputs) / 2^20), "MB")
  )
  message(paste(row, collapse = " | "))
  row
}

publish("mixed-scaling", rbind(size_row(2500), size_row(25000)))
