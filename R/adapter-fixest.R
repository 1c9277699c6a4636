# Fits from `fixest::feglm()` and `feols()`. They keep no data, and drop the units whose outcome
# never varies, which an average must count. So the model is fitted again to all its rows, and
# checked against the fit, whose covariance it then takes.

#' @export
as_margins_model.fixest <- function(fit, data = NULL, ...) {
  check_installed("fixest", "to read its fits")
  family <- fixest_family(fit)
  env <- fit$call_env %||% environment(fit$fml)
  holder <- list(
    terms = structure(list(), .Environment = env),
    call = fit$call,
    data = fit[["data"]]
  )
  twin <- NULL
  for (candidate in data_candidates(holder, data)) {
    source <- attempt(candidate())
    if (!is.data.frame(source) || nrow(source) != fit$nobs_origin) {
      next
    }
    twin <- attempt(refit_fixest(fit, family, source, env))
    model <- if (!inherits(twin, "error")) fixest_model(fit, twin)
    if (!is.null(model)) {
      return(model)
    }
  }
  if (inherits(twin, "marginsfast_error")) {
    stop(twin)
  }
  abort_changed_data(
    "A fixest fit keeps no model frame",
    also = " Otherwise it has a term that cannot be followed, such as `i(a, b)` with no `ref2`."
  )
}

fixest_family <- function(fit) {
  called <- called_functions(fit$fml)
  lacking <- c(
    "instrumental variables" = isTRUE(fit[["is_iv"]]) || isTRUE(fit[["iv"]]),
    "varying slopes" = any(fit[["slope_flag"]] != 0L),
    "`sunab()`" = "sunab" %in% called,
    "lags from `panel.id`" = any(c("l", "f", "d") %in% called),
    "`split`" = any(c("split", "fsplit") %in% names(fit$call))
  )
  if (any(lacking)) {
    abort(
      "fixest fits with ", names(which(lacking))[1L], " are not supported. Fit one sample, with ",
      "plain fixed effects, and with such terms computed as columns of the data."
    )
  }
  family <- if (fit$method == "feols") gaussian() else fit$family
  if (!inherits(family, "family") || !is_fittable(family)) {
    abort(
      "Of fixest's fits, only those of `feols()`, and of `feglm()` with a binomial family, are ",
      "supported. For others, use `glm()` with the fixed effects in `factor()`."
    )
  }
  family
}

refit_fixest <- function(fit, family, data, env) {
  # fixest takes these as values, or as one-sided formulas.
  call <- as.call(c(quote(glm_fast), lapply(
    as.list(fit$call)[intersect(c("weights", "offset", "subset"), names(fit$call))],
    function(given) {
      value <- if (is.symbol(given)) get0(as.character(given), env) else given
      if (is_call_to(value, "~")) value[[2L]] else given
    }
  )))
  # It also copies an offset in the formula to the call.
  if ("offset" %in% called_functions(fit$fml)) {
    call$offset <- NULL
  }
  indicators <- read_indicators(`environment<-`(fit$fml, env), data)
  formula <- indicators$formula
  data <- own_data(data, formula, call)
  variables <- if (length(fit$fixef_vars) > 0L) way_variables(lapply(fit$fixef_vars, str2lang))
  # Rows without a cluster were left out too, if clusters were chosen at the fit.
  clusters <- if (any(c("cluster", "vcov") %in% names(fit$call))) all.vars(fixest_clusters(fit))
  clusters <- sapply(intersect(clusters, names(data)), as.name, simplify = FALSE)
  names(clusters) <- paste("cluster of", names(clusters), recycle0 = TRUE)
  frame <- build_frame(
    formula,
    data,
    call,
    omit_undefined,
    NULL,
    c(if (!is.null(variables)) way_columns(variables), clusters)
  )
  settings <- list(
    errors = list(vcov = "model"),
    firth = FALSE,
    correction = "none",
    control = list()
  )
  for (name in names(indicators$calls)) {
    settings$contrasts[[name]] <- indicator_contrasts(
      indicators$calls[[name]],
      frame[[name]],
      fit,
      data,
      env
    )
  }
  # Only the columns that `i()` made count, whatever other terms there are. fixest may also take a
  # logical for a number.
  parts <- fixest_column_parts(fit)
  numbers <- vapply(frame, is.logical, NA) & !paste0(names(frame), "FALSE") %in% parts
  coding <- attr(attr(frame, "terms"), "factors")
  single <- rownames(coding) %in% c(names(indicators$calls), names(frame)[numbers])
  attr(attr(frame, "terms"), "factors")[coding == 2L & single] <- 1L
  twin <- if (is.null(variables)) {
    fit_plain(frame, family, settings)
  } else {
    fit_panel(frame, variables, family, settings)
  }
  twin[c("call", "data", "constants")] <- list(call, data, term_constants(twin$terms, call, data))
  twin$indicators <- names(indicators$calls)
  twin
}

