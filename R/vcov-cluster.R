# The clusterings that a covariance sums over: each variable of `~ a + b`, and, with alternating
# signs, their crossings (Cameron, Gelbach and Miller 2011). `NULL` without clusters.
read_clusters <- function(model, choice) {
  if (choice$kind != "cluster") {
    return(NULL)
  }
  terms <- explain_failure(terms(choice$vcov), "The clusters in `vcov` cannot be read")
  if (attr(terms, "response") != 0L || length(attr(terms, "factors")) == 0L) {
    abort("Clusters in `vcov` must be a one-sided formula, as in `~ id` or `~ firm + year`.")
  }
  columns <- lapply(as.list(attr(terms, "variables"))[-1L], cluster_column, model, choice$data)
  members <- attr(terms, "factors") > 0L
  ways <- ncol(members)
  subsets <- unlist(
    lapply(seq_len(ways), function(size) utils::combn(ways, size, simplify = FALSE)),
    recursive = FALSE
  )
  lapply(subsets, function(subset) {
    groups <- find_groups(columns[rowSums(members[, subset, drop = FALSE]) > 0L], model$weights)
    name <- colnames(members)[subset]
    if (groups$count < 2L) {
      abort("`", name[1L], "` forms a single cluster, and clustered errors need at least two.")
    }
    list(name = name, codes = groups$codes, count = groups$count)
  })
}

cluster_column <- function(expression, model, data) {
  values <- fit_column(model, expression, "vcov", data)
  if (NCOL(values) != 1L) {
    abort("The cluster variable `", deparse1(expression), "` is not a simple column.")
  }
  missing <- if (anyNA(values)) which(is.na(values) & (model$weights %||% 1) > 0)
  if (length(missing) > 0L) {
    abort(
      "The cluster variable `", deparse1(expression), "` is missing in ",
      counted(length(missing), "row"), " of the estimation sample, first in row ",
      attr(model$frame, "row.names")[missing[1L]], ". Drop those rows before fitting."
    )
  }
  plain_values(values)
}

fewest_clusters <- function(clusters) {
  if (!is.null(clusters)) min(vapply(clusters, `[[`, 0L, "count"))
}

describe_clusters <- function(clusters) {
  single <- Filter(function(clustering) length(clustering$name) == 1L, clusters)
  paste(
    "clustered by",
    enumerate(vapply(
      single,
      function(one) paste0(one$name, " (", counted(one$count, "cluster"), ")"),
      ""
    ))
  )
}

sum_over_clusterings <- function(clusters, meat) {
  Reduce(
    `+`,
    lapply(clusters, function(clustering) {
      (-1)^(length(clustering$name) + 1L) *
        clustering$count /
        (clustering$count - 1) *
        meat(clustering)
    })
  )
}

cluster_meat <- function(model, triangle, scores, clustering) {
  codes <- clustering$codes
  meat <- 0
  # A crossing has nearly as many clusters as rows, and a total for each would be a model matrix.
  if (clustering$count > model$design$rows / 4) {
    shared <- tabulate(codes, clustering$count) > 1L
    alone <- !shared[codes]
    meat <- whitened_gram(model, triangle, scores^2 * alone)
    scores[alone] <- 0
    codes <- pmax(cumsum(shared), 1L)[codes]
  }
  totals <- kept_rows(model, core_group_sums(model$design, scores, codes, model$threads))
  meat + tcrossprod(solve_upper(triangle, totals, transpose = TRUE))
}
