# What the core needs in place of a model matrix, and the designs that no formula describes.

new_design <- function(
  # The columns: numbers, matrices of numbers, or the codes of levels.
  values,
  # A row for each column, and a column for each term. 1 is contrasts and 2 is every level.
  coding,
  rows,
  # For each column, its number of levels or 0, and its contrasts or `NULL` for treatment coding.
  level_counts = integer(length(values)),
  contrasts = vector("list", length(values)),
  intercept = FALSE,
  # The columns that add to the index as they are.
  offsets = integer(),
  # The core reads none of the rest. They are each column's place in the model frame and its levels,
  # each term's number of coefficients, and the contrasts as `glm()` would record them.
  positions = NULL,
  levels = vector("list", length(values)),
  widths = NULL,
  contrast_choices = NULL
) {
  as.list.environment(environment())
}

# The design of some numeric columns, within each group if there are `groups`.
columns_design <- function(columns, rows, groups = NULL) {
  values <- c(if (!is.null(groups)) list(groups$codes), list(columns))
  new_design(values, matrix(2L, length(values)), rows, c(groups$count, 0L))
}

# The total of the `weights` of so many `rows`, in each group up to the last of the `codes`.
group_totals <- function(weights, codes, rows = length(codes), threads = 1L) {
  core_group_sums(columns_design(1, rows), weights, codes, threads)
}

# Designs of the same rows side by side. Each of `reads` has a `design`, and perhaps a `multiplier`
# for all its columns.
stack_designs <- function(reads) {
  gather <- function(part) do.call(c, lapply(reads, part))
  coding <- block_diagonal(lapply(reads, function(read) {
    terms <- cbind(if (read$design$intercept) integer(nrow(read$design$coding)), read$design$coding)
    rbind(terms, 2L)
  }))
  new_design(
    gather(function(read) c(read$design$values, list(read$multiplier %||% 1))),
    coding,
    reads[[1L]]$design$rows,
    gather(function(read) c(read$design$level_counts, 0L)),
    gather(function(read) c(read$design$contrasts, list(NULL)))
  )
}

block_diagonal <- function(blocks) {
  if (length(blocks) == 1L) {
    return(blocks[[1L]])
  }
  block_of <- function(extent) rep(seq_along(blocks), vapply(blocks, extent, 0L))
  down <- block_of(nrow)
  across <- block_of(ncol)
  joined <- matrix(0L, length(down), length(across))
  for (k in seq_along(blocks)) {
    joined[down == k, across == k] <- blocks[[k]]
  }
  joined
}
