# Data that is not in memory, against one scan of it and against biglm.
workload <- parquet_workload()
files <- workload$files
formula <- workload$formula

# Each runs in a fresh process, and gives the least seconds of three runs and its peak memory.
measure <- function(job, files) {
  callr::r(args = list(job, formula, files), function(job, formula, files) {
    library(marginsfast)
    seconds <- min(replicate(3, system.time(job(formula, files))[["elapsed"]]))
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
