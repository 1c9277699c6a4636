# Designs that no formula describes, with just the fields that the core reads.

# The core's design of some numeric columns, within each group if there are `groups`.
columns_design <- function(columns, rows, groups = NULL) {
  values <- c(if (!is.null(groups)) list(groups$codes), list(columns))
  list(
    values = values,
    level_counts = c(groups$count, 0L),
    contrasts = vector("list", length(values)),
    coding = matrix(2L, length(values)),
    intercept = FALSE,
    offsets = integer(),
    rows = rows
  )
}

# Designs of the same rows side by side. Each of `reads` has a `design`, and perhaps a `multiplier`
# for all its columns.
stack_designs <- function(reads) {
  gather <- function(part) do.call(c, lapply(reads, part))
  coding <- block_diagonal(lapply(reads, function(read) {
    terms <- cbind(if (read$design$intercept) integer(nrow(read$design$coding)), read$design$coding)
    rbind(terms, 2L)
  }))
  list(
    values = gather(function(read) c(read$design$values, list(read$multiplier %||% 1))),
    level_counts = gather(function(read) c(read$design$level_counts, 0L)),
    contrasts = gather(function(read) c(read$design$contrasts, list(NULL))),
    coding = coding,
    intercept = FALSE,
    offsets = integer(),
    rows = reads[[1L]]$design$rows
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
