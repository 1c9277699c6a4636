# Clusters in data that is not in memory. A cell is a crossing of all the cluster variables. One
# pass sums the scores in each, and from there on the cells serve as rows.

# As `read_clusters()`, with codes for the cells, whose scores are in the attribute "totals".
streamed_clusters <- function(model, choice) {
  if (choice$kind != "cluster") {
    return(NULL)
  }
  cells <- over_clusters(model, choice, cell_scores)
  structure(make_clusters(choice, unname(as.list(cells$labels)), NULL), totals = cells$sums)
}

# The joined tally of `visit(model, columns, ...)`, where `columns` are a chunk's cluster variables.
over_clusters <- function(model, choice, visit, ...) {
  variables <- as.list(attr(cluster_terms(choice), "variables"))[-1L]
  check_stream_columns(all.vars(choice$vcov), model$stream, "vcov")
  for (variable in variables) {
    if (!is_plain(variable, all.vars(variable), baseenv(), also = c("factor", "as.factor"))) {
      abort_streamed(
        paste0("The computed cluster `", deparse1(variable), "`"),
        "Write `~ a:b` for the crossing of two columns, or compute it as a column of the data."
      )
    }
  }
  names(variables) <- vapply(variables, leaf_name, "")
  tally <- over_chunks(
    model,
    visit_clusters,
    choice,
    visit,
    ...,
    extra = variables,
    merge = add_tallies
  )
  join_tally(tally)
}

# A factor of ids would bring all its levels along, so its labels become text.
visit_clusters <- function(model, choice, visit, ...) {
  tally <- visit(model, cluster_columns(model, choice), ...)[[1L]]
  new_tally(lapply(tally$labels, function(x) if (is.factor(x)) as.vector(x) else x), tally$sums)
}

cell_scores <- function(model, columns) {
  cells <- number_groups(columns)
  rows <- score_rows(model)
  totals <- core_group_sums(rows$design, rows$multiplier, cells$codes, model$threads)
  new_tally(cells$labels, kept_rows(model, totals))
}

cell_part <- function(model, clusters, triangle) {
  totals <- attr(clusters, "totals")
  if (!is.null(totals)) {
    design <- columns_design(t(totals), ncol(totals))
    design_part(design, rep(1, ncol(totals)), nrow(totals), model$threads, triangle = triangle)
  }
}

# What `nested_effects()` needs: a model with a row for each cell of the clusters and of the factors
# that could be nested in them. `NULL` if none has levels enough.
nesting_model <- function(model, choice, clusters) {
  design <- model$design
  large <- design$level_counts >= fewest_clusters(clusters)
  if (!any(large)) {
    return(NULL)
  }
  terms <- which(colSums(design$coding[large, , drop = FALSE]) > 0L)
  factors <- intersect(term_columns(design, terms), which(design$level_counts > 0L))
  cells <- unname(as.list(over_clusters(model, choice, factor_cells, factors)$labels))
  model$design <- design_rows(design, rep(1L, length(cells[[1L]])))
  model$design$values[factors] <- Map(
    like_column,
    cells[seq_along(factors)],
    design$values[factors]
  )
  model$weights <- NULL
  list(model = model, clusters = make_clusters(choice, cells[-seq_along(factors)], NULL))
}

like_column <- function(codes, column) with_attributes(as.vector(codes, typeof(column)), column)

factor_cells <- function(model, columns, factors) {
  cells <- number_groups(unname(c(lapply(model$design$values[factors], as.integer), columns)))
  new_tally(cells$labels, matrix(1, 1L, cells$count))
}
