skip_if_not_installed("mirai")
skip_on_cran()
skip_unless_installed()

claims <- claims_data(3000)
formula <- y ~ poly(x, 2) + I(income > median(income)) + treated + factor(year) + region

# Daemons that reach this session over loopback, as those of a cluster would over its network.
local_daemons <- function(count, env = parent.frame()) {
  mirai::daemons(url = "tcp://127.0.0.1:0")
  withr::defer(mirai::daemons(0L), env)
  mirai::launch_local(count)
  for (wait in seq_len(600L)) {
    if (mirai::status()$connections == count) {
      break
    }
    Sys.sleep(0.05)
  }
}

local_files <- function(env = parent.frame()) {
  files <- file.path(withr::local_tempdir(.local_envir = env), paste0("part", 1:6, ".rds"))
  Map(saveRDS, split(claims, rep(1:6, each = 500L)), files)
  files
}

# A reader that travels without this session's variables.
portable <- function(read) `environment<-`(read, baseenv())

test_that("results are those of the rows in memory, for any number of daemons", {
  files <- local_files()
  pieces <- data_chunks(files, readRDS, distribute = TRUE)
  tables <- lapply(c(1L, 3L), function(count) {
    local_daemons(count)
    list(
      expect_streams(margins_fast, formula, claims, pieces = pieces, by = "plan", vcov = ~clinic),
      expect_streams(
        risk_table,
        y ~ x + region,
        claims,
        variable = "region",
        pieces = pieces,
        weights = w
      ),
      expect_streams(margins_fast, grade ~ x, claims, pieces = pieces, family = ordered_probit())
    )
  })
  expect_identical(tables[[1L]], tables[[2L]])
})

test_that("pieces are read on the daemons, and their errors name them", {
  local_daemons(1L)
  files <- local_files()
  read <- portable(function(file) cbind(readRDS(file), process = Sys.getpid()))
  table <- predictions_fast(y ~ x, data_chunks(files, read, TRUE), by = "process")
  expect_length(setdiff(table$process, Sys.getpid()), 1L)
  fit <- glm_fast(y ~ x, data = data_chunks(files, readRDS, TRUE))
  saveRDS(claims[1:500, ], files[4L])
  expect_error(margins_fast(fit), "part4.rds\" have changed")
  saveRDS(transform(claims, x = format(x)), files[3L])
  expect_error(margins_fast(fit), "part3.rds\": `x` is text")
  writeLines("broken", files[2L])
  expect_error(margins_fast(fit), "Cannot read piece .*part2.rds")
})

test_that("a daemon that dies costs a retry, or else an error", {
  files <- local_files()
  dying <- function(times) {
    file.create(paste0(files[3L], ".fatal", seq_len(times)))
    data_chunks(
      files,
      distribute = TRUE,
      portable(function(file) {
        fatal <- Sys.glob(paste0(file, ".fatal*"))
        if (length(fatal) > 0L && file.remove(fatal[1L])) {
          tools::pskill(Sys.getpid(), tools::SIGKILL)
        }
        readRDS(file)
      })
    )
  }
  local_daemons(4L)
  expect_streams(margins_fast, y ~ x + region, claims, pieces = dying(1L))
  expect_error(margins_fast(y ~ x, dying(2L)), "Two daemons have died while reading .*part3")
  expect_error(margins_fast(y ~ x, dying(1L)), "No daemons are connected. They have died")
})

test_that("distributing without daemons is refused", {
  pieces <- data_chunks(local_files(), readRDS, distribute = TRUE)
  expect_error(margins_fast(y ~ x, pieces), "mirai::daemons")
})
