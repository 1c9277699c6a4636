six_regressors <- lfp ~ nwifeinc + educ + exper + age + kids5 + kids618

# The Mroz data with some categorical columns, and a whole-number weight.
women <- transform(
  marginsfast::mroz87,
  school = cut(educ, c(0, 11, 12, 17), c("low", "middle", "high")),
  place = ifelse(city == 1, "town", "country"),
  young = kids5 > 0,
  count = 1 + seq_along(lfp) %% 3,
  id = seq_along(lfp) %% 40
)

# `glm()` stops some way short of the maximum, and takes its covariance from the step before. A
# tighter `epsilon` would also blind it to aliasing, so it is restarted until it stays put.
tight_glm <- function(...) {
  call <- match.call()
  call[[1]] <- quote(stats::glm)
  call$control <- list(epsilon = 1e-10, maxit = 100)
  for (round in 1:40) {
    fit <- suppressWarnings(eval(call, parent.frame()))
    ended <- replace(stats::coef(fit), is.na(stats::coef(fit)), 0)
    if (round > 1 && all(abs(ended - call$start) <= 1e-12 * abs(ended))) {
      break
    }
    call$start <- ended
  }
  fit
}

probit <- function(formula, data = women) stats::glm(formula, stats::binomial("probit"), data)
