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

# The other kinds of fit, and the table that each gave.
rows$band <- cut(rows$age, c(0, 38, 46, 99))
pieces <- data_chunks(split(rows, rows$city), identity)
kinds <- list(
  fixed = glm_fast(lfp ~ educ | unem, data = rows),
  random = glm_fast(lfp ~ educ + (1 | age), data = rows),
  ordered = glm_fast(band ~ educ + place, ordered_probit(), rows),
  multinomial = glm_fast(band ~ educ + place, multinomial_logit(), rows),
  streamed = glm_fast(lfp ~ poly(age, 2) + factor(city), data = pieces)
)
saved$kinds <- lapply(kinds, function(fit) {
  list(fit = fit, table = margins_fast(fit), predicted = predict(fit, rows[1:5, ]))
})
saveRDS(saved, paste0("tests/testthat/fixtures/format-", fit$format, ".rds"), compress = "xz")
