# What the core needs in place of a model matrix: the predictors' columns, their contrast coding,
# and which terms hold them. `positions` are the columns' places in the frame.
make_design <- function(terms, frame, levels = NULL, contrasts = NULL) {
  coding <- attr(terms, "factors")
  if (length(coding) == 0L) {
    coding <- matrix(0L, length(attr(terms, "variables")) - 1L, 0L)
  }
  if (attr(terms, "response") == 1L && any(coding[1L, ] > 0L)) {
    abort("The outcome `", names(frame)[1L], "` is also on the right of the formula.")
  }
  size <- dim(coding)
  predictors <- seq_len(size[1L])[.rowSums(coding, size[1L], size[2L]) > 0]
  offsets <- c(attr(terms, "offset"), seq_along(frame)[attr(frame, "names") == "(offset)"])
  design <- list(
    values = .subset(frame, c(predictors, offsets)),
    positions = c(predictors, offsets),
    coding = coding[predictors, , drop = FALSE],
    intercept = attr(terms, "intercept") == 1L,
    offsets = length(predictors) + seq_along(offsets),
    rows = .row_names_info(frame, 2L)
  )
  if (length(offsets) > 0L) {
    check_offsets(design$values[design$offsets])
    design$coding <- rbind(design$coding, matrix(0L, length(offsets), ncol(coding)))
  }
  design <- add_levels(design, levels)
  # Fixed effects take the intercept's place, so factors keep their contrasts without it.
  design$intercept <- design$intercept && is.null(attr(terms, "absorbed"))
  add_contrasts(design, contrasts)
}

check_offsets <- function(offsets) {
  for (k in seq_along(offsets)) {
    if (is_categorical(offsets[[k]]) || NCOL(offsets[[k]]) != 1L) {
      abort("The offset `", names(offsets)[k], "` must be a numeric vector.")
    }
  }
}

add_levels <- function(design, known_levels) {
  design$levels <- vector("list", length(design$values))
  for (k in seq_along(design$values)[!core_is_bare(design$values)]) {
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
    if (is.character(values)) {
      design$values[[k]] <- values <- as_levels(
        values,
        known_levels[[name]] %||% sort(unique(values))
      )
    }
    design$levels[[k]] <- if (is.logical(values)) c("FALSE", "TRUE") else levels(values)
    if (length(design$levels[[k]]) < 2L) {
      abort(
        "`", name, "` has only the level ", quoted(design$levels[[k]]),
        " in the rows used. Drop it from the formula."
      )
    }
  }
  design$level_counts <- lengths(design$levels)
  # Without an intercept, the first factor gets a column for every level.
  first <- if (!design$intercept) which(design$coding > 0L & design$level_counts > 0L)
  if (length(first) > 0L) {
    design$coding[first[1L]] <- 2L
  }
  design
}

# Treatment coding is left as `NULL`, so that a large factor needs no matrix.
add_contrasts <- function(design, chosen) {
  design$contrasts <- vector("list", length(design$values))
  design$widths <- term_widths(design)
  check_model_size(design)
  for (k in seq_along(design$values)[design$level_counts > 0L]) {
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
  if (!is.null(design$contrast_choices)) {
    design$widths <- term_widths(design)
  }
  design
}

# As in `glm()`, a matrix is taken as it is, and a vector or a function's result is padded to a full
# set of contrasts.
contrast_matrix <- function(contrast, levels, name) {
  matrix <- explain_failure(
    as.matrix(
      if (is.character(contrast)) {
        match.fun(contrast)(levels)
      } else if (is.null(dim(contrast))) {
        contrasts(`contrasts<-`(as_levels(levels, levels), value = contrast))
      } else {
        contrast
      }
    ),
    "The contrasts of `",
    name,
    "` cannot be made"
  )
  if (!is.numeric(matrix) || nrow(matrix) != length(levels) || !all(is.finite(matrix))) {
    abort(
      "The contrasts of `", name, "` must be a numeric matrix with a row for each of its ",
      length(levels), " levels."
    )
  }
  storage.mode(matrix) <- "double"
  matrix
}

# Factors and matrices: the columns that can give a term more than one coefficient.
is_expanding <- function(design) {
  design$level_counts > 0L | lengths(design$values, FALSE) > design$rows
}

# The number of coefficients in each term. In `coding`, 1 is contrasts and 2 is every level.
term_widths <- function(design) {
  widths <- rep(1, dim(design$coding)[2L])
  for (k in seq_along(design$values)[is_expanding(design)]) {
    counts <- lengths(list("", column_suffixes(design, k, TRUE), column_suffixes(design, k, FALSE)))
    widths <- widths * counts[design$coding[k, ] + 1L]
  }
  widths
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
  for (term in if (any(expanding)) which(colSums(design$coding * expanding) > 0L)) {
    parts <- lapply(which(design$coding[, term] > 0L), function(k) {
      paste0(rownames(design$coding)[k], column_suffixes(design, k, design$coding[k, term] == 1L))
    })
    names[[term]] <- Reduce(
      function(inner, outer) paste(inner, rep(outer, each = length(inner)), sep = ":"),
      parts
    )
  }
  c(if (design$intercept) "(Intercept)", unlist(names))
}

# What column `k` expands to within a term: one suffix for each coefficient.
column_suffixes <- function(design, k, contrasted) {
  levels <- design$levels[[k]]
  if (!is.null(levels) && (!contrasted || is.null(design$contrasts[[k]]))) {
    return(if (contrasted) levels[-1L] else levels)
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
  coding <- matrix(0L, length(design$values), ncol(design$coding) + count)
  coding[seq_len(nrow(design$coding)), seq_len(ncol(design$coding))] <- design$coding
  coding[cbind(nrow(design$coding) + seq_len(count), ncol(design$coding) + seq_len(count))] <- 2L
  design$coding <- coding
  design
}

design_rows <- function(design, rows) {
  design$values <- lapply(design$values, take_rows, rows)
  design$rows <- length(rows)
  design
}

# X times a vector or matrix of coefficients, as a matrix.
design_product <- function(design, coefficients, threads, offset = FALSE) {
  core_index(design, as.matrix(coefficients), offset, threads)
}
