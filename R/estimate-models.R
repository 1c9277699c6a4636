# One question put to several models, whose answers can then be tested against each other.

is_model_list <- function(x) is.list(x) && !is.object(x)

check_model_list <- function(models) {
  names <- names(models)
  if (length(models) == 0L || is.null(names) || !all(nzchar(names) & !is.na(names))) {
    abort(
      "Give each model in the list a name, as in `list(Base = m1, Full = m2)`. To pool fits to ",
      "imputed data, use `mice::as.mira()` on the list."
    )
  }
  if (anyDuplicated(names)) {
    abort("Two models in the list are named \"", names[duplicated(names)][1L], "\".")
  }
  models
}

estimate_or_pool <- function(fit, ask, options) {
  if (inherits(fit, "mira")) pool_imputations(fit, ask, options) else estimate(fit, ask, options)
}

# A list with the estimates of each model. If their joint covariance is known, their roots are in
# the same coordinates, and their details have the same `joint` mark.
estimate_models <- function(fits, ask, options) {
  in_each <- function(f, ...) {
    once_each(Map(function(name, ...) in_model(name, f(...)), names(fits), ...))
  }
  each <- suppressMessages(settle_options(fits, ask, options), "marginsfast_message")
  if (any(vapply(fits, inherits, NA, "mira")) || !any(options$vce == c("delta", "unconditional"))) {
    return(in_each(function(fit, options) estimate_or_pool(fit, ask, options), fits, each))
  }
  runs <- in_each(function(fit, options) run_job(make_job(fit, ask, options)), fits, each)
  if (!all(vapply(runs, allows_influence, NA))) {
    # Data that is not in memory gets the same errors, though no covariance between its models.
    if (all(vapply(runs, allows_sandwich, NA))) {
      runs <- lapply(runs, function(run) replace(run, "choice", list(influence_choice(run))))
    }
    return(in_each(estimate_run, runs))
  }
  runs <- with_default_clusters(runs, options)
  inferences <- joint_inference(runs)
  if (any(unlist(Map(needs_deviations, runs, inferences)))) {
    runs <- lapply(runs, with_deviations)
    inferences <- joint_inference(runs)
  }
  # Tables know by this number that they share coordinates, since another call would not give it.
  mark <- sum(inferences[[1L]]$meat, vapply(inferences, function(one) sum(one$root), 0))
  marked <- function(run, inference) {
    estimates <- conclude(run, inference)
    estimates$details[c("joint", "joint_rows")] <- list(mark, inference$rows)
    estimates
  }
  in_each(marked, runs, inferences)
}

# A panel's units are its clusters by default, and then they must be those of the other models too.
with_default_clusters <- function(runs, options) {
  chose <- function(run) {
    defaults <- run$job$model$covariance_defaults
    !is.null(defaults$vcov) && !isTRUE(defaults$by_default)
  }
  clustered <- vapply(runs, function(run) run$choice$kind == "cluster", NA)
  if (any(clustered) && is.null(options$vcov) && !any(vapply(runs, chose, NA))) {
    vcov <- runs[clustered][[1L]]$choice$vcov
    runs[!clustered] <- lapply(runs[!clustered], function(run) {
      run$job$options$vcov <- vcov
      replace(run, "choice", list(choose_covariance(run$job$model, run$job$options)))
    })
  }
  runs
}

# Says which model a refusal is about.
in_model <- function(name, code) {
  withCallingHandlers(code, marginsfast_error = function(error) {
    abort("In the model \"", name, "\": ", conditionMessage(error))
  })
}

# One table, with the models' names in `column` and each effect's rows together.
models_table <- function(each, level, column = "model") {
  tables <- Map(each, names(each), f = function(estimates, name) {
    named <- `names<-`(list(rep(name, length(estimates$estimate))), column)
    at <- unclash(estimates$key$at, "_at", column)
    estimates$key$at <- append(at, named, !is.null(estimates$details$outcomes))
    estimates$details$model_name <- name
    new_table(estimates, level)
  })
  if (length(unique(lapply(tables, names))) > 1L) {
    abort("Models with one outcome and models with several cannot share a table.")
  }
  joined <- do.call(rbind, unname(tables))
  effect <- row_groups(joined, setdiff(names(joined), c(number_columns, column)))
  `row.names<-`(joined[order(effect), ], NULL)
}
