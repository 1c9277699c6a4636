gappy_women <- function() transform(women, age = replace(age, id == 1, NA))

# Each is a `glm_fast` fit and its `glm`.
make_twins <- function(gappy = gappy_women()) {
  calls <- alist(
    f(lfp ~ poly(educ, 2) + age * place, binomial("probit"), gappy, na.action = na.exclude),
    f(factor(lfp) ~ age + school, binomial("cloglog"), gappy, count, offset = exper / 50),
    f(cbind(kids5, kids618 + 1) ~ age + school, binomial, gappy),
    f(hours ~ age + school, gaussian, gappy, count)
  )
  lapply(calls, function(call) {
    fast <- `[[<-`(call, 1, quote(glm_fast))
    fast$vcov <- "model"
    list(eval(fast), eval(`[[<-`(call, 1, quote(tight_glm))))
  })
}

expect_twins <- function(method, ..., fits = get("twins", parent.frame()), tolerance = 1e-7) {
  for (pair in fits) {
    testthat::expect_equal(method(pair[[1]], ...), method(pair[[2]], ...), tolerance = tolerance)
  }
}