# fixest leaves out rows with an infinite value, such as the logarithm of zero.
omit_undefined <- function(frame) {
  numbers <- vapply(frame, is.double, NA)
  frame[numbers] <- replace_undefined(.subset(frame, numbers), NA)
  na.omit(frame)
}

# The model of the twin with the fit's covariance, or `NULL` if they are not the same fit.
fixest_model <- function(fit, twin) {
  ours <- names(twin$coefficients)[twin$kept]
  for (name in twin$indicators[order(-nchar(twin$indicators))]) {
    ours <- gsub(name, "", ours, fixed = TRUE)
  }
  key <- function(names) {
    vapply(name_parts(names), function(parts) toString(sort(sub("TRUE$", "", parts))), "")
  }
  places <- match(key(ours), key(names(fit$coefficients)))
  if (anyNA(places) || length(places) != length(fit$coefficients)) {
    return(NULL)
  }
  model <- as_margins_model(twin)
  # fixest stops its search sooner, and anywhere along a direction that diverges.
  errors <- sqrt(rowSums(solve_upper(twin$triangle, diag(twin$rank))^2) * twin$dispersion)
  gaps <- abs(twin$coefficients[twin$kept] - fit$coefficients[places])
  if (any(gaps > 0.02 * errors + 1e-7 * abs(fit$coefficients[places]))) {
    return(NULL)
  }
  if (model$least_squares && !has_fixest_fitted(fit, twin)) {
    return(NULL)
  }
  clusters <- fixest_clusters(fit)
  covariance <- vcov(fit, attr = TRUE)
  kind <- fixest_errors(covariance)
  robust <- kind == "Heteroskedasticity-robust"
  model$original <- fit
  model$covariance_defaults <- list(vcov = clusters %||% if (robust) "robust")
  model$covariance <- function() {
    df <- attr(covariance, "df.t")
    count <- if (startsWith(kind, "Clustered")) attr(covariance, "G") %||% (df + 1)
    list(
      matrix = unname(unclass(covariance)[places, places, drop = FALSE]),
      description = paste0(describe_fixest_errors(kind, clusters, count), ", from fixest"),
      df = if (model$least_squares) df,
      clusters = count
    )
  }
  if (!is.null(model$absorbed)) {
    check_panel_length(
      model,
      remedy = "To fit it all the same, use `glm_fast()` with a `correction`."
    )
    model$absorbed$foreign_errors <- is.null(clusters) && !robust && kind != "IID"
  }
  model
}

# An outcome that was shifted since the fit leaves the coefficients as they were.
has_fixest_fitted <- function(fit, twin) {
  if (length(fit$fitted.values) != fit$nobs) {
    return(TRUE)
  }
  rows <- match(attr(twin$data, "row.names")[fixest::obs(fit)], attr(twin$model, "row.names"))
  gaps <- twin$fitted.values[rows] - fit$fitted.values
  abs(mean(gaps, na.rm = TRUE)) <= 1e-3 * sd(twin$y)
}
