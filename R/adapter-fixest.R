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
  parts <- unlist(name_parts(c(names(fit$coefficients), fit$collin.var)))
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

# The `formula` with `i(g, x)` written as `factor(g):x`, and the `calls` of `i()` that give each
# such factor its columns.
read_indicators <- function(formula, data) {
  calls <- list()
  as_factor <- function(variable, arguments) {
    term <- call("factor", variable)
    # A variable can be in several terms, with other columns in each.
    while (deparse1(term) %in% c(names(calls), plain)) {
      term <- call("factor", term)
    }
    calls[[deparse1(term)]] <<- c(list(variable), arguments)
    term
  }
  rewrite <- function(x) {
    if (is_call_to(x, c("+", "-", "*", ":", "("))) {
      return(as.call(c(x[[1L]], lapply(as.list(x)[-1L], rewrite))))
    }
    if (!is_call_to(x, "i")) {
      return(x)
    }
    given <- as.list(match.call(fixest::i, x))
    # What comes second may be the reference, or a factor.
    value <- attempt(eval(given[["var"]], data, environment(formula)))
    if (is.atomic(value) && length(value) > 0L && NROW(value) != nrow(data)) {
      names(given)[names(given) == "var"] <- "ref"
    }
    second <- given[intersect(c("ref2", "keep2", "bin2"), names(given))]
    first <- as_factor(given$factor_var, given[intersect(c("ref", "keep", "bin"), names(given))])
    other <- given[["var"]]
    marked <- is.symbol(other) && startsWith(as.character(other), "i.")
    if (
      !is.null(other) && (marked || length(second) > 0L || is.factor(value) || is.character(value))
    ) {
      other <- if (marked) as.name(sub("^i[.]", "", other)) else other
      other <- as_factor(other, `names<-`(second, sub("2", "", names(second))))
    }
    if (is.null(other)) first else call("(", call(":", first, other))
  }
  plain <- vapply(written_variables(terms(formula)), deparse1, "")
  formula[[3L]] <- rewrite(formula[[3L]])
  list(formula = formula, calls = calls)
}

# The columns that `i()` gives each level of a factor, under fixest's names.
indicator_contrasts <- function(arguments, column, fit, data, env) {
  values <- sort(unique(eval(arguments[[1L]], data, env)))
  columns <- eval(
    as.call(c(quote(fixest::i), quote(.values), arguments[-1L])),
    list(.values = values),
    env
  )
  # `i()` may or may not put a name of its own before each level.
  labels <- sub("^.*::", "", colnames(columns))
  colnames(columns) <- paste0(deparse1(arguments[[1L]]), "::", labels)
  used <- colnames(columns) %in% unlist(name_parts(c(names(fit$coefficients), fit$collin.var)))
  columns[match(levels(column), as.character(values)), used, drop = FALSE]
}

name_parts <- function(names) strsplit(as.character(names), "(?<!:):(?!:)", perl = TRUE)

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

fixest_errors <- function(covariance) {
  attr(covariance, "vcov_type") %||% attr(covariance, "type") %||% "supplied"
}

# The fit's clusters as a formula, or `NULL`.
fixest_clusters <- function(fit) {
  kind <- fixest_errors(fit$cov.scaled %||% vcov(fit, attr = TRUE))
  if (!grepl("^Clustered [(].*[)]$", kind)) {
    return(NULL)
  }
  ways <- sub("^Clustered [(](.*)[)]$", "\\1", kind)
  vectors <- if (is.list(fit$summary_flags$vcov)) fit$summary_flags$vcov$vcov_vars
  if (length(vectors) == 1L) {
    # A vector goes by its name, or else by "cluster". A column of that name may hold other values.
    given <- if (ways == "cluster") fit$call$cluster else as.name(ways)
    data <- if (ways != "cluster" && is_harmless(fit$call$data)) {
      attempt(eval(fit$call$data, fit$call_env))
    }
    found <- if (is.symbol(given) || is_accessor(given)) attempt(eval(given, data, fit$call_env))
    return(
      if (identical(as.vector(found), as.vector(vectors[[1L]]))) eval(call("~", given), baseenv())
    )
  }
  crossed <- gregexpr("combine_fixef\\w*[(][^()]*[)]", ways)
  regmatches(ways, crossed) <- lapply(regmatches(ways, crossed), function(text) {
    gsub(", ", ":", gsub("^\\w+[(]|[)]$", "", text))
  })
  as.formula(paste("~", chartr("&^", "+:", ways)), baseenv())
}

describe_fixest_errors <- function(kind, clusters, count) {
  if (is.null(clusters)) {
    return(switch(kind, IID = "model-based", `Heteroskedasticity-robust` = "robust", kind))
  }
  ways <- labels(terms(clusters))
  if (length(ways) > 1L) {
    paste("clustered by", enumerate(ways))
  } else {
    describe_fit_clusters(ways, count)
  }
}
