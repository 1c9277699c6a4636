# Rscript bench/run.R [section ...]
# Times the installed package and rewrites the figures in bench/README.md. Run from the package's
# root.
sections <- commandArgs(trailingOnly = TRUE)
if (length(sections) == 0) {
  sections <- sub("^section-(.*)[.]R$", "\\1", list.files("bench", "^section-"))
}

# Each section has a process of its own, so that none collects another's garbage.
for (section in sections) {
  callr::r(args = list(section), show = TRUE, function(section) {
    library(marginsfast)
    options(marginsfast.threads = 2)
    for (file in c("timing", "workloads", "peers", paste0("section-", section))) {
      source(file.path("bench", paste0(file, ".R")))
    }
  })
}

source("bench/timing.R")
peers <- c(
  "marginaleffects", "fastglm", "fixest", "sandwich", "ordinal", "lme4", "glmmTMB", "arrow"
)
processor <- sub(".*: ", "", grep("model name", readLines("/proc/cpuinfo"), value = TRUE)[1])
publish(
  "machine",
  strwrap(
    width = 100,
    paste0(
      "Measured on ", parallel::detectCores(), " cores of an ", processor, " with the ",
      rev(marginsfast:::core_targets())[1], " kernels, R ", getRversion(), " and ",
      basename(extSoftVersion()[["BLAS"]]), ", against ",
      toString(paste(peers, sapply(peers, function(peer) format(packageVersion(peer))))), "."
    )
  )
)
