#include "bootstrap.h"

#include <algorithm>
#include <cmath>

#include "draws.h"

namespace marginsfast {

namespace {

// One thread's draw of how many times over each row counts.
class Resample {
 public:
  explicit Resample(const Resampling& scheme)
      : scheme_(scheme), times_(scheme.rows), weights_(scheme.rows) {
    if (by_units()) outcome_.resize(scheme.rows);
    std::vector<char> seen(by_clusters() ? scheme.clusters.count : scheme.rows);
    for (Index i = 0; i < scheme.rows; ++i) {
      const Index member = member_of(i);
      if (weight(i) > 0 && seen[member] == 0) {
        seen[member] = 1;
        members_.push_back(member);
      }
      units_ += weight(i);
    }
    draws_.resize(seen.size());
  }

  void draw(Index replicate) {
    Engine engine(scheme_.seeds.at(replicate));
    if (by_units()) return draw_units(engine);
    std::fill(draws_.begin(), draws_.end(), 0);
    const std::uint64_t count = members_.size();
    for (std::uint64_t k = 0; k < count; ++k) ++draws_[members_[draw_below(count, engine)]];
    for (Index i = 0; i < scheme_.rows; ++i) times_[i] = draws_[member_of(i)];
  }

  Column outcome() const { return by_units() ? Column{outcome_.data(), nullptr} : scheme_.outcome; }

  Column reweigh(Column weights) {
    if (!weights) return {times_.data(), nullptr};
    for (Index i = 0; i < scheme_.rows; ++i) weights_[i] = weights[i] * times_[i];
    return {weights_.data(), nullptr};
  }

 private:
  bool by_clusters() const { return scheme_.clusters.codes != nullptr; }
  bool by_units() const { return scheme_.frequencies && !by_clusters(); }
  Index member_of(Index row) const { return by_clusters() ? scheme_.clusters.codes[row] - 1 : row; }
  double weight(Index row) const { return scheme_.weights[row]; }

  // A multinomial draw as a chain of binomials, whose cost does not grow with the counts.
  void draw_units(Engine& engine) {
    std::int64_t left = std::llround(units_);
    double mass = units_;
    for (Index i = 0; i < scheme_.rows; ++i) {
      const std::int64_t count = draw_binomial(left, weight(i) / mass, engine);
      left -= count;
      mass -= weight(i);
      times_[i] = count > 0 ? static_cast<double>(count) / weight(i) : 0;
      outcome_[i] = scheme_.outcome[i];
      if (scheme_.trials && count > 0)
        outcome_[i] = static_cast<double>(draw_binomial(count, outcome_[i], engine)) /
                      static_cast<double>(count);
    }
  }

  const Resampling& scheme_;
  std::vector<Index> members_;
  std::vector<int> draws_;
  double units_ = 0;
  std::vector<double> times_;
  std::vector<double> weights_;
  std::vector<double> outcome_;
};

}  // namespace

void draw_resample(const Resampling& resampling, double* times, double* outcome) {
  Resample resample(resampling);
  resample.draw(0);
  for (Index i = 0; i < resampling.rows; ++i) {
    times[i] = resample.reweigh({})[i];
    outcome[i] = resample.outcome()[i];
  }
}

std::vector<FitStatus> bootstrap_coefficients(const Design& design, const std::vector<int>& kept,
                                              Link link, const FitControl& control,
                                              const Resampling& resampling, double* out,
                                              Workers& workers) {
  std::vector<FitStatus> statuses(resampling.seeds.size());
  workers.run(count_of(statuses), [&]() -> Workers::Task {
    return [&, resample = Resample(resampling)](Index replicate) mutable {
      resample.draw(replicate);
      Objective objective;
      objective.link = link;
      objective.outcome = resample.outcome();
      objective.weights = resample.reweigh(resampling.weights);
      Workers alone = Workers::inside(workers);
      const Fit fit = refit_model(design, kept, objective, control, alone);
      statuses[replicate] = fit.status;
      std::copy_n(fit.coefficients.data(), fit.coefficients.size(),
                  out + design.coefficients() * replicate);
    };
  });
  return statuses;
}

void replicate_averages(const Averages& averages, const Eigen::Map<const Matrix>& coefficients,
                        Column weights, const Resampling& resampling, double* out,
                        Workers& workers) {
  workers.run(coefficients.cols(), [&]() -> Workers::Task {
    return [&, resample = Resample(resampling)](Index replicate) mutable {
      resample.draw(replicate);
      Workers alone = Workers::inside(workers);
      averages.compute(coefficients.col(replicate).data(), resample.reweigh(weights),
                       {out + averages.size() * replicate, nullptr}, alone);
    };
  });
}

}  // namespace marginsfast
