# One form for every mixed model. Its random effects add a normal part to each row's index, so its
# response has two indices: the mean x'b, and the variance z'Sz of that part.

# `fixed` holds the arguments of `new_margins_model()` that describe the fixed part. `variance` has
# the second index's `coefficients`, and with slopes what `variance_design()` gives. `covariance`
# is a function that gives the covariance of the kept fixed coefficients and then of the variance's
# free ones, as a `new_covariance()`. With no `variance`, the random effects are at zero.
mixed_model <- function(fit, fixed, variance, covariance, name) {
  parts <- list(fit = fit, covariance = covariance, name = name, information = "observed")
  if (is.null(variance)) {
    parts$covariance <- function() fixed_covariance(covariance(), length(fixed$kept))
  } else {
    fixed <- if (is.null(variance$terms)) {
      with_constant_variance(fixed, variance)
    } else {
      with_varying_variance(fixed, variance)
    }
  }
  do.call(new_margins_model, c(parts, fixed), quote = TRUE)
}

with_constant_variance <- function(fixed, variance) {
  fixed$coefficients <- c(fixed$coefficients, variance$coefficients)
  fixed$kept <- c(fixed$kept, length(fixed$coefficients))
  fixed$response <- new_response("mixture", read_link(fixed$family), full = 1L, constants = 1L)
  fixed
}

# Both indices run over one design, and each is zero on the other's columns.
with_varying_variance <- function(fixed, variance) {
  size <- variance$size
  own <- variance$fixed_columns
  names <- paste0("(unused ", seq_len(2L * size), ")")
  names[c(own, size + variance$columns)] <- names(c(fixed$coefficients, variance$coefficients))
  coefficients <- `names<-`(numeric(2L * size), names)
  coefficients[c(own, size + variance$columns)] <- c(fixed$coefficients, variance$coefficients)
  aliased <- matrix(0, size, ncol(fixed$aliased))
  aliased[own, ] <- fixed$aliased
  fixed[c("terms", "frame", "contrasts", "coefficients", "kept", "aliased", "response")] <- list(
    variance$terms,
    variance$frame,
    NULL,
    coefficients,
    c(own[fixed$kept], size + variance$columns),
    aliased,
    new_response("mixture", read_link(fixed$family), full = 2L, constants = 0L)
  )
  fixed
}

# A table counts the kept coefficients for its AIC, so it gets a likelihood only if that is right.
mixed_likelihood <- function(log_likelihood, parameters) {
  function(model) if (length(model$kept) == parameters) list(log_likelihood = log_likelihood)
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
