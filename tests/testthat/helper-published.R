# Reproduces one published figure. `options` are joined by ";", as in "vcov=robust;at=pirat:0.3".
# Stata's conventions hold unless they say otherwise: observed information, classical errors for
# least squares, conventional clustered errors, and derivatives for numeric variables.
reproduce_figure <- function(figure, data, fit_with = glm_fast) {
  parts <- strsplit(strsplit(figure$options, ";")[[1]], "[=:]")
  options <- stats::setNames(lapply(parts, `[`, -1), vapply(parts, `[`, "", 1))
  has <- function(name) name %in% names(options)
  errors <- list(
    vcov = switch(
      c(options$vcov, "model")[1],
      model = "model",
      robust = "robust",
      cluster = stats::reformulate(options$vcov[2])
    ),
    information = options$info %||% "observed",
    weight_type = if (has("fweight")) "frequency",
    cluster_type = if (identical(options$vcov[1], "cluster")) "conventional"
  )
  model <- list(
    stats::as.formula(figure$formula),
    if (figure$link == "identity") stats::gaussian() else stats::binomial(figure$link),
    data,
    weights = if (has("fweight")) as.name(options$fweight)
  )
  if (figure$quantity %in% c("coef", "loglik")) {
    fit <- do.call(glm_fast, c(model, errors))
    if (figure$quantity == "loglik") {
      return(as.numeric(stats::logLik(fit)))
    }
    return(c(stats::coef(fit)[[figure$term]], sqrt(diag(stats::vcov(fit)))[[figure$term]]))
  }
  arguments <- c(
    list(
      do.call(fit_with, c(model, if (identical(fit_with, glm_fast)) errors["weight_type"])),
      at = if (has("at")) stats::setNames(list(as.numeric(options$at[2])), options$at[1]),
      where = if (has("atmeans") || figure$quantity == "mem") "means" else "observed",
      by = options$by[1],
      type = options$scale %||% "response",
      vce = if (has("unconditional")) "unconditional" else "delta"
    ),
    errors
  )
  if (figure$quantity == "prediction") {
    table <- suppressMessages(do.call(predictions_fast, arguments))
  } else {
    # The published models have ready-made squares, and hold each while the other moves.
    table <- suppressMessages(do.call(margins_fast, c(arguments, dummies = "slope")))
    table <- table[table$factor == sub("factor\\((.*)\\)", "\\1", figure$term), ]
  }
  if (has("by")) {
    table <- table[table[[options$by[1]]] == options$by[2], ]
  }
  unname(c(stats::coef(table), table$SE))
}

# A figure agrees if it rounds to the printed digits, or is within 1e-4 of it, relative.
expect_published <- function(actual, figure) {
  printed <- c(figure$estimate, figure$se)
  printed <- printed[nzchar(printed)]
  allowed <- pmax(0.5 * 10^-nchar(sub(".*\\.", "", printed)), 1e-4 * abs(as.numeric(printed)))
  testthat::expect_lte(
    max(abs(actual[seq_along(printed)] - as.numeric(printed)) / allowed),
    1,
    label = paste(figure$case, figure$quantity, figure$options, figure$term)
  )
}
