# Rscript tools/dependencies.R [--suggests [--heavy]] [--list | --conda] [package ...]
# Installs from CRAN whatever DESCRIPTION or the arguments name and this R lacks.
#   --heavy  adds the suggested packages that are slow to build, or need a later R than Debian's
#   --list   only prints what is lacking
#   --conda  only prints conda-forge's names for those that it has, lacking or not
arguments <- commandArgs(trailingOnly = TRUE)
declared <- function(fields) {
  trimws(sub("\\(.*", "", unlist(strsplit(read.dcf("DESCRIPTION", fields), ","))))
}
wanted <- declared(c("Imports", "LinkingTo", if ("--suggests" %in% arguments) "Suggests"))
if (!"--heavy" %in% arguments) {
  wanted <- setdiff(wanted, declared("Config/marginsfast/heavy"))
}
wanted <- union(wanted, arguments[!startsWith(arguments, "--")])
lacking <- function() {
  wanted[!nzchar(vapply(wanted, function(name) system.file(package = name), ""))]
}

if ("--list" %in% arguments) {
  cat(lacking(), sep = "\n")
} else if ("--conda" %in% arguments) {
  base <- rownames(utils::installed.packages(.Library, priority = "base"))
  built <- setdiff(wanted, c(base, declared("Config/marginsfast/cran-only")))
  cat(paste0("r-", tolower(built)), sep = "\n")
} else {
  if (file.access(.libPaths()[1], 2) != 0) {
    dir.create(Sys.getenv("R_LIBS_USER"), recursive = TRUE, showWarnings = FALSE)
    .libPaths(Sys.getenv("R_LIBS_USER"))
  }
  if (identical(unname(getOption("repos")), "@CRAN@")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  if (length(lacking()) > 0) {
    # RcppEigen alone would print thousands of lines of compiler warnings.
    message("Installing ", toString(lacking()), " from CRAN, which can take some minutes.")
    utils::install.packages(lacking(), Ncpus = 2, quiet = TRUE)
  }
  if (length(lacking()) > 0) {
    stop("Could not install ", toString(lacking()), ". Run install.packages() in R to see why.")
  }
}
