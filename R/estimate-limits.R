# Intervals for a risk at its limit, as in an arm with no events, where the delta method gives none.

# What a score interval needs of each estimate: its `measure`, which is `NA` for the usual interval,
# and the `risk` and effective sample `size` of it and of the base that it is compared with. A
# number needed to treat also gets the standard `error` of its difference.
score_bounds <- function(measure, risk = NA, size = NA, base_risk = NA, base_size = NA) {
  numbers <- cbind(risk, size, base_risk, base_size, error = NA_real_)
  data.frame(measure, numbers)
}

# A score interval needs only the risk and its effective sample size: the number of independent rows
# that would estimate it as precisely. For a risk at its limit, Firth's finite logit tells that. The
# other risks tell by how much clusters or weights shrink it.
limit_bounds <- function(run, estimates) {
  at_limit <- run$averages$verdict %in% c("limit", "fixed")
  options <- run$job$options
  wanted <- any(at_limit) && options$type != "link" && options$vce != "none"
  if (!wanted || !is.null(run$job$model$absorbed)) {
    return(NULL)
  }
  risk <- estimates$estimate
  size <- risk * (1 - risk) / root_variances(estimates$root, estimates$meat)
  independent <- independent_sizes(run)
  ratios <- (independent / size)[which(size > 0)]
  plain <- run$choice$kind == "model" && is.null(run$job$model$survey)
  design_effect <- if (length(ratios) == 0L && plain) 1 else max(1, mean(ratios))
  size[at_limit] <- independent[at_limit] / design_effect
  score_bounds(ifelse(at_limit, "risk", NA), risk, size)
}

independent_sizes <- function(run) {
  job <- run$job
  model <- job$model
  counted <- any(run$choice$weight_type == c("frequency", "trials"))
  scale <- if (counted) 1 else count_rows(model) / count_rows(model, frequencies = TRUE)
  job$link <- logit_link
  firth <- if (is_streamed(model)) streamed_firth(model, scale) else rough_firth(model, scale)
  job$coefficients <- firth$coefficients
  averages <- job_averages(job)
  root <- solve_upper(firth$triangle, kept_rows(firth, averages$jacobian), transpose = TRUE)
  averages$estimate * (1 - averages$estimate) / colSums(root^2)
}

rough_firth <- function(model, scale) {
  weights <- if (!is.null(model$weights)) model$weights * scale
  control <- read_control(list(epsilon = 1e-4 / sum(weights %||% model$design$rows)), firth = 1)
  core_fit(model$design, logit_link, model$outcome, weights, control, model$threads)
}
