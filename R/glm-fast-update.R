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
    old <- lapply(object$absorbed$written, str2lang)
    absorbed <- lapply(new$absorbed %||% list(quote(.)), function(way) {
      if (identical(way, quote(.))) old else way
    })
    object$call$formula <- join_bars(update(formula(object$terms), new$formula), unlist(absorbed))
    if (isTRUE(object$absorbed$implied)) {
      object$call$correction <- "none"
    }
    call$formula. <- NULL
  }
  call$object <- list(call = object$call)
  eval(call, parent.frame())
}
