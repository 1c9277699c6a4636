# Rscript tools/run-tests.R [--no-skips]
# Tests the installed package, which unlike that of `load_all()` is optimised.
Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  package = "marginsfast",
  load_package = "installed",
  reporter = "summary",
  stop_on_failure = FALSE
))
failed <- sum(results$failed > 0 | results$error | results$warning > 0)
skipped <- sum(results$skipped)
cat(
  nrow(results) - failed - skipped,
  " passed, ",
  failed,
  " failed, ",
  skipped,
  " skipped\n",
  sep = ""
)
quit(status = as.integer(failed > 0 || (skipped > 0 && "--no-skips" %in% commandArgs())))
