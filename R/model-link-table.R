# A link that the user wrote. Threads cannot call R, so its curve and first three derivatives become
# polynomial pieces, each halved until it matches the user's functions. `pieces` is a matrix with a
# column for each: see `fit_pieces()`.

tabulate_link <- function(family) {
  refuse <- function(...) abort("The link \"", family$link, "\" ", ...)
  if (!is.function(family$linkinv) || !is.function(family$mu.eta)) {
    refuse("needs the functions `linkinv` and `mu.eta`.")
  }
  if (depends_on_row(family)) {
    refuse(
      "differs from row to row, as one with an exposure does, so it has no single curve to take ",
      "effects from. Put the exposure in an offset, as with `binomial(\"cloglog\")`."
    )
  }
  # The looser tolerance is for functions with noise of their own, such as a numerical derivative.
  pieces <- link_pieces(family, 1e-12, 1e-15) %||% link_pieces(family, 1e-9, 1e-9)
  if (!any(pieces["smooth", ] == 1)) {
    refuse(
      "cannot be followed: its `linkinv` and `mu.eta` must be smooth functions, accurate to nine ",
      "digits, that give one number for each value of the index."
    )
  }
  wrong <- pieces["middle", pieces["smooth", ] & !pieces["consistent", ]]
  if (length(wrong) > 0L) {
    refuse(
      "has a `mu.eta` that is not the derivative of its `linkinv`, at an index of ",
      signif(wrong[which.min(abs(wrong))], 2L),
      ". Correct it, and refit the model."
    )
  }
  link_from_pieces(pieces)
}

# `NaN` wherever the function fails, as it may outside its domain.
link_values <- function(f, index) {
  values <- attempt(f(as.vector(index)))
  if (is.numeric(values) && length(values) == length(index)) {
    as.double(values)
  } else if (NCOL(index) > 1L) {
    c(apply(index, 2L, link_values, f = f))
  } else {
    rep(NaN, length(index))
  }
}

depends_on_row <- function(family) {
  differs <- function(count) {
    values <- attempt(family$linkinv(rep(0.7, count)))
    is.numeric(values) && (length(values) > count || length(unique(values)) > 1L)
  }
  differs(1L) || differs(1000L)
}

# Maps from a function's values at Chebyshev points. A polynomial of degree 12 is fitted to twice as
# many points as it needs, so that its residuals show how well it does between them.
piece_algebra <- local({
  degree <- 12L
  nodes <- cos(pi * (seq_len(2L * degree + 2L) - 0.5) / (2L * degree + 2L))
  # The ends are included, since a kink could otherwise hide next to one.
  nodes <- c(1 - 1e-12, nodes, 1e-12 - 1)
  powers <- outer(nodes, 0:degree, `^`)
  differentiate <- rbind(cbind(0, diag(seq_len(degree))), 0)
  list(nodes = nodes, powers = powers, qr = qr(powers), differentiate = differentiate)
})

# Pieces that cover the line, or `NULL` if too many are needed for these errors.
link_pieces <- function(family, relative, absolute) {
  breaks <- c(-2^(50:0), 0, 2^(0:50))
  half <- diff(breaks) / 2
  middle <- breaks[-1L] - half
  finished <- NULL
  while (length(middle) > 0L) {
    if (length(middle) > 2000L) {
      return(NULL)
    }
    pieces <- fit_pieces(family, middle, half, relative, absolute)
    # Halving ends at a kink, a jump or the edge of the domain.
    done <- pieces["smooth", ] | pieces["undefined", ] | half < 1e-11 * pmax(abs(middle), 1e-3)
    finished <- cbind(finished, pieces[, done, drop = FALSE])
    half <- rep(half[!done] / 2, each = 2L)
    middle <- rep(middle[!done], each = 2L) + c(-1, 1) * half
  }
  finished[, order(finished["middle", ])]
}

# Five named rows, and then the coefficients of the curve and of each derivative.
fit_pieces <- function(family, middle, half, relative, absolute) {
  index <- outer(piece_algebra$nodes, half) + rep(middle, each = length(piece_algebra$nodes))
  mean <- fit_polynomials(family$linkinv, index, relative, absolute)
  slope <- fit_polynomials(family$mu.eta, index, relative, absolute)
  derivative <- function(coefficients) {
    piece_algebra$differentiate %*% coefficients / rep(half, each = nrow(coefficients))
  }
  gap <- column_peaks(piece_algebra$powers %*% (derivative(mean$coefficients) - slope$coefficients))
  bend <- derivative(slope$coefficients)
  rbind(
    middle,
    half,
    smooth = mean$smooth & slope$smooth,
    undefined = mean$undefined | slope$undefined,
    # Functions are often clamped in the tails, and not both at the same place.
    consistent = gap <= 1e-6 * slope$size + 1e3 * mean$allowed / half,
    rbind(mean$coefficients, slope$coefficients, bend, derivative(bend))
  )
}

column_peaks <- function(values) as.vector(do.call(pmax, asplit(abs(values), 1L)))

# A polynomial for each column of `index`. Where none is `smooth`, it is a constant. The error that
# is `allowed` is `relative` to the function there, and `absolute` beside its values around zero.
fit_polynomials <- function(f, index, relative, absolute) {
  typical <- abs(link_values(f, cbind(-2, -1, -0.5, 0.5, 1, 2)))
  typical <- max(typical[is.finite(typical)], 0)
  values <- array(link_values(f, index), dim(index))
  finite <- colSums(abs(values) < 1e290, na.rm = TRUE)
  centre <- replace(values[nrow(values) %/% 2L, ], finite < nrow(values), NaN)
  changes <- values - rep(centre, each = nrow(values))
  changes[is.na(changes)] <- 0
  size <- column_peaks(values)
  # Where the curve is steep, rounding the index changes it too.
  steepness <- column_peaks(changes) / (index[1L, ] - index[nrow(index), ])
  rounding <- pmin(1e-14 * abs(index[1L, ]) * steepness, 1e-3 * size)
  allowed <- relative * size + absolute * typical + rounding
  smooth <- finite == nrow(values) & column_peaks(qr.resid(piece_algebra$qr, changes)) <= allowed
  coefficients <- qr.coef(piece_algebra$qr, changes)
  coefficients[, !smooth] <- 0
  coefficients[1L, ] <- coefficients[1L, ] + centre
  list(
    coefficients = coefficients,
    smooth = smooth,
    undefined = finite == 0L,
    size = size + typical,
    allowed = allowed
  )
}

# A curve that has flattened keeps its limit, even where the user's formula overflows.
link_from_pieces <- function(pieces) {
  middle <- pieces["middle", ]
  smooth <- which(pieces["smooth", ] == 1)
  coefficients <- unname(pieces[-(1:5), ])
  # The change over the outer half of the range decides, since `mu.eta` may be clamped above zero.
  is_flat <- function(end) {
    inner <- smooth[which.min(abs(middle[smooth] - middle[end] / 2))]
    change <- coefficients[1L, end] - coefficients[1L, inner]
    slope <- coefficients[ncol(piece_algebra$powers) + 1L, end]
    abs(middle[end]) > 2 && max(abs(change), abs(slope)) < 1e-6
  }
  flat <- vapply(range(smooth), is_flat, NA)
  ends <- ifelse(flat, range(smooth), c(1L, length(middle)))
  kept <- ends[1L]:ends[2L]
  breaks <- c((middle - pieces["half", ])[ends[1L]], (middle + pieces["half", ])[kept])
  new_link("table", bounded = all(flat), breaks = breaks, coefficients = coefficients[, kept])
}
