# Rubin's rules over the fits of a `mira` object. Ratios are pooled as logarithms.
pool_imputations <- function(mira, ask, options) {
  check_installed("mice", "to pool imputations")
  fits <- mira$analyses
  if (length(fits) < 2L) {
    abort("Pooling needs at least two imputations, but `model` has ", length(fits), ".")
  }
  each <- once_each(estimate_imputations(fits, ask, options))
  pooled <- each[[1L]]
  logged <- rep_len(pooled$scale == "log", length(pooled$estimate))
  values <- do.call(
    rbind,
    lapply(each, function(one) replace(one$estimate, logged, log(one$estimate[logged])))
  )
  roots <- lapply(each, function(one) {
    one$root / rep(ifelse(logged, one$estimate, 1), each = nrow(one$root))
  })
  meats <- lapply(each, `[[`, "meat")
  within <- do.call(rbind, Map(core_variances, roots, meats))
  rules <- lapply(seq_len(ncol(values)), function(k) {
    mice::pool.scalar(values[, k], within[, k], n = pooled$details$residual_df + 1)
  })
  centre <- colMeans(values)

  count <- length(fits)
  between <- (values - rep(centre, each = count)) * sqrt((1 + 1 / count) / (count - 1))
  pooled$estimate <- ifelse(logged, exp(centre), centre)
  total <- add_covariances(
    c(lapply(roots, `/`, sqrt(count)), list(replace(between, !is.finite(between), 0))),
    c(meats, list(NULL))
  )
  pooled$root <- total$root * rep(ifelse(logged, pooled$estimate, 1), each = nrow(total$root))
  pooled$root[, !is.finite(colSums(within + values))] <- NA
  pooled["meat"] <- list(total$meat)
  pooled[c("draws", "bounds")] <- list(NULL)
  pooled$df <- vapply(rules, `[[`, 0, "df")
  # An estimate with no variance at all leaves mice with 0 / 0.
  pooled$df[is.na(pooled$df)] <- pooled$details$residual_df
  pooled$df <- options$df %||% pooled$df
  pooled$details$imputations <- count
  pooled$details$errors <- paste0(
    pooled$details$errors, ", pooled over ", counted(count, "imputation"), " by Rubin's rules"
  )
  pooled$details$fit[names(pooled$details$fit) != "nobs"] <- NA
  pooled
}

estimate_imputations <- function(fits, ask, options) {
  options <- settle_options(fits[1L], ask, options)[[1L]]
  each <- lapply(fits, estimate, ask, options)
  for (k in seq_along(each)[-1L]) {
    if (!identical(each[[k]]$key, each[[1L]]$key)) {
      abort(
        "Imputations 1 and ", k,
        " differ in their levels or groups, so their estimates cannot be pooled."
      )
    }
  }
  each
}

# A sum of covariances as one root and meat, in whichever form is the smaller.
add_covariances <- function(roots, meats) {
  heights <- vapply(roots, nrow, 0L)
  size <- ncol(roots[[1L]])
  supplied <- which(lengths(meats) > 0L)
  if (size < sum(heights) && length(supplied) > 0L) {
    meat <- 0
    for (k in seq_along(roots)) {
      meat <- meat + covariances(roots[[k]], meats[[k]])
    }
    return(list(root = diag(size), meat = replace(meat, is.na(meat), 0)))
  }
  meat <- if (length(supplied) > 0L) diag(sum(heights))
  for (k in supplied) {
    rows <- sum(heights[seq_len(k - 1L)]) + seq_len(heights[k])
    meat[rows, rows] <- meats[[k]]
  }
  list(root = do.call(rbind, roots), meat = meat)
}
