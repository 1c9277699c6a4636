# The design of a formula, and what it says of the coefficients.

make_design <- function(terms, frame, levels = NULL, contrasts = NULL) {
  coding <- attr(terms, "factors")
  if (length(coding) == 0L) {
    coding <- matrix(0L, length(written_variables(terms)), 0L)
  }
  size <- dim(coding)
  predictors <- seq_len(size[1L])[.rowSums(coding, size[1L], size[2L]) > 0]
  if (any(predictors == attr(terms, "response"))) {
    abort("The outcome `", names(frame)[1L], "` is also on the right of the formula.")
  }
  names <- attr(frame, "names")
  offsets <- c(attr(terms, "offset"), seq_along(names)[names == "(offset)"])
  coding <- coding[predictors, , drop = FALSE]
  for (k in offsets) {
    if (is_categorical(frame[[k]]) || NCOL(frame[[k]]) != 1L) {
      abort("The offset `", names[k], "` must be a numeric vector.")
    }
    coding <- rbind(coding, integer(size[2L]))
  }
  positions <- c(predictors, offsets)
  design <- new_design(
    .subset(frame, positions),
    coding,
    .row_names_info(frame, 2L),
    intercept = attr(terms, "intercept") == 1L,
    offsets = length(predictors) + seq_along(offsets),
    positions = positions,
    widths = rep(1, size[2L])
  )
  bare <- core_is_bare(design$values)
  if (!all(bare)) {
    design <- add_levels(design, seq_along(bare)[!bare], levels)
  }
  # Fixed effects take the intercept's place, so factors keep their contrasts without it.
  design$intercept <- design$intercept && is.null(attr(terms, "absorbed"))
  check_model_size(design)
  if (any(design$level_counts > 0L)) add_contrasts(design, contrasts) else design
}

add_levels <- function(design, columns, known_levels) {
  for (k in columns) {
    values <- design$values[[k]]
    if (!is_categorical(values)) {
      next
    }
    name <- names(design$values)[k]
    if (NCOL(values) > 1L) {
      abort(
        "`", name, "` is a matrix of ", typeof(values),
        "s. Only numeric matrices can be predictors."
      )
    }
    levels <- if (is.logical(values)) c("FALSE", "TRUE") else attr(values, "levels")
    if (is.character(values)) {
      levels <- known_levels[[name]] %||% sort(unique(values))
      design$values[[k]] <- as_levels(values, levels)
    }
    if (length(levels) < 2L) {
      abort(
        "`", name, "` has only the level ", quoted(levels),
        " in the rows used. Drop it from the formula."
      )
    }
    design$levels[[k]] <- levels
  }
  design$level_counts <- lengths(design$levels)
  # Without an intercept, the first factor gets a column for every level.
  if (!design$intercept) {
    design$coding[which(design$coding > 0L & design$level_counts > 0L)[1L]] <- 2L
  }
  with_widths(design)
}

# Treatment coding is left as `NULL`, so that a large factor needs no matrix.
add_contrasts <- function(design, chosen) {
  for (k in which(design$level_counts > 0L)) {
    values <- design$values[[k]]
    name <- names(design$values)[k]
    contrast <- chosen[[name]] %||%
      attr(values, "contrasts") %||%
      as.character(getOption("contrasts"))[1L + is.ordered(values)]
    if (!identical(contrast, "contr.treatment")) {
      design$contrasts[[k]] <- contrast <- contrast_matrix(contrast, design$levels[[k]], name)
    }
    design$contrast_choices[[name]] <- contrast
  }
  if (any(lengths(design$contrasts) > 0L)) with_widths(design) else design
}

# As in `glm()`, a matrix is taken as it is, and a vector or a function's result is padded to a full
# set of contrasts.
contrast_matrix <- function(contrast, levels, name) {
  make <- function() {
    if (is.character(contrast)) {
      match.fun(contrast)(levels)
    } else if (is.null(dim(contrast))) {
      contrasts(`contrasts<-`(as_levels(levels, levels), value = contrast))
    } else {
      contrast
    }
  }
  matrix <- explain_failure(as.matrix(make()), "The contrasts of `", name, "` cannot be made")
  if (!is.numeric(matrix) || nrow(matrix) != length(levels) || !all(is.finite(matrix))) {
    abort(
      "The contrasts of `", name, "` must be a numeric matrix with a row for each of its ",
      length(levels), " levels."
    )
  }
  matrix + 0
}

