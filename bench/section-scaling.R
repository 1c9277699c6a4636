# How time and memory grow with rows, groups, points, levels and threads.
show_share <- function(bytes, whole) {
  paste0(signif(bytes / 1e6, 2), " MB, ", signif(100 * bytes / whole, 2), "%")
}

share_row <- function(what, bytes, whole) figure(what, show_share(bytes, whole))

ratio_row <- function(what, slow, fast) {
  times <- paste0(" (", show_seconds(slow), ", ", show_seconds(fast), ")")
  figure(what, paste0(show_ratio(slow / fast), times))
}

thread_row <- function(name, workload) {
  times <- lapply(1:2, function(threads) time_call(fit_fast(workload, threads = threads)))
  ratio_row(paste0("One thread over two, fit, ", name), times[[1]], times[[2]])
}

group_row <- function(name, workload) {
  data <- workload$data
  data$group <- sample.int(1000, nrow(data), replace = TRUE)
  fit <- glm(workload$formula, probit, data)
  grouped <- time_call(margins_fast(fit, by = "group"))
  ratio_row(
    paste0("`by` with 1,000 groups over none, ", name),
    grouped,
    time_call(margins_fast(fit))
  )
}

memory_rows <- function(workload) {
  fit <- fit_glm(workload)
  matrix <- 8 * nobs(fit) * length(coef(fit))
  grid <- list(x1 = seq(-1, 1, length.out = 50))
  rbind(
    share_row(
      "Extra memory over the model matrix, effects",
      peak_memory(margins_fast(fit), list(fit = fit)),
      matrix
    ),
    share_row(
      "The same, `at` 50 points",
      peak_memory(margins_fast(fit, at = grid), list(fit = fit, grid = grid)),
      matrix
    ),
    share_row(
      "The same, fit",
      peak_memory(glm_fast(formula, binomial("probit"), data), workload),
      matrix
    ),
    ratio_row(
      "One of 50 `at` points over one call",
      time_call(margins_fast(fit, at = grid)) / 50,
      time_call(margins_fast(fit))
    )
  )
}

ten_million_rows <- function() {
  to_table <- function(workload) {
    force(workload)
    time_call(margins_fast(workload$formula, workload$data, family = probit))
  }
  at_a_million <- to_table(plain_workload())
  huge <- plain_workload(1e7)
  bytes <- peak_memory(margins_fast(formula, data, family = binomial("probit")), huge)
  rbind(
    ratio_row("Formula to table, 10,000,000 rows over 1,000,000", to_table(huge), at_a_million),
    share_row("Its extra memory over the data's", bytes, as.numeric(object.size(huge$data))),
    thread_row("10,000,000 rows", huge)
  )
}

seconds_row <- function(what, seconds) figure(what, show_seconds(seconds))

levels <- dummies_workload(occupations = 2000)
publish(
  "scaling",
  rbind(
    memory_rows(plain_workload()),
    ten_million_rows(),
    thread_row("plain", plain_workload()),
    thread_row("rich", rich_workload()),
    group_row("plain", plain_workload()),
    group_row("plain, 100,000 rows", plain_workload(1e5)),
    seconds_row(
      "Formula to table, a 2,000-level factor",
      time_call(margins_fast(levels$formula, levels$data, family = probit))
    ),
    seconds_row(
      "`library(marginsfast)`",
      median(replicate(5, callr::r(function() system.time(library(marginsfast))[["elapsed"]])))
    )
  )
)
