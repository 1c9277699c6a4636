# Rscript tools/dependencies.R [--suggests] [--list] [package ...]
# Installs from CRAN whatever DESCRIPTION or the arguments name and this R lacks. --list only prints
# them.
arguments <- commandArgs(trailingOnly = TRUE)
fields <- c("Imports", "LinkingTo", if ("--suggests" %in% arguments) "Suggests")
declared <- trimws(sub("\\(.*", "", unlist(strsplit(read.dcf("DESCRIPTION", fields), ","))))
wanted <- union(declared, arguments[!startsWith(arguments, "--")])
lacking <- function() {
  wanted[!nzchar(vapply(wanted, function(name) system.file(package = name), ""))]
}

if ("--list" %in% arguments) {
  cat(lacking(), sep = "\n")
} else {
  if (file.access(.libPaths()[1], 2) != 0) {
    dir.create(Sys.getenv("R_LIBS_USER"), recursive = TRUE, showWarnings = FALSE)
    .libPaths(Sys.getenv("R_LIBS_USER"))
  }
  if (identical(unname(getOption("repos")), "@CRAN@")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  if (length(lacking()) > 0) {
    utils::install.packages(lacking(), Ncpus = 2)
  }
  if (length(lacking()) > 0) {
    stop("Could not install ", toString(lacking()))
  }
}