# Factors and matrices: the columns that can give a term more than one coefficient.
is_expanding <- function(design) {
  design$level_counts > 0L | lengths(design$values, FALSE) > design$rows
}

# Counts the coefficients in each term, without listing them: there may be far too many.
with_widths <- function(design) {
  design$widths[] <- 1
  for (k in seq_along(design$values)[is_expanding(design)]) {
    counts <- lengths(list("", column_suffixes(design, k, 1L), column_suffixes(design, k, 2L)))
    design$widths <- design$widths * counts[design$coding[k, ] + 1L]
  }
  design
}

coefficient_count <- function(design) design$intercept + sum(design$widths)

# The term of each coefficient, with 0 for the intercept.
coefficient_terms <- function(design) {
  c(if (design$intercept) 0L, rep(seq_along(design$widths), design$widths))
}

check_model_size <- function(design) {
  count <- coefficient_count(design)
  if (count == 0) {
    abort("The model has no coefficients.")
  }
  if (count > limits$coefficients) {
    widest <- which.max(design$widths)
    abort(
      "The model has ", with_commas(count), " coefficients, and the limit is ",
      with_commas(limits$coefficients), ". `", colnames(design$coding)[widest], "` has ",
      with_commas(design$widths[widest]), " of them: is it an id, or a number stored as text?"
    )
  }
}

# The column names of `model.matrix()`.
coefficient_names <- function(design) {
  names <- as.vector(dimnames(design$coding)[[2L]], "list")
  expanding <- is_expanding(design)
  if (any(expanding)) {
    terms <- which(colSums(design$coding * expanding) > 0L)
    label <- function(k, suffixes) paste0(rownames(design$coding)[k], suffixes)
    names[terms] <- lapply(terms, expand_term, design, label, function(...) paste(..., sep = ":"))
  }
  c(if (design$intercept) "(Intercept)", unlist(names))
}

# The typical size of each coefficient's column. Working weights vanish on separated rows, so they
# cannot give it.
coefficient_scales <- function(model) {
  design <- model$design
  sizes <- lapply(design$values, function(values) {
    size_in <- function(rows) colMeans(abs(as.matrix(unclass(take_rows(values, rows)))))
    sizes <- if (is_categorical(values)) 1 else size_in(spread_rows(design$rows, 2000L))
    if (all(sizes > 0)) sizes else size_in(NULL)
  })
  size <- function(k, suffixes) rep_len(sizes[[k]], length(suffixes))
  scales <- unlist(lapply(seq_along(design$widths), expand_term, design, size, `*`))
  c(if (design$intercept) 1, replace(scales, scales == 0, 1))
}

# A value for each coefficient of a term. `part(k, suffixes)` gives those of column `k`, and `join`
# crosses them with those of the columns before it, which vary faster.
expand_term <- function(term, design, part, join) {
  values <- NULL
  for (k in which(design$coding[, term] > 0L)) {
    own <- part(k, column_suffixes(design, k, design$coding[k, term]))
    values <- if (is.null(values)) own else join(values, rep(own, each = length(values)))
  }
  values
}

# What column `k` expands to under a `coding`: one suffix for each coefficient.
column_suffixes <- function(design, k, coding) {
  levels <- design$levels[[k]]
  if (!is.null(levels) && (coding == 2L || is.null(design$contrasts[[k]]))) {
    return(if (coding == 2L) levels else levels[-1L])
  }
  columns <- design$contrasts[[k]] %||% design$values[[k]]
  if (is.null(levels) && NCOL(columns) == 1L) "" else colnames(columns) %||% seq_len(ncol(columns))
}

# The design with a further term for each of `columns`. A factor gets a coefficient for every level.
with_terms <- function(design, columns) {
  count <- length(columns)
  design$values <- c(design$values, columns)
  design$level_counts <- c(design$level_counts, vapply(columns, nlevels, 0L))
  design$contrasts <- c(design$contrasts, vector("list", count))
  design$coding <- block_diagonal(list(design$coding, diag(2L, count)))
  design
}

# `NULL` is all the rows.
design_rows <- function(design, rows) {
  design$values <- lapply(design$values, take_rows, rows)
  design$rows <- if (is.null(rows)) design$rows else length(rows)
  design
}

# X times a vector or matrix of coefficients, as a matrix.
design_product <- function(design, coefficients, threads, offset = FALSE) {
  core_index(design, as.matrix(coefficients), offset, threads)
}
