#include "choice-rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "choice.h"

namespace marginsfast {

namespace {

struct MultinomialJob {
  const GramLayout& layout;
  const Choices& choices;
  std::vector<Vector> thetas;
};

// Each pair of indices has a Gram matrix of its own, and one on the diagonal has the score too.
class MultinomialRows {
 public:
  explicit MultinomialRows(const MultinomialJob& job)
      : job_(job),
        block_(job.layout.form.size()),
        adder_(job.layout),
        indices_(job.choices.full()),
        p_(job.choices.outcome.count) {}

  void visit(Span span, double* totals) {
    job_.layout.basis.read(block_, span);
    const int rows = block_.rows();
    const int full = job_.choices.full();
    for (int k = 0; k < full; ++k) block_.index(job_.thetas[k].data(), indices_.claim(k));
    softmax(indices_.columns, rows, p_, spare_);
    const double* weight = buffers_[kWeight];
    read_weights(job_.choices.weights, span, buffers_[kWeight]);
    const int* outcome = job_.choices.outcome.codes + span.first;
    for (int i = 0; i < span.count; ++i) {
      const double own = outcome[i] > 1 ? indices_.columns[outcome[i] - 2][i] : 0;
      totals[job_.layout.log_likelihood] +=
          weight[i] * (own - spare_[0][i] - std::log(spare_[1][i]));
    }
    read_values({nullptr, job_.choices.outcome.codes}, span, buffers_[kOutcome]);
    for (int k = 1; k <= full; ++k) {
      kernels().copy(weight, rows, buffers_[kScore]);
      kernels().keep_matches(buffers_[kOutcome], k + 1, rows, buffers_[kScore]);
      kernels().add_product(weight, p_[k], -1, rows, buffers_[kScore]);
      kernels().multiply(weight, p_[k], rows, buffers_[kWeighted]);
      for (int l = k; l <= full; ++l, totals += job_.layout.width()) {
        rows_of(buffers_[kCurvature], rows) =
            rows_of(buffers_[kWeighted], rows) * ((k == l ? 1.0 : 0.0) - rows_of(p_[l], rows));
        adder_.add(block_, buffers_[kScore], buffers_[kCurvature], totals);
      }
    }
  }

 private:
  enum { kWeight, kOutcome, kScore, kWeighted, kCurvature, kCount };
  const MultinomialJob& job_;
  Block block_;
  GramAdder adder_;
  Output indices_;
  Buffers p_;
  Buffers spare_{2};
  Buffers buffers_{kCount};
};

Evaluation evaluate_multinomial(const GramLayout& layout, const Choices& choices,
                                const Vector& point, Workers& workers) {
  const int size = layout.basis.size();
  const int full = choices.full();
  MultinomialJob job{layout, choices, {}};
  for (Index k = 0; k < full; ++k)
    job.thetas.push_back(layout.basis.direction(point.segment(k * size, size)));
  const int blocks = full * (full + 1) / 2;
  Pass pass = layout.pass;
  pass.totals = layout.width() * blocks;
  pass.operations_per_row *= blocks;
  const AlignedVector totals = run_pass_with<MultinomialRows>(pass, workers, job);
  Evaluation all{totals[layout.log_likelihood], Vector(point.size()),
                 Matrix(point.size(), point.size())};
  const double* sums = totals.data();
  for (Index k = 0; k < full; ++k) {
    for (Index l = k; l < full; ++l, sums += layout.width()) {
      const Evaluation block = layout.read(sums);
      if (k == l) all.score.segment(k * size, size) = block.score;
      all.information.block(k * size, l * size, size, size) = block.information;
      all.information.block(l * size, k * size, size, size) = block.information;
    }
  }
  return all;
}

// What a row adds for the thresholds below and above its outcome. The first two meet the design's
// columns, and the others only add up.
enum Sum { kIndexBelow, kIndexAbove, kScoreBelow, kScoreAbove, kBelow, kAbove, kAcross, kSums };

struct OrderedJob {
  OrderedJob(const GramLayout& layout, const Choices& choices, const Vector& point)
      : layout(layout),
        choices(choices),
        theta(layout.basis.theta(point.head(layout.basis.size()))),
        pass(layout.pass),
        crossed(layout.form, kScoreBelow, choices.outcome.count, pass),
        plain(pass.reserve(Index{kSums} * choices.outcome.count)) {
    pass.operations_per_row += 100;
    thresholds = {-HUGE_VAL, 0};
    for (Index j = layout.basis.size(); j < point.size(); ++j) thresholds.push_back(point[j]);
    thresholds.push_back(HUGE_VAL);
  }

  const GramLayout& layout;
  const Choices& choices;
  Vector theta;
  std::vector<double> thresholds;
  Pass pass;
  SlotSums crossed;
  Index plain;
};

// A row's probability is G(near) - G(far), where the two ends of its interval are turned to lie in
// the lower tail. In logarithms, that is accurate however far out they are.
class OrderedRows {
 public:
  explicit OrderedRows(const OrderedJob& job)
      : job_(job), block_(job.layout.form.size()), adder_(job.layout) {}

