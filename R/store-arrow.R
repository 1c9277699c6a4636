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
    metadata = if (!identical(as.list(columns), as.list(blank$to_data_frame()))) blank$metadata,
    largest = largest,
    partitions = new.env(parent = emptyenv())
  )
  kinds <- vapply(columns, column_kind, "")
  dataset <- query$.data
  if (!inherits(dataset, "FileSystemDataset") || !dataset$format$type %in% c("parquet", "ipc")) {
    return(new_store(1L, "the Arrow data", read_arrow_query, context, kinds))
  }
  files <- dataset$files
  if (!isTRUE(query$filtered_rows)) {
    files <- intersect(files, as.vector(distinct_by_file(query)$file))
  }
  titles <- sprintf("file %s", encodeString(files, quote = "\""))
  new_store(files, titles, read_arrow_file, context, kinds)
}

# The files in which `data` has rows, with the values of any `columns` there.
distinct_by_file <- function(data, columns = list()) {
  files <- do.call(dplyr::transmute, c(list(data), columns, file = quote(add_filename())))
  explain_failure(dplyr::compute(dplyr::distinct(files)), "`data` cannot be read")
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
  # A part of a nested column does not give that column's name.
  if (!all(fields %in% names(dataset))) {
    fields <- names(dataset)
  }
  as_stored <- identical(fields, columns) &&
    is.null(filter) &&
    all(vapply(query$selected_columns, function(expression) expression$is_field_ref(), NA))
  alone <- arrow::FileSystemDatasetFactory$create(dataset$filesystem, NULL, file, dataset$format)
  alone <- alone$Finish()
  stored <- intersect(fields, names(alone))
  constants <- sapply(setdiff(fields, stored), partition_value, file, context, simplify = FALSE)
  finish <- function(batch) {
    for (name in names(constants)) {
      batch[[name]] <- constants[[name]]$Take(integer(batch$num_rows))
    }
    # Arrow fails on a query if the metadata names a column that was not read.
    batch$metadata <- NULL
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
  schema <- reader$GetSchema()
  owners <- rep(names(schema), vapply(schema$fields, count_leaves, 0))
  places <- which(owners %in% fields) - 1L
  left <- seq_len(reader$num_row_groups) - 1L
  together <- ceiling(chunk_rows(fields) * length(left) / max(reader$num_rows, 1))
  function() {
    some <- utils::head(left, together)
    left <<- left[-seq_along(some)]
    if (length(some) > 0L) reader$ReadRowGroups(some, places)
  }
}

# Parquet stores each part of a nested column as a column of its own.
count_leaves <- function(field) {
  type <- if (inherits(field$type, "ExtensionType")) field$type$storage_type() else field$type
  max(1, sum(vapply(type$fields(), count_leaves, 0)))
}

# A field that a file lacks has one value for the file, from the names of its folders.
partition_value <- function(field, file, context) {
  if (is.null(context$partitions[[field]])) {
    found <- distinct_by_file(context$query$.data, list(value = as.name(field)))
    context$partitions[[field]] <- list(
      files = as.vector(found$file),
      values = arrow::as_arrow_array(found$value)
    )
  }
  found <- context$partitions[[field]]
  found$values$Take(match(file, found$files) - 1L)
}

# R does not see Arrow's memory, so it would not know when to collect it.
use_batches <- function(next_batch, finish, context, use) {
  while (!is.null(batch <- next_batch())) {
    batch <- finish(batch)
    chunk <- if (is.null(context$metadata)) {
      batch$to_data_frame()
    } else {
      as.data.frame(`$<-`(batch, "metadata", context$metadata))
    }
    session$unseen <- (session$unseen %||% 0) + 8 * prod(dim(chunk))
    use(chunk)
    batch <- chunk <- NULL
    if (session$unseen > 2e8) {
      session$unseen <- 0
      gc(FALSE, full = FALSE)
    }
  }
}
