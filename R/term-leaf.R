# The leaves of a term: the variables and constants that it names.

# A model frame holds `d$age` under that very name.
leaf_value <- function(expression, place) {
  (if (is.call(expression) && is.list(place$data)) .subset2(place$data, leaf_name(expression))) %||%
    eval(expression, place$data, place$env)
}

freeze_leaf <- function(expression, place, value = leaf_value(expression, place)) {
  findings <- place$findings
  if (varies(value)) {
    abort_not_rowwise(expression)
  }
  if (!is.atomic(value) || NROW(value) != findings$size) {
    return(value)
  }
  # Rows that a function finds for itself would not follow its arguments to other data.
  if (is.null(place$data)) {
    abort_not_rowwise(expression)
  }
  columns <- split_variable(leaf_name(expression), value)
  for (k in seq_along(columns)) {
    findings$variables[[names(columns)[k]]] <- columns[[k]]
    findings$origins[[names(columns)[k]]] <- list(
      expression = expression,
      column = if (is.matrix(value)) k
    )
  }
  variable_code(names(columns), is.matrix(value))
}

# Each column of a matrix is a variable, named as its coefficient would be.
split_variable <- function(name, value) {
  if (!is.matrix(value)) {
    return(`names<-`(list(value), name))
  }
  names <- if (ncol(value) == 1L) {
    name
  } else {
    make.unique(paste0(name, colnames(value) %||% seq_len(ncol(value))))
  }
  column <- function(k) as.vector(value[, k])
  `names<-`(
    if (is.double(value)) core_column_views(value) else lapply(seq_along(names), column),
    names
  )
}

# `age`, `d$age` and `d[, 5]` in one formula are one variable if they hold the same values.
merge_twins <- function(scope) {
  accessed <- NULL
  for (name in names(scope$origins)) {
    accessed <- c(accessed, if (is.call(scope$origins[[name]]$expression)) name)
  }
  for (name in if (!is.null(accessed)) rev(intersect(names(scope$values), accessed))) {
    twin <- Find(function(other) are_twins(scope, name, other), names(scope$values))
    if (!is.null(twin)) {
      scope$codes <- lapply(scope$codes, replace_code, as.name(name), as.name(twin))
      scope$held <- lapply(scope$held, replace_code, as.name(name), as.name(twin))
      scope$categorical[scope$categorical == name] <- twin
      scope$values[[name]] <- NULL
    }
  }
  scope
}

# Equal columns with different names are collinear variables, and not one variable.
are_twins <- function(scope, name, other) {
  origins <- lapply(c(name, other), function(x) scope$origins[[x]]$expression %||% as.name(x))
  fields <- c(
    field_name(origins[[1L]]),
    if (is.null(scope$origins[[other]]$column)) field_name(origins[[2L]])
  )
  !identical(origins[[1L]], origins[[2L]]) &&
    length(unique(fields)) <= 1L &&
    same_values(scope$values[[name]], scope$values[[other]])
}
