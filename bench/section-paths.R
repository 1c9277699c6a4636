# The calls beside the default one, as multiples of it (E) or of the default fit (F).
workload <- plain_workload()
formula <- workload$formula
rows <- nrow(workload$data)
data <- transform(
  workload$data,
  id = sprintf("id%06d", sample.int(1e5, rows, replace = TRUE)),
  period = sample.int(1000, rows, replace = TRUE),
  group = sample.int(500, rows, replace = TRUE),
  weight = runif(rows),
  chosen = runif(rows) > 0.02
)
gappy <- transform(workload$data, x1 = replace(x1, !data$chosen, NA))
table <- data.table::as.data.table(workload$data)
fit <- glm_fast(formula, probit, data)
weighted <- glm_fast(formula, probit, data, weights = weight)

units <- c(E = time_call(margins_fast(fit)), F = time_call(glm_fast(formula, probit, data)))

path <- function(call, seconds, unit = "E") {
  multiple <- paste(signif(seconds / units[[unit]], 3), unit)
  row <- data.frame(Call = call, Time = show_seconds(seconds), Multiple = multiple)
  message(paste(row, collapse = " | "))
  row
}

effects_path <- function(call, ..., model = fit) {
  arguments <- list(model, ...)
  path(call, time_call(do.call(margins_fast, arguments)))
}

publish(
  "paths",
  rbind(
    path("`margins_fast(fit)`, E", units[["E"]]),
    path("`glm_fast()`, F", units[["F"]]),
    path("The fit with 2% of rows missing", time_call(glm_fast(formula, probit, gappy)), "F"),
    path("The fit with `subset`", time_call(glm_fast(formula, probit, data, subset = chosen)), "F"),
    path("The fit to a data.table", time_call(glm_fast(formula, probit, table)), "F"),
    effects_path("`where = \"medians\"`", where = "medians"),
    effects_path("The same, weighted", where = "medians", model = weighted),
    effects_path("The same, by 500 groups", where = "medians", by = "group"),
    effects_path("`where = \"modes\"`", where = "modes"),
    effects_path("`change = \"sd\"`", change = "sd"),
    effects_path("`change = \"iqr\"`", change = "iqr"),
    effects_path("100,000 clusters with text ids", vcov = ~id),
    effects_path("The same, and a second way", vcov = ~ id + period),
    effects_path("`vce = \"simulation\"`", vce = "simulation")
  )
)

saved_size <- function(data) {
  bytes <- function(x) length(serialize(x, NULL, xdr = FALSE))
  show_ratio(bytes(glm_fast(formula, probit, data)) / bytes(data))
}

sizes <- data.frame(
  Data = c("Complete", "2% of rows missing"),
  `A saved fit over its columns` = c(saved_size(workload$data), saved_size(gappy)),
  check.names = FALSE
)
print(sizes)
publish("saved-size", sizes)
