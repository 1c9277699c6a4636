# The median seconds of a call, after one run to warm up. It runs for about `budget` seconds, and
# three times at least, or just once more if it is very slow.
time_call <- function(code, budget = 1) {
  code <- substitute(code)
  frame <- parent.frame()
  once <- function() {
    start <- Sys.time()
    suppressMessages(eval(code, frame))
    as.numeric(Sys.time() - start, units = "secs")
  }
  gc()
  first <- once()
  if (first > 10) {
    return(once())
  }
  median(replicate(min(max(3, ceiling(budget / first)), 500), once()))
}

# The bytes by which a call raises the peak resident memory of a fresh R process. Linux only.
peak_memory <- function(call, inputs) {
  callr::r(
    args = list(substitute(call), inputs),
    # Freed memory goes straight back to the system, so that the call cannot hide in it.
    env = c(callr::rcmd_safe_env(), MALLOC_MMAP_THRESHOLD_ = "65536", MALLOC_TRIM_THRESHOLD_ = "0"),
    function(call, inputs) {
      library(marginsfast)
      options(marginsfast.threads = 2)
      margins_fast(lfp ~ age, mroz87)
      bytes <- function(field) {
        1024 *
          as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
      }
      gc()
      writeLines("5", "/proc/self/clear_refs")
      before <- bytes("VmRSS")
      eval(call, inputs)
      bytes("VmHWM") - before
    }
  )
}

show_seconds <- function(seconds) {
  ifelse(seconds < 1, paste(signif(1000 * seconds, 3), "ms"), paste(signif(seconds, 3), "s"))
}

show_ratio <- function(ratio) paste0(prettyNum(signif(ratio, 3), big.mark = ","), "\u00d7")

# One row of a table of speed-ups.
versus <- function(job, ours, peer, theirs) {
  row <- data.frame(
    Job = job,
    marginsfast = show_seconds(ours),
    Peer = peer,
    Time = show_seconds(theirs),
    Faster = show_ratio(theirs / ours)
  )
  message(paste(row, collapse = " | "))
  row
}

# One row of a table of other figures.
figure <- function(what, measured) {
  message(what, " | ", measured)
  data.frame(What = what, Measured = measured)
}

# Rewrites what lies between a section's markers in a page.
publish <- function(section, lines, path = "bench/README.md") {
  if (is.data.frame(lines)) {
    lines <- gsub(" {2,}", " ", gsub("-{4,}", "---", knitr::kable(lines, row.names = FALSE)))
  }
  page <- readLines(path, encoding = "UTF-8")
  ends <- match(paste0("<!-- ", c("", "/"), section, " -->"), page)
  writeLines(c(page[seq_len(ends[1])], "", lines, "", page[ends[2]:length(page)]), path)
}
