# The same files on one daemon and on two.
workload <- parquet_workload()
files <- workload$files
formula <- workload$formula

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
