# Models with more than one index. `model$response` is `NULL` for a plain link.

# The first `full` indices each have a coefficient for every column of the design. The `constants`,
# such as thresholds, have one each and come last. `outcomes` are the levels whose probabilities the
# response gives, or `NULL` if it gives one.
new_response <- function(kind, link, full = 1L, constants = 0L, outcomes = NULL) {
  as.list.environment(environment())
}

# What a job reports on the scale of the link: the first index, or a multinomial's log-odds.
index_response <- function(response) {
  outcomes <- if (response$kind == "multinomial") response$outcomes[-1L]
  new_response("index", identity_link, response$full, response$constants, outcomes)
}

count_outcomes <- function(response) max(length(response$outcomes), 1L)

has_choices <- function(model) !is.null(model$response$outcomes)

count_parameters <- function(design, response) {
  coefficient_count(design) * (response$full %||% 1L) + (response$constants %||% 0L)
}

first_index_parameters <- function(model, parameters) {
  if (is.null(model$response)) parameters else parameters[seq_len(coefficient_count(model$design))]
}

first_index <- function(model) {
  first <- first_index_parameters(model, model$coefficients)
  design_product(model$design, first, model$threads, offset = TRUE)[, 1L]
}
