# Fixed effects in the engine. The model's design and coefficients are those of the covariates, and
# its `absorbed` part has the rest. A sample's design has a term for each way too, so that a plan's
# Jacobian covers every level's effect.

#' @export
as_margins_model.glm_fast_panel <- function(fit, data = NULL, ...) {
  model <- NextMethod()
  model$coefficients[fit$kept] <- fit$index_coefficients[fit$kept]
  model$absorbed <- fit$absorbed
  model$refit <- list(weighted = refit_absorbed)
  model
}

# The coefficients and then the effects. The scale of the index has them corrected.
all_parameters <- function(model, link = model$link) {
  absorbed <- model$absorbed
  if (is.null(absorbed)) {
    return(model$coefficients)
  }
  parameters <- c(unname(model$coefficients), absorbed$effects)
  if (is.null(absorbed$shift) || link$kind != "identity") {
    parameters
  } else {
    parameters + absorbed$shift
  }
}

# The same, with zero for the effects that are infinite, as a search needs to start from.
finite_parameters <- function(model) {
  c(model$coefficients, model$absorbed$effects * (model$absorbed$certain == 0L))
}

# The parameters that degrees of freedom have to pay for.
parameter_count <- function(model) length(model$kept) + sum(model$absorbed$ranks)

whole_design <- function(model) {
  if (is.null(model$absorbed)) model$design else with_terms(model$design, model$absorbed$ways)
}

# Directions of the coefficients, with the effects that move least against them.
within_directions <- function(model, directions) {
  projection <- model$absorbed$projection[seq_along(model$kept), , drop = FALSE]
  rbind(directions, -crossprod(projection, directions[model$kept, , drop = FALSE]))
}

absorbed_sample <- function(sample, model, options) {
  absorbed <- model$absorbed
  if (any(options$where == c("means", "medians", "modes"))) {
    abort(
      "`where = \"", options$where, "\"` needs a typical unit, and fixed effects have none. Set ",
      "the covariates with `at`, which averages over the units as they are."
    )
  }
  corrected <- absorbed$correction == "analytical" && !model$least_squares
  if (corrected && !sample$fitted) {
    abort(
      "`correction = \"analytical\"` corrects averages over the estimation sample, so it takes no ",
      "other `data`. Choose rows with `among`, and values with `at`."
    )
  }
  ways <- if (sample$fitted) absorbed$ways else new_ways(model, options$data, sample$rows, "data")
  sample$design <- with_terms(sample$design, ways)
  if (corrected) with_effect_errors(sample, model) else sample
}

# The fit's own levels of each way, in some `rows` of other data.
new_ways <- function(model, data, rows, argument) {
  absorbed <- model$absorbed
  ways <- Map(absorbed$variables, absorbed$labels, f = function(parts, labels) {
    values <- Map(parts, names(labels), f = function(part, name) {
      lacking <- setdiff(all.vars(part), names(data))
      if (length(lacking) == length(all.vars(part))) {
        abort("`", argument, "` has no column `", lacking[1L], "`, which the fixed effects need.")
      }
      take_rows(way_values(eval(part, data, term_environment(model)), name), rows)
    })
    key <- function(columns) {
      places <- Map(level_positions, columns, labels)
      if (length(places) == 1L) places[[1L]] else do.call(paste, unname(places))
    }
    codes <- match(key(values), key(labels))
    if (anyNA(codes)) {
      unseen <- vapply(values, function(column) quoted(column[is.na(codes)][1L]), "")
      abort(
        "`", argument, "` has ", enumerate(paste0("`", names(labels), "` = ", unseen)),
        ", which is not in the estimation sample, and so has no fixed effect. Drop such rows."
      )
    }
    as_way(codes, length(labels[[1L]]))
  })
  check_linked(model, ways, argument)
  ways
}

# Effects can be added up only if rows that inform the fit link their levels. Any effects less
# their own regression leave those rows as they are, and move the others.
check_linked <- function(model, ways, argument) {
  absorbed <- model$absorbed
  if (length(ways) == 1L) {
    return(invisible())
  }
  threads <- model$threads
  finite <- function(ways) level_values(ways, rbind(abs(absorbed$certain) + 0), threads)[, 1L] == 0
  weights <- finite(absorbed$ways) * ((model$weights %||% 1) > 0)
  open <- rbind(sin(seq_along(absorbed$effects)^2))
  sums <- core_level_sums(
    absorbed$ways,
    weights * level_values(absorbed$ways, open, threads),
    threads
  )
  open <- open - core_absorbed_solve(absorbed$ways, weights, cbind(sums), NULL, threads)
  unlinked <- which(abs(level_values(ways, open, threads)) > 1e-5 & finite(ways))
  if (length(unlinked) > 0L) {
    abort(
      "In ", counted(length(unlinked), "row"), " of `", argument, "`, ", ticked(absorbed$written),
      " have levels that no rows of the fit link, so the sum of their effects is not identified."
    )
  }
}

