#include "fit.h"

#include <algorithm>

#include "rows.h"
#include "start.h"

namespace marginsfast {

namespace {

Stopping stopping_rule(double rows, double weight, const FitControl& control, Curvature last) {
  constexpr double kStall = 1e-9;
  return {control.tolerance * weight, kStall * weight / rows, control.most_iterations, last};
}

Stopping stopping_rule(const Design& design, const Objective& objective, const FitControl& control,
                       Curvature last) {
  const auto rows = static_cast<double>(design.rows());
  double total = objective.weights ? 0 : rows;
  for (Index i = 0; objective.weights && i < design.rows(); ++i) total += objective.weights[i];
  return stopping_rule(rows, total, control, last);
}

// Carries on to a maximum that is known to exist. Rows can still be moving when the likelihood has
// stopped rising: if they lie far in a tail or weigh little, or if an outlier hides the gain left.
bool settle(Newton& newton, Stopping rule, Workers& workers) {
  constexpr int kMostRounds = 40;
  for (int round = 0; newton.run(rule); ++round) {
    if (!moves_rows(newton, {}, workers)) return true;
    ++rule.most_iterations;
    // Rows that never come to rest are moved by rounding alone.
    if (round == kMostRounds ||
        !newton.advance(Curvature::kObserved, best_stretch(newton, workers))) {
      newton.change(newton.objective(), rule.last_curvature);
      newton.stay();
      return true;
    }
  }
  return false;
}

// What is left to do under separation.
struct Unfinished {
  bool separated = false;    // Some separated row is still on its way to certainty.
  bool overlapping = false;  // Some other row is moving.
};

Unfinished find_unfinished(const Newton& newton, const Separation& separation, Workers& workers) {
  const std::vector<RowState> states = row_states(newton, workers);
  Unfinished unfinished;
  for (Index i = 0; i < newton.basis().design().rows(); ++i) {
    if (separation.overlapping[i] == 1) {
      unfinished.overlapping = unfinished.overlapping || states[i].moving;
    } else if (states[i].moving && !states[i].certain) {
      unfinished.separated = true;
    }
  }
  return unfinished;
}

// Fits the rows that are not separated on their own, and holds the diverging coefficients.
bool settle_overlapping(Newton& newton, const Separation& separation, const Stopping& rule,
                        Workers& workers) {
  const Basis& basis = newton.basis();
  std::vector<double> weights = separation.overlapping;
  for (Index i = 0; i < basis.design().rows(); ++i) weights[i] *= newton.objective().weights[i];
  Objective objective = newton.objective();
  objective.weights = {weights.data(), nullptr};
  // Each direction has a 1 at its own coefficient among those not kept, and 0 at the others.
  const Vector coefficients = basis.to_model(newton.point());
  Vector diverging = coefficients;
  for (const int column : separation.kept) diverging[column] = 0;
  Vector held = Vector::Zero(coefficients.size());
  for (const Vector& direction : separation.directions)
    held += direction.dot(diverging) * direction;
  Newton rest(Basis(basis.design(), separation.kept), objective, workers);
  rest.start(coefficients - held, Curvature::kObserved);
  if (!settle(rest, rule, workers)) return false;
  newton.start(rest.next_coefficients() + held, rule.last_curvature);
  return true;
}

// Takes the separated rows to certainty, and the others to their own maximum.
bool approach_limit(Newton& newton, const Separation& separation, const Stopping& rule,
                    Workers& workers) {
  bool refitted = false;
  for (int round = 0; round < rule.most_iterations; ++round) {
    const Unfinished unfinished = find_unfinished(newton, separation, workers);
    if (unfinished.separated) {
      if (!newton.advance(Curvature::kObserved)) return false;
    } else if (unfinished.overlapping && !refitted) {
      if (!settle_overlapping(newton, separation, rule, workers)) return false;
      refitted = true;
      newton.stay();
      if (!find_unfinished(newton, separation, workers).separated) return true;
      newton.change(newton.objective(), Curvature::kObserved);
    } else {
      if (round > 0) newton.change(newton.objective(), rule.last_curvature);
      if (round > 0 || unfinished.overlapping) newton.stay();
      return true;
    }
  }
  return false;
}

FitStatus maximise(Newton& newton, const Stopping& rule, FittedRows fitted, Fit& fit,
                   Workers& workers) {
  const bool stopped = newton.run(rule);
  if (stopped && proves_maximum(newton, fitted, workers)) {
    if (newton.basis().has_residuals()) {
      // No row is in a tail, so a last step in every column can only add digits.
      newton.release();
      moves_rows(newton, fitted, workers);
    }
    return FitStatus::kConverged;
  }
  const Separation separation = find_separation(newton, workers);
  if (separation.complete) return FitStatus::kCompletelySeparated;
  fit.diverging_directions = separation.directions;
  const bool exists = separation.directions.empty();
  const bool reached = stopped && (exists ? settle(newton, rule, workers)
                                          : approach_limit(newton, separation, rule, workers));
  moves_rows(newton, fitted, workers);
  if (!reached) return FitStatus::kNotConverged;
  return exists ? FitStatus::kConverged : FitStatus::kSeparated;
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
  moves_rows(newton, fitted, workers);
  return converged ? FitStatus::kConverged : FitStatus::kNotConverged;
}

Fit finish(Newton& newton, const FitControl& control, Curvature last, FittedRows fitted,
           Workers& workers) {
  const Stopping rule = stopping_rule(newton.basis().design(), newton.objective(), control, last);
  Fit fit;
  if (newton.objective().least_squares()) {
    newton.refine();
    if (fitted.index != nullptr) moves_rows(newton, fitted, workers);
    fit.status = FitStatus::kConverged;
  } else if (control.firth > 0) {
    fit.status = reduce_bias(newton, rule, control.firth, fitted, workers);
  } else {
    fit.status = maximise(newton, rule, fitted, fit, workers);
  }
  fit.coefficients = newton.next_coefficients();
  return fit;
}

// A coefficient that rests only on rows far in a tail can have less information than rounding
// leaves, or none. It is given that much, so that its variance is huge but spoils no other.
Matrix finite_triangle(const Newton& newton) {
  constexpr double kLeastShare = 1e-11;
  constexpr double kNone = 1e-8;
  Matrix triangle = newton.basis().model_triangle(newton.factor().upper());
  for (const int column : newton.factor().weak()) triangle(column, column) = kNone;
  for (Index j = 0; j < triangle.cols(); ++j)
    triangle(j, j) = std::max(triangle(j, j), kLeastShare * triangle.col(j).head(j).norm());
  return triangle;
}

void record_maximum(const Newton& newton, Fit& fit) {
  fit.iterations = newton.iterations();
  fit.log_likelihood = newton.log_likelihood() + newton.decrement() / 2;
  fit.triangle = fit.status == FitStatus::kConverged
                     ? finite_triangle(newton)
                     : newton.basis().model_triangle(newton.factor().upper());
}

Fit fit_from(Newton& newton, const FitControl& control, FittedRows fitted, Workers& workers) {
  Fit fit = finish(newton, control, Curvature::kExpected, fitted, workers);
  record_maximum(newton, fit);
  fit.kept = newton.basis().kept();
  fit.aliased_directions = newton.basis().null_directions();
  return fit;
}

bool improves(const Fit& fit, const Fit& earlier) {
  constexpr double kRounding = 1e-9;
  if (fit.status == FitStatus::kNotConverged) return false;
  return earlier.status == FitStatus::kNotConverged ||
         fit.log_likelihood > earlier.log_likelihood * (1 - kRounding);
}

}  // namespace

FitControl tightened(FitControl control, double rows) {
  constexpr double kManyRows = 50000;
  if (rows < kManyRows || control.firth > 0) control.tolerance *= 1e-4;
  return control;
}

Fit fit_model(const Design& design, const Objective& objective, FitControl control,
              FittedRows fitted, Workers& workers) {
  control = tightened(control, static_cast<double>(design.rows()));
  Newton newton = objective.least_squares() ? least_squares_start(design, objective, workers)
                  : control.start == nullptr
                      ? quick_start(design, objective, workers)
                      : plain_start(design, objective, control.start, workers);
  Fit fit = fit_from(newton, control, fitted, workers);
  if (control.firth > 0 || fit.status == FitStatus::kCompletelySeparated) return fit;
  // The cauchit's likelihood can have several maxima. Any other has one, which a poor start can
  // miss.
  const bool several = objective.link.kind == LinkKind::kCauchit;
  if (!several && fit.status != FitStatus::kNotConverged) return fit;
  Newton second = several ? scoring_start(design, objective, control.start, workers)
                          : plain_start(design, objective, nullptr, workers);
  Fit other = fit_from(second, control, {}, workers);
  if (!improves(other, fit)) return fit;
  moves_rows(second, fitted, workers);
  return other;
}

Fit continue_fit(const Design& design, Link link, const Stream& stream, FitControl control,
                 const Fit& sampled, Workers& workers) {
  Objective objective;
  objective.link = link;
  objective.stream = &stream;
  Fit fit = sampled;
  Newton newton(Basis(design, fit.kept, fit.triangle), objective, workers);
  newton.start(fit.coefficients, Curvature::kObserved);
  control = tightened(control, stream.rows);
  if (objective.least_squares()) {
    newton.refine();
  } else if (!newton.run(
                 stopping_rule(stream.rows, stream.weight, control, Curvature::kExpected))) {
    fit.status = FitStatus::kNotConverged;
  }
  fit.coefficients = newton.next_coefficients();
  record_maximum(newton, fit);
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
