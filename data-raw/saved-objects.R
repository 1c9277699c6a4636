# Saves one of each kind of object in the present format, for tests/testthat/test-saved.R.
# Run it once for each new `saved_format`, and keep the older files.
library(marginsfast)

rows <- mroz87[seq(1, 753, by = 5), c("lfp", "age", "educ", "city", "unem")]
rows$place <- ifelse(rows$city == 1, "town", "country")
fit <- glm_fast(lfp ~ log(age) + educ * place, binomial("probit"), rows, vcov = ~unem)
effects <- margins_fast(fit, by = "city")
set.seed(1)
saved <- list(
  rows = rows,
  fit = fit,
  effects = effects,
  risks = risk_table(fit, "place", vce = "simulation", iterations = 20),
  links = compare_links(lfp ~ age + educ, rows),
  units = unit_effects(fit),
  joint = test_effects(effects[1:2, ], "joint")
)
saveRDS(saved, paste0("tests/testthat/fixtures/format-", fit$format, ".rds"), compress = "xz")