# The index of a row whose outcome never varies is infinite, and only stands in for that.
check_finite_index <- function(job, rows_shown = FALSE) {
  absorbed <- job$model$absorbed
  on_index <- job$options$type == "link" && (job$predicts || rows_shown)
  if (!isTRUE(absorbed$certain_rows > 0) || !(on_index || job$logarithm)) {
    return(invisible())
  }
  ways <- utils::tail(job$sample$design$values, length(absorbed$ways))
  certain <- level_values(ways, rbind(abs(absorbed$certain) + 0), job$model$threads)[, 1L] > 0
  count <- sum(certain & (job$sample$weights %||% 1) > 0)
  if (count > 0L) {
    abort(
      "The outcome never varies in the levels of ", counted(count, "row"), ". Their ",
      "probability is 0 or 1 and their index is infinite, so they have no ",
      if (job$logarithm) "proportional change" else "prediction with `type = \"link\"`",
      ". Use the default scale, or leave them out of the fit."
    )
  }
}

# The estimates that rest on those rows alone, with a warning. Nothing moves them.
all_certain <- function(job, averages, verdict) {
  if (!isTRUE(job$model$absorbed$certain_rows > 0)) {
    return(NULL)
  }
  own <- averages$jacobian[seq_along(job$model$coefficients), , drop = FALSE]
  still <- which(colSums(abs(own) / coefficient_scales(job$model)) < 1e-14 & verdict == "estimable")
  still <- still[colSums(abs(averages$jacobian[, still, drop = FALSE])) < 1e-14]
  if (length(still) > 0L) {
    warn(
      "There is no standard error for ", describe_rows(job_key(job), still), ", where every row ",
      "is in a level whose outcome never varies."
    )
  }
  still
}

# An estimate exists if it stays as it is along every aliased direction. Rows on their own share
# the verdict on their average.
judge_absorbed <- function(model, plan, sample) {
  design <- sample$design
  groups <- sample$groups$codes
  by_row <- identical(groups, seq_len(design$rows))
  parameters <- all_parameters(model)
  jacobian <- core_averages(
    design,
    plan,
    parameters,
    sample$weights,
    if (!by_row) groups,
    NULL,
    model$threads
  )$jacobian
  own <- seq_along(model$coefficients)
  directions <- absorbed_directions(model)
  sizes <- crossprod(abs(directions[-own, , drop = FALSE]), abs(jacobian[-own, , drop = FALSE]))
  largest <- apply(abs(jacobian[own, , drop = FALSE]) / coefficient_scales(model), 2L, max)
  moves <- abs(crossprod(directions, jacobian)) > 1e-7 * (sizes + rep(largest, each = nrow(sizes)))
  verdicts <- ifelse(colSums(moves, na.rm = TRUE) > 0L, "undefined", "estimable")
  if (by_row) rep(verdicts, each = design$rows) else verdicts
}

# The aliased directions of all parameters, on the scale of `standardise_directions()`.
absorbed_directions <- function(model) {
  own <- seq_along(model$coefficients)
  scales <- coefficient_scales(model)
  directions <- model$absorbed$aliased
  sizes <- colSums(abs(directions[own, , drop = FALSE]) * scales)
  rbind(
    standardise_directions(directions[own, , drop = FALSE], scales),
    t(t(directions[-own, , drop = FALSE]) / sizes)
  )
}

# Why some coefficients are aliased, to follow "because".
describe_aliasing <- function(model) {
  own <- seq_along(model$coefficients)
  if (is.null(model$absorbed) || max(abs(absorbed_directions(model)[-own, ])) < 1e-7) {
    return("of collinear terms or an empty cell")
  }
  paste0(
    "the fixed effects (", ticked(model$absorbed$written), ") absorb ",
    if (ncol(model$aliased) > 1L) "them" else "it", ", alone or with other terms"
  )
}

# What follows the name of the model.
describe_absorbed <- function(absorbed) {
  if (!is.null(absorbed)) {
    paste0(
      " with fixed effects for ", enumerate(absorbed$written),
      if (absorbed$correction == "analytical") ", corrected for their bias",
      if (absorbed$certain_rows > 0) {
        paste0(" (", counted(absorbed$certain_rows, "row"), " never vary, and count as zero)")
      }
    )
  }
}
