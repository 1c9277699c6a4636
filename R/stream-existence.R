# What the whole of a stream leaves open, decided on a sample of its rows.
#
# More rows can only pin down more. So if a sample has a maximum and no aliased column, the whole
# has too. Otherwise a pass looks for strays: rows that move along the sample's open directions, in
# a way that its own rows do not. They join the sample, until there are none.

# Gives the `strays` that were needed. Under separation there is also the `count` of separated rows,
# and the `sample` as a model.
complete_sample <- function(problem, rows) {
  strays <- NULL
  for (round in seq_len(100L)) {
    sample <- chunk_model(problem, bind_rows(list(rows, strays)))
    open <- open_in_sample(sample)
    found <- if (!is.null(open)) {
      over_chunks(problem, find_strays, open, merge = merging(add_strays, `+`))
    }
    if (NROW(found$strays) == 0L) {
      return(list(strays = strays, count = found$count, sample = sample))
    }
    strays <- bind_rows(list(strays, found$strays[names(rows)]))
  }
  abort("The outcome is so nearly separated that 100 passes over the data did not settle it.")
}

# `NULL` if nothing is open. Otherwise `blends` has three directions: one that stands for the
# aliased ones, one for the diverging, and one that moves every separated row towards its outcome by
# 1 or more.
open_in_sample <- function(sample) {
  choices <- binary_choices(sample)
  link <- if (sample$link$kind == "identity") identity_link else logit_link
  core <- core_fit(choices$design, link, choices$outcome, NULL, read_control(), sample$threads)
  complete <- core$status == "completely separated"
  if (!complete && ncol(core$aliased) + ncol(core$diverging) == 0L) {
    return(NULL)
  }
  # An ordered model's choices have no intercept, which comes first.
  scales <- utils::tail(parameter_scales(sample), length(core$coefficients))
  open <- list(
    design = choices$design,
    outcome = choices$outcome,
    weights = NULL,
    aliased = standardise_directions(core$aliased, scales),
    diverging = standardise_directions(core$diverging, scales)
  )
  outwards <- if (complete) 1e6 * core$coefficients else open$diverging %*% core_outwards(open)
  blends <- cbind(blend_directions(open$aliased), blend_directions(open$diverging), outwards)
  rounding <- max(abs(design_product(choices$design, blends[, 1L], sample$threads)))
  cone <- if (ncol(open$diverging) > 0L && is.null(sample$response)) {
    sample[c("aliased", "diverging")] <- open[c("aliased", "diverging")]
    c(open[c("aliased", "diverging")], list(separated = separated_examples(sample)))
  }
  list(blends = blends, tolerance = max(1e-7, 100 * rounding), complete = complete, cone = cone)
}

find_strays <- function(model, open) {
  choices <- binary_choices(model)
  moves <- design_product(choices$design, open$blends, model$threads)
  side <- (choices$outcome == 1) - (choices$outcome == 0)
  separated <- open$complete | abs(moves[, 2L]) > 1e-7
  shortfall <- separated * (1 - 1e-6 - side * moves[, 3L])
  if (!is.null(open$cone) && any(separated)) {
    # Later verdicts rest on the sample's separated rows, so those must span all the others.
    model[names(open$cone)] <- open$cone
    outside <- row_verdicts(model, design_rows(model$design, which(separated))) == "undefined"
    shortfall[separated][outside] <- pmax(shortfall[separated][outside], 1e-9)
  }
  shortfall[abs(moves[, 1L]) > open$tolerance] <- Inf
  strays <- which(shortfall > 0)
  key <- drop(moves[strays, , drop = FALSE] %*% c(1, pi, exp(1))) + side[strays] / 7
  picked <- pick_strays(key, shortfall[strays], 100L)
  rows <- choices$rows %||% seq_along(side)
  found <- pick_rows(model$data, rows[strays[picked]])
  found[c("(key)", "(shortfall)")] <- list(key[picked], shortfall[strays[picked]])
  list(strays = found, count = as.double(length(unique(rows[separated]))))
}

# The worst, and a spread of the distinct others that includes their ends.
pick_strays <- function(key, shortfall, most) {
  distinct <- which(!duplicated(key))
  sorted <- distinct[order(key[distinct])]
  union(which.max(shortfall), sorted[spread_rows(length(sorted), most)])
}

add_strays <- function(left, right) {
  strays <- bind_rows(list(left, right))
  pick_rows(strays, pick_strays(strays$`(key)`, strays$`(shortfall)`, 2000L))
}

# The distinct separated rows, with nothing in them but the columns that diverge.
separated_examples <- function(model) {
  rows <- which(separated_rows(model))
  design <- design_rows(model$design, rows)
  involved <- term_columns(design, diverging_terms(model))
  distinct <- !duplicated(do.call(
    cbind,
    c(lapply(design$values[involved], unclass), list(model$outcome[rows]))
  ))
  design <- design_rows(design, which(distinct))
  idle <- setdiff(seq_along(design$values), involved)
  design$values[idle] <- lapply(design$values[idle], function(x) {
    unclass(take_rows(x, 1L)) * 0L + 1L
  })
  list(design = design, outcome = model$outcome[rows][distinct])
}
