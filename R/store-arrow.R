# Arrow's datasets, tables and queries.
#
# Arrow's scanner reads ahead without limit, so a slow pass would come to hold the whole data. Files
# are therefore read one by one, and a large Parquet file a few row groups at a time.

# A file of over `largest` bytes is large.
arrow_store <- function(data, largest = 2.5e8) {
  if (!inherits(data, c("Dataset", "ArrowTabular", "arrow_dplyr_query"))) {
    abort(
      "`data` is an Arrow ", class(data)[1L], ", which cannot be read more than once. ",
      "Give a dataset, a table or a query."
    )
  }
  check_installed("dplyr", "to read Arrow data")
  query <- dplyr::select(dplyr::ungroup(data), dplyr::everything())
  blank <- arrow::arrow_table(schema = arrow::infer_schema(query))
  columns <- as.data.frame(blank)
  context <- list(
    query = query,
    # Restoring R's attributes to each batch is slow, and there are seldom any.
    labelled = !identical(as.list(columns), as.list(blank$to_data_frame())),
    largest = largest,
    partitions = new.env(parent = emptyenv())
  )
  kinds <- vapply(columns, column_kind, "")
  dataset <- query$.data
  if (!inherits(dataset, "FileSystemDataset") || !dataset$format$type %in% c("parquet", "ipc")) {
    return(new_store(1L, "the Arrow data", read_arrow_query, context, kinds))
  }
  titles <- paste("file", encodeString(dataset$files, quote = "\""))
  new_store(dataset$files, titles, read_arrow_file, context, kinds)
}

read_arrow_query <- function(piece, context, columns, use) {
  reader <- arrow::as_record_batch_reader(dplyr::select(context$query, dplyr::all_of(columns)))
  on.exit(reader$Close())
  use_batches(reader$read_next_batch, identity, context, use)
}

# The query's filter and new columns are applied to each batch of the file.
read_arrow_file <- function(file, context, columns, use) {
  query <- context$query
  dataset <- query$.data
  query$selected_columns <- query$selected_columns[columns]
  filter <- if (!isTRUE(query$filtered_rows)) query$filtered_rows
  fields <- unique(unlist(lapply(c(query$selected_columns, filter), function(expression) {
    expression$field_names_in_expression()
  })))
  as_stored <- is.null(filter) &&
    identical(fields, columns) &&
    all(vapply(query$selected_columns, function(expression) expression$is_field_ref(), NA))
  alone <- arrow::FileSystemDatasetFactory$create(dataset$filesystem, NULL, file, dataset$format)
  alone <- alone$Finish()
  stored <- intersect(fields, names(alone))
  constants <- sapply(setdiff(fields, stored), partition_value, file, context, simplify = FALSE)
  finish <- function(batch) {
    for (name in names(constants)) {
      batch[[name]] <- constants[[name]]$Take(integer(batch$num_rows))
    }
    query$.data <- batch
    if (as_stored) batch else dplyr::compute(query)
  }
  size <- dataset$filesystem$GetFileInfo(file)[[1L]]$size
  if (dataset$format$type == "parquet" && size > context$largest) {
    input <- dataset$filesystem$OpenInputFile(file)
    on.exit(input$close())
    return(use_batches(row_group_reader(input, stored), finish, context, use))
  }
  reader <- arrow::Scanner$create(alone, stored, batch_size = chunk_rows(stored))
  reader <- reader$ToRecordBatchReader()
  on.exit(reader$Close())
  use_batches(reader$read_next_batch, finish, context, use)
}

# A function that gives the next row groups, and then `NULL`.
row_group_reader <- function(input, fields) {
  reader <- arrow::ParquetFileReader$create(input)
  places <- match(fields, names(reader$GetSchema())) - 1L
  left <- seq_len(reader$num_row_groups) - 1L
  together <- ceiling(chunk_rows(fields) * length(left) / max(reader$num_rows, 1))
  function() {
    some <- utils::head(left, together)
    left <<- left[-seq_along(some)]
    if (length(some) > 0L) reader$ReadRowGroups(some, places)
  }
}

# A field that a file lacks has one value for the file, from the names of its folders.
partition_value <- function(field, file, context) {
  if (is.null(context$partitions[[field]])) {
    columns <- list(value = as.name(field), file = quote(add_filename()))
    values <- do.call(dplyr::transmute, c(list(context$query$.data), columns))
    context$partitions[[field]] <- dplyr::compute(dplyr::distinct(values))
  }
  values <- context$partitions[[field]]
  arrow::as_arrow_array(values$value$Take(match(file, as.vector(values$file)) - 1L))
}

# R does not see Arrow's memory, so it would not know when to collect it.
use_batches <- function(next_batch, finish, context, use) {
  while (!is.null(batch <- next_batch())) {
    batch <- finish(batch)
    chunk <- if (context$labelled) as.data.frame(batch) else batch$to_data_frame()
    session$unseen <- (session$unseen %||% 0) + 8 * prod(dim(chunk))
    use(chunk)
    batch <- chunk <- NULL
    if (session$unseen > 2e8) {
      session$unseen <- 0
      gc(FALSE, full = FALSE)
    }
  }
}
