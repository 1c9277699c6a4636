# Clusters in data that is not in memory. A cell is a crossing of all the cluster variables. One
# pass sums the scores in each, and from there on the cells serve as rows.

# What a streamed model does in place of `read_clusters()`, `score_part()`, `core_jackknife()` and
# `nested_effects()`.
cell_methods <- function() {
  list(
    clusters = streamed_clusters,
    part = cell_part,
    deletions = streamed_deletions,
    nested = streamed_nested
  )
}

# The tally of `visit(model, columns, ...)`, where `columns` are a chunk's cluster variables.
over_clusters <- function(model, choice, visit, ...) {
  variables <- written_variables(cluster_terms(choice))
  check_stream_columns(all.vars(choice$vcov), model$stream, "vcov")
  kinds <- stream_store(model$stream)$kinds
  for (variable in variables) {
    check_time_units(variable, kinds, baseenv())
    plain <- is_plain(variable, all.vars(variable), baseenv(), also = c("factor", "as.factor"))
    # `ifelse()` gives a factor's codes, which differ from piece to piece.
    coded <- "ifelse" %in% called_functions(variable) && "a factor" %in% kinds[all.vars(variable)]
    if (!plain || coded) {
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
  join_tally(tally$parts)
}

# A factor of ids would bring all its levels along, so its labels become text.
visit_clusters <- function(model, choice, visit, ...) {
  tally <- visit(model, cluster_columns(model, choice), ...)
  labels <- tally$parts[[1L]]$labels
  tally$parts[[1L]]$labels <- lapply(labels, function(x) if (is.factor(x)) as.vector(x) else x)
  tally
}

# The clusters have codes for the cells, whose scores are in the attribute "totals".
streamed_clusters <- function(model, choice) {
  if (choice$kind == "cluster") {
    cells <- over_clusters(model, choice, cell_scores)
    structure(make_clusters(choice, unname(as.list(cells$labels)), NULL), totals = cells$sums)
  }
}

cell_scores <- function(model, columns) {
  cells <- number_groups(columns)
  rows <- score_rows(model)
  totals <- core_group_sums(rows$design, rows$multiplier, cells$codes, model$threads)
  new_tally(cells$labels, kept_rows(model, totals))
}

cell_part <- function(model, clusters, triangle) {
  totals <- attr(clusters, "totals")
  design <- columns_design(t(totals), ncol(totals))
  design_part(design, rep(1, ncol(totals)), nrow(totals), model$threads, triangle = triangle)
}

streamed_deletions <- function(model, choice, triangle, way) {
  sums <- over_clusters(model, choice, way_sums, choice, triangle, way$name)$sums
  core_delete_clusters(jackknife_rows(model, choice), model$kept, triangle, sums)
}

# The score and information in each cluster of one `way`.
way_sums <- function(model, columns, choice, triangle, way) {
  groups <- find_groups(columns[attr(cluster_terms(choice), "factors")[, way] > 0L])
  check_tally_size(groups$count, length(model$kept)^2)
  sets <- jackknife_rows(model, choice)
  sums <- core_cluster_sums(sets, model$kept, triangle, groups$codes, model$threads)
  new_tally(groups$labels, sums)
}

# The model gets a row for each cell of the clusters and of the factors that could be nested in
# them, if any has levels enough.
streamed_nested <- function(model, choice, clusters) {
  design <- model$design
  large <- design$level_counts >= fewest_clusters(clusters)
  if (!any(large)) {
    return(0)
  }
  terms <- which(colSums(design$coding[large, , drop = FALSE]) > 0L)
  factors <- intersect(term_columns(design, terms), which(design$level_counts > 0L))
  own <- seq_along(factors)
  cells <- unname(as.list(over_clusters(model, choice, factor_cells, factors)$labels))
  model$design <- design_rows(design, rep(1L, length(cells[[1L]])))
  model$design$values[factors] <- Map(as_frame_column, cells[own], design$values[factors])
  model$weights <- NULL
  nested_effects(model, make_clusters(choice, cells[-own], NULL))
}

factor_cells <- function(model, columns, factors) {
  cells <- number_groups(unname(c(model$design$values[factors], columns)))
  new_tally(cells$labels, matrix(1, 1L, cells$count))
}
