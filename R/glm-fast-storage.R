# A fit holds each column once. In memory its model frame and its data could share them, but
# `saveRDS()` would write both. So the frame is stored without the data's own columns, and gets them
# back whenever it is taken from the fit.

# `shared` has the name in `data` of each column that is left out, and `rows` those that were
# fitted.
store_frame <- function(frame, data) {
  sources <- if (is.list(data)) core_find_sources(frame, data)
  shared <- names(data)[sources]
  found <- which(match(shared, names(data)) == sources & nzchar(shared))
  if (length(found) == 0L) {
    return(frame)
  }
  class(frame) <- NULL
  frame[found] <- list(NULL)
  stored <- list(
    frame = frame,
    places = found,
    shared = shared[found],
    rows = attr(sources, "rows")
  )
  `class<-`(stored, "marginsfast_stored_frame")
}

restore_frame <- function(stored, data) {
  columns <- .subset(data, .subset2(stored, "shared"))
  rows <- .subset2(stored, "rows")
  if (length(columns) == 0L || anyNA(names(columns))) {
    abort("The fit's `data` has lost columns that its model frame needs. Refit the model.")
  }
  frame <- .subset2(stored, "frame")
  frame[.subset2(stored, "places")] <- if (is.null(rows)) columns else core_row_views(columns, rows)
  `class<-`(frame, "data.frame")
}

#' @export
`[[.glm_fast` <- function(x, ...) {
  part <- .subset2(x, ...)
  if (inherits(part, "marginsfast_stored_frame")) restore_frame(part, .subset2(x, "data")) else part
}

#' @export
`$.glm_fast` <- function(x, name) `[[.glm_fast`(x, name, exact = FALSE)

# A function that made the data and the formula, and has returned, would be saved with one more copy
# of the data. The formula gets its other variables alone.
without_own_data <- function(formula, data) {
  env <- environment(formula)
  if (is.null(env) || identical(env, topenv(env)) || is_running(env)) {
    return(formula)
  }
  is_data <- function(name) {
    # `substitute()` gives a variable's value without running an argument that was never used.
    value <- eval(call("substitute", as.name(name)), env)
    # Comparing the values of an equal copy would take longer than the fit.
    shares <- is.list(value) && is.list(data) && !anyNA(core_find_sources(value, data))
    shares && identical(value, data)
  }
  own <- setdiff(Filter(is_data, names(env)), all.vars(formula))
  others <- if (length(own) > 0L) attempt(mget(setdiff(names(env), own), env))
  if (is.null(others) || inherits(others, "error")) {
    return(formula)
  }
  copy <- list2env(others, parent = parent.env(env))
  # A formula among them would lead back to the data.
  for (name in names(others)[vapply(others, inherits, NA, "formula")]) {
    if (identical(environment(copy[[name]]), env)) environment(copy[[name]]) <- copy
  }
  environment(formula) <- copy
  formula
}

is_running <- function(env) any(vapply(sys.frames(), identical, NA, env))
