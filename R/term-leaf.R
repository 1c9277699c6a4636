# The leaves of a term: the variables and constants that it names.

# A model frame holds `d$age` under that very name.
leaf_value <- function(expression, place) {
  (if (is.call(expression) && is.list(place$data)) .subset2(place$data, leaf_name(expression))) %||%
    eval(expression, place$data, place$env)
}

# A call that is evaluated as it stands. It is a statistic if, like `x[[1]]` or
# `function(v) v - mean(x)`, it reads a column and is not one.
freeze_whole <- function(expression, place) {
  code <- freeze_leaf(expression, place)
  read <- if (is_call_to(expression, "function")) {
    setdiff(all.vars(expression[[3L]]), names(expression[[2L]]))
  } else if (is_accessor(expression)) {
    all.vars(expression)[1L]
  }
  if (!varies(code) && is.list(place$data) && any(read %in% names(place$data))) {
    count_statistic(place)
  }
  code
}

# A leaf with a value for each row is a variable, and any other is a constant.
freeze_leaf <- function(expression, place, value = leaf_value(expression, place)) {
  findings <- place$findings
  if (varies(value)) {
    # Inside a user's function, a name can stand for frozen code.
    local <- is.null(place$data) && is.symbol(expression)
    return(if (local) value else abort_not_rowwise(expression))
  }
  if (!is.atomic(value) || NROW(value) != findings$size) {
    return(value)
  }
  # Rows that a function finds for itself would not follow its arguments to other data.
  if (is.null(place$data)) {
    abort_not_rowwise(expression)
  }
  leaf <- new_leaf(expression, value)
  findings$variables[names(leaf$values)] <- leaf$values
  findings$origins[names(leaf$values)] <- leaf$origins
  leaf$code
}

# The `values` of the variables in a leaf, their `origins`, and the `code` that stands for the leaf.
new_leaf <- function(expression, value) {
  values <- split_variable(leaf_name(expression), value)
  symbols <- lapply(names(values), as.name)
  origin <- function(k) list(expression = expression, column = if (is.matrix(value)) k)
  list(
    values = values,
    origins = lapply(seq_along(values), origin),
    code = if (is.matrix(value)) as.call(c(quote(cbind), symbols)) else symbols[[1L]]
  )
}

# Each column of a matrix is a variable, named as its coefficient would be.
split_variable <- function(name, value) {
  if (!is.matrix(value)) {
    return(`names<-`(list(value), name))
  }
  numbers <- seq_len(ncol(value))
  column <- function(k) as.vector(value[, k])
  columns <- if (is.double(value)) core_column_views(value) else lapply(numbers, column)
  suffixes <- if (ncol(value) > 1L) colnames(value) %||% numbers
  `names<-`(columns, make.unique(paste0(name, suffixes)))
}
