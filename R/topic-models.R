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
#' | | One index | Fixed effects | Random effects | Ordered, multinomial | Not in memory |
#' |---|---|---|---|---|---|
#' | `by`, `among`, `change`, `type`, `df` | Yes | Yes | Yes | Yes | Not `"iqr"` |
#' | `at`, `variables` | Yes | Not after the bar | Yes | Yes | Yes |
#' | Other `data` | Yes | With the fit's levels | Yes | Yes | Yes |
#' | Elasticities | Yes | Where the outcome varies | Yes | Yes | Yes |
#' | Means, medians, modes | Yes | No | Yes | Yes | Means |
#' | `where = "outcome_mean"` | Yes | Yes | No | No | Yes |
#' | `unit_effects(se = TRUE)` | Yes | No | Yes | Yes | No |
#' | [compare_links()] | Yes | Yes | Without `"lpm"` | No | No |
#' | Robust and clustered errors | Yes | Yes | In `glm_fast()` | Yes | Yes |
#' | `"HC2"`, `"HC3"` | Yes | No | No | No | Yes |
#' | Jackknife, bootstrap | Yes | Yes | No | Yes | Jackknife |
#' | `vce = "unconditional"` | Yes | Yes | No | Yes | No |
#' | `vce = "simulation"` | Yes | No | Yes | Yes | Yes |
#' | Tests across models | Yes | Yes | No | Yes | No |
#' | Sampling weights | Yes | Yes | No | Yes | Yes |
#' | `penalty = "firth"` | Yes | No | No | No | No |
#'
#' The last column is for [data that is not in memory][data_chunks], which takes no fixed or random
#' effects. A fit that brings errors of its own keeps them. The bootstrap refits only the models
#' that [glm_fast()] can fit.
#' @name marginsfast-models
NULL
