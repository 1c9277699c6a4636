#' Which models are read, and what works on each
#'
#' Every estimating function takes every fit on this page. What cannot be computed for a model is
#' refused, with the reason.
#'
#' @section Fits:
#' | Kind | Classes | More in |
#' |---|---|---|
#' | One index | [glm_fast()], `glm()`, `lm()`, `MASS::glm.nb()` | [marginsfast-errors] |
#' | With errors of their own | survey, estimatr, logistf, geepack, WeightIt | |
#' | Fixed effects | `y ~ x \| id`, fixest | [marginsfast-fixed-effects] |
#' | Random effects | `y ~ x + (1 \| id)`, lme4, glmmTMB | [marginsfast-mixed] |
#' | Ordered, multinomial | Our families, `polr`, `clm`, `multinom`, `svyolr` | [ordered_logit()] |
#' | Holding other fits | mice's `mira`, parsnip, workflows, a named list | [margins_fast()] |
#'
#' A `glm` may have any family and link, your own included. Other subclasses of `lm` are used with
#' their own `vcov()` if their linear predictor can be reproduced, and are otherwise refused, as
#' `mgcv::gam()` is. [as_margins_model()] adds a class.
#'
#' @section What works on what:
#' | | One index | Fixed effects | Random effects | Ordered, multinomial |
#' |---|---|---|---|---|
#' | `by`, `among`, `change`, `type`, `df` | Yes | Yes | Yes | Yes |
#' | `at`, `variables` | Yes | Not after the bar | Yes | Yes |
#' | Other `data` | Yes | With the fit's levels | Yes | Yes |
#' | Elasticities | Yes | Where the outcome varies | Yes | Yes |
#' | Means, medians, modes | Yes | No | Yes | Yes |
#' | `where = "outcome_mean"` | Yes | Yes | No | No |
#' | `unit_effects(se = TRUE)` | Yes | No | Yes | Yes |
#' | [compare_links()] | Yes | Yes | Without `"lpm"` | No |
#' | Robust and clustered errors | Yes | Yes | In `glm_fast()` | Yes |
#' | `"HC2"`, `"HC3"` | Yes | No | No | No |
#' | Jackknife, bootstrap | Yes | Yes | No | Yes |
#' | `vce = "unconditional"` | Yes | Yes | No | Yes |
#' | `vce = "simulation"` | Yes | No | Yes | Yes |
#' | Tests across models | Yes | Yes | No | Yes |
#' | Sampling weights | Yes | Yes | No | Yes |
#' | `penalty = "firth"` | Yes | No | No | No |
#'
#' A fit that brings errors of its own keeps them. The bootstrap refits only the models that
#' [glm_fast()] can fit.
#' @name marginsfast-models
NULL
