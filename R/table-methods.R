#' Methods for tables of estimates
#'
#' The functions that return estimates all return a data frame of class `marginsfast`. These methods
#' apply to the rows that it has now, after any subsetting or sorting.
#'
#' A table keeps the covariance of its estimates and none of the data, so it is small and can be
#' saved. `rbind()` joins tables that have the same columns, and puts any names that they are given
#' in a `model` column. The covariance between rows from different calls is not known, so `vcov()`
#' and [test_effects()] need the rows of one call. To compare models, give that call a list of them.
#'
#' @param object,x A table from [margins_fast()] or one of its companions.
#' @param parm Names or positions of rows. The default is all of them.
#' @param level A number between 0 and 1: the confidence level. The default is the table's own.
#' @param ... For `rbind()`, tables. For `[`, the rows and columns to keep. Otherwise not used.
#' @param deparse.level Not used.
#' @returns `summary()` returns the table itself, with its intervals at `level`. `coef()` returns
#'   the estimates, `vcov()` their covariance matrix and `confint()` a matrix of intervals, all
#'   named by row. `nobs()` returns the number of rows in the fit, and `df.residual()` the degrees
#'   of freedom that `mice::pool()` needs.
#' @examples
#' effects <- margins_fast(lfp ~ educ + age + kids5, data = mroz87)
#' coef(effects)
#' vcov(effects[c(3, 1), ])
#' confint(effects, level = 0.9)
#' @name marginsfast-methods
NULL

#' @rdname marginsfast-methods
#' @export
summary.marginsfast <- function(object, level = NULL, ...) {
  if (!is.null(level)) {
    ends <- confint(object, level = level)
    object[c("lower", "upper")] <- list(unname(ends[, 1L]), unname(ends[, 2L]))
    attr(object, "sources") <- lapply(table_sources(object), function(source) {
      source$details$level <- level
      source
    })
  }
  object
}

#' @rdname marginsfast-methods
#' @export
coef.marginsfast <- function(object, ...) {
  column <- estimate_column(object)
  if (is.na(column)) {
    abort("This table no longer has its column of estimates.")
  }
  `names<-`(object[[column]], row_terms(object))
}

#' @rdname marginsfast-methods
#' @export
vcov.marginsfast <- function(object, ...) {
  estimates <- table_estimates(object)
  check_table_size(nrow(object), nrow(object))
  covariance <- covariances(root_matrix(estimates$root), estimates$meat)
  `dimnames<-`(covariance, rep(list(row_terms(object)), 2L))
}

#' @rdname marginsfast-methods
#' @export
confint.marginsfast <- function(object, parm, level = NULL, ...) {
  place <- locate_all_rows(object)
  sources <- table_sources(object)
  level <- check_level(level %||% sources[[c(place$source, 1L)[1L]]]$details$level)
  ends <- matrix(NA_real_, nrow(object), 2L)
  for (k in unique(place$source)) {
    rows <- place$row[place$source == k]
    estimates <- source_estimates(sources[[k]], rows)
    ends[place$source == k, ] <- intervals(estimates, sources[[k]]$keys$SE[rows], level)
  }
  dimnames(ends) <- list(
    row_terms(object),
    interval_headings(level, source_details(object, "alternative"))
  )
  if (missing(parm)) ends else select_rows(ends, parm)
}

# Rows are traced to their calls by estimate and error alone, so edited intervals need a check.
has_own_intervals <- function(x) {
  traced <- nrow(x) > 0L && all(c("lower", "upper") %in% names(x)) && !is.null(table_calls(x))
  traced && isTRUE(all.equal(c(x$lower, x$upper), c(confint(x))))
}

interval_headings <- function(level, alternative = NULL) {
  below <- switch(toString(unique(alternative)), less = 0, greater = 1 - level, (1 - level) / 2)
  paste(as_label(100 * (below + c(0, level))), "%")
}

select_rows <- function(matrix, parm) {
  if (is.character(parm)) {
    check_known(parm, rownames(matrix), "parm", "there")
  }
  explain_failure(matrix[parm, , drop = FALSE], "`parm` does not select rows")
}

#' @rdname marginsfast-methods
#' @export
nobs.marginsfast <- function(object, ...) {
  counts <- unlist(lapply(table_details(object), `[[`, "n")) %||% source_details(object, "n")
  if (length(unique(counts)) != 1L) {
    abort("The rows of this table come from fits to different numbers of rows.")
  }
  as.integer(counts[1L])
}

#' @rdname marginsfast-methods
#' @export
`[.marginsfast` <- function(x, ...) {
  part <- NextMethod()
  if (is.data.frame(part)) `attr<-`(part, "sources", attr(x, "sources")) else part
}

#' @rdname marginsfast-methods
#' @export
rbind.marginsfast <- function(..., deparse.level = 1) {
  parts <- list(...)
  parts[intersect(names(parts), c("make.row.names", "stringsAsFactors"))] <- NULL
  if (any(nzchar(names(parts)))) {
    parts <- Map(with_model_name, parts, fill_names(names(parts), seq_along(parts)))
  }
  parts <- unname(parts)
  joined <- explain_failure(do.call(rbind.data.frame, parts), "The tables cannot be bound together")
  `attr<-`(joined, "sources", unique(do.call(c, lapply(parts, attr, "sources"))))
}

# Joint tests have one set of details, which must be true of every row.
#' @export
rbind.marginsfast_joint <- function(..., deparse.level = 1) {
  details <- unique(lapply(Filter(is.data.frame, list(...)), attr, "details"))
  `attr<-`(rbind.data.frame(...), "details", if (length(details) == 1L) details[[1L]])
}

# The name goes in a `model` column, or in front of the names that are there.
with_model_name <- function(x, name) {
  if (!is.data.frame(x)) {
    return(x)
  }
  renamed <- function(old, count) if (is.null(old)) rep(name, count) else paste0(name, ": ", old)
  model <- list(model = renamed(x[["model"]], nrow(x)))
  columns <- append(.subset(x, names(x) != "model"), model, "factor" %in% names(x))
  sources <- lapply(table_sources(x), function(source) {
    source$keys$model <- renamed(source$keys$model, length(source$keys$SE))
    source$details$model_name <- renamed(source$details$model_name, 1L)
    source$details$at <- union("model", source$details$at)
    source
  })
  as_table(columns, sources)
}

#' @rdname marginsfast-methods
#' @export
df.residual.marginsfast <- function(object, ...) min(source_details(object, "residual_df"), Inf)
