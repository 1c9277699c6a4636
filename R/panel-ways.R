# The ways of a panel: the factors whose levels each get a fixed effect.

# For each expression after the bar, the variables that it crosses, as `state^year` does.
way_variables <- function(absorbed) {
  names(absorbed) <- vapply(absorbed, deparse1, "")
  lapply(absorbed[!duplicated(names(absorbed))], function(way) {
    parts <- crossed_variables(way)
    if (is.null(parts)) {
      abort(
        "`", deparse1(way), "` cannot be absorbed. After `|`, add up variables, as in ",
        "`id + year`, or cross them, as in `state^year`. ",
        "Varying slopes and instruments are not supported, and offsets go before the bar."
      )
    }
    parts
  })
}

# `NULL` if some part has a meaning of its own in a formula, and so must not be evaluated.
crossed_variables <- function(x) {
  x <- unbracketed(x)
  if (is_call_to(x, c("^", ":"))) {
    sides <- lapply(as.list(x)[-1L], crossed_variables)
    if (all(lengths(sides) > 0L)) do.call(c, sides)
  } else if (
    is.language(x) && !is_call_to(x, c("[", "+", "-", "*", "/", "%in%", "|", "~", "offset"))
  ) {
    list(x)
  }
}

# The names of the variables whose values are the levels.
absorbed_variables <- function(absorbed) {
  if (!is.null(absorbed)) {
    own <- function(part) is.symbol(part) || is_call_to(part, c("factor", "as.factor"))
    unlist(lapply(Filter(own, unlist(absorbed$variables, use.names = FALSE)), all.vars))
  }
}

# The frame's columns for those variables, which `build_frame()` puts in brackets.
way_columns <- function(variables) {
  columns <- unique(unlist(unname(variables), recursive = FALSE))
  `names<-`(columns, paste("fixed effect", vapply(columns, deparse1, "")))
}

way_column <- function(name) paste0("(fixed effect ", name, ")")

# The `ways` as factors, with their `ranks` and the `labels` of their levels. The solver wants the
# largest way first, so `written` keeps the formula's order. `strays` are the rows of levels with no
# weight, which have no effect and so no fitted value.
read_ways <- function(variables, frame, weights) {
  groups <- lapply(variables, function(parts) {
    names <- vapply(parts, deparse1, "")
    columns <- Map(way_values, .subset(frame, way_column(names)), names)
    way <- find_groups(`names<-`(columns, names), weights)
    if (has_zeros(weights)) {
      codes <- find_groups(columns)$codes
      way$strays <- which(!codes %in% codes[weights > 0])
    }
    way
  })
  groups <- groups[order(-vapply(groups, `[[`, 0L, "count"))]
  ways <- lapply(groups, function(way) as_way(way$codes, way$count))
  list(
    ways = ways,
    ranks = way_ranks(ways, weights),
    labels = lapply(groups, `[[`, "labels"),
    variables = variables[names(groups)],
    written = names(variables),
    strays = unique(unlist(lapply(groups, `[[`, "strays"), use.names = FALSE))
  )
}

# Whole numbers are encoded much faster as integers.
way_values <- function(values, name) {
  if (NCOL(values) != 1L) {
    abort("The fixed effect `", name, "` is not a simple column.")
  }
  values <- plain_codes(values)
  whole <- if (is.double(values) && !is.object(values)) suppressWarnings(as.integer(values))
  if (!is.null(whole) && isTRUE(all(whole == values))) whole else values
}

as_way <- function(codes, count) new_factor(codes, seq_len(count))

level_counts <- function(ways) vapply(ways, nlevels, 0L)

# The parameters that each way adds to those before it. That is exact for two ways. For more it can
# be too many, if three ways together are redundant where no two are.
way_ranks <- function(ways, weights) {
  open <- function(k) {
    sets <- function(earlier) core_components(list(earlier, ways[[k]]), weights)
    max(0L, vapply(ways[seq_len(k - 1L)], sets, 0L))
  }
  level_counts(ways) - vapply(seq_along(ways), open, 0L)
}

# The sum of the values of each row's levels, with a column for each row of `table`.
level_values <- function(model, table, ways = model$absorbed$ways) {
  ones <- columns_design(1, length(ways[[1L]]))
  columns <- list(design = ones, ways = ways, mix = matrix(0, 1L, nrow(table)), shift = -table)
  core_within_rows(columns, model$threads)
}

# Whether each row is in a level whose outcome never varies.
is_certain <- function(model, ways = model$absorbed$ways) {
  level_values(model, rbind(abs(model$absorbed$certain) + 0), ways)[, 1L] > 0
}
