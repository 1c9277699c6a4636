#include "mixed-fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace marginsfast {

namespace {

constexpr int kMostHalvings = 30;

Cholesky factorise(const Matrix& information, Workers& workers) {
  return {information, 1e-13 * information.diagonal().cwiseAbs(), workers};
}

bool is_definite(const Cholesky& factor) { return factor.weak().empty() && !factor.indefinite(); }

// Adds to the diagonal until the matrix is positive definite.
Cholesky factorise_with_ridge(Matrix information, Workers& workers) {
  const Vector diagonal = information.diagonal().cwiseAbs();
  Cholesky factor = factorise(information, workers);
  for (int power = -4; power < 8 && !is_definite(factor); ++power) {
    information.diagonal() += std::pow(10.0, power) * diagonal;
    factor = factorise(information, workers);
  }
  return factor;
}

Vector find_step(const Evaluation& here, double sd, Workers& workers) {
  const Index size = here.score.size() - 1;
  const Cholesky factor = factorise_with_ridge(here.information.topLeftCorner(size, size), workers);
  const Vector cross = here.information.col(size).head(size);
  const Vector drift = factor.solve(cross);
  // The slope and bend in the standard deviation, when the coefficients follow it.
  const double slope = here.score[size] - drift.dot(here.score.head(size));
  const double bend = here.information(size, size) - drift.dot(cross);
  const double move = bend > 0 ? std::clamp(slope / bend, -0.9 * sd, sd) : slope > 0 ? sd : -sd / 2;
  Vector step(size + 1);
  step << factor.solve(here.score.head(size)) - move * drift, move;
  return step;
}

// Takes the step, halved until it loses no more than the quadrature's own error.
bool advance(MixedLikelihood& likelihood, Vector step, Vector& point, Evaluation& here) {
  const double noise = 1e-8 * likelihood.groups() + 1e-13 * std::abs(here.log_likelihood);
  for (int halvings = 0; halvings < kMostHalvings; ++halvings, step /= 2) {
    Evaluation there = likelihood.evaluate(point + step);
    if (there.log_likelihood > here.log_likelihood - noise && there.information.allFinite()) {
      point += step;
      here = std::move(there);
      return true;
    }
  }
  return false;
}

}  // namespace

MixedFit fit_mixed(MixedLikelihood& likelihood, const Vector& start, const MixedControl& control,
                   Workers& workers) {
  MixedFit fit;
  fit.point = start;
  Evaluation here = likelihood.evaluate(start);
  for (; std::isfinite(here.log_likelihood); ++fit.iterations) {
    const double sd = fit.point[start.size() - 1];
    if (sd < control.least_sd || sd > control.most_sd) {
      fit.status =
          sd < control.least_sd ? MixedStatus::kZeroVariance : MixedStatus::kInfiniteVariance;
      break;
    }
    const Vector step = find_step(here, sd, workers);
    const bool settled = here.score.dot(step) < control.tolerance;
    if (settled || fit.iterations == control.most_iterations) {
      const Cholesky factor = factorise(here.information, workers);
      if (is_definite(factor)) fit.triangle = factor.upper();
      if (is_definite(factor) && settled) fit.status = MixedStatus::kConverged;
      break;
    }
    if (!advance(likelihood, step, fit.point, here)) break;
  }
  fit.log_likelihood = here.log_likelihood;
  return fit;
}

}  // namespace marginsfast
