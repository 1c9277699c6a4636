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
  marginsfast:::coefficient_covariance(model, marginsfast:::choose_covariance(model, list(vcov = vcov)))
}

publish(
  "errors",
  rbind(
    versus(
      "999 bootstrap replicates, mroz87",
      time_call(margins_fast(small, vce = "bootstrap")),
      "loop over fastglmPure",
      time_call(bootstrap_by_hand(small)),
      20
    ),
    versus("Robust covariance, plain", time_call(covariance("robust")), "sandwich", robust, 10),
    versus(
      "The same, with effects",
      time_call(margins_fast(fit, vcov = "robust")),
      "sandwich",
      robust
    ),
    versus("1,000 clusters, plain", time_call(covariance(~cluster)), "vcovCL", clustered, 10),
    versus(
      "The same, with effects",
      time_call(margins_fast(fit, vcov = ~cluster)),
      "vcovCL",
      clustered
    )
  )
)
