# R's own method would bracket `x | id`, which is a random intercept. A `.` stands for what was on
# its own side of the bar.
#' @export
update.glm_fast <- function(object, formula., ...) {
  call <- match.call()
  call[[1L]] <- quote(stats::update.default)
  new <- if (!missing(formula.)) split_bars(as.formula(formula.))
  if (is.null(c(new$absorbed, object$absorbed))) {
    return(NextMethod())
  }
  if (!is.null(new)) {
    if (!is.null(new$random)) {
      abort("A model can have fixed effects, after `|`, or a random intercept, but not both.")
    }
    object$call <- updated_call(object, new)
    call$formula. <- NULL
  }
  call$object <- list(call = object$call)
  eval(call, parent.frame())
}

updated_call <- function(fit, new) {
  call <- fit$call
  covariates <- formula(fit$terms)
  old <- lapply(fit$absorbed$written, str2lang)
  if (isTRUE(fit$absorbed$implied) && is.null(new$absorbed)) {
    # The user wrote these factors as terms, and may take them out as such.
    covariates[[3L]] <- Reduce(add_summand, old, covariates[[3L]])
    call$formula <- update(covariates, new$formula)
    return(call)
  }
  absorbed <- lapply(new$absorbed %||% list(quote(.)), function(way) {
    if (identical(way, quote(.))) old else way
  })
  call$formula <- join_bars(update(covariates, new$formula), unlist(absorbed))
  if (isTRUE(fit$absorbed$implied)) {
    call$correction <- "none"
  }
  call
}
