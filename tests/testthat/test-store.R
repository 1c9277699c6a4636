claims <- claims_data()
formula <- y ~ x + splines::ns(age, 3) + treated + region

test_that("data_chunks() checks its arguments, and prints its pieces", {
  expect_error(data_chunks(claims, identity), "vector or list")
  expect_error(data_chunks(character(), readRDS), "is empty")
  expect_error(data_chunks(1:2, "readRDS"), "must be a function")
  expect_error(data_chunks(1:2, identity, "yes"), "TRUE")
  expect_output(print(data_chunks(c("a.dta", "b.dta"), identity)), '2 pieces: "a.dta" and "b.dta"')
  expect_error(glm_fast(y ~ x, data = data_chunks(1:2, function(k) NULL)), "has no rows")
})

test_that("pieces may differ in ways that do not change their values", {
  pieces <- split(claims, rep(1:5, each = 300L))
  pieces[[1L]]$age <- as.double(pieces[[1L]]$age)
  pieces[[2L]]$region <- factor(pieces[[2L]]$region)
  pieces[[3L]] <- pieces[[3L]][rev(names(claims))]
  pieces[[4L]]$x <- NA_character_
  whole <- transform(claims, x = replace(x, 901:1200, NA))
  chunks <- data_chunks(c(pieces, list(NULL, data.frame())), identity)
  expect_streams(margins_fast, formula, whole, pieces = chunks, by = "year")
})

test_that("many small pieces are visited in batches, and an error still names its piece", {
  data <- transform(claims, x = replace(x, 1:100, NA))
  pieces <- in_pieces(data, 60L)
  expect_streams(margins_fast, formula, data, pieces = pieces, by = "plan", vcov = ~family)
  expect_streams(margins_fast, grade ~ plan, data, pieces = pieces, family = ordered_logit())
  data$age[130L] <- 0L
  expect_error(glm_fast(y ~ log(age), data = in_pieces(data, 60L)), "piece 7: .* -Inf in row 5\\.")
  reads <- 0L
  broken <- data_chunks(1:20, function(k) {
    reads <<- reads + (k == 9L)
    if (k == 9L) stop("no such file") else claims
  })
  expect_error(glm_fast(y ~ x, data = broken), "^Cannot read piece 9: no such file")
  expect_identical(reads, 1L)
  late <- data_chunks(1:20, function(k) transform(claims, x = replace(x, if (k == 3L) 8L, Inf)))
  expect_error(glm_fast(y ~ x, data = late), "^In piece 3: `x` is Inf in row 8\\.")
  long <- data_chunks(1:20, function(k) data.frame(x = rep(k, 3000)))
  sizes <- fold_store(as_store(long), "x", nrow, merge = c)$value
  expect_identical(sizes, c(21000L, 21000L, 18000L))
})

test_that("a piece that cannot be read, or changes type, is named", {
  fit <- function(spoil) {
    read <- function(name) if (name == "b.dta") spoil(claims) else claims
    glm_fast(y ~ log(income) + region, data = data_chunks(c("a.dta", "b.dta"), read))
  }
  expect_error(fit(function(data) stop("no such file")), 'Cannot read piece "b.dta": no such file')
  expect_error(fit(as.list), 'In piece "b.dta": `read` must give a data frame')
  expect_error(fit(function(data) data["y"]), '"b.dta": There is no column `income` or `region`')
  expect_error(
    fit(function(data) transform(data, income = format(income))),
    'In piece "b.dta": `income` is text, but was numeric before'
  )
  expect_error(fit(function(data) transform(data, region = 1)), "is numeric, but was text")
})

test_that("a piece that changes between passes is named", {
  changes <- list(
    function(data) data[-1L, ],
    function(data) transform(data, x = replace(x, 9L, x[9L] * (1 + 1e-15))),
    function(data) transform(data, x = rev(x)),
    function(data) transform(data, x = replace(x, 3L, NA)),
    function(data) transform(data, region = replace(region, 5L, "centre"))
  )
  for (change in changes) {
    for (first_changed in 2:3) {
      reads <- 0L
      read <- function(piece) {
        reads <<- reads + (piece == 2L)
        if (piece == 2L && reads >= first_changed) change(claims) else claims
      }
      expect_error(margins_fast(y ~ x + region, data_chunks(1:3, read)), "piece 2 have changed")
    }
  }
  data <- claims
  fit <- glm_fast(y ~ x, data = data_chunks(1:2, function(piece) data))
  data <- data[rev(seq_len(nrow(data))), ]
  expect_equal(margins_fast(fit)$AME, margins_fast(y ~ x, claims)$AME)
  data$y[1L] <- 1L - data$y[1L]
  expect_error(margins_fast(fit), "piece 1 have changed")
})

