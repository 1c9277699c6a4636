# With random slopes, a row's variance z'Sz is linear in the products of the columns of z. Those
# join the design as further terms, so that moving a variable moves its variance too.

# The terms of `formula` and their model frame, with the columns and fit-time parameters that the
# model frame `whole` has for them. `NULL` if it lacks one.
frame_within <- function(formula, whole) {
  terms <- terms(formula)
  known <- attr(whole, "terms")
  texts <- function(terms) vapply(as.list(attr(terms, "variables"))[-1L], deparse1, "")
  positions <- match(texts(terms), texts(known))
  if (anyNA(positions)) {
    return(NULL)
  }
  attr(terms, "predvars") <- (attr(known, "predvars") %||% attr(known, "variables"))[
    c(1L, positions + 1L)
  ]
  list(terms = terms, frame = new_frame(.subset(whole, positions), .row_names_info(whole, 0L)))
}

# What can stand on the left of a formula's bars. lme4 splits `(a + b || g)` into its terms.
bar_sides <- function(code) {
  if (!is.call(code) || is_call_to(code, "I")) {
    return(NULL)
  }
  if (!is_call_to(code, c("|", "||"))) {
    return(unlist(lapply(as.list(code)[-1L], bar_sides)))
  }
  side <- as.formula(call("~", code[[2L]]), baseenv())
  split <- if (is_call_to(code, "||")) lapply(labels(terms(side)), reformulate, intercept = FALSE)
  c(list(side), split)
}

# The terms, frame and design that give a block's columns. Its `values` in some `rows` show that
# they are the ones that were fitted.
read_side <- function(block, formula, whole, rows) {
  for (side in bar_sides(formula)) {
    side <- frame_within(side, whole)
    if (is.null(side)) {
      next
    }
    design <- side$design <- make_design(side$terms, side$frame)
    if (identical(coefficient_names(design), block$columns)) {
      values <- design_product(design_rows(design, rows), diag(length(block$columns)), 1L)
      if (isTRUE(all.equal(values, block$values, check.attributes = FALSE))) {
        return(side)
      }
    }
  }
  abort(
    "The random effects of `", block$group, "` (", ticked(block$columns), ") cannot be worked out ",
    "from the formula. Make their columns in the data, and refit."
  )
}

# The joint `terms` and `frame`, the `size` of their design, and where in it the `fixed_columns` and
# the variance's `columns` lie. The first of those is the intercept. The others have, in `entries`,
# the block, row and column of the covariance that they go with, and how many times it counts.
variance_design <- function(fixed, design, sides) {
  parts <- list(c(fixed[c("terms", "frame")], list(design = design)))
  codings <- list(term_coding(parts[[1L]]))
  entries <- NULL
  for (block in which(lengths(sides) > 0L)) {
    # A square needs its column twice.
    parts <- c(parts, sides[block], sides[block])
    products <- side_products(sides[[block]])
    codings <- c(codings, list(products$coding))
    entries <- rbind(entries, cbind(block = block, products$entries))
  }
  parts[[1L]]$frame <- with_own_contrasts(fixed$frame, design)
  joint <- join_parts(parts, block_diagonal(codings))
  before <- 1L + sum(design$widths)
  c(
    joint,
    list(
      size = before + nrow(entries),
      fixed_columns = seq_len(coefficient_count(design)) + !design$intercept,
      columns = c(1L, before + seq_len(nrow(entries))),
      entries = entries
    )
  )
}

# How each term codes each variable, as the design settled it.
term_coding <- function(part) {
  design <- part$design
  coding <- matrix(0L, length(attr(part$terms, "variables")) - 1L, ncol(design$coding))
  inside <- design$positions <= nrow(coding)
  coding[design$positions[inside], ] <- design$coding[inside, , drop = FALSE]
  coding
}

# A term for each pair of a side's terms, over two copies of its variables.
side_products <- function(side) {
  coding <- cbind(0L, term_coding(side))
  owner <- coefficient_terms(side$design)
  pairs <- expand.grid(second = unique(owner), first = setdiff(owner, 0L))
  pairs <- pairs[pairs$second <= pairs$first, ]
  entries <- Map(
    function(first, second) {
      cells <- expand.grid(row = which(owner == first), column = which(owner == second))
      cbind(as.matrix(cells), times = if (first == second) 1L else 2L)
    },
    pairs$first,
    pairs$second
  )
  list(
    coding = rbind(
      coding[, pairs$first + 1L, drop = FALSE],
      coding[, pairs$second + 1L, drop = FALSE]
    ),
    entries = do.call(rbind, entries)
  )
}

# The fixed part's contrasts do not apply to the random part's copies of the same factors.
with_own_contrasts <- function(frame, design) {
  for (name in names(design$contrast_choices)) {
    attr(frame[[name]], "contrasts") <- design$contrast_choices[[name]]
  }
  frame
}

# The parts' variables side by side, in one `terms` object with this `coding`.
join_parts <- function(parts, coding) {
  gather <- function(name) {
    as.call(c(quote(list), unlist(lapply(parts, function(part) {
      as.list(attr(part$terms, name))[-1L]
    }))))
  }
  columns <- lapply(parts, function(part) as.list(part$frame))
  # Weights and offsets follow the variables, as in any model frame.
  first <- seq_len(length(attr(parts[[1L]]$terms, "variables")) - 1L)
  columns <- c(columns[[1L]][first], do.call(c, columns[-1L]), columns[[1L]][-first])
  names <- names(columns)[seq_len(nrow(coding))]
  storage.mode(coding) <- "integer"
  dimnames(coding) <- list(
    names,
    apply(coding > 0L, 2L, function(used) {
      paste(names[used], collapse = ":")
    })
  )
  terms <- structure(
    parts[[1L]]$terms,
    variables = gather("variables"),
    predvars = gather("predvars"),
    factors = coding,
    term.labels = colnames(coding),
    order = colSums(coding > 0L),
    intercept = 1L
  )
  list(terms = terms, frame = new_frame(columns, .row_names_info(parts[[1L]]$frame, 0L)))
}
