# Arrow's datasets, tables and queries.
#
# Arrow's scanner reads ahead without limit, so a slow pass would come to hold the whole data. Files
# are therefore read one by one, and a large Parquet file a few row groups at a time. Each reading
# has a high fixed cost, so small files are read in bundles.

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
  # The order of the rows changes no result, and sorting needs them all at once.
  query[c("arrange_vars", "arrange_desc")] <- list(list(), logical())
  blank <- arrow::arrow_table(schema = arrow::infer_schema(query))
  columns <- as.data.frame(blank)
  context <- list(
    query = query,
    # Restoring R's attributes to each batch is slow, and there are seldom any.
    metadata = if (!identical(as.list(columns), as.list(blank$to_data_frame()))) blank$metadata,
    partitions = new.env(parent = emptyenv())
  )
  kinds <- vapply(columns, column_kind, "")
  dataset <- query$.data
  if (!inherits(dataset, "FileSystemDataset") || !dataset$format$type %in% c("parquet", "ipc")) {
    return(new_store(list(context), "the Arrow data", read_arrow_query, kinds))
  }
  files <- dataset$files
  if (!isTRUE(query$filtered_rows)) {
    files <- intersect(files, as.vector(by_file(query)$file))
  }
  sizes <- vapply(dataset$filesystem$GetFileInfo(files), function(info) as.double(info$size), 0)
  context$large <- if (dataset$format$type == "parquet") files[which(sizes > largest)]
  bundles <- bundle_files(files, sizes)
  read <- function(files, columns, use) read_arrow_files(files, context, columns, use)
  new_store(bundles, vapply(bundles, bundle_title, ""), read, kinds)
}

# A few files stay apart, so that an error can name just one.
bundle_files <- function(files, sizes) {
  sizes[is.na(sizes)] <- 0
  most <- min(8e6, sum(sizes) / 8) + 1
  alone <- sizes > most / 2
  starts <- alone | c(TRUE, alone)[seq_along(alone)] | !duplicated(cumsum(sizes) %/% most)
  unname(split(files, cumsum(starts)))
}

bundle_title <- function(files) {
  ends <- encodeString(files[c(1L, length(files))], quote = "\"")
  if (length(files) == 1L) paste("file", ends[1L]) else paste("the files", ends[1L], "to", ends[2L])
}

# A table of the files in which `data` has rows, with one `value` of any `field` for each.
by_file <- function(data, field = NULL) {
  columns <- c(value = if (!is.null(field)) as.name(field), file = quote(add_filename()))
  rows <- do.call(dplyr::transmute, c(list(data), columns))
  # Arrow has no minimum of a dictionary, but that has few values.
  files <- if (is.null(field) || inherits(data$schema[[field]]$type, "DictionaryType")) {
    dplyr::distinct(rows)
  } else {
    do.call(dplyr::summarise, list(rows, value = quote(min(value)), .by = "file"))
  }
  explain_failure(dplyr::compute(files), "`data` cannot be read")
}

read_arrow_query <- function(context, columns, use) {
  reader <- arrow::as_record_batch_reader(dplyr::select(context$query, dplyr::all_of(columns)))
  on.exit(reader$Close())
  use_batches(reader$read_next_batch, identity, context, use)
}

# The query's filter and new columns are applied to each batch of the files.
read_arrow_files <- function(files, context, columns, use) {
  query <- context$query
  dataset <- query$.data
  query$selected_columns <- query$selected_columns[columns]
  fields <- query_fields(query)
  as_stored <- identical(fields, columns) &&
    isTRUE(query$filtered_rows) &&
    all(vapply(query$selected_columns, function(expression) expression$is_field_ref(), NA))
  # `origins` number each row's file, from zero.
  finish <- function(batch, origins = integer(batch$num_rows)) {
    force(origins)
    for (field in setdiff(fields, stored)) {
      batch[[field]] <- partition_values(field, files, context)$Take(origins)
    }
    if (as_stored) {
      return(batch)
    }
    # Arrow fails on a query if the metadata names a column that was not read.
    batch$metadata <- NULL
    dplyr::compute(replace(query, ".data", list(batch)))
  }
  part <- arrow::FileSystemDatasetFactory$create(dataset$filesystem, NULL, files, dataset$format)
  if (length(files) > 1L) {
    table <- arrow::Scanner$create(part$Finish(dataset$schema), c(fields, "__filename"))$ToTable()
    stored <- Filter(function(field) table[[field]]$null_count < table$num_rows, fields)
    origins <- arrow::match_arrow(table[["__filename"]], arrow::Array$create(files))
    left <- if (table$num_rows > 0L) table[fields]
    only_batch <- function() {
      on.exit(left <<- NULL)
      left
    }
    return(use_batches(only_batch, function(batch) finish(batch, origins), context, use))
  }
  part <- part$Finish()
  stored <- intersect(fields, names(part))
  if (files %in% context$large) {
    input <- dataset$filesystem$OpenInputFile(files)
    on.exit(input$close())
    return(use_batches(row_group_reader(input, stored), finish, context, use))
  }
  reader <- arrow::Scanner$create(part, stored, batch_size = chunk_rows(stored))
  reader <- reader$ToRecordBatchReader()
  on.exit(reader$Close())
  use_batches(reader$read_next_batch, finish, context, use)
}

# The dataset's columns that a query reads. A part of a nested one does not give that column's name.
query_fields <- function(query) {
  expressions <- c(query$selected_columns, if (!isTRUE(query$filtered_rows)) query$filtered_rows)
  fields <- unique(unlist(lapply(expressions, function(one) one$field_names_in_expression())))
  if (all(fields %in% names(query$.data))) fields else names(query$.data)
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

# A field that a file lacks has one value for the file: missing, or from the names of its folders.
partition_values <- function(field, files, context) {
  if (is.null(context$partitions[[field]])) {
    found <- by_file(context$query$.data, field)
    context$partitions[[field]] <- list(
      files = as.vector(found$file),
      values = arrow::as_arrow_array(found$value)
    )
  }
  found <- context$partitions[[field]]
  found$values$Take(match(files, found$files) - 1L)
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
