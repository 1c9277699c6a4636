# Takes out, with a warning, the estimates that do not exist. Adds `no_error`: those left without a
# standard error.
screen_estimates <- function(job, result, labels) {
  model <- result$model
  gone <- NULL
  take_out <- function(rows, ...) {
    rows <- setdiff(rows, gone)
    if (length(rows) > 0L) {
      warn(
        ..., " So ", describe_rows(labels, rows), if (length(rows) == 1L) " is" else " are",
        " `NA`."
      )
    }
    gone <<- c(gone, rows)
  }
  if (!all(core_is_finite(list(result$estimate, result$jacobian)))) {
    undefined <- which(!is.finite(result$estimate + colSums(result$jacobian)))
    take_out(undefined, describe_undefined(job, labels$effect$variable[undefined]))
    result$jacobian[, undefined] <- 0
  }
  if (ncol(model$aliased) > 0L) {
    aliased <- which(rowSums(leans_on(model, result$jacobian, model$aliased)) > 0L)
    take_out(
      aliased, "The data cannot identify ", ticked(names(model$coefficients)[-model$kept]),
      ", because of collinear terms or an empty cell. What depends on that is not estimable."
    )
  }
  if (is_diverging(model)) {
    verdict <- screen_divergence(job, model, result$jacobian)
    cause <- describe_separation(model)
    limited <- setdiff(verdict$limit_only, c(verdict$lost, gone))
    warn(
      cause,
      if (length(verdict$lost) > 0L) {
        paste0(" There is no estimate for ", describe_rows(labels, verdict$lost), ".")
      },
      if (length(limited) > 0L) {
        paste0(
          " The estimate is a limit, with no standard error, for ", describe_rows(labels, limited),
          "."
        )
      },
      " ",
      firth_advice
    )
    gone <- c(gone, verdict$lost)
    result$no_error <- limited
  }
  result$estimate[gone] <- NA
  result$no_error <- c(result$no_error, gone)
  result
}

describe_rows <- function(labels, rows) {
  names <- labels$effect$factor
  text <- if (is.null(names)) {
    "the prediction"
  } else {
    paste("the effect of", ticked(unique(names[rows])))
  }
  whole <- if (is.null(names)) {
    length(rows) == max(lengths(c(labels$at, labels$by)), 1L)
  } else {
    all(which(names %in% names[rows]) %in% rows)
  }
  if (whole) text else paste0(text, " in ", counted(length(rows), "row"), " of the table")
}

describe_undefined <- function(job, variables) {
  scope <- job$scope
  columns <- scope$owner[scope$parent %in% c(variables, names(job$points$values))]
  columns <- unique(columns[!vapply(scope$codes[columns], is.symbol, NA)])
  if (length(columns) == 0L) {
    return("The prediction or its logarithm is not finite at some of the values used.")
  }
  categorical <- scope$design$level_counts[columns] > 0L
  faults <- c(
    if (!all(categorical)) "has an infinite slope, or is not defined,",
    if (any(categorical)) "takes a level that the fit never saw"
  )
  paste(
    ticked(names(scope$design$values)[columns], "or"),
    paste(faults, collapse = " or "),
    "at some of the values used."
  )
}

# Whether each estimate (row) changes along each direction of the coefficients (column).
leans_on <- function(model, jacobian, directions, tolerance = 1e-8) {
  scales <- coefficient_scales(model)
  directions <- directions * direction_members(model, directions)
  sizes <- abs(jacobian) / scales
  largest <- sizes[cbind(max.col(t(sizes), "first"), seq_len(ncol(sizes)))]
  leaning <- abs(crossprod(jacobian, directions)) >
    tolerance * outer(largest, colSums(abs(directions) * scales))
  leaning | is.na(leaning)
}

# Separated rows have probabilities of 0 or 1, and no slope. The effects on the other rows exist
# unless they involve a diverging direction, which shows on the scale of the index. A change to a
# separated level still has a limit, but the delta method says nothing about its error.
screen_divergence <- function(job, model, jacobian) {
  averaged <- job$options$where == "observed" &&
    any(job$link$kind == c(probability_links, "log")) &&
    !job$logarithm
  job[c("link", "logarithm", "multipliers")] <- list(identity_link, FALSE, NULL)
  on_index <- over_points(job, function(sample, plan) {
    weights <- sample$weights
    if (averaged) {
      weights <- (weights %||% 1) * !diverging_rows(model, sample$design)
    }
    core_averages(
      sample$design,
      plan,
      model$coefficients,
      weights,
      sample$groups$codes,
      NULL,
      model$threads
    )$jacobian
  })
  on_index <- join_points(job, on_index)
  all_separated <- is.na(on_index[1L, ])
  leaning <- leans_on(model, on_index, model$diverging) & !all_separated
  involved <- rowSums(leaning) > 0L
  unbounded <- rowSums(leaning[, continuous_directions(model), drop = FALSE]) > 0L
  lost <- involved &
    (!averaged | unbounded | !rep(job$discrete, each = job$groups * job$points$count))
  list(lost = which(lost), limit_only = which(involved | all_separated))
}

# The diverging directions that draw on a continuous variable, along which a limit depends on the
# path.
continuous_directions <- function(model) {
  design <- model$design
  continuous <- design$level_counts == 0L & !core_is_binary(design$values)
  terms <- which(colSums(design$coding[continuous, , drop = FALSE]) > 0L)
  colSums(direction_members(model, model$diverging)[
    coefficient_terms(design) %in% terms,
    ,
    drop = FALSE
  ]) >
    0L
}
