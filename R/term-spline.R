# A basis from `ns()` or `bs()` as polynomial pieces, which the core evaluates and differentiates.
# A polynomial is fixed by its values at one more point than its degree, so the pieces are read off
# the basis itself, beyond the boundary knots too.
spline_pieces <- function(basis) {
  breaks <- sort(unique(as.vector(c(attr(basis, "Boundary.knots"), attr(basis, "knots")))))
  powers <- attr(basis, "degree") + 1L
  reach <- diff(range(breaks))
  origins <- c(breaks[1L], breaks)
  widths <- c(-reach, diff(breaks), reach)
  nodes <- (1 - cospi((seq_len(powers) - 0.5) / powers)) / 2
  points <- outer(nodes, widths) + rep(origins, each = powers)
  values <- unclass(suppressWarnings(predict(basis, c(points))))
  coefficients <- vapply(
    seq_along(origins),
    function(piece) {
      local <- outer((points[, piece] - origins[piece]) / widths[piece], seq_len(powers) - 1L, `^`)
      qr.solve(local, tol = 0, values[(piece - 1L) * powers + seq_len(powers), , drop = FALSE]) /
        widths[piece]^(seq_len(powers) - 1L)
    },
    matrix(0, powers, ncol(values))
  )
  list(
    breaks = breaks,
    origins = origins,
    coefficients = array(coefficients, c(powers, ncol(values), length(origins)))
  )
}

piecewise <- function(x, pieces, order) {
  coefficients <- pieces$coefficients
  powers <- nrow(coefficients)
  for (derivative in seq_len(order)) {
    coefficients <- coefficients[c(seq_len(powers)[-1L], 1L), , , drop = FALSE] *
      c(seq_len(powers - 1L), 0)
  }
  core_piecewise(as.double(x), pieces$breaks, pieces$origins, coefficients, powers)
}

# Evaluates a term for a fit. `ns()` takes longer than all the rest of a large fit, so for a long
# column it is called on a few quantiles, which give it the same knots, and the core does the rows.
evaluate_call <- function(expression, env) {
  spline <- if (is_call_to(expression, c("ns", "bs"))) eval(expression[[1L]], env)
  if (is.null(spline) || !identical(spline, standard_callee(expression))) {
    return(eval(expression, env))
  }
  arguments <- lapply(as.list(match.call(spline, expression))[-1L], eval, env)
  x <- arguments$x
  on <- function(x) do.call(spline, replace(arguments, "x", list(x)))
  if (length(x) < 5000L || !is.numeric(x) || !is.null(arguments$Boundary.knots)) {
    return(on(x))
  }
  x <- as.double(x)
  ends <- core_dispersion(x, NULL)$range
  knots <- length(attr(suppressWarnings(on(ends)), "knots"))
  inner <- core_quantiles(list(x), length(x), NULL, NULL, seq_len(knots) / (knots + 1), 1L)
  sketch <- on(c(ends, inner))
  # With a knot on the boundary, the basis jumps there.
  if (any(attr(sketch, "knots") %in% ends)) {
    return(on(x))
  }
  basis <- piecewise(x, spline_pieces(sketch), 0L)
  attributes(basis) <- replace(attributes(sketch), "dim", list(dim(basis)))
  basis
}
