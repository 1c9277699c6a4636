# Robust, clustered and bootstrap errors beside their peers.
small <- fit_glm(mroz_workload())
workload <- plain_workload()
data <- workload$data
data$cluster <- sample.int(1000, nrow(data), replace = TRUE)
fit <- glm(workload$formula, probit, data)

robust <- time_call(sandwich::sandwich(fit))
clustered <- time_call(sandwich::vcovCL(fit, cluster = data$cluster))
covariance <- function(vcov) {
  model <- marginsfast:::as_model(fit)
  marginsfast:::coefficient_covariance(
    model,
    marginsfast:::choose_covariance(model, list(vcov = vcov))
  )
}

data$few <- sample.int(50, nrow(data), replace = TRUE)
data$group <- sample.int(20, nrow(data), replace = TRUE)
fast <- glm_fast(workload$formula, probit, data)
default <- time_call(margins_fast(fast))
against_default <- function(what, seconds) {
  figure(what, paste0(show_ratio(seconds / default), " (", show_seconds(seconds), ")"))
}

publish(
  "influence",
  rbind(
    against_default("The default call", default),
    against_default("Unconditional", time_call(margins_fast(fast, vce = "unconditional"))),
    against_default(
      "Unconditional, by 20 groups",
      time_call(margins_fast(fast, by = "group", vce = "unconditional"))
    ),
    against_default("The jackknife, 50 clusters", time_call(margins_fast(fast, vcov = ~few))),
    against_default("A list of two models", time_call(margins_fast(list(A = fast, B = fast))))
  )
)

publish(
  "errors",
  rbind(
    versus(
      "999 bootstrap replicates, mroz87",
      time_call(margins_fast(small, vce = "bootstrap")),
      "loop over fastglmPure",
      time_call(bootstrap_by_hand(small))
    ),
    versus("Robust covariance, plain", time_call(covariance("robust")), "sandwich", robust),
    versus(
      "The same, with effects",
      time_call(margins_fast(fit, vcov = "robust")),
      "sandwich",
      robust
    ),
    versus("1,000 clusters, plain", time_call(covariance(~cluster)), "vcovCL", clustered),
    versus(
      "The same, with effects",
      time_call(margins_fast(fit, vcov = ~cluster)),
      "vcovCL",
      clustered
    )
  )
)
