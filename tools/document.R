# Regenerates the bindings, NAMESPACE and man/. Needs roxygen2 and pkgbuild.

# Beside an old xfun, tinytable loads only if it comes before knitr, which roxygen2 loads.
invisible(loadNamespace("tinytable"))
Rcpp::compileAttributes()
roxygen2::roxygenise()
