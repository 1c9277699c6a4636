#include "absorb-fit.h"

#include <algorithm>
#include <cmath>

#include "rows.h"

namespace marginsfast {

namespace {

// The levels whose outcome never varies. Setting some aside can leave others so, in a later round.
struct Certainty {
  std::vector<int> rounds;  // Of each level, with the sign of its effect. Zero if it varies.
  int last_round = 0;
  Index rows = 0;
  std::vector<double> weights;  // With zero in those rows. Empty if there are none.
  AlignedVector counts;         // Each level's failures and successes in the other rows.
};

Certainty find_certain(const Ways& ways, const Objective& objective, Workers& workers) {
  Certainty found;
  found.rounds.resize(ways.levels());
  found.counts.resize(Index{2} * ways.levels());
  std::vector<char> certain(ways.levels());  // Small enough to stay in cache.
  // Setting aside levels of the first way leaves its others as they are. So a round counts that way
  // again only if the last one has found a level of some other way.
  int first_way = 0;
  int first_level = 0;
  const auto count_rows = [&](Span span, double* totals) {
    for (Index i = span.first; i < span.first + span.count; ++i) {
      double weight = objective.weights[i];
      if (found.last_round > 0) {
        int aside = 0;
        for (int way = 0; way < ways.count(); ++way) aside |= certain[ways.level(way, i)];
        totals[0] += static_cast<double>(aside != 0 && weight > 0);
        found.weights[i] = weight *= static_cast<double>(aside == 0);
      }
      const double successes = weight * objective.outcome[i];
      for (int way = first_way; way < ways.count(); ++way) {
        double* counts = totals + Index{2} * (1 + ways.level(way, i) - first_level);
        counts[0] += weight - successes;
        counts[1] += successes;
      }
    }
  };
  for (;; ++found.last_round) {
    const Pass pass{ways.rows(), 30, Index{2} * (1 + ways.levels() - first_level)};
    const AlignedVector totals = run_pass(pass, workers, [&]() -> Visitor { return count_rows; });
    found.rows = static_cast<Index>(totals[0]);
    std::copy(totals.begin() + 2, totals.end(), found.counts.begin() + Index{2} * first_level);
    int last_found = -1;
    for (int level = first_level; level < ways.levels(); ++level) {
      double* counts = &found.counts[Index{2} * level];
      const int side = static_cast<int>(counts[1] > 0) - static_cast<int>(counts[0] > 0);
      if (side == 0) continue;
      found.rounds[level] = side * (found.last_round + 1);
      certain[level] = 1;
      counts[0] = counts[1] = 0;
      last_found = level;
    }
    if (last_found < 0) return found;
    found.weights.resize(ways.rows());
    first_way = last_found < ways.levels(0) ? 1 : 0;
    first_level = first_way * ways.levels(0);
  }
}

// Near enough to the link of a probability to start from.
double rough_index(LinkKind kind, double failures, double successes) {
  constexpr double kProbitPerLogit = 0.6;
  if (kind == LinkKind::kCloglog) return std::log(std::log1p(successes / failures));
  return std::log(successes / failures) * (kind == LinkKind::kLogit ? 1 : kProbitPerLogit);
}

// Each level of the first way starts at its own mean outcome, whatever its offsets.
AbsorbedPoint starting_point(const Design& design, const Ways& ways, const Objective& objective,
                             const Certainty& certainty, double* scratch, Workers& workers) {
  AbsorbedPoint point{Vector::Zero(design.coefficients()), Vector::Zero(ways.levels())};
  if (objective.least_squares()) return point;
  for (Index unit = 0; unit < ways.levels(0); ++unit) {
    const double* counts = &certainty.counts[2 * unit];
    if (counts[0] > 0) point.effects[unit] = rough_index(objective.link.kind, counts[0], counts[1]);
  }
  const std::vector<Strip>& strips = design.form().dense;
  if (std::any_of(strips.begin(), strips.end(),
                  [&](const Strip& strip) { return strip.slot == design.offset_slot(); })) {
    row_indices(design, {design.theta(point.coefficients.data())}, scratch, workers);
    const Vector means =
        level_sums(ways, {scratch, nullptr}, workers).cwiseQuotient(level_sums(ways, {}, workers));
    point.effects.head(ways.levels(0)) -= means.head(ways.levels(0));
  }
  return point;
}

AbsorbedPoint moved(const AbsorbedPoint& point, const AbsorbedPoint& step, double length) {
  return {point.coefficients + length * step.coefficients, point.effects + length * step.effects};
}

// Gives the log-likelihood, and the largest size of an index.
std::pair<double, double> write_rows(const Design& design, const Ways& ways,
                                     const Objective& objective, const AbsorbedPoint& point,
                                     FittedRows fitted, Workers& workers) {
  struct Workspace {
    Block covariates;
    Block levels;
    Contributions contributions;
    Buffers buffers{2};
  };
  const std::vector<double> theta = design.theta(point.coefficients.data());
  const AlignedVector totals = run_pass({design.rows(), 100, 2, 1}, workers, [&]() -> Visitor {
    const auto own = std::make_shared<Workspace>(
        Workspace{Block(design.form().size()), Block(ways.count()), Contributions(objective)});
    return [&, own](Span span, double* sums) {
      double* index = own->buffers[0];
      own->covariates.read(design.form(), span);
      own->levels.read(ways.form(), span);
      own->covariates.index(theta.data(), index);
      own->levels.add_index(point.effects.data(), index);
      sums[0] = std::max(sums[0], Vector::Map(index, span.count).cwiseAbs().maxCoeff());
      if (objective.least_squares())
        sums[1] += own->contributions.evaluate(index, span, Curvature::kExpected);
      if (fitted.index == nullptr) return;
      kernels().curve(objective.link, false, index, span.padded(), {{own->buffers[1]}});
      std::copy_n(index, span.count, fitted.index + span.first);
      std::copy_n(own->buffers[1], span.count, fitted.mean + span.first);
    };
  });
  return {totals[1], totals[0]};
}

// A level must outweigh all those of later rounds that share a row with it.
void make_certain(const Ways& ways, const Certainty& certainty, double reach, AbsorbedFit& fit) {
  std::vector<double> sizes(certainty.last_round + 2);
  for (int round = certainty.last_round; round > 0; --round)
    sizes[round] = reach + (ways.count() - 1) * sizes[round + 1];
  for (int level = 0; level < ways.levels(); ++level) {
    const int round = certainty.rounds[level];
    if (round == 0) continue;
    fit.certain[level] = round > 0 ? 1 : -1;
    fit.point.effects[level] += fit.certain[level] * sizes[std::abs(round)];
  }
  fit.certain_rows = certainty.rows;
}

// A coefficient diverges if it still moves the index when the likelihood has stopped rising.
// `spreads` are the typical sizes of the columns within the effects.
std::vector<int> still_moving(const AbsorbedStep& newton, const Vector& spreads) {
  constexpr double kMoving = 1e-5;
  std::vector<int> moving;
  for (int k = 0; k < count_of(newton.kept()); ++k) {
    const int column = newton.kept()[k];
    const bool lost = std::count(newton.lost().begin(), newton.lost().end(), k) > 0;
    if (lost || std::abs(newton.step().coefficients[column]) * spreads[k] > kMoving)
      moving.push_back(column);
  }
  return moving;
}

void maximise(const Objective& objective, double tolerance, int most_steps, double total_weight,
              AbsorbedStep& newton, AbsorbedFit& fit) {
  constexpr double kRounding = 1e-9;  // Generous, since large columns can cancel in the index.
  constexpr double kShortest = 1e-9;
  constexpr int kMostLastSteps = 12;
  // The cauchit's curvature has to be kept from being negative, so it converges only linearly.
  const bool linear = objective.link.kind == LinkKind::kCauchit;
  const int most_iterations = most_steps * (linear ? 20 : 1);
  const double near = linear ? tolerance / 10 : std::sqrt(tolerance * total_weight) / 100;
  StepRequest request{&objective, &fit.point, Curvature::kExpected, {}, {}, true};
  fit.log_likelihood = newton.read(request);
  newton.solve(true);
  const Vector spreads = newton.triangle().diagonal() / std::sqrt(total_weight);
  for (int last_steps = 0; fit.iterations < most_iterations;) {
    ++fit.iterations;
    // This step squares an error that is already small, so the point after it should be the last.
    const bool last = newton.decrement() <= near;
    request.exact = last;
    request.curvature = last && last_steps % 2 == 0 ? Curvature::kExpected : Curvature::kObserved;
    const AbsorbedPoint from = fit.point;
    const double floor = fit.log_likelihood - kRounding * total_weight;
    for (double length = 1;; length /= 2) {
      if (length < kShortest) return;
      fit.point = moved(from, newton.step(), length);
      fit.log_likelihood = newton.read(request);
      if (fit.log_likelihood >= floor) break;
    }
    newton.solve(false);
    if (!last) continue;
    ++last_steps;
    if (request.curvature != Curvature::kExpected || newton.decrement() > tolerance) continue;
    fit.diverging = still_moving(newton, spreads);
    if (fit.diverging.empty() || last_steps > kMostLastSteps) {
      fit.status = fit.diverging.empty() ? FitStatus::kConverged : FitStatus::kSeparated;
      fit.point = moved(fit.point, newton.step(), 1);
      fit.log_likelihood += newton.decrement() / 2;
      return;
    }
  }
  fit.diverging = still_moving(newton, spreads);
}

void least_squares(const Design& design, const Ways& ways, const Objective& objective,
                   AbsorbedStep& newton, FittedRows fitted, AbsorbedFit& fit, Workers& workers) {
  // An outcome that is large beside its residuals loses digits, which a second step gets back.
  for (bool again = true; again && fit.iterations < 2; ++fit.iterations) {
    const double before = newton.read({&objective, &fit.point, Curvature::kExpected, {}, {}, true});
    newton.solve(fit.iterations == 0);
    fit.point = moved(fit.point, newton.step(), 1);
    fit.log_likelihood = write_rows(design, ways, objective, fit.point, fitted, workers).first;
    again = fit.log_likelihood > kWeakShare * before;
  }
  fit.status = FitStatus::kConverged;
}

}  // namespace

AbsorbedFit fit_absorbed(const Design& design, const Ways& ways, Objective objective,
                         const AbsorbedControl& control, AbsorbedStep& newton, FittedRows fitted,
                         Workers& workers) {
  AbsorbedFit fit;
  fit.certain.resize(ways.levels());
  const Certainty certainty =
      objective.least_squares() ? Certainty{} : find_certain(ways, objective, workers);
  if (certainty.rows > 0) objective.weights = {certainty.weights.data(), nullptr};
  fit.point = control.start
                  ? *control.start
                  : starting_point(design, ways, objective, certainty, fitted.index, workers);
  if (objective.least_squares()) {
    least_squares(design, ways, objective, newton, fitted, fit, workers);
    return fit;
  }
  const double total = Vector::Map(certainty.counts.data(), Index{2} * ways.levels(0)).sum();
  if (total == 0) {
    fit.status = FitStatus::kCompletelySeparated;
    return fit;
  }
  // On many rows a further pass is dear, and the step that ends the search makes up for it.
  constexpr Index kManyRows = 200000;
  const double tolerance = control.tolerance * (design.rows() > kManyRows ? 1e6 : 1);
  maximise(objective, tolerance * total, control.most_iterations, total, newton, fit);
  if (certainty.rows > 0) {
    // The Cauchy's tails are heavy, so it has to go much further.
    const double reach = objective.link.kind == LinkKind::kCauchit ? 1e9 : 1e3;
    const double largest = write_rows(design, ways, objective, fit.point, {}, workers).second;
    make_certain(ways, certainty, reach + largest, fit);
  }
  write_rows(design, ways, objective, fit.point, fitted, workers);
  return fit;
}

}  // namespace marginsfast
