# Makes data/mroz87.rda and data/hmda.rda from the CRAN packages that publish them.
# Run from the package's root: Rscript data-raw/datasets.R
data_file <- function(package, file) {
  tarball <- utils::download.packages(package, tempdir(), type = "source")[1, 2]
  utils::untar(tarball, exdir = tempdir())
  file.path(tempdir(), package, "data", file)
}

mroz87 <- utils::read.table(data_file("sampleSelection", "Mroz87.txt.gz"), header = TRUE)
hmda <- get(load(data_file("AER", "HMDA.rda")))
# The source spells these as padded text.
mroz87[c("wifecoll", "huscoll")] <- lapply(mroz87[c("wifecoll", "huscoll")], function(x) {
  as.logical(trimws(x))
})
row.names(mroz87) <- NULL
row.names(hmda) <- NULL

save(mroz87, file = "data/mroz87.rda", compress = "xz")
save(hmda, file = "data/hmda.rda", compress = "xz")
