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
  abort_changed_data("A fixest fit keeps no model frame")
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
  indicators <- read_indicators(`environment<-`(fit$fml, env))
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
    na.omit,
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
    # Only the columns that `i()` made, whatever other terms there are.
    coding <- attr(attr(frame, "terms"), "factors")
    attr(attr(frame, "terms"), "factors")[name, ] <- pmin(coding[name, ], 1L)
  }
  twin <- if (is.null(variables)) {
    fit_plain(frame, family, settings)
  } else {
    fit_panel(frame, variables, family, settings)
  }
  twin[c("call", "data", "constants")] <- list(call, data, term_constants(twin$terms, call, data))
  twin$indicators <- names(indicators$calls)
  twin
}

# The `formula` with `i(g, x)` written as `factor(g):x`, and the `calls` of `i()` that give each
# such factor its columns.
read_indicators <- function(formula) {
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
    second <- given[intersect(c("ref2", "keep2", "bin2"), names(given))]
    first <- as_factor(given$factor_var, given[intersect(c("ref", "keep", "bin"), names(given))])
    other <- given[["var"]]
    if (is.symbol(other) && (startsWith(as.character(other), "i.") || length(second) > 0L)) {
      other <- as.name(sub("^i[.]", "", other))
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

name_parts <- function(names) strsplit(names, "(?<!:):(?!:)", perl = TRUE)

# The model of the twin with the fit's covariance, or `NULL` if they are not the same fit.
fixest_model <- function(fit, twin) {
  ours <- names(twin$coefficients)[twin$kept]
  for (name in twin$indicators[order(-nchar(twin$indicators))]) {
    ours <- gsub(name, "", ours, fixed = TRUE)
  }
  key <- function(names) vapply(name_parts(names), function(parts) toString(sort(parts)), "")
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
  clusters <- fixest_clusters(fit)
  covariance <- vcov(fit, attr = TRUE)
  kind <- fixest_errors(covariance)
  robust <- kind == "Heteroskedasticity-robust"
  model$original <- fit
  model$covariance_defaults <- list(vcov = clusters %||% if (robust) "robust")
  model$covariance <- function() {
    df <- attr(covariance, "df.t")
    list(
      matrix = unname(unclass(covariance)[places, places, drop = FALSE]),
      description = paste0(describe_fixest_errors(kind, clusters, df + 1), ", from fixest"),
      df = if (model$least_squares) df,
      clusters = if (!is.null(clusters)) df + 1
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

fixest_errors <- function(covariance) {
  attr(covariance, "vcov_type") %||% attr(covariance, "type") %||% "supplied"
}

# The fit's clusters as a formula, or `NULL`.
fixest_clusters <- function(fit) {
  kind <- fixest_errors(fit$cov.scaled %||% vcov(fit, attr = TRUE))
  if (grepl("^Clustered [(].*[)]$", kind)) {
    ways <- chartr("&^", "+:", sub("^Clustered [(](.*)[)]$", "\\1", kind))
    as.formula(paste("~", ways), baseenv())
  }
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
