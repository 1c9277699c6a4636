# What every kind of `glm_fast()` fit starts from, and what each one ends as.

# A model of one index that is yet to be fitted, with its coefficients at zero.
read_problem <- function(frame, family, settings) {
  outcome <- read_outcome(frame, family$family == "binomial")
  design <- frame_design(frame, settings$contrasts)
  names <- coefficient_names(design)
  list(
    frame = frame,
    design = design,
    coefficients = `names<-`(numeric(length(names)), names),
    outcome = outcome$values,
    binary = outcome$binary,
    weights = outcome$weights,
    trials = outcome$trials,
    link = read_link(family),
    family = family,
    threads = choose_threads(settings$threads, as.double(design$rows) * length(names))
  )
}

frame_design <- function(frame, contrasts) {
  if (!is.null(contrasts)) {
    check_contrasts(contrasts, frame)
  }
  make_design(attr(frame, "terms"), frame, contrasts = contrasts)
}

# `own` has the fields that the search found, among them the `kept` coefficients.
new_fit <- function(model, control, own, class = NULL) {
  design <- model$design
  shared <- list(
    format = saved_format,
    family = model$family,
    prior.weights = model$weights,
    rank = length(own$kept),
    converged = TRUE,
    penalty = if (control$firth > 0) "firth" else "none",
    firth = control$firth,
    control = control[c("epsilon", "maxit")],
    terms = attr(model$frame, "terms"),
    model = model$frame,
    na.action = attr(model$frame, "na.action"),
    contrasts = design$contrast_choices,
    xlevels = `names<-`(design$levels, names(design$values))[vapply(design$values, is.factor, NA)]
  )
  `class<-`(c(own, shared), c(class, "glm_fast"))
}
