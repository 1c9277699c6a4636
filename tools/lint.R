# Tests and benchmarks share helpers between files, which the usage linter cannot follow.
lints <- lintr::lint_dir(pattern = "[.]R$")
unfollowed <- function(lint) {
  lint$linter == "object_usage_linter" &&
    grepl("^(tests|bench)/", lint$filename) &&
    startsWith(lint$message, "no visible")
}

# The name of a method is its generic's, and lintr knows only some generics.
registered <- parseNamespaceFile(basename(getwd()), "..")$S3methods
names_method <- function(lint) {
  lint$linter %in%
    c("object_name_linter", "object_length_linter") &&
    sub(" <- .*", "", lint$line) %in% paste(registered[, 1L], registered[, 2L], sep = ".")
}
lints <- lints[!vapply(lints, function(lint) unfollowed(lint) || names_method(lint), NA)]
print(lints)
quit(status = as.integer(length(lints) > 0))
