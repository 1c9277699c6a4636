#include "fit.h"

#include <optional>
#include <utility>

#include "rows.h"

namespace marginsfast {

namespace {

Stopping stopping_rule(const Design& design, const Objective& objective, const FitControl& control,
                       Curvature last) {
  constexpr double kStall = 1e-9;
  const auto rows = static_cast<double>(design.rows());
  double total = objective.weights ? 0 : rows;
  for (Index i = 0; objective.weights && i < design.rows(); ++i) total += objective.weights[i];
  return {control.tolerance * total, kStall * total / rows, control.most_iterations, last};
}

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

Newton least_squares_start(const Design& design, const Objective& objective, Workers& workers) {
  Newton newton(Basis(design), objective, workers);
  newton.start(Vector::Zero(design.coefficients()), Curvature::kExpected, true);
  return newton;
}

// Large samples start from a rough fit to an eighth of their rows, if that has every column.
Newton bernoulli_start(const Design& design, const Objective& objective, const FitControl& control,
                       Workers& workers) {
  constexpr int kThinning = 8;
  constexpr Index kRowsPerCoefficient = 100;
  constexpr int kRoughIterations = 10;
  const auto continue_from = [&](const Newton& earlier, const Vector& coefficients) {
    Newton newton(earlier.basis(), objective, workers);
    newton.start(coefficients, Curvature::kObserved);
    return newton;
  };
  Objective thinned = objective;
  thinned.stride *= kThinning;
  const Index thinned_rows = design.rows() / thinned.stride;
  if (control.start == nullptr &&
      thinned_rows > 4 * Index{kBlockRows} + kRowsPerCoefficient * design.coefficients()) {
    Newton rough = bernoulli_start(design, thinned, control, workers);
    const double unit = -rough.log_likelihood() / static_cast<double>(thinned_rows);
    const Stopping roughly{unit * design.coefficients(), 0, kRoughIterations, Curvature::kObserved};
    if (rough.basis().size() == design.coefficients() && rough.run(roughly)) {
      return continue_from(rough, rough.next_coefficients());
    }
  }
  const Newton regression = least_squares_start(design, starting_regression(objective), workers);
  Newton newton = continue_from(regression, regression.next_coefficients());
  if (control.start == nullptr) return newton;
  // A poor start can lie where the likelihood is too flat to search. Only the cauchit has several
  // maxima for it to choose among.
  Newton given =
      continue_from(regression, Eigen::Map<const Vector>(control.start, design.coefficients()));
  const bool better = given.log_likelihood() >= newton.log_likelihood();
  return better || objective.link.kind == LinkKind::kCauchit ? given : newton;
}

FitStatus maximise(Newton& newton, const Stopping& rule, FittedRows fitted, Fit& fit,
                   Workers& workers) {
  bool examined = false;
  while (newton.run(rule)) {
    if (has_settled(newton, fitted, workers)) return FitStatus::kConverged;
    if (!examined) {
      Separation separation = find_separation(newton, workers);
      fit.diverging_directions = std::move(separation.directions);
      if (separation.complete) return FitStatus::kCompletelySeparated;
      if (!fit.diverging_directions.empty()) return FitStatus::kSeparated;
      examined = true;
    }
    // Nothing is separated, so a far outlier is hiding the gain that is left.
    if (newton.iterations() >= rule.most_iterations || !newton.advance(Curvature::kObserved)) break;
  }
  return FitStatus::kNotConverged;
}

// Firth's adjusted score is the gradient of the log-likelihood plus leverage / 2 * log(density),
// with the leverages held. So Newton steps alternate with updates of the leverages.
FitStatus reduce_bias(Newton& newton, const Stopping& rule, double strength, FittedRows fitted,
                      Workers& workers) {
  constexpr int kPatience = 10;  // The alternation converges only linearly.
  const Objective plain = newton.objective();
  std::vector<double> penalty(newton.basis().design().rows());
  Objective penalised = plain;
  penalised.penalty = penalty.data();
  bool converged = false;
  newton.change(plain, Curvature::kExpected);
  while (!converged && newton.iterations() / kPatience < rule.most_iterations) {
    leverages(newton, strength / 2, penalty.data(), workers);
    newton.change(penalised, Curvature::kObserved);
    converged = newton.decrement() <= rule.tolerance;
    if (!newton.advance(Curvature::kExpected)) break;
  }
  newton.change(plain, Curvature::kExpected);
  newton.stay();
  has_settled(newton, fitted, workers);
  return converged ? FitStatus::kConverged : FitStatus::kNotConverged;
}

Fit finish(Newton& newton, const FitControl& control, Curvature last, FittedRows fitted,
           Workers& workers) {
  const Stopping rule = stopping_rule(newton.basis().design(), newton.objective(), control, last);
  Fit fit;
  if (newton.objective().least_squares()) {
    newton.refine();
    if (fitted.index != nullptr) has_settled(newton, fitted, workers);
    fit.status = FitStatus::kConverged;
  } else if (control.firth > 0) {
    fit.status = reduce_bias(newton, rule, control.firth, fitted, workers);
  } else {
    fit.status = maximise(newton, rule, fitted, fit, workers);
  }
  fit.coefficients = newton.next_coefficients();
  return fit;
}

}  // namespace

Fit fit_model(const Design& design, const Objective& objective, FitControl control,
              FittedRows fitted, Workers& workers) {
  Newton newton = objective.least_squares() ? least_squares_start(design, objective, workers)
                                            : bernoulli_start(design, objective, control, workers);
  // A further step costs little on few rows, and is needed where convergence is linear.
  constexpr Index kManyRows = 50000;
  if (design.rows() < kManyRows || control.firth > 0) control.tolerance *= 1e-4;
  Fit fit = finish(newton, control, Curvature::kExpected, fitted, workers);
  fit.iterations = newton.iterations();
  fit.log_likelihood = newton.log_likelihood() + newton.decrement() / 2;
  fit.kept = newton.basis().kept();
  fit.triangle = newton.basis().model_triangle(newton.factor().upper());
  fit.aliased_directions = newton.basis().null_directions();
  return fit;
}

Fit refit_model(const Design& design, const std::vector<int>& kept, const Objective& objective,
                const FitControl& control, Workers& workers) {
  Newton newton(Basis(design, kept), objective, workers);
  newton.start(Eigen::Map<const Vector>(control.start, design.coefficients()), Curvature::kObserved,
               true);
  if (newton.basis().size() == count_of(kept))
    return finish(newton, control, Curvature::kObserved, {}, workers);
  Fit fit;
  fit.status = FitStatus::kLostRank;
  return fit;
}

}  // namespace marginsfast
