# Thirty million rows in Parquet files. Needs 6 GB in the temporary folder.
files <- file.path(tempdir(), sprintf("part-%02d.parquet", 1:30))
for (k in seq_along(files)) {
  workload <- plain_workload(seed = 1 + k)
  arrow::write_parquet(workload$data, files[k], chunk_size = 125000)
}
formula <- workload$formula

# Each runs in a fresh process, and gives the least seconds of three runs and its peak memory.
measure <- function(job, files, ...) {
  callr::r(args = list(job, formula, files, ...), function(job, ...) {
    library(marginsfast)
    seconds <- min(replicate(3, system.time(job(...))[["elapsed"]]))
    peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
    c(seconds = seconds, bytes = 1024 * as.numeric(gsub("\\D", "", peak)))
  })
}

scan_all <- function(formula, files) {
  reader <- arrow::Scanner$create(arrow::open_dataset(files))$ToRecordBatchReader()
  batches <- 0
  while (!is.null(reader$read_next_batch())) {
    # Without this, the batches would pile up unseen by R, and slow the scan.
    if ((batches <- batches + 1) %% 4 == 0) gc(FALSE, full = FALSE)
  }
}

effects <- function(formula, files) {
  margins_fast(formula, arrow::open_dataset(files), family = binomial("probit"), threads = 2)
}

# bigglm's time is in step with the rows, so one file stands for thirty.
bigglm <- 30 *
  system.time(biglm::bigglm(formula, workload$data, family = probit, chunksize = 1e5))[["elapsed"]]
runs <- rbind(measure(scan_all, files), measure(effects, files), measure(effects, rep(files, 3)))
sizes <- data.frame(
  Job = c(
    "One scan by Arrow", "Formula to table", "The same, on 90,000,000 rows",
    "`biglm::bigglm()`, the fit alone, in memory"
  ),
  Time = show_seconds(c(runs[, "seconds"], bigglm)),
  Scans = c(signif(runs[, "seconds"] / runs[1, "seconds"] / c(1, 1, 3), 2), ""),
  `Peak memory` = c("", paste(signif(runs[-1, "bytes"] / 1e9, 3), "GB"), ""),
  check.names = FALSE
)
print(sizes)
publish("large", sizes)

# Counts the bytes of each task and of its answer, as they are serialised.
traffic <- NULL
count_bytes <- function(...) {
  bytes <- function(x) length(serialize(x, NULL, xdr = FALSE))
  traffic <<- rbind(traffic, c(bytes(list(...)), bytes(marginsfast:::sum_piece(...))))
}

on_daemons <- function(count) {
  mirai::daemons(count)
  on.exit(mirai::daemons(0))
  mirai::everywhere(arrow::set_cpu_count(1))
  read <- `environment<-`(function(file) as.data.frame(arrow::read_parquet(file)), baseenv())
  job <- function(files) margins_fast(formula, data_chunks(files, read, TRUE), family = probit)
  job(files[1:4])
  seconds <- system.time(job(files))[["elapsed"]]
  traffic <<- NULL
  namespace <- asNamespace("marginsfast")
  suppressMessages(trace("send_piece", quote(count_bytes(...)), where = namespace, print = FALSE))
  job(files[1])
  suppressMessages(untrace("send_piece", where = namespace))
  seconds
}

seconds <- sapply(1:2, on_daemons)
show_bytes <- function(bytes) paste(signif(bytes / 1000, 2), "kB")
passes <- traffic[c(2, 3, nrow(traffic)), ]
daemons <- data.frame(
  What = c(
    "One daemon", "Two daemons",
    paste("Out and back for each piece,", c("first pass", "a step of the search", "effects"))
  ),
  Measured = c(
    show_seconds(seconds[1]),
    paste0(show_seconds(seconds[2]), ", ", show_ratio(seconds[1] / seconds[2]), " faster"),
    paste(show_bytes(passes[, 1]), "and", show_bytes(passes[, 2]))
  )
)
print(daemons)
publish("daemons", daemons)
