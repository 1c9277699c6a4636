template:
  bootstrap: 5

reference:
  - title: Estimates
    contents:
      - margins_fast
      - predictions_fast
      - unit_effects
      - interaction_effects
      - risk_table
      - compare_links
      - test_effects
  - title: Tables and plots
    contents:
      - report_table
      - marginsfast-methods
      - marginsfast-print
      - marginsfast-tidy
      - marginsfast-plots
  - title: Fitting
    contents:
      - glm_fast
      - ordered_logit
      - data_chunks
      - glm_fast-methods
      - glm_fast-choices
      - predict.glm_fast
      - anova.glm_fast
      - glm_fast-sandwich
      - glm_fast-influence
  - title: Topics
    contents:
      - marginsfast-models
      - marginsfast-formulas
      - marginsfast-errors
      - marginsfast-fixed-effects
      - marginsfast-mixed
  - title: Extending
    contents:
      - as_margins_model
  - title: Data
    contents:
      - mroz87
      - hmda

articles:
  - title: Guides
    navbar: ~
    contents:
      - marginsfast
      - mortgages
      - panels
      - outcomes
      - large-data
      - recipes
      - methods
      - coming-from