  void visit(Span span, double* totals) {
    job_.layout.basis.read(block_, span);
    const int rows = block_.rows();
    const int* outcome = job_.choices.outcome.codes + span.first;
    block_.index(job_.theta.data(), at(kIndex));
    read_weights(job_.choices.weights, span, at(kWeight));
    for (int i = 0; i < rows; ++i) {
      const int level = outcome[std::min(i, span.count - 1)];
      const double below = job_.thresholds[level - 1] - at(kIndex)[i];
      const double above = job_.thresholds[level] - at(kIndex)[i];
      const double far = std::min(below, -above);
      at(kTurned)[i] = below + above > 0 ? 1 : 0;
      at(kNear)[i] = std::min(above, -below);
      at(kBounded)[i] = far > -HUGE_VAL ? 1 : 0;
      at(kFar)[i] = far > -HUGE_VAL ? far : at(kNear)[i];
    }
    for (const int end : {kNear, kFar})
      kernels().curve(job_.choices.link, true, at(end), rows,
                      {{at(end + 1), at(end + 2), at(end + 3)}});
    rows_of(at(kRatio), rows) = rows_of(at(kFar + 1), rows) - rows_of(at(kNear + 1), rows);
    kernels().curve({LinkKind::kLog, 1}, false, at(kRatio), rows, {{at(kRatio)}});
    for (int i = 0; i < rows; ++i) add_row(i, outcome[std::min(i, span.count - 1)], totals);
    adder_.add(block_, at(kScore), at(kCurvature), totals);
    space_.read_groups(job_.choices.outcome, span);
    job_.crossed.add(block_, crossed_.first(kScoreBelow), space_, totals);
  }

 private:
  // Each end is followed by the logarithm of G there, and its first two derivatives.
  enum {
    kNear,
    kFar = 4,
    kIndex = 8,
    kWeight,
    kTurned,
    kBounded,
    kRatio,
    kScore,
    kCurvature,
    kCount
  };
  double* at(int buffer) const { return buffers_[buffer]; }

  void add_row(int i, int level, double* totals) const {
    const double weight = at(kWeight)[i];
    const double ratio = at(kRatio)[i] * at(kBounded)[i];
    const double inverse = 1 / (1 - ratio);
    if (weight > 0) {
      totals[job_.layout.log_likelihood] +=
          weight * (at(kNear + 1)[i] + (ratio > 0 ? std::log(1 - ratio) : 0));
    }
    // The first and second derivatives of the log-probability in each end.
    const std::array<double, 2> share{inverse, -ratio * inverse};
    std::array<double, 2> slope{};
    std::array<double, 2> bend{};
    for (int k = 0; k < 2; ++k) {
      const int end = k == 0 ? kNear : kFar;
      const double hazard = at(end + 2)[i];
      slope[k] = share[k] * hazard;
      bend[k] = share[k] * (at(end + 3)[i] + (1 - share[k]) * hazard * hazard);
    }
    const int above = static_cast<int>(at(kTurned)[i]);
    const int below = 1 - above;
    const double sign = weight * (1 - 2 * above);
    const double across = weight * slope[0] * slope[1];
    double* sums = totals + job_.plain + Index{kSums} * (level - 1);
    sums[kScoreBelow] += sign * slope[below];
    sums[kScoreAbove] += sign * slope[above];
    sums[kBelow] -= weight * bend[below];
    sums[kAbove] -= weight * bend[above];
    sums[kAcross] += across;
    crossed_[kIndexBelow][i] = weight * bend[below] - across;
    crossed_[kIndexAbove][i] = weight * bend[above] - across;
    at(kScore)[i] = -sign * (slope[0] + slope[1]);
    at(kCurvature)[i] = -crossed_[kIndexBelow][i] - crossed_[kIndexAbove][i];
  }

  const OrderedJob& job_;
  Block block_;
  GramAdder adder_;
  Buffers buffers_{kCount};
  Buffers crossed_{kScoreBelow};
  SumSpace space_;
};

Evaluation evaluate_ordered(const GramLayout& layout, const Choices& choices, const Vector& point,
                            Workers& workers) {
  const OrderedJob job(layout, choices, point);
  if (std::adjacent_find(job.thresholds.begin(), job.thresholds.end(), std::greater_equal<>()) !=
      job.thresholds.end())
    return {-HUGE_VAL, {}, {}};
  const AlignedVector totals = run_pass_with<OrderedRows>(job.pass, workers, job);
  const Evaluation index = layout.read(totals.data());
  const Basis& basis = layout.basis;
  const int size = basis.size();
  Evaluation all{index.log_likelihood, Vector(point.size()),
                 Matrix::Zero(point.size(), point.size())};
  all.score.head(size) = index.score;
  all.information.topLeftCorner(size, size) = index.information;
  // Threshold j lies above outcome j and below outcome j + 1, with both counted from zero.
  for (int j = 1; j < choices.outcome.count - 1; ++j) {
    const Index place = size + j - 1;
    const double* under = &totals[job.plain + Index{kSums} * j];
    const double* over = under + kSums;
    Vector by_slot = Vector::Zero(basis.slots());
    job.crossed.add_to_slots(totals.data(), kIndexAbove, j, 1, by_slot.data());
    job.crossed.add_to_slots(totals.data(), kIndexBelow, j + 1, 1, by_slot.data());
    all.score[place] = under[kScoreAbove] + over[kScoreBelow];
    all.information.row(place).head(size) = basis.collect(by_slot);
    all.information(place, place) = under[kAbove] + over[kBelow];
    if (j > 1) all.information(place, place - 1) = under[kAcross];
  }
  return all;
}

}  // namespace

Evaluation evaluate(const Basis& basis, const Choices& choices, const Vector& point, int stride,
                    Workers& workers) {
  if (choices.stream != nullptr)
    return choices.stream->evaluate(basis, point, Curvature::kObserved);
  GramLayout layout(basis, true);
  layout.pass.stride = stride;
  return choices.ordered ? evaluate_ordered(layout, choices, point, workers)
                         : evaluate_multinomial(layout, choices, point, workers);
}

}  // namespace marginsfast
