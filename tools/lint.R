# Tests and benchmarks share helpers between files, which the usage linter cannot follow.
lints <- lintr::lint_dir(pattern = "[.]R$")
unfollowed <- function(lint) {
  lint$linter == "object_usage_linter" &&
    grepl("^(tests|bench)/", lint$filename) &&
    startsWith(lint$message, "no visible")
}
lints <- lints[!vapply(lints, unfollowed, NA)]
print(lints)
quit(status = as.integer(length(lints) > 0))
