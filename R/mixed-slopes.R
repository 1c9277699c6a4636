# With random slopes, a row's variance z'Sz is linear in the products of the columns of z. Those
# join the design as further terms, so that moving a variable moves its variance too.

# The terms of `formula` and their model frame, with the columns and fit-time parameters that the
# model frame `whole` has for them. `NULL` if it lacks one.
frame_within <- function(formula, whole) {
  terms <- terms(formula)
  known <- attr(whole, "terms")
  texts <- function(terms) vapply(written_variables(terms), deparse1, "")
  positions <- match(texts(terms), texts(known))
  if (anyNA(positions)) {
    return(NULL)
  }
  attr(terms, "predvars") <- as.call(c(quote(list), fitted_variables(known)[positions]))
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

is_intercept_block <- function(block) identical(block$columns, "(Intercept)")

# What `read_side()` gives for each block, with the number of entries in the covariances `before`
# its own. Blocks that are only an intercept are left out.
read_sides <- function(parts) {
  rows <- spread_rows(length(parts$index), 20L)
  values <- as.matrix(parts$random_rows(rows))
  widths <- lengths(lapply(parts$blocks, `[[`, "columns"))
  owner <- rep(seq_along(widths), widths * vapply(parts$blocks, `[[`, 0, "levels"))
  lapply(which(!vapply(parts$blocks, is_intercept_block, NA)), function(k) {
    block <- parts$blocks[[k]]
    # A row has values under one level only.
    by_level <- array(values[, owner == k], c(length(rows), widths[k], block$levels))
    block$values <- rowSums(by_level, dims = 2L)
    c(read_side(block, parts$formula, parts$frame, rows), before = sum(widths[seq_len(k - 1L)]^2))
  })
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

# The joint `terms` and `frame`, and where in their design the `fixed_columns` and the variance's
# `columns` lie. The first of those is the intercept. Each other goes with one of the `entries` of
# the blocks' covariances, which counts so many `times`.
variance_design <- function(model, sides) {
  design <- model$design
  fixed <- list(terms = model$terms, frame = model$frame, design = design)
  # The fixed part's contrasts do not apply to the random part's copies of the same factors.
  for (name in names(design$contrast_choices)) {
    attr(fixed$frame[[name]], "contrasts") <- design$contrast_choices[[name]]
  }
  products <- lapply(sides, side_products)
  coding <- block_diagonal(c(list(term_coding(fixed)), lapply(products, `[[`, "coding")))
  # A square needs its column twice.
  joint <- join_parts(c(list(fixed), rep(sides, each = 2L)), coding)
  joint$entries <- unlist(lapply(products, `[[`, "entries"))
  joint$times <- unlist(lapply(products, `[[`, "times"))
  joint$fixed_columns <- seq_len(coefficient_count(design)) + !design$intercept
  joint$columns <- c(1L, 1L + sum(design$widths) + seq_along(joint$entries))
  joint
}

# How each term codes each variable, as the design settled it.
term_coding <- function(part) {
  design <- part$design
  coding <- matrix(0L, length(written_variables(part$terms)), ncol(design$coding))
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
  places <- matrix(side$before + seq_len(length(owner)^2), length(owner))
  entries <- Map(function(a, b) places[owner == a, owner == b], pairs$first, pairs$second)
  of_terms <- function(terms) coding[, terms + 1L, drop = FALSE]
  list(
    coding = rbind(of_terms(pairs$first), of_terms(pairs$second)),
    entries = unlist(entries),
    times = rep(2L - (pairs$first == pairs$second), lengths(entries))
  )
}

# The parts' variables side by side, in one `terms` object with this `coding`.
join_parts <- function(parts, coding) {
  gather <- function(name) {
    each <- lapply(parts, function(part) as.list(attr(part$terms, name))[-1L])
    as.call(c(quote(list), unlist(each)))
  }
  columns <- lapply(parts, function(part) as.list(part$frame))
  # Weights and offsets follow the variables, as in any model frame.
  first <- seq_len(length(written_variables(parts[[1L]]$terms)))
  columns <- c(columns[[1L]][first], do.call(c, columns[-1L]), columns[[1L]][-first])
  names <- names(columns)[seq_len(nrow(coding))]
  storage.mode(coding) <- "integer"
  labels <- apply(coding > 0L, 2L, function(used) paste(names[used], collapse = ":"))
  dimnames(coding) <- list(names, labels)
  terms <- structure(
    parts[[1L]]$terms,
    variables = gather("variables"),
    predvars = gather("predvars"),
    factors = coding,
    term.labels = labels,
    order = colSums(coding > 0L),
    intercept = 1L
  )
  list(terms = terms, frame = new_frame(columns, .row_names_info(parts[[1L]]$frame, 0L)))
}
