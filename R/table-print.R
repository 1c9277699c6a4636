#' @export
print.marginsfast <- function(x, ...) print.data.frame(x, ...)
