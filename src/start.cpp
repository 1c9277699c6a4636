#include "start.h"

#include <cmath>
#include <utility>
#include <vector>

namespace marginsfast {

namespace {

// The least-squares problem that glm() starts from: its working response at means of 1/4 and 3/4.
Objective starting_regression(Objective objective) {
  std::pair<double, double> response{-2.43, 2.43};
  if (objective.link.kind == LinkKind::kProbit) response = {-1.46, 1.46};
  if (objective.link.kind == LinkKind::kCloglog) response = {-2.40, 1.05};
  if (objective.link.kind == LinkKind::kCauchit) response = {-2.57, 2.57};
  objective.link.kind = LinkKind::kIdentity;
  objective.outcome_shift = response.first;
  objective.outcome_scale = response.second - response.first;
  return objective;
}

// The same for the cauchit with weights, where glm() starts each row at (w y + 1/2) / (w + 1).
Vector weighted_cauchit_start(const Basis& basis, const Objective& objective, Workers& workers) {
  constexpr double kPi = 3.141592653589793;
  const Design& design = basis.design();
  std::vector<double> response(design.rows());
  std::vector<double> weights(design.rows());
  for (Index i = 0; i < design.rows(); ++i) {
    const double weight = objective.weights[i];
    const double mean = (weight * objective.outcome[i] + 0.5) / (weight + 1);
    const double index = std::tan(kPi * (mean - 0.5));
    const double density = 1 / (kPi * (1 + index * index));
    response[i] = index + (objective.outcome[i] - mean) / density;
    weights[i] = weight * density * density / (mean * (1 - mean));
  }
  Newton newton(basis, {{LinkKind::kIdentity, 1}, {response.data()}, {weights.data()}}, workers);
  newton.start(Vector::Zero(design.coefficients()), Curvature::kExpected);
  return newton.next_coefficients();
}

Newton start_at(const Basis& basis, const Objective& objective, const Vector& coefficients,
                Workers& workers, Curvature curvature = Curvature::kObserved) {
  Newton newton(basis, objective, workers);
  newton.start(coefficients, curvature);
  return newton;
}

}  // namespace

Newton least_squares_start(const Design& design, const Objective& objective, Workers& workers) {
  Newton newton(Basis(design), objective, workers);
  newton.start(Vector::Zero(design.coefficients()), Curvature::kExpected, true);
  return newton;
}

Newton plain_start(const Design& design, const Objective& objective, const double* given,
                   Workers& workers) {
  const Newton regression = least_squares_start(design, starting_regression(objective), workers);
  Newton own = start_at(regression.basis(), objective, regression.next_coefficients(), workers);
  if (given == nullptr) return own;
  // A poor start can lie where the likelihood is too flat to search. Only the cauchit has several
  // maxima for it to choose among.
  Newton other = start_at(regression.basis(), objective,
                          Eigen::Map<const Vector>(given, design.coefficients()), workers);
  const bool better = other.log_likelihood() >= own.log_likelihood();
  return better || objective.link.kind == LinkKind::kCauchit ? other : own;
}

Newton quick_start(const Design& design, const Objective& objective, Workers& workers) {
  constexpr int kThinning = 8;
  constexpr Index kRowsPerCoefficient = 100;
  constexpr int kRoughIterations = 10;
  constexpr double kWorstRatio = 1.5;
  Objective thinned = objective;
  thinned.stride *= kThinning;
  const Index thinned_rows = design.rows() / thinned.stride;
  if (thinned_rows <= 4 * Index{kBlockRows} + kRowsPerCoefficient * design.coefficients())
    return plain_start(design, objective, nullptr, workers);
  Newton rough = quick_start(design, thinned, workers);
  const double unit = -rough.log_likelihood() / static_cast<double>(thinned_rows);
  // A step no longer than a few times what sampling explains ends near enough to be the last.
  const Stopping roughly{4 * kThinning * unit * design.coefficients(), 0, kRoughIterations,
                         Curvature::kObserved};
  if (rough.basis().size() < design.coefficients() || !rough.run(roughly))
    return plain_start(design, objective, nullptr, workers);
  Newton newton = start_at(rough.basis(), objective, rough.next_coefficients(), workers);
  // An outlier or a heavy row that the rough fit never saw can make it a very poor start.
  if (newton.log_likelihood() >= kWorstRatio * kThinning * rough.log_likelihood()) return newton;
  Newton plain = plain_start(design, objective, nullptr, workers);
  return newton.log_likelihood() >= plain.log_likelihood() ? newton : plain;
}

Newton scoring_start(const Design& design, const Objective& objective, const double* given,
                     Workers& workers) {
  constexpr int kMostSteps = 50;
  constexpr double kClose = 1e-7;
  const Newton regression = least_squares_start(design, starting_regression(objective), workers);
  Vector first = regression.next_coefficients();
  if (given != nullptr) {
    first = Eigen::Map<const Vector>(given, design.coefficients());
  } else if (objective.weights) {
    first = weighted_cauchit_start(regression.basis(), objective, workers);
  }
  Newton newton = start_at(regression.basis(), objective, first, workers, Curvature::kExpected);
  Vector best = first;
  double highest = newton.log_likelihood();
  for (int step = 0; step < kMostSteps && newton.decrement() > -kClose * highest; ++step) {
    newton.start(newton.next_coefficients(), Curvature::kExpected);
    if (newton.log_likelihood() > highest) {
      highest = newton.log_likelihood();
      best = newton.basis().to_model(newton.point());
    }
  }
  return start_at(regression.basis(), objective, best, workers);
}

}  // namespace marginsfast