test_that("so is one that changes after its statistics, groups or clusters were read", {
  changing <- function(column, first_changed) {
    reads <- 0L
    data_chunks(1:2, function(piece) {
      reads <<- reads + (piece == 2L)
      changed <- piece == 2L && reads >= first_changed
      if (changed) replace(claims, column, claims[[column]] + 1) else claims
    })
  }
  expect_error(glm_fast(y ~ scale(x), data = changing("x", 2L)), "piece 2 have changed")
  fit <- function(column) glm_fast(y ~ x, data = data_chunks(1:2, function(piece) read(column)))
  read <- function(column) claims
  fits <- lapply(c(by = "year", vcov = "clinic"), fit)
  read <- function(column) {
    reads <<- reads + 1L
    if (reads > 2L) replace(claims, column, rev(claims[[column]])) else claims
  }
  reads <- 0L
  expect_error(margins_fast(fits$by, by = "year"), "piece 1 have changed")
  reads <- -2L
  expect_error(margins_fast(fits$vcov, vcov = ~clinic), "piece 1 have changed")
})

test_that("reading leaves the random state alone, and shows progress when asked", {
  withr::local_seed(1)
  before <- .Random.seed
  expect_silent(margins_fast(formula, in_pieces(claims)))
  expect_identical(.Random.seed, before)
  withr::local_options(marginsfast.progress = TRUE)
  shown <- capture.output(invisible(margins_fast(y ~ x, in_pieces(claims))), type = "message")
  expect_match(shown, "Pass [0-9]+: piece 8 of 8, 1,500 rows", all = FALSE)
})

test_that("the session lets go of a store with its fit", {
  count <- function() {
    gc()
    length(ls(session, pattern = "^store"))
  }
  before <- count()
  fit <- glm_fast(y ~ x, data = in_pieces(claims))
  expect_identical(count(), before + 1L)
  rm(fit)
  expect_identical(count(), before)
})

test_that("an interrupt stops a pass", {
  skip_on_os("windows")
  read <- function(piece) {
    if (piece == 3L) {
      tools::pskill(Sys.getpid(), tools::SIGINT)
      Sys.sleep(5)
    }
    claims
  }
  stopped <- tryCatch(glm_fast(y ~ x, data = data_chunks(1:4, read)), interrupt = function(i) TRUE)
  expect_true(stopped)
})

expect_table_streams <- function(table, data) {
  expect_streams(margins_fast, formula, data, pieces = table, by = "year", vcov = ~clinic)
  query <- dplyr::mutate(dplyr::filter(table, .data$year > 2001L), z = .data$x * 2)
  wanted <- transform(data[data$year > 2001L, ], z = x * 2)
  expect_streams(margins_fast, y ~ z + region, wanted, pieces = dplyr::group_by(query, .data$year))
  none <- dplyr::filter(table, .data$year > 3000L)
  expect_error(glm_fast(y ~ x, data = none), "no rows")
}

test_that("a table in SQLite gives the results of its rows", {
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("RSQLite")
  connection <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  data <- transform(claims, x = replace(x, 1:40, NA))
  DBI::dbWriteTable(connection, "claims", data)
  table <- dplyr::tbl(connection, "claims")
  expect_table_streams(table, data)
  fit <- glm_fast(formula, data = table)
  DBI::dbExecute(connection, "UPDATE claims SET age = age + 1 WHERE rowid = 77")
  expect_error(margins_fast(fit), "the database table have changed")

  many <- data.frame(x = rep_len(claims$x, 310000L), y = rep_len(claims$y, 310000L))
  DBI::dbWriteTable(connection, "many", many)
  expect_streams(margins_fast, y ~ x, many, pieces = dplyr::tbl(connection, "many"))
})

test_that("a table in DuckDB gives the results of its rows, and is left as it was", {
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("duckdb")
  connection <- withr::local_db_connection(DBI::dbConnect(duckdb::duckdb()))
  DBI::dbWriteTable(connection, "claims", claims)
  expect_table_streams(dplyr::tbl(connection, "claims"), claims)
  renamed <- dplyr::rename(dplyr::tbl(connection, "claims"), rowid = "x")
  expect_streams(margins_fast, y ~ rowid, transform(claims, rowid = x), pieces = renamed)
  many <- claims[rep_len(seq_len(1500L), 310000L), c("grade", "x")]
  DBI::dbWriteTable(connection, "many", many)
  table <- dplyr::tbl(connection, "many")
  expect_streams(margins_fast, grade ~ x, many, pieces = table, family = ordered_logit())
  expect_setequal(DBI::dbListTables(connection), c("claims", "many"))
})

