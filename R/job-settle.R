# Functions in `at` or `values`, and rules in `change`, depend on the data. Several fits must be
# asked about the same values, so the first fit that has a variable settles them for all.

# The options for each fit.
settle_options <- function(fits, ask, options) {
  if (!has_rules(options$change) && !has_functions(options)) {
    return(rep(list(options), length(fits)))
  }
  # What `change` says of each variable is kept, but not a pair such as `c(from = 30, to = 50)`.
  each <- is.list(options$change) || !is.null(names(options$change)) && has_rules(options$change)
  by_variable <- if (each) as.list(options$change) else list()
  settled <- list()
  lapply(fits, function(fit) {
    job <- make_job(if (inherits(fit, "mira")) fit$analyses[[1L]] else fit, ask, options)
    if (!is.null(job$points$labels)) {
      options$at <<- new_frame(job$points$labels)
    }
    options$values <<- job$values %||% options$values
    moves <- Filter(function(target) isFALSE(target$relative), job$targets)
    names <- vapply(moves, `[[`, "", "variable")
    fresh <- !names %in% names(settled)
    settled[names[fresh]] <<- lapply(moves[fresh], `[[`, "levels")
    own <- options
    if (length(moves) > 0L) {
      own$change <- replace(by_variable, names, settled[names])
    }
    own
  })
}
