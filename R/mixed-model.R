# One form for every mixed model. Its random effects add a normal part to each row's index, so its
# response has two indices: the mean x'b, and the variance z'Sz of that part.

# `model` is that of the fixed part. `variance` has the second index's `coefficients`, and with
# slopes what `variance_design()` gives. With none, the random effects are at zero. `covariance()`
# gives that of the kept fixed coefficients and then of the variance's, as a `new_covariance()`.
mixed_model <- function(model, variance, covariance, name, likelihood) {
  size <- length(model$kept)
  # The rows of a group are not independent, so they have no scores of their own.
  model[c("scores", "row_information", "triangle", "refit")] <- list(NULL)
  model[c("name", "information", "covariance")] <- list(name, "observed", covariance)
  # A table counts the kept coefficients for its AIC, so it gets a likelihood only if that is right.
  model$likelihood <- function(model) {
    if (length(model$kept) == attr(likelihood, "df")) list(log_likelihood = c(likelihood))
  }
  if (is.null(variance)) {
    model$covariance <- function() fixed_covariance(covariance(), size)
  } else if (is.null(variance$terms)) {
    model$coefficients <- c(model$coefficients, variance$coefficients)
    model$kept <- c(model$kept, length(model$coefficients))
    model$response <- new_response("mixture", model$link, constants = 1L)
  } else {
    model <- with_varying_variance(model, variance)
  }
  model
}

# Both indices run over one design, and each is zero on the other's columns.
with_varying_variance <- function(model, variance) {
  model[c("terms", "frame")] <- variance[c("terms", "frame")]
  model$design <- make_design(variance$terms, variance$frame)
  size <- coefficient_count(model$design)
  own <- variance$fixed_columns
  used <- c(own, size + variance$columns)
  values <- c(model$coefficients, variance$coefficients)
  names <- replace(paste0("(unused ", seq_len(2L * size), ")"), used, names(values))
  aliased <- matrix(0, size, ncol(model$aliased))
  aliased[own, ] <- model$aliased
  model$coefficients <- `names<-`(replace(numeric(2L * size), used, values), names)
  model$kept <- c(own[model$kept], size + variance$columns)
  model$aliased <- aliased
  model$response <- new_response("mixture", model$link, full = 2L)
  model
}

# The block of a covariance for its first `size` parameters, which keeps the accuracy of a triangle.
# It carries the `whole` along.
fixed_covariance <- function(covariance, size) {
  covariance$whole <- covariance
  triangle <- covariance$triangle
  head <- seq_len(size)
  if (is.null(triangle)) {
    covariance$meat <- covariance$meat[head, head, drop = FALSE]
  } else if (ncol(triangle) > size) {
    through_variance <- -triangle[head, size + 1L] / triangle[size + 1L, size + 1L]
    meat <- covariances(rbind(diag(size), through_variance), covariance$meat)
    covariance$triangle <- triangle[head, head, drop = FALSE]
    # Only a sandwich has a meat, which is how later code tells one.
    if (is.null(covariance$meat)) {
      covariance$triangle <- chol(chol2inv(chol(meat))) %*% covariance$triangle
    } else {
      covariance$meat <- meat
    }
  }
  covariance
}

# `random` is the user's choice, or `NULL` where only the coefficients matter.
mixed_name <- function(family, effects, groups, random, at_zero) {
  treatment <- if (at_zero) {
    ", whose variance is estimated at zero, as in the pooled model"
  } else if (identical(random, "integrate")) {
    ", integrated out"
  } else if (identical(random, "zero")) {
    ", set to zero"
  }
  paste0(family$link, " model with random ", effects, " for ", enumerate(groups), treatment)
}