test_that("Arrow's datasets, tables and queries give the results of their rows", {
  skip_if_not_installed("arrow")
  skip_if_not_installed("dplyr")
  data <- transform(claims, x = replace(x, 1:40, NA))
  for (format in c("parquet", "feather")) {
    folder <- withr::local_tempdir()
    arrow::write_dataset(data, folder, format, partitioning = c("year", "region"))
    dataset <- arrow::open_dataset(folder, format = format)
    expect_table_streams(dataset, data)
    expect_streams(margins_fast, grade ~ x + plan, data, pieces = dataset, family = ordered_logit())
  }
  table <- arrow::arrow_table(data)
  expect_table_streams(table, data)
  sizes <- data.frame(clinic = 1:12, beds = sqrt(1:12))
  joined <- dplyr::left_join(table, sizes, by = "clinic")
  expect_streams(margins_fast, y ~ x + beds, merge(data, sizes), pieces = joined)
  expect_error(glm_fast(y ~ x, data = arrow::as_record_batch_reader(table)), "more than once")
})

test_that("a query on files may rename columns, or take parts of nested ones", {
  skip_if_not_installed("arrow")
  skip_if_not_installed("dplyr")
  folder <- withr::local_tempdir()
  data <- claims
  attr(data$age, "label") <- "Age in years"
  data$home <- dplyr::tibble(rooms = data$count, rent = data$w)
  arrow::write_dataset(data, folder, partitioning = "year")
  dataset <- arrow::open_dataset(folder)
  queries <- list(
    dplyr::rename(dataset, x = "income", income = "x"),
    dplyr::mutate(dataset, x = .data$w * 2),
    dplyr::mutate(dataset, x = .data$home$rent)
  )
  for (query in queries) {
    expect_streams(margins_fast, y ~ x + age + plan, dplyr::collect(query), pieces = query)
  }
  expect_length(arrow_store(dplyr::filter(dataset, .data$year == 2002L))$pieces, 1L)
})

test_that("many small files are read in bundles", {
  skip_if_not_installed("arrow")
  skip_if_not_installed("dplyr")
  folder <- withr::local_tempdir()
  data <- transform(claims, x = replace(x, region == "east", NA), year = replace(year, 1:9, NA))
  arrow::write_dataset(data, folder, partitioning = c("region", "year", "count"))
  dataset <- arrow::open_dataset(folder)
  expect_lte(length(arrow_store(dataset)$pieces), 9L)
  expect_streams(margins_fast, y ~ x + plan + region + count, data, pieces = dataset, by = "year")
  some <- dplyr::filter(dataset, .data$count > 1L, .data$age > 30L)
  expect_streams(margins_fast, y ~ age + count, dplyr::collect(some), pieces = some)
  writeLines("broken", dataset$files[20L])
  expect_error(glm_fast(y ~ age, data = dataset), dataset$files[20L], fixed = TRUE)
})

test_that("a large Parquet file is read a few row groups at a time", {
  skip_if_not_installed("arrow")
  skip_if_not_installed("dplyr")
  folder <- withr::local_tempdir()
  data <- data.frame(nest = 0, x = seq_len(700000L), part = 3L, z = 0)
  data$nest <- dplyr::tibble(a = data$z, b = data$z)
  arrow::write_dataset(data, folder, partitioning = "part", max_rows_per_group = 30000L)
  store <- arrow_store(dplyr::filter(arrow::open_dataset(folder), .data$x > 5L), largest = 0)
  sums <- function(chunk) cbind(nrow(chunk), sum(chunk$x * as.double(chunk$part)))
  found <- fold_store(store, c("part", "x"), sums, merge = rbind)$value
  expect_lt(max(found[, 1L]), 400000)
  expect_identical(colSums(found), c(699995, 3 * sum(as.double(6:700000))))
})

test_that("a Parquet file that is broken or rewritten is named", {
  skip_if_not_installed("arrow")
  skip_if_not_installed("dplyr")
  files <- file.path(withr::local_tempdir(), c("a.parquet", "b.parquet"))
  lapply(files, arrow::write_parquet, x = claims, chunk_size = 100L)
  fit <- glm_fast(y ~ x, data = arrow::open_dataset(files))
  expect_lt(length(serialize(fit, NULL)), 1e5)
  arrow::write_parquet(claims[-1L, ], files[2L])
  expect_error(margins_fast(fit), "b.parquet\" have changed")
  arrow::write_parquet(transform(claims, x = format(x)), files[2L])
  expect_error(margins_fast(fit), "b.parquet\": `x` is text, but was numeric")
  writeLines("broken", files[2L])
  expect_error(margins_fast(fit), "Cannot read file .*b.parquet")
})

test_that("a sorted query on files is read as it lies", {
  skip_if_not_installed("arrow")
  skip_if_not_installed("dplyr")
  folder <- withr::local_tempdir()
  arrow::write_dataset(claims, folder, partitioning = "year")
  query <- dplyr::arrange(dplyr::filter(arrow::open_dataset(folder), age > 35), age)
  expect_streams(margins_fast, y ~ x, claims[claims$age > 35, ], pieces = query)
})
