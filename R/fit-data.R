# What a fit keeps of the data and of the variables around it.

# The fit shares the columns of `data`, but a data.table's can be changed in place.
own_data <- function(data, formula, call, threads = NULL) {
  if (!is.list(data) && !is.environment(data)) {
    abort("`data` must be a data frame, not ", describe_value(data), ".")
  }
  if (inherits(data, c("survey.design", "svyrep.design"))) {
    abort("`data` is a survey design. Fit it with `survey::svyglm()`, and take effects from that.")
  }
  if (inherits(data, "data.table")) {
    copies <- core_copy_columns(data, choose_threads(threads, sum(lengths(data))))
    data <- new_frame(copies, .row_names_info(data, 0L))
  }
  # `log(x)` or `x > 12` would take a declared missing code for a number.
  if (is.list(data) && any(vapply(.subset(data, !core_is_bare(data)), declares_missing, NA))) {
    expressions <- c(as.list(formula), as.list(call)[c("weights", "offset", "subset")])
    for (name in intersect(vapply(computed_variables(expressions), leaf_name, ""), names(data))) {
      data[[name]] <- without_declared(data[[name]])
    }
  }
  data
}

# A formula would drag its whole environment into a saved fit, so it keeps only the vectors that it
# takes from there.
portable_vcov <- function(vcov, data) {
  if (inherits(vcov, "formula")) {
    values <- Filter(is.atomic, local_values(vcov))
    values <- values[!names(values) %in% if (is.data.frame(data)) names(data)]
    environment(vcov) <- if (length(values) > 0L) {
      list2env(values, parent = baseenv())
    } else {
      baseenv()
    }
  }
  vcov
}

# The values that the terms took from outside `data` and outside packages, as they were at the fit.
term_constants <- function(terms, call, data) {
  code <- as.vector(c(written_variables(terms), call$offset, call$weights), "expression")
  env <- if (is.list(data)) environment(terms) else data
  variables <- all.vars(code)
  outside <- if (is.list(data)) variables[!variables %in% names(data)] else variables
  constants <- list()
  # A function may have the name of a column.
  for (name in c(called_functions(code), outside)) {
    value <- get0(name, env)
    if (!is.function(value) || is_users_function(value)) constants[[name]] <- value
  }
  constants
}
