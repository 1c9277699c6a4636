# Clusters: reading them from the data, and what they do to the degrees of freedom.

read_clusters <- function(model, choice) {
  make_clusters(choice, cluster_columns(model, choice), model$weights)
}

cluster_terms <- function(choice) {
  terms <- explain_failure(terms(choice$vcov), "The clusters in `vcov` cannot be read")
  if (attr(terms, "response") != 0L || length(attr(terms, "factors")) == 0L) {
    abort("Clusters in `vcov` must be a one-sided formula, as in `~ id` or `~ firm + year`.")
  }
  if (ncol(attr(terms, "factors")) > 4L) {
    abort("`vcov` clusters in ", ncol(attr(terms, "factors")), " ways, and the limit is 4.")
  }
  terms
}

cluster_columns <- function(model, choice) {
  if (choice$kind == "cluster") {
    # Variables that the fit has kept stay as they were.
    values <- local_values(choice$vcov)
    values <- values[!names(values) %in% names(model$constants)]
    env <- list2env(values, parent = term_environment(model))
    lapply(written_variables(cluster_terms(choice)), cluster_column, model, choice$data, env)
  }
}

# The clusterings that a covariance sums over: each variable of `~ a + b`, and then their crossings
# (Cameron, Gelbach and Miller 2011). Each has a `name`, the rows' `codes`, the `first` row of each
# cluster, and their `count`. Its `weight` has the crossing's sign, and its G / (G - 1) over that of
# the fewest clusters. `NULL` without clusters.
make_clusters <- function(choice, columns, weights) {
  if (is.null(columns)) {
    return(NULL)
  }
  members <- attr(cluster_terms(choice), "factors") > 0L
  subsets <- lapply(seq_len(ncol(members)), utils::combn, x = ncol(members), simplify = FALSE)
  numbered <- lapply(columns, number_values)
  clusters <- lapply(unlist(subsets, recursive = FALSE), function(subset) {
    groups <- cross_codes(numbered[rowSums(members[, subset, drop = FALSE]) > 0L], weights)
    name <- colnames(members)[subset]
    if (length(groups$first) < 2L) {
      abort("`", name[1L], "` forms a single cluster, and clustered errors need at least two.")
    }
    list(name = name, codes = groups$codes, first = groups$first, count = length(groups$first))
  })
  factor <- function(count) count / (count - 1)
  lapply(clusters, function(one) {
    sign <- (-1)^(length(one$name) + 1L)
    c(one, weight = sign * factor(one$count) / factor(fewest_clusters(clusters)))
  })
}

cluster_column <- function(expression, model, data, env) {
  values <- fit_column(model, expression, "vcov", data, env)
  if (NCOL(values) != 1L) {
    abort("The cluster variable `", deparse1(expression), "` is not a simple column.")
  }
  missing <- if (anyNA(values)) which(is.na(values) & has_weight(model))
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

# Whether each of `columns` is a factor whose levels each lie within a cluster of some one way.
is_nested <- function(columns, clusters, weights) {
  vapply(columns, FUN.VALUE = NA, function(column) {
    column <- if (is.logical(column)) as_way(column + 1L, 2L) else column
    inside <- function(way) {
      nlevels(column) >= way$count && all(core_nested_levels(list(column), way$codes, weights))
    }
    any(vapply(single_ways(clusters), inside, NA))
  })
}

# The number of parameters that belong to effects nested in the clusters. G / (G - 1) has paid for
# those already, so they do not count again in n - k.
nested_effects <- function(model, clusters) {
  absorbed <- nested_absorbed(model, clusters)
  if (absorbed > 0) {
    return(absorbed)
  }
  design <- model$design
  holds <- function(columns) colSums(design$coding[columns, , drop = FALSE]) > 0L
  nested <- is_nested(design$values, clusters, model$weights)
  terms <- which(holds(nested) & !holds(design$level_counts == 0L))
  if (length(terms) == 0L) {
    return(0)
  }
  # A variable that the effects absorb has taken the place of one of them.
  design$coding <- design$coding[, terms, drop = FALSE]
  design$intercept <- TRUE
  length(factorise_design(design, model$weights)$kept) - 1L
}

# As `nested_effects()`, for the fixed effects alone.
nested_absorbed <- function(model, clusters) {
  ways <- model$absorbed$ways
  nested <- is_nested(ways, clusters, model$weights)
  if (any(nested)) sum(way_ranks(ways[nested], model$weights)) - 1L else 0L
}

# Each deletion factorises the information of some `columns`, or reads some `rows`. The limits are
# about a minute's work. They spare the default, whose clusters are too few for another method.
check_jackknife_size <- function(way, columns = 0, rows = 0) {
  most <- max(99, min(limits$jackknife_cubes %/% columns^3, limits$jackknife_rows %/% rows))
  if (way$count > most) {
    abort(
      "The jackknife can delete up to ", with_commas(most), " clusters from a model with so many ",
      if (rows > 0) "rows, and fixed effects that span clusters" else "coefficients",
      ", but `", way$name, "` has ", with_commas(way$count), ". With that many, ",
      "`cluster_type = \"conventional\"` gives nearly the same errors."
    )
  }
}
