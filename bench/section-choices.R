# Ordered and multinomial models beside their peers, which are slow enough to time once.
time_once <- function(code) system.time(suppressMessages(code))[["elapsed"]]

ordered <- ordered_workload()
multinomial <- multinomial_workload()
formula <- ordered$formula
fits <- c(
  clm = time_once(ordinal::clm(formula, data = ordered$data, link = "probit")),
  polr = time_once(MASS::polr(formula, ordered$data, method = "probit"))
)

# These fits have their Hessians already, so marginaleffects need not refit.
few_ordered <- ordered_workload(2e4)$data
few_multinomial <- multinomial_workload(2e4)$data
polr <- MASS::polr(formula, few_ordered, method = "probit", Hess = TRUE)
multinom <- nnet::multinom(formula, few_multinomial, Hess = TRUE, model = TRUE, trace = FALSE)

effects <- function(name, family, data, theirs) {
  ours <- glm_fast(formula, family, data)
  peer <- time_once(marginaleffects::avg_slopes(theirs, newdata = data))
  job <- paste0("Effects with errors, ", name, ", 20,000 rows")
  rbind(
    versus(job, time_call(margins_fast(ours)), "marginaleffects", peer),
    versus(
      paste("The same, from the", class(theirs)[1], "fit"),
      time_call(margins_fast(theirs)),
      "marginaleffects",
      peer
    )
  )
}

publish(
  "choices",
  rbind(
    versus(
      "Ordered probit, 200,000 rows",
      time_call(glm_fast(formula, ordered_probit(), ordered$data)),
      names(which.min(fits)),
      min(fits)
    ),
    versus(
      "Multinomial logit, 200,000 rows",
      time_call(glm_fast(formula, multinomial_logit(), multinomial$data)),
      "multinom",
      time_once(nnet::multinom(formula, multinomial$data, trace = FALSE))
    ),
    effects("ordered", ordered_probit(), few_ordered, polr),
    effects("multinomial", multinomial_logit(), few_multinomial, multinom)
  )
)
