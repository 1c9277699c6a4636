probit <- binomial("probit")

fit_glm <- function(workload, family = probit) {
  weights <- if (!is.null(workload$data[["weight"]])) quote(weight)
  call <- bquote(glm(.(workload$formula), family, workload$data, weights = .(weights)))
  suppressWarnings(eval(call))
}

fit_fast <- function(workload, family = probit, ...) {
  glm_fast(workload$formula, family, workload$data, ...)
}

fit_fastglm <- function(workload) {
  outcome <- workload$data[[all.vars(workload$formula)[1]]]
  fastglm::fastglm(model.matrix(workload$formula, workload$data), outcome, probit, method = 2)
}

fit_feglm <- function(workload, formula = workload$formula) {
  fixest::feglm(formula, workload$data, probit, nthreads = 2, notes = FALSE)
}

# marginaleffects is slower if it has to look for the data.
with_data <- function(fit) marginaleffects::set_modeldata(fit, fit$data)

# No standard errors, and no regard for the formula.
effects_by_hand <- function(fit) {
  density <- dnorm(qnorm(fit$fitted.values))
  colMeans(sapply(coef(fit), function(coefficient) density * coefficient))
}

bootstrap_by_hand <- function(fit, replicates = 999) {
  x <- model.matrix(fit)
  replicate(replicates, {
    rows <- sample.int(nrow(x), replace = TRUE)
    refit <- fastglm::fastglmPure(x[rows, ], fit$y[rows], probit, start = coef(fit), method = 2)
    mean(dnorm(refit$linear.predictors)) * refit$coefficients
  })
}

with_baseline_kernels <- function(code) {
  chosen <- marginsfast:::core_use_target("baseline")
  on.exit(marginsfast:::core_use_target(chosen))
  code
}
