# Lazy tables from dbplyr.

database_store <- function(data) {
  data <- dplyr::ungroup(data)
  first <- explain_failure(dplyr::collect(utils::head(data, 1L)), "`data` cannot be read")
  read <- if (inherits(dbplyr::remote_con(data), "duckdb_connection")) read_duckdb else read_query
  new_store(list(data), "the database table", read, vapply(first, column_kind, ""))
}

select_sql <- function(data, columns) {
  dbplyr::sql_render(dplyr::select(data, dplyr::all_of(columns)))
}

read_query <- function(data, columns, use) {
  result <- DBI::dbSendQuery(dbplyr::remote_con(data), select_sql(data, columns))
  on.exit(DBI::dbClearResult(result))
  while (!DBI::dbHasCompleted(result)) {
    use(DBI::dbFetch(result, chunk_rows(columns)))
  }
}

# DuckDB's driver would bring the whole result into R at once. A temporary table stays within the
# database's own `memory_limit`, and its rows can be fetched by number. Its columns are renamed,
# since one called `rowid` would hide those numbers.
read_duckdb <- function(data, columns, use) {
  connection <- dbplyr::remote_con(data)
  table <- basename(tempfile("marginsfast_"))
  on.exit(DBI::dbExecute(connection, paste("DROP TABLE IF EXISTS", table)))
  fields <- paste0("(", toString(paste0("v", seq_along(columns))), ")")
  query <- select_sql(data, columns)
  DBI::dbExecute(connection, paste("CREATE TEMP TABLE", table, fields, "AS", query))
  size <- chunk_rows(columns)
  ends <- unlist(DBI::dbGetQuery(connection, paste("SELECT min(rowid), max(rowid) FROM", table)))
  page <- paste("SELECT * FROM", table, "WHERE rowid BETWEEN %.0f AND %.0f")
  for (first in if (!anyNA(ends)) seq(ends[1L], ends[2L], by = size)) {
    use(`names<-`(DBI::dbGetQuery(connection, sprintf(page, first, first + size - 1)), columns))
  }
}
