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
  on_scale <- function(one) replace(one$estimate, logged, log(one$estimate[logged]))
  # The logarithm's slope is one over the estimate.
  rescale <- function(root, by) root * rep(ifelse(logged, by, 1), each = nrow(root))
  values <- do.call(rbind, lapply(each, on_scale))
  roots <- lapply(each, function(one) rescale(one$root, 1 / one$estimate))
  meats <- lapply(each, `[[`, "meat")
  within <- do.call(rbind, Map(core_variances, roots, meats))
  df <- vapply(seq_len(ncol(values)), FUN.VALUE = 0, function(k) {
    mice::pool.scalar(values[, k], within[, k], n = pooled$details$residual_df + 1)$df
  })
  centre <- colMeans(values)

  count <- length(fits)
  between <- (values - rep(centre, each = count)) * sqrt((1 + 1 / count) / (count - 1))
  pooled$estimate <- ifelse(logged, exp(centre), centre)
  total <- add_covariances(
    c(lapply(roots, `/`, sqrt(count)), list(replace(between, !is.finite(between), 0))),
    c(meats, list(NULL))
  )
  pooled$root <- rescale(total$root, pooled$estimate)
  pooled$root[, !is.finite(colSums(within + values))] <- NA
  pooled["meat"] <- list(total$meat)
  pooled[c("draws", "bounds")] <- list(NULL)
  # An estimate with no variance at all leaves mice with 0 / 0.
  pooled$df <- options$df %||% replace(df, is.na(df), pooled$details$residual_df)
  detail <- function(name) lapply(each, function(one) one$details[[name]])
  # What was imputed has no one value to show.
  for (name in c("counts", "group_counts", "point", "outcome_mean")) {
    if (length(unique(detail(name))) > 1L) pooled$details[name] <- list(NULL)
  }
  pooled$details$rows <- round(mean(unlist(detail("rows"))))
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
  root <- do.call(rbind, roots)
  if (all(lengths(meats) == 0L)) {
    return(list(root = root))
  }
  if (ncol(root) < nrow(root)) {
    meat <- Reduce(`+`, Map(covariances, roots, meats))
    return(list(root = diag(ncol(root)), meat = replace(meat, is.na(meat), 0)))
  }
  blocks <- Map(function(root, meat) meat %||% diag(nrow(root)), roots, meats)
  list(root = root, meat = block_diagonal(unname(blocks)))
}
