# Rubin's rules over the fits of a `mira` object. Ratios are pooled as logarithms.
pool_imputations <- function(mira, question, options) {
  check_installed("mice", "to pool imputations")
  fits <- mira$analyses
  if (length(fits) < 2L) {
    abort("Pooling needs at least two imputations, but `model` has ", length(fits), ".")
  }
  each <- once_each(estimate_imputations(fits, question, options))
  pooled <- each[[1L]]
  logged <- rep_len(pooled$scale == "log", length(pooled$estimate))
  values <- do.call(
    rbind,
    lapply(each, function(one) replace(one$estimate, logged, log(one$estimate[logged])))
  )
  roots <- lapply(each, function(one) {
    one$root / rep(ifelse(logged, one$estimate, 1), each = nrow(one$root))
  })
  within <- do.call(rbind, Map(variances, roots, lapply(each, `[[`, "meat")))
  rules <- lapply(seq_len(ncol(values)), function(k) {
    mice::pool.scalar(values[, k], within[, k], n = pooled$residual_df + 1)
  })
  centre <- vapply(rules, `[[`, 0, "qbar")

  count <- length(fits)
  between <- (values - rep(centre, each = count)) * sqrt((1 + 1 / count) / (count - 1))
  pooled$estimate <- ifelse(logged, exp(centre), centre)
  root <- rbind(do.call(rbind, roots) / sqrt(count), between)
  pooled$root <- root * rep(ifelse(logged, pooled$estimate, 1), each = nrow(root))
  pooled$root[, is.na(colSums(root))] <- NA
  pooled["meat"] <- list(stack_meats(each, nrow(root)))
  pooled["draws"] <- list(NULL)
  pooled$df <- vapply(rules, `[[`, 0, "df")
  # An estimate with no variance at all leaves mice with 0 / 0.
  pooled$df[is.na(pooled$df)] <- pooled$residual_df
  pooled$details$errors <- paste0(
    pooled$details$errors, ", pooled over ", counted(count, "imputation"), " by Rubin's rules"
  )
  pooled$details$fit[names(pooled$details$fit) != "nobs"] <- NA
  pooled
}

# The first imputation settles what `at` functions and `change` rules stand for, so that all
# estimate the same thing.
estimate_imputations <- function(fits, question, options) {
  first <- make_job(fits[[1L]], question, options)
  if (!is.null(first$points$labels)) {
    options$at <- new_frame(first$points$labels)
  }
  moves <- Filter(function(target) isFALSE(target$relative), first$targets)
  if (length(moves) > 0L) {
    given <- if (is.list(options$change)) options$change else list()
    given[vapply(moves, `[[`, "", "variable")] <- lapply(moves, `[[`, "levels")
    options$change <- given
  }
  each <- lapply(fits, estimate, question, options)
  for (k in seq_along(each)[-1L]) {
    if (!identical(each[[k]]$labels, each[[1L]]$labels)) {
      abort(
        "Imputations 1 and ", k,
        " differ in their levels or groups, so their estimates cannot be pooled."
      )
    }
  }
  each
}

# Shows each distinct message or warning once, however many fits give it.
once_each <- function(code) {
  seen <- NULL
  muffle_repeats <- function(restart) {
    function(condition) {
      if (conditionMessage(condition) %in% seen) {
        invokeRestart(restart)
      }
      seen <<- c(seen, conditionMessage(condition))
    }
  }
  withCallingHandlers(
    code,
    marginsfast_message = muffle_repeats("muffleMessage"),
    marginsfast_warning = muffle_repeats("muffleWarning")
  )
}

stack_meats <- function(each, size) {
  if (all(vapply(each, function(one) is.null(one$meat), NA))) {
    return(NULL)
  }
  meat <- diag(size)
  before <- 0L
  for (one in each) {
    rows <- before + seq_len(nrow(one$root))
    if (!is.null(one$meat)) {
      meat[rows, rows] <- one$meat
    }
    before <- before + nrow(one$root)
  }
  meat
}
