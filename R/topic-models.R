#' Supported models, and limits
#'
#' The fits that [margins_fast()] and its companions read, and what works on each. What cannot be
#' computed for a model is refused, with the reason.
#'
#' @section Fits:
#' | Kind | Classes | More in |
#' |---|---|---|
#' | One index | [glm_fast()], `glm()`, `lm()`, `MASS::glm.nb()` | [marginsfast-errors] |
#' | With errors of their own | survey, estimatr, logistf, geepack, WeightIt | |
#' | Fixed effects | `glm_fast()`, fixest | [marginsfast-fixed-effects] |
#' | Random effects | `glm_fast()`, lme4, glmmTMB | [marginsfast-mixed] |
#' | Ordered, multinomial | `glm_fast()`, `polr`, `clm`, `multinom`, `svyolr` | [ordered_logit()] |
#' | Holding other fits | parsnip, workflows, mice's `mira`, a named list | [margins_fast()] |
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
#' | [unit_effects()] | Yes | Without `se` | Yes | Yes | For other `data` |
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
#'
#' @section Limits:
#' Input past a limit is refused at once.
#'
#' | What | Limit |
#' |---|---|
#' | Coefficients | 10,000 |
#' | Levels of an outcome | 100 |
#' | Steps in a numeric term | 100 |
#' | Crossed levels inside one expression, at the means | 10,000 |
#' | Rows of a table | 1,000,000 |
#' | Rows of a table times coefficients, replicates or clusters | 500,000,000 |
#' | Rows of a table with `vce = "unconditional"`, or hypotheses in a joint test | 5,000 |
#' | Values from [unit_effects()] | 500,000,000 |
#' | Ways of clustering | 4 |
#' | In a jackknife of 100 clusters or more: clusters times coefficients cubed | 2e12 |
#' | In the same, if many fixed effects span clusters: clusters times rows | 1e9 |
#' | `by` groups times fixed effects | 20,000,000, or ten times the rows |
#' | Levels of a variable that is not in memory | 10,000 |
#' | Sums for the groups or clusters of data that is not in memory | 100,000,000 |
#'
#' If there are too many groups, take some at a time with `among`. A cluster of data that is not in
#' memory needs a sum for each coefficient, and several ways need as many for each cell that they
#' cross in.
#' @name marginsfast-models
NULL
